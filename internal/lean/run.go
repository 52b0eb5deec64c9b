package lean

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"proofmark/internal/sandbox"
)

// DefaultMemory bounds what one Lean process holds, besides the libraries that it maps.
const DefaultMemory = 8 << 30

const maxOutput = 512 << 20

// Job is one sandboxed run of lean. It cannot start other processes.
type Job struct {
	Args      []string
	Files     Files         // are put in its working directory
	Build     *Build        // whose modules it can import; nil means the base's
	Libraries []string      // further folders of compiled modules, from Base.Compile
	Memory    int64         // in bytes; 0 means the Request's
	Time      time.Duration // 0 means until the context ends

	program string   // in place of lean
	read    []string // further folders
}

// Process is a running Job. The caller must call Wait.
type Process struct {
	*sandbox.Process
	workshop *sandbox.Workshop
	ctx      context.Context
	cancel   context.CancelFunc
}

// OutOfTime is the Exit.Limit of a process that was killed at a deadline.
const OutOfTime = "it ran out of time"

// Run starts lean.
func (b *Base) Run(ctx context.Context, job Job) (*Process, error) {
	workshop, err := sandbox.NewWorkshop()
	if err != nil {
		return nil, err
	}
	p := &Process{workshop: workshop}
	if job.Time > 0 {
		p.ctx, p.cancel = context.WithTimeout(ctx, job.Time)
	} else {
		p.ctx, p.cancel = context.WithCancel(ctx)
	}
	for name, content := range job.Files {
		err = cmp.Or(err, workshop.Put(name, content))
	}
	if err == nil {
		p.Process, err = b.sandbox.Start(p.ctx, b.confined(job, workshop))
	}
	if err != nil {
		p.cancel()
		workshop.Remove()
		return nil, err
	}
	return p, nil
}

func (b *Base) confined(job Job, workshop *sandbox.Workshop) sandbox.Job {
	// The first folder with a module's top name wins, so the project comes last.
	search := slices.Concat(b.libraries(), job.Libraries)
	if build := cmp.Or(job.Build, b.build); build != nil {
		search = append(search, build.library())
	}
	root := b.toolchain.Root
	return sandbox.Job{
		Path: b.toolchain.program(cmp.Or(job.program, "lean")), Args: job.Args, Workshop: workshop,
		Env: []string{
			"LEAN_PATH=" + strings.Join(search, string(filepath.ListSeparator)), "LEAN_SYSROOT=" + root,
			"LEAN_NUM_THREADS=" + strconv.Itoa(parallelism()),
		},
		Read:   slices.Concat([]string{b.toolchain.program("lean"), filepath.Join(root, "lib")}, search, job.read),
		Limits: sandbox.Limits{Memory: cmp.Or(job.Memory, b.memory, DefaultMemory)},
	}
}

// Wait blocks until the process ends, and removes what it wrote.
func (p *Process) Wait() sandbox.Exit {
	defer p.workshop.Remove()
	return p.end()
}

func (p *Process) end() sandbox.Exit {
	exit := p.Process.Wait()
	if exit.Code != 0 && exit.Limit == "" && errors.Is(p.ctx.Err(), context.DeadlineExceeded) {
		exit.Limit = OutOfTime
	}
	p.cancel()
	return exit
}

// Output runs a job with no input to its end. An error means that it did not start, or that ctx ended.
func (b *Base) Output(ctx context.Context, job Job) (stdout string, exit sandbox.Exit, err error) {
	result, err := b.complete(ctx, job)
	if err != nil {
		return "", exit, err
	}
	result.close()
	return result.stdout, result.Exit, nil
}

// An outcome is a job that has ended, with what it wrote.
type outcome struct {
	sandbox.Exit
	stdout   string
	workshop *sandbox.Workshop
}

func (b *Base) complete(ctx context.Context, job Job) (*outcome, error) {
	p, err := b.Run(ctx, job)
	if err != nil {
		return nil, err
	}
	_ = p.Stdin.Close()
	var stdout strings.Builder
	written, _ := io.Copy(&stdout, io.LimitReader(p.Stdout, maxOutput)) // a kill shows in the exit
	if written == maxOutput {
		p.Kill()
	}
	result := &outcome{p.end(), stdout.String(), p.workshop}
	if written == maxOutput {
		result.Code, result.Limit = -1, "it printed too much"
	}
	if err := ctx.Err(); err != nil {
		result.close()
		return nil, err
	}
	return result, nil
}

func (o *outcome) close() { o.workshop.Remove() }

func (o *outcome) succeeded() bool { return o.Code == 0 && o.Limit == "" }

// read returns a file that the job wrote, by way of a place outside its workshop.
func (o *outcome) read(name, place string) (string, error) {
	if err := o.workshop.Take(name, place); err != nil {
		return "", err
	}
	content, err := os.ReadFile(place)
	return string(content), err
}

// complaint says why a job did not succeed.
func (o *outcome) complaint() string {
	if o.Limit != "" {
		return "Lean was stopped because " + o.Limit
	}
	for _, message := range ParseMessages(o.stdout) {
		if message.IsError() {
			return message.Text
		}
	}
	return cmp.Or(strings.TrimSpace(o.Stderr), "Lean ended with "+cmp.Or(o.Signal, fmt.Sprint("status ", o.Code)))
}
