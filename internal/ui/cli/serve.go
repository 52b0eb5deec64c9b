package cli

import (
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"runtime"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"proofmark/internal/service/jobs"
	"proofmark/internal/ui/api"
)

const (
	tokenVariable  = "PROOFMARK_TOKEN"
	defaultAddress = "127.0.0.1:8417"
	// shortToken is the length below which a token might be guessed.
	shortToken = 16
)

type serveFlags struct {
	deskFlags
	address         string
	slots, maxQueue int
	grace           time.Duration
	hosts           []string
	keys            keysFlag
	tools           policyFlags
}

func (run *invocation) serveCommand() *cobra.Command {
	f := serveFlags{address: defaultAddress, grace: jobs.DefaultGrace}
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the workbench, and checks, runs and the ledger over HTTP and MCP",
		Long: `Serve takes code and specs over HTTP, and over MCP at /mcp. Runs go through a
durable queue in the ledger's database, and /openapi.json describes every route.
In a browser, the same address is the workbench.

Each request but GET /healthz wants "Authorization: Bearer TOKEN". ` + tokenVariable + `
sets the token; without it, serve makes one and prints a link that carries it.
Whoever has the token can also approve and revoke tools.`,
		Example: `  proofmark serve
  proofmark serve --addr 0.0.0.0:8417 --allow-host proofmark.internal --slots 0`,
		Args:              noArguments,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return run.serve(cmd, &f) },
	}
	flags := cmd.Flags()
	flags.Var(parsed(&f.address, "HOST:PORT", parseListenAddress), "addr", "where to listen; port 0 picks a free one")
	flags.IntVar(&f.slots, "slots", runtime.GOMAXPROCS(0), "do `N` runs at once; 0 leaves them all to workers")
	flags.IntVar(&f.maxQueue, "max-queue", jobs.DefaultMaxWaiting, "answer 429 while `N` runs wait")
	flags.Var(parsed(&f.grace, "DURATION", parseWorkerGrace), "grace", "how long runs may take to end, once told to stop")
	flags.StringSliceVar(&f.hosts, "allow-host", nil, "also answer to the host `NAME`; may be repeated")
	f.keys.register(cmd)
	f.register(cmd)
	f.tools.registerForAgents(cmd)
	return cmd
}

func (f *serveFlags) validate() error {
	switch {
	case f.slots < 0 || f.slots > jobs.MaxSlots:
		return fmt.Errorf("--slots is out of range; write a whole number up to %d, or 0 to leave all runs to workers", jobs.MaxSlots)
	case f.maxQueue < 1:
		return errors.New("--max-queue leaves no room for a run; write a whole number from 1 up")
	}
	for _, host := range f.hosts {
		if host == "" || strings.ContainsAny(host, "/*@ ") {
			return fmt.Errorf("--allow-host: %q is not a host's name; write one in full and with no scheme, such as proofmark.internal", host)
		}
	}
	return nil
}

// parseListenAddress takes a port alone for loopback's, so that no slip opens the server to a network.
func parseListenAddress(text string) (string, error) {
	host, port, err := net.SplitHostPort(text)
	if err != nil {
		host, port = "127.0.0.1", text
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return "", fmt.Errorf("%q is not an address; write a host and a port, such as %s", text, defaultAddress)
	}
	return net.JoinHostPort(host, port), nil
}

func (run *invocation) serve(cmd *cobra.Command, f *serveFlags) error {
	if err := f.validate(); err != nil {
		return err
	}
	policy, err := f.tools.policy()
	if err != nil {
		return err
	}
	logger := slog.New(slog.NewJSONHandler(run.stderr, nil))
	token, isMade, err := chooseToken(logger)
	if err != nil {
		return err
	}
	desk, settings, err := run.openDesk(cmd, &f.deskFlags)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", f.address)
	if failure, is := errors.AsType[*net.OpError](err); is {
		err = failure.Err
	}
	if err != nil {
		return fmt.Errorf("cannot listen on %s (%w); choose another --addr", f.address, err)
	}
	defer listener.Close()
	queue, err := jobs.Open(cmd.Context(), jobs.Config{Service: desk.Service, MaxWaiting: f.maxQueue, Logger: logger})
	if err != nil {
		return err
	}
	defer queue.Close()

	bound := listener.Addr().(*net.TCPAddr).AddrPort()
	if !bound.Addr().IsLoopback() {
		logger.Warn("listening beyond loopback, in plain HTTP; keep to a private network, or put a proxy with TLS in front", "address", bound.String())
	}
	link := reachableURL(bound)
	fmt.Fprintln(run.stdout, "listening on", link)
	if isMade {
		fmt.Fprintf(run.stdout, "open %s/?token=%s\n", link, token)
	}
	if host, _, _ := net.SplitHostPort(f.address); host != "" {
		f.hosts = append(f.hosts, host)
	}
	return api.Serve(cmd.Context(), listener, api.Config{
		Desk: desk, Queue: queue, Settings: settings, Logger: logger, Token: token, Hosts: f.hosts, Keys: f.keys,
		Slots: f.slots, MaxQueue: f.maxQueue, Grace: f.grace, Policy: policy,
	})
}

// chooseToken takes an empty variable for an unset one, which is what a compose file makes of it.
func chooseToken(logger *slog.Logger) (token string, isMade bool, err error) {
	token, isSet := os.LookupEnv(tokenVariable)
	switch token = strings.TrimSpace(token); {
	case token == "":
		if isSet {
			logger.Warn(tokenVariable + " is empty, so a token was made")
		}
		return rand.Text(), true, nil
	case strings.ContainsFunc(token, unicode.IsControl):
		return "", false, errors.New(tokenVariable + " has a control character, which no header can carry; set it to one line of text")
	case len(token) < shortToken:
		logger.Warn(fmt.Sprintf("%s is short enough to guess; use %d random characters or more", tokenVariable, shortToken))
	}
	return token, false, nil
}

func reachableURL(bound netip.AddrPort) string {
	address := bound.Addr().Unmap()
	if address.IsUnspecified() {
		address = netip.AddrFrom4([4]byte{127, 0, 0, 1})
	}
	return "http://" + netip.AddrPortFrom(address, bound.Port()).String()
}
