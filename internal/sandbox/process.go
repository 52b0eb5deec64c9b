package sandbox

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Process is a running guest.
type Process struct {
	Stdin  io.WriteCloser
	Stdout io.Reader

	guest   guest
	pipes   *pipes
	unwatch func() bool
	kill    sync.Once
	wait    sync.Once
	exit    Exit
}

// Exit says how a guest ended.
type Exit struct {
	Code   int    // -1 when a signal ended it
	Signal string // such as "SIGSEGV"
	Stderr string // only the first few kilobytes
	Limit  string // why the sandbox itself killed it, such as "it started too many threads"
}

// A guest is a back end's handle on what it started.
type guest interface {
	kill()
	// wait blocks until the guest is gone, and frees what it held.
	wait() Exit
	waited() time.Duration
}

func newProcess(ctx context.Context, g guest, pipes *pipes) *Process {
	p := &Process{Stdin: pipes.stdin, Stdout: pipes.stdout, guest: g, pipes: pipes}
	p.unwatch = context.AfterFunc(ctx, p.Kill)
	return p
}

// Kill ends the guest and unblocks any pending Read or Write. It is idempotent
// and safe from any goroutine.
func (p *Process) Kill() {
	p.kill.Do(func() {
		p.guest.kill()
		p.pipes.close()
	})
}

// Wait blocks until the guest ends, then removes its scratch folder and closes
// Stdin and Stdout. It is idempotent.
func (p *Process) Wait() Exit {
	p.wait.Do(func() {
		p.exit = p.guest.wait()
		p.unwatch()
		p.pipes.close()
		p.exit.Stderr = <-p.pipes.stderr
	})
	return p.exit
}

// Waited is the total time that the guest's main thread, or with Limits.IsResident its busiest, was ready to run but
// had no core. It never decreases, and is 0 where it is unknown.
func (p *Process) Waited() time.Duration { return p.guest.waited() }

const stderrKept = 8 << 10

// pipes are the standard streams of one child.
type pipes struct {
	stdin, stdout *os.File
	stderr        chan string // delivers once, when the child's end is closed
	child         []*os.File  // its stdin, stdout and stderr
}

func newPipes() (*pipes, error) {
	childIn, stdin, inErr := os.Pipe()
	stdout, childOut, outErr := os.Pipe()
	stderr, childErr, errErr := os.Pipe()
	if err := errors.Join(inErr, outErr, errErr); err != nil {
		closeAll(childIn, stdin, stdout, childOut, stderr, childErr)
		return nil, err
	}
	p := &pipes{stdin, stdout, make(chan string, 1), []*os.File{childIn, childOut, childErr}}
	go func() {
		head, _ := io.ReadAll(io.LimitReader(stderr, stderrKept))
		_, _ = io.Copy(io.Discard, stderr)
		closeAll(stderr)
		p.stderr <- string(head)
	}()
	return p, nil
}

func (p *pipes) close() { closeAll(p.stdin, p.stdout) }

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}

// signalName names a Linux signal, whatever system the host runs.
func signalName(number int) string {
	names := [...]string{
		1: "HUP", "INT", "QUIT", "ILL", "TRAP", "ABRT", "BUS", "FPE", "KILL", "USR1", "SEGV",
		"USR2", "PIPE", "ALRM", "TERM", "STKFLT", "CHLD", "CONT", "STOP", "TSTP", "TTIN",
		"TTOU", "URG", "XCPU", "XFSZ", "VTALRM", "PROF", "WINCH", "IO", "PWR", "SYS",
	}
	if number < len(names) {
		return "SIG" + names[number]
	}
	return "SIG" + strconv.Itoa(number)
}

// shellExit reads a status from a shell or an engine, to which exit(134) and SIGABRT are the same.
func shellExit(code int) Exit {
	const signalBase, lastSignal = 128, 31
	if code > signalBase && code <= signalBase+lastSignal {
		return Exit{Code: -1, Signal: signalName(code - signalBase)}
	}
	return Exit{Code: code}
}

// describe sums up a failure on one line.
func describe(exit Exit) string {
	status := cmp.Or(exit.Signal, "status "+strconv.Itoa(exit.Code))
	if message := lastLine(exit.Stderr); message != "" {
		return status + ": " + message
	}
	return status
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return text[strings.LastIndexByte(text, '\n')+1:]
}
