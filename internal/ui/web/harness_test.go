package web_test

import (
	"context"
	"encoding/json"
	"log/slog"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"proofmark/internal/ledger"
	"proofmark/internal/service"
	"proofmark/internal/service/jobs"
	"proofmark/internal/testneed"
	"proofmark/internal/ui/api"
)

const (
	token = "a-token-for-the-tests"
	// markup leaves a .planted element, which audit looks for, wherever it is not shown as text.
	markup = `</script></textarea><img class=planted src=x onerror=alert(1)>`
	// patience only ends a test that would hang.
	patience = 2 * time.Minute
)

// server is the real service on loopback, with an empty ledger and no model. The browser's half is in tab_test.go.
type server struct {
	*testing.T
	api.Config
	address string
	stop    func()
}

func serve(t *testing.T, changes ...func(*api.Config)) *server {
	t.Helper()
	s := &server{T: t, address: "127.0.0.1:0", Config: api.Config{
		Desk: &service.Desk{
			Service: &service.Service{Root: t.TempDir(), Keys: ledger.Keyring{Folder: t.TempDir()}, Version: "1.0.0"},
			Options: service.Options{Sandbox: "namespaces"},
		},
		Logger: slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn})), Token: token, MaxQueue: 100, Slots: 2,
	}}
	for _, change := range changes {
		change(&s.Config)
	}
	if _, err := s.Desk.Ready(t.Context()); err != nil {
		testneed.Missing(t, "%v", err)
	}
	s.start()
	return s
}

// start serves again, on the same port, after stop.
func (s *server) start() {
	s.Helper()
	queue, err := jobs.Open(s.Context(), jobs.Config{Service: s.Desk.Service, MaxWaiting: s.MaxQueue, Logger: s.Logger})
	s.must(err)
	listener, err := net.Listen("tcp", s.address)
	s.must(err)
	s.Queue, s.address = queue, listener.Addr().String()
	ctx, cancel := context.WithCancel(context.Background())
	ended, config := make(chan error), s.Config
	go func() { ended <- api.Serve(ctx, listener, config) }()
	s.stop = sync.OnceFunc(func() {
		cancel()
		if err := <-ended; err != nil {
			s.Error(err)
		}
		queue.Close()
	})
	s.Cleanup(s.stop)
}

func (s *server) url(path string) string { return "http://" + s.address + path }

func (s *server) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// finish puts an order through the queue, and returns the run once it has ended.
func (s *server) finish(order service.Order) *jobs.Run {
	s.Helper()
	submitted, _, err := s.Queue.Submit(s.Context(), order, "")
	s.must(err)
	for _, err := range s.Queue.Events(s.Context(), submitted.ID, 0) {
		s.must(err)
	}
	run, err := s.Queue.Get(s.Context(), submitted.ID)
	s.must(err)
	return run
}

// js puts each value in place of a %s, as a JavaScript literal.
func js(expression string, values ...any) string {
	var out strings.Builder
	for _, value := range values {
		before, after, _ := strings.Cut(expression, "%s")
		literal, _ := json.Marshal(value)
		out.WriteString(before + string(literal))
		expression = after
	}
	return out.String() + expression
}
