package ledger

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	reachCure   = "check that the server is running, and the URL's host and port"
	anotherCure = "name an empty database, or an empty schema with ?search_path=NAME"
)

func (s *server) diagnose(err error) (cure string, cause error) {
	if refusal, is := errors.AsType[*pgconn.PgError](err); is {
		return s.diagnoseRefusal(refusal, err)
	}
	failedCall, isFailedCall := errors.AsType[*os.SyscallError](err)
	isConnecting := errors.As(err, new(*pgconn.ConnectError))
	switch {
	case isFault(err):
		return "restore it from a backup, or " + anotherCure, err
	case errors.Is(err, errForeign):
		return anotherCure, err
	case errors.Is(err, errNewer):
		return "upgrade proofmark", err
	case errors.As(err, new(*net.DNSError)):
		return "check the URL's host", unavailable("the host's name cannot be resolved", err)
	case errors.Is(err, errSilent), errors.Is(err, context.DeadlineExceeded), pgconn.Timeout(err):
		return reachCure, unavailable("the server did not answer in time", err)
	case isConnecting && isFailedCall:
		return reachCure, unavailable(fmt.Sprintf("the server cannot be reached (%v)", failedCall.Err), err)
	case isConnecting:
		return reachCure + ", and its sslmode", unavailable(s.discreet(err.Error()), err)
	case errors.As(err, new(net.Error)), errors.Is(err, driver.ErrBadConn), errors.Is(err, pgconn.ErrConnClosed),
		errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return reachCure, unavailable("the connection was lost", err)
	default:
		return "see the server's log", reworded{s.discreet(err.Error()), []error{err}}
	}
}

// diagnoseRefusal goes by the SQLSTATE, whose first two characters are its class.
func (s *server) diagnoseRefusal(refusal *pgconn.PgError, err error) (cure string, cause error) {
	says := func(words string) error { return reworded{words, []error{err}} }
	message := s.discreet(refusal.Message)
	switch code := refusal.Code; {
	case code == "28P01":
		return "check them in the URL", says("the server refused the user or the password")
	case strings.HasPrefix(code, "28"):
		return "check the URL's user, and the server's pg_hba.conf", says(message)
	case code == "3D000":
		return "make it with createdb, or check the URL", says("the server has no such database")
	case code == "3F000":
		return "make it with CREATE SCHEMA, and grant this user USAGE and CREATE on it", says("search_path names no schema that this user may use")
	case code == "42501":
		return "grant this user the right, or name the database's owner in the URL", says(message)
	case code == "42704" && errors.As(err, new(*pgconn.ConnectError)): // its name may be the end of a password
		return "check the options, and within a password write & as %26", says("the server does not know one of the URL's options")
	case code == "25006":
		return "name the primary server", says("the database is read-only")
	case code == "53100":
		return "free some space there", says("the server's disk is full")
	case code == "55P03":
		return lockedCure, locked(err)
	case strings.HasPrefix(code, "08"), strings.HasPrefix(code, "40"), strings.HasPrefix(code, "53"), strings.HasPrefix(code, "57"), code == "25P03":
		return "run again, or see the server's log", unavailable(message, err)
	default:
		return "see the server's log", says(message)
	}
}

// discreet puts another's message on one line, without the password.
func (s *server) discreet(message string) string {
	if s.config.Password != "" {
		message = strings.ReplaceAll(message, s.config.Password, "***")
	}
	return strings.Join(strings.Fields(message), " ")
}
