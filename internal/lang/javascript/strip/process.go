package strip

import (
	"context"
	"encoding/gob"
	"errors"
	"os"
	"os/exec"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// esbuild recurses as deeply as its input nests, and backtracks. Go cannot survive an overflow or stop a goroutine,
// so esbuild gets a process of its own: this program again, under this name. It runs nothing that it reads.
const processName = "proofmark-esbuild"

const (
	maxStack  = 128 << 20
	maxMemory = 2 << 30
	maxTime   = 2 * time.Minute // for all the files of a check
)

// ErrOverwhelmed is the error of a file that ended the process, or kept it too long.
var ErrOverwhelmed = errors.New("it is more than the parser can take")

func init() {
	if len(os.Args) == 0 || os.Args[0] != processName {
		return
	}
	debug.SetMaxStack(maxStack)
	if confine() != nil {
		os.Exit(1)
	}
	s, requests, results := newStripper(), gob.NewDecoder(os.Stdin), gob.NewEncoder(os.Stdout)
	for {
		var request Request
		if requests.Decode(&request) != nil || results.Encode(s.strip(request)) != nil {
			os.Exit(0)
		}
	}
}

// confine ends the process once it passes a limit, even if its parent is gone, and lets it open no file.
func confine() error {
	ticks, deadline := time.NewTicker(20*time.Millisecond), time.Now().Add(maxTime) // the runtime opens what it needs for timers now
	go func() {
		used := []metrics.Sample{{Name: "/memory/classes/total:bytes"}}
		for now := range ticks.C {
			if metrics.Read(used); used[0].Value.Uint64() > maxMemory || now.After(deadline) {
				os.Exit(1)
			}
		}
	}()
	time.Sleep(time.Nanosecond)
	return forbidFiles()
}

// Process strips one file at a time.
type Process struct {
	ctx      context.Context
	command  *exec.Cmd
	requests *gob.Encoder
	results  *gob.Decoder
}

// Start starts one, on Linux. The caller must call Close.
func Start(ctx context.Context) (*Process, error) {
	command := exec.CommandContext(ctx, "/proc/self/exe")
	command.Args, command.Env, command.Dir = []string{processName}, []string{}, "/"
	in, inErr := command.StdinPipe()
	out, outErr := command.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	return &Process{ctx, command, gob.NewEncoder(in), gob.NewDecoder(out)}, command.Start()
}

// Strip returns what runs in a file's place. After an error the Process is of no more use.
func (p *Process) Strip(request Request) (result Result, err error) {
	if p.requests.Encode(request) == nil && p.results.Decode(&result) == nil {
		return result, nil
	}
	if err := p.ctx.Err(); err != nil {
		return result, err
	}
	return result, ErrOverwhelmed
}

// Close ends the process.
func (p *Process) Close() {
	_ = p.command.Process.Kill()
	_ = p.command.Wait()
}
