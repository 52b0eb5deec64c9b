// Package pgtest gives tests a real PostgreSQL, in a temporary folder and on a Unix socket there. The server and the
// folder go when the test binary does, however that ends.
package pgtest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"

	"proofmark/internal/testneed"
)

// With fsync off, what was committed survives a crash of the server, though not one of the machine.
const settings = `
listen_addresses = ''
port = 5432
unix_socket_directories = '%s'
fsync = off
full_page_writes = off
shared_buffers = 32MB
dynamic_shared_memory_type = mmap
max_connections = 200
`

// Only the folder's owner and root reach the socket. A role that a test makes needs its password.
const access = "local all postgres trust\nlocal all all scram-sha-256\n"

// sweep waits for the end of its input, which comes even if the tests are killed.
const sweep = `trap '' INT HUP TERM; read -r _; "$1" stop --pgdata "$2/data" --mode immediate; rm -rf "$2"`

// Server is a PostgreSQL cluster.
type Server struct {
	programs, folder string
	sweeper          *exec.Cmd
	lifeline         io.Closer
	databases        atomic.Int64
}

var shared = sync.OnceValues(start)

// URL returns an empty database on a server that the tests of this binary share.
func URL(t testing.TB) string {
	t.Helper()
	s, err := shared()
	require(t, err)
	return s.URL(t)
}

// Start returns a server for one test, which may stop and restart it.
func Start(t testing.TB) *Server {
	t.Helper()
	s, err := start()
	require(t, err)
	t.Cleanup(s.remove)
	return s
}

func require(t testing.TB, err error) {
	t.Helper()
	if errors.Is(err, errMissing) {
		testneed.Missing(t, "%v", err)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func start() (s *Server, err error) {
	s = &Server{}
	if s.programs, err = findPrograms(); err != nil {
		return nil, err
	}
	// A socket's path must be short, and TMPDIR may be closed to the server's user.
	if s.folder, err = os.MkdirTemp("/tmp", "pgtest-"); err != nil {
		return nil, err
	}
	if err = s.startSweeper(); err != nil {
		return nil, errors.Join(err, os.Remove(s.folder))
	}
	if err = s.create(); err == nil {
		err = s.Resume()
	}
	if err != nil {
		s.remove()
		return nil, err
	}
	return s, nil
}

func (s *Server) startSweeper() (err error) {
	if err := handOver(s.folder); err != nil {
		return err
	}
	s.sweeper = command("/bin/sh", "-c", sweep, "sweep", filepath.Join(s.programs, "pg_ctl"), s.folder)
	if s.lifeline, err = s.sweeper.StdinPipe(); err != nil {
		return err
	}
	return s.sweeper.Start()
}

func (s *Server) create() error {
	if err := s.run("initdb", "--username", "postgres", "--auth", "trust", "--encoding", "UTF8", "--no-locale", "--no-sync"); err != nil {
		return err
	}
	return errors.Join( // both files exist, so they keep their owner
		os.WriteFile(filepath.Join(s.folder, "data", "postgresql.auto.conf"), fmt.Appendf(nil, settings, s.folder), 0o600),
		os.WriteFile(filepath.Join(s.folder, "data", "pg_hba.conf"), []byte(access), 0o600))
}

func (s *Server) remove() {
	s.lifeline.Close()
	_ = s.sweeper.Wait() // it has nothing to report
}

func (s *Server) run(program string, args ...string) error {
	output, err := command(filepath.Join(s.programs, program), append(args, "--pgdata", filepath.Join(s.folder, "data"))...).CombinedOutput()
	if err != nil {
		log, _ := os.ReadFile(filepath.Join(s.folder, "log")) // there may be none yet
		return fmt.Errorf("%s failed (%w):\n%s%s", program, err, output, log[max(0, len(log)-2000):])
	}
	return nil
}

// Stop ends the server as a crash would.
func (s *Server) Stop() error { return s.run("pg_ctl", "stop", "--mode", "immediate") }

// Resume starts a stopped server at the same address, and returns once it takes connections.
func (s *Server) Resume() error {
	return s.run("pg_ctl", "start", "--wait", "--log", filepath.Join(s.folder, "log"))
}

// Restart is Stop and then Resume.
func (s *Server) Restart() error {
	if err := s.Stop(); err != nil {
		return err
	}
	return s.Resume()
}

// URL returns an empty database, which lasts until the test ends.
func (s *Server) URL(t testing.TB) string {
	t.Helper()
	name := fmt.Sprint("test", s.databases.Add(1))
	require(t, s.exec("CREATE DATABASE "+name))
	t.Cleanup(func() { _ = s.exec("DROP DATABASE " + name + " WITH (FORCE)") }) // the test may have stopped the server
	return s.urlOf(name)
}

func (s *Server) urlOf(database string) string {
	return "postgres://postgres@/" + database + "?port=5432&sslmode=disable&host=" + url.QueryEscape(s.folder)
}

func (s *Server) exec(statement string) error {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, s.urlOf("postgres"))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, statement)
	return err
}
