package bench

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"text/template"
	"time"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang/javascript"
	"proofmark/internal/report"
	"proofmark/internal/sandbox"
	"proofmark/internal/scratch"
)

// Limits on a pasted program.
const (
	startTime      = 5 * time.Minute // which may have to compile the standard library
	callTime       = 5 * time.Second
	pastedMemory   = 2 << 30
	maxOutcomeSize = 64 << 20
)

//go:embed plain
var plainFiles embed.FS

var plainTemplates = sync.OnceValue(func() *template.Template { return template.Must(template.ParseFS(plainFiles, "plain/*.tmpl")) })

// pasting is what the templates are filled with.
type pasting struct {
	*verdict.Counterexample
	Function, File string
	Mark           string // begins the program's own lines: an empty one once it has loaded, then one for each outcome
	Heading        string
	IsVoid         bool
}

func (p pasting) fill(name string) string {
	var text strings.Builder
	_ = plainTemplates().ExecuteTemplate(&text, name+".tmpl", p) // it fails only for a bad template
	return text.String()
}

// unloadable is the complaint of a program that ended before its call.
type unloadable string

func (u unloadable) Error() string { return string(u) }

// paster runs calls under plain go run or node, each in a sandbox of its own.
type paster struct {
	sandbox *sandbox.Sandbox
	goCache *scratch.Folder // made when it is first needed
}

func (p *paster) close() {
	if p.goCache != nil {
		p.goCache.Remove()
	}
}

// paste returns the different outcomes that a call had after one of a case's files, of which there is at least one.
func (p *paster) paste(ctx context.Context, c Case, file string, example *verdict.Counterexample) ([]plainOutcome, error) {
	folder, err := scratch.New()
	if err != nil {
		return nil, err
	}
	defer folder.Remove()
	call, prepare := pasting{Counterexample: example, Function: c.Function, File: file, Mark: rand.Text()}, nodeJob
	if path.Ext(file) == ".go" {
		prepare = p.goJob
	}
	job, err := prepare(ctx, folder.Path, c.files(), call)
	if err != nil {
		return nil, err
	}
	job.Read, job.Limits = append(job.Read, folder.Path), sandbox.Limits{Memory: pastedMemory, IsResident: true}
	process, err := p.sandbox.Start(ctx, job)
	if err != nil {
		return nil, err
	}
	return outcomesOf(process, call.Mark)
}

func nodeJob(ctx context.Context, folder string, files map[string]string, call pasting) (sandbox.Job, error) {
	const main = "main.cjs"
	node, err := javascript.FindNode(ctx)
	if err != nil {
		return sandbox.Job{}, err
	}
	job := node.Job()
	job.Args, files[main], files["package.json"] = []string{filepath.Join(folder, main)}, call.fill(main), "{}"
	return job, layOut(folder, files)
}

func outcomesOf(process *sandbox.Process, mark string) (outcomes []plainOutcome, err error) {
	var isLate atomic.Bool
	patience := time.AfterFunc(startTime, func() {
		isLate.Store(true)
		process.Kill()
	})
	defer patience.Stop()
	lines, hasLoaded := bufio.NewScanner(process.Stdout), false
	lines.Buffer(nil, maxOutcomeSize)
	for lines.Scan() {
		var outcome plainOutcome
		if text, isOwn := strings.CutPrefix(lines.Text(), mark); isOwn && !hasLoaded {
			hasLoaded = true
			patience.Reset(callTime)
		} else if isOwn && json.Unmarshal([]byte(text), &outcome) == nil {
			outcomes = append(outcomes, outcome)
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		process.Kill()
		err = fmt.Errorf("it printed a line of more than %d MiB", maxOutcomeSize>>20)
	}
	exit := process.Wait()
	complaint := report.Clip(cmp.Or(exit.Limit, strings.Join(strings.Fields(exit.Stderr), " "), exit.Signal, fmt.Sprint("status ", exit.Code)), 2*evidenceLength)
	switch {
	case err != nil || len(outcomes) > 0:
		return outcomes, err
	case !hasLoaded && (isLate.Load() || exit.Limit != ""):
		return nil, errors.New("it was stopped before its call")
	case !hasLoaded:
		return nil, unloadable(complaint)
	case isLate.Load():
		return []plainOutcome{{Fails: fmt.Sprintf("does not end in %s", callTime)}}, nil
	default:
		return []plainOutcome{{Fails: "dies: " + complaint}}, nil
	}
}
