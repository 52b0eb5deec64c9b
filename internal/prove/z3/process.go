package z3

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"
)

const (
	memoryLimit   = "-memory:1024" // megabytes
	maxReplyBytes = 16 << 20
	endOfReply    = "end-of-reply"
)

// process is a running `z3 -in`.
type process struct {
	command *exec.Cmd
	input   io.WriteCloser
	output  *os.File // stdout and stderr, so that a warning spoils a reply too
	ended   chan struct{}
}

func startProcess(ctx context.Context, path string) (*process, error) {
	output, theirs, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	p := &process{command: exec.CommandContext(ctx, path, "-in", memoryLimit), output: output, ended: make(chan struct{})}
	p.command.Stdout, p.command.Stderr, p.command.SysProcAttr = theirs, theirs, dieWithParent()
	p.command.Cancel = p.kill
	if p.input, err = p.command.StdinPipe(); err == nil {
		started := make(chan error)
		go p.run(started)
		err = <-started
	}
	if err != nil {
		output.Close()
		return nil, fmt.Errorf("z3 does not start: %w", err)
	}
	return p, nil
}

func (p *process) run(started chan<- error) {
	// Linux takes the end of the starting thread for the parent's death, so that thread must stay.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer close(p.ended)
	err := p.command.Start()
	started <- err
	if err == nil {
		_ = p.command.Wait() // ProcessState says how it ended
	}
}

// kill also closes the pipes, which a wrapper script's children could hold open.
func (p *process) kill() error {
	defer p.output.Close()
	defer p.input.Close()
	return p.command.Process.Kill()
}

func (p *process) stop() {
	_ = p.kill() // it may have ended already
	<-p.ended
}

// exchange sends commands and returns all that they print. After an error the process is of no more use.
func (p *process) exchange(request string, patience time.Duration) (string, error) {
	// Z3 may fill its pipe with errors before it has read the whole request. A failed write shows
	// as a reply that does not end.
	go func() { _, _ = io.WriteString(p.input, request+"\n(echo \""+endOfReply+"\")\n") }()
	deadline := time.AfterFunc(patience, p.stop)
	reply, complete := p.readReply()
	switch {
	case !deadline.Stop():
		return "", ErrHung
	case complete:
		return reply, nil
	}
	p.stop()
	if reply == "" {
		return "", fmt.Errorf("z3 ended without a reply (%v)", p.command.ProcessState)
	}
	return "", fmt.Errorf("z3 ended (%v) after printing %.300q", p.command.ProcessState, reply)
}

func (p *process) readReply() (reply string, complete bool) {
	reader := bufio.NewReader(io.LimitReader(p.output, maxReplyBytes))
	var lines []string
	for {
		line, err := reader.ReadString('\n')
		line = strings.TrimRight(line, "\r\n")
		complete = line == endOfReply && err == nil && reader.Buffered() == 0
		if line != "" && !complete {
			lines = append(lines, line)
		}
		if complete || err != nil {
			return strings.Join(lines, "\n"), complete
		}
	}
}
