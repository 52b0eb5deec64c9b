package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	defaultConnectTimeout = 5 * time.Second
	urlForm               = "write it as postgres://USER:PASSWORD@HOST:PORT/DATABASE"
)

// servers keeps one pool for each URL, since callers locate the ledger anew for each operation.
var servers struct {
	sync.Mutex
	byURL map[string]*server
}

func serverAt(url string) (*server, error) {
	servers.Lock()
	defer servers.Unlock()
	if s := servers.byURL[url]; s != nil {
		return s, nil
	}
	config, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	if servers.byURL == nil {
		servers.byURL = map[string]*server{}
	}
	servers.byURL[url] = newServer(config)
	return servers.byURL[url], nil
}

// parseURL passes on none of the driver's messages, which quote the URL.
func parseURL(url string) (*pgx.ConnConfig, error) {
	scheme, rest, _ := strings.Cut(url, "://")
	if scheme != "postgres" && scheme != "postgresql" {
		return nil, errors.New("is not a PostgreSQL URL; " + urlForm)
	}
	// In such a URL a piece of the password would be taken for the host or the database, and so be shown.
	if at := strings.LastIndex(rest, "@"); at >= 0 && strings.ContainsAny(rest[:at], "@/?") {
		return nil, errors.New("is ambiguous; within a name or a password, write @ as %40, / as %2F and ? as %3F")
	}
	config, err := pgx.ParseConfig(url)
	if unread, is := errors.AsType[*fs.PathError](err); is {
		return nil, fmt.Errorf("names a certificate, key or service file that cannot be read (%w); check its path", unread.Err)
	} else if err != nil {
		return nil, errors.New("has a bad port, option or escape; " + urlForm + ", with % as %25")
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, defaultConnectTimeout)
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], "proofmark")
	lookUp := config.LookupFunc
	config.LookupFunc = func(ctx context.Context, host string) ([]string, error) { // ConnectTimeout starts only after it
		ctx, cancel := context.WithTimeout(ctx, config.ConnectTimeout)
		defer cancel()
		return lookUp(ctx, host)
	}
	return config, nil
}

func (s *server) name() string {
	host, database := s.config.Host, cmp.Or(s.config.Database, s.config.User)
	if strings.HasPrefix(host, "/") {
		return "postgres:///" + database + "?host=" + host
	}
	return "postgres://" + net.JoinHostPort(host, strconv.Itoa(int(s.config.Port))) + "/" + database
}
