// Package api is the HTTP service. It turns requests into orders for the queue and reads the ledger; it decides nothing.
package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"proofmark/internal/core/verdict"
	"proofmark/internal/ledger"
	"proofmark/internal/project"
	"proofmark/internal/service"
	"proofmark/internal/service/jobs"
)

const (
	defaultMaxStreams = 256
	defaultPatience   = 30 * time.Second
	defaultKeepAlive  = 15 * time.Second
	maxHeaderBytes    = 32 << 10
	idleTimeout       = 2 * time.Minute
	// databaseTimeout ends a query to a database that neither answers nor refuses.
	databaseTimeout = 15 * time.Second
	// lastWords is the time, after the grace, in which runs are requeued and their clients told.
	lastWords = 5 * time.Second
)

var errStopping = errors.New("the server is stopping")

// Config is what the operator chose.
type Config struct {
	Desk     *service.Desk
	Queue    *jobs.Queue
	Settings project.Settings
	Logger   *slog.Logger
	Token    string
	Hosts    []string           // the names that clients may use, besides loopback's and the bound address
	Keys     []ledger.PublicKey // trusted besides the server's own
	Slots    int                // 0 leaves all runs to workers
	MaxQueue int                // as the queue was opened with
	Grace    time.Duration
	Policy   service.ToolPolicy

	// Zero is the default for each of these.
	MaxStreams int
	Patience   time.Duration // with a client that is slow to send or to read
	KeepAlive  time.Duration // between comments on a silent stream
}

type server struct {
	Config
	book      *ledger.Ledger
	status    *service.Status
	tools     *service.Toolroom
	guard     guard
	metrics   *metrics
	mux       *http.ServeMux
	api       huma.API
	stopping  context.Context // is done once no more work is taken
	streams   chan struct{}
	audits    chan struct{} // one at a time, since each reads the whole ledger
	approvals chan struct{} // one at a time, since each is judged here and not in the queue
}

// Serve answers until the context ends. Then it takes no more work, finishes or requeues the running jobs, and tells their clients.
func Serve(ctx context.Context, listener net.Listener, config Config) error {
	defer listener.Close()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	s, err := newServer(ctx, listener.Addr(), config)
	if err != nil {
		return err
	}
	defer s.tools.Close()
	requests, endRequests := context.WithCancelCause(context.WithoutCancel(ctx))
	defer endRequests(errStopping)
	web := &http.Server{
		Handler: s, BaseContext: func(net.Listener) context.Context { return requests },
		ReadHeaderTimeout: s.Patience, IdleTimeout: idleTimeout, MaxHeaderBytes: maxHeaderBytes,
		DisableGeneralOptionsHandler: true, ErrorLog: slog.NewLogLogger(s.Logger.Handler(), slog.LevelWarn),
	}
	served, worked := make(chan error, 1), make(chan error, 1)
	go func() { defer stop(); served <- web.Serve(listener) }()
	go func() { defer stop(); worked <- s.work(ctx) }()

	<-ctx.Done()
	s.Logger.Info("stopping", "grace", s.Grace.String())
	if !shutDown(web, s.Grace+lastWords) {
		endRequests(errStopping)
		shutDown(web, time.Second)
		web.Close()
	}
	if err = <-served; errors.Is(err, http.ErrServerClosed) {
		err = nil
	}
	return errors.Join(err, <-worked)
}

// shutDown reports whether every request was answered in time.
func shutDown(web *http.Server, limit time.Duration) bool {
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	return web.Shutdown(ctx) == nil
}

func newServer(stopping context.Context, bound net.Addr, config Config) (*server, error) {
	if config.Token == "" {
		return nil, errors.New("the server has no token; give it one")
	}
	book, err := ledger.Locate(config.Desk.Root, config.Desk.Database)
	if err != nil {
		return nil, err
	}
	config.Desk.Trusted = config.Keys // it replays the runs that this server shows
	config.MaxStreams = cmp.Or(config.MaxStreams, defaultMaxStreams)
	config.Patience = cmp.Or(config.Patience, defaultPatience)
	config.KeepAlive = cmp.Or(config.KeepAlive, defaultKeepAlive)
	s := &server{
		Config: config, book: book, stopping: stopping, mux: http.NewServeMux(),
		status:  &service.Status{Desk: config.Desk, IsDelegated: config.Slots == 0},
		guard:   newGuard(config.Token, bound, config.Hosts),
		streams: make(chan struct{}, config.MaxStreams), audits: make(chan struct{}, 1),
		tools: config.Desk.OpenToolroom(config.Policy), approvals: make(chan struct{}, 1),
	}
	s.metrics = newMetrics(s.Queue, func() int { return len(s.streams) })
	s.api = newAPI(s.mux, s.Desk.Version)
	s.addCheck()
	s.addRuns()
	s.addEvents()
	s.addLedger()
	s.addTools()
	s.addStatus()
	s.addMetrics()
	s.addMCP()
	s.addSession()
	s.addPages()
	return s, s.addDocument()
}

func (s *server) work(ctx context.Context) error {
	if s.Slots == 0 {
		<-ctx.Done()
		return nil
	}
	if err := s.status.Examine(ctx); err != nil && ctx.Err() == nil {
		if s.book.IsShared() { // it would answer NOT_RUN to runs that a worker could have judged
			return fmt.Errorf("%w; or leave the runs to workers, with --slots 0", err)
		}
		s.Logger.Warn("no code can be run here, so every report will be NOT_RUN", "error", err)
	}
	observe := func(kind, state, status string, took time.Duration) {
		s.metrics.observeRun(kind, state, status, took)
		if status != "" && status != string(verdict.NotRun) {
			_ = s.status.Examine(ctx) // what was missing has been mended
		}
	}
	err := s.Queue.Work(ctx, jobs.Worker{Desk: s.Desk, Slots: s.Slots, Grace: s.Grace, Observe: observe})
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

func (s *server) maxBudget() time.Duration { return cmp.Or(s.Desk.MaxBudget, service.DefaultMaxBudget) }
