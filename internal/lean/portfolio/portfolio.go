// Package portfolio proves what it can of a draft with no model. It only proposes proofs: the draft's gate judges them.
package portfolio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"proofmark/internal/lean"
	"proofmark/internal/lean/draft"
)

// Options say what to work on.
type Options struct {
	Only  []string     // obligations; nil means all that are open
	Say   func(string) // hears of progress; may be nil
	Brief bool         // only the cheap rounds
}

// Summary is what a run did, by obligation.
type Summary struct {
	Settled []string
	Stuck   map[string][]string // the goals that were left
	Suspect map[string]string   // small values that seem to refute it
	// NeedsCode are those with a sorry that stands for a value, and no proof.
	NeedsCode []string
	// IsCutShort says that the time ran out before the rounds did.
	IsCutShort bool
}

// Every obligation gets a round before any gets the next.
var rounds = []effort{
	{grindLimit: 1200, heartbeats: 3_000, total: 3_000},
	{fuel: 2, grindLimit: 1200, heartbeats: 8_000, total: 24_000},
	{fuel: 3, nesting: 2, grindLimit: 1200, heartbeats: 10_000, total: 30_000, reward: 10_000},
	{fuel: 2, grindLimit: 1200, heartbeats: 6_000, total: 6_000, needsNews: true},
}

const briefRounds = 2

type run struct {
	batch
	hazards
	draft   *draft.Draft
	say     func(string)
	sources string // all the project's text, which new names must avoid
	tasks   []*task
	pool    []*lemma
	settled []string

	current  *bench
	targets  map[[2]string]target // of the current bench
	memories map[string]*memory   // by file
}

// Run works until nothing moves, or until shortly before ctx's deadline, and applies all that it found.
func Run(ctx context.Context, d *draft.Draft, options Options) (Summary, error) {
	r := &run{draft: d, say: options.Say, tasks: tasksOf(d, options.Only), memories: map[string]*memory{}}
	if r.applied = time.Now(); r.say == nil {
		r.say = func(string) {}
	}
	r.sources = strings.Join(slices.Collect(maps.Values(d.Files())), "\n")
	efforts := rounds
	if options.Brief {
		efforts = rounds[:briefRounds]
	}
	err := r.work(ctx, efforts)
	r.closeBench()
	isCutShort := errors.Is(err, context.DeadlineExceeded)
	if isCutShort {
		err = nil
	}
	if ctx.Err() == nil {
		err = errors.Join(err, r.apply(ctx))
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err, isCutShort = nil, true
	}
	return r.summary(isCutShort), err
}

// searchContext ends early enough for the last batch to be applied, even if a part of it is refused.
func searchContext(ctx context.Context, pace time.Duration) (context.Context, context.CancelFunc) {
	const paces = 4
	deadline, ok := ctx.Deadline()
	if !ok {
		return context.WithCancel(ctx)
	}
	return context.WithDeadline(ctx, deadline.Add(-min(paces*pace, time.Until(deadline)/2)))
}

func (r *run) work(ctx context.Context, efforts []effort) error {
	searching, cancel := searchContext(ctx, r.draft.Pace())
	defer cancel()
	for round, e := range efforts {
		open := slices.DeleteFunc(slices.Clone(r.tasks), func(t *task) bool { return t.isFinished })
		if len(open) > 0 {
			r.say(fmt.Sprintf("portfolio round %d of %d: %d to try", round+1, len(efforts), len(open)))
		}
		for _, t := range open {
			if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) < 2*r.took {
				return context.DeadlineExceeded
			}
			isElsewhere := r.current == nil || r.current.module.File != t.File
			if isElsewhere || r.isDue() {
				if err := r.apply(ctx); err != nil {
					return err
				}
			}
			if isElsewhere {
				if err := r.openBench(searching, t.File); err != nil {
					return cmp.Or(searching.Err(), err)
				}
			}
			r.attack(t, e)
			if r.current.forget(); r.current.err != nil {
				return r.current.err
			}
		}
	}
	return nil
}

func (r *run) openBench(ctx context.Context, file string) (err error) {
	r.closeBench()
	modules := r.draft.Base().Modules()
	module := modules[slices.IndexFunc(modules, func(m lean.Module) bool { return m.File == file })]
	if r.current, err = openBench(ctx, r.draft.Base(), r.draft.Files(), module); err != nil {
		return err
	}
	if r.targets = targetsOf(r.draft, r.current); r.memories[file] == nil {
		r.memories[file] = newMemory()
	}
	return nil
}

func (r *run) closeBench() {
	if r.current != nil {
		r.current.close()
		r.current = nil
	}
}

// imports reports whether one file is another, or imports it by any path.
func (r *run) imports(file, other string) bool {
	files, modules := r.draft.Files(), r.draft.Base().Modules()
	seen := []string{file}
	for i := 0; i < len(seen) && !slices.Contains(seen, other); i++ {
		imported := lean.Imports(files[seen[i]])
		for _, m := range modules {
			if slices.Contains(imported, m.Name) && !slices.Contains(seen, m.File) {
				seen = append(seen, m.File)
			}
		}
	}
	return slices.Contains(seen, other)
}

func (r *run) summary(isCutShort bool) Summary {
	s := Summary{Settled: r.settled, IsCutShort: isCutShort, Stuck: map[string][]string{}, Suspect: map[string]string{}}
	for _, t := range r.tasks {
		if t.isSettled {
			continue
		}
		if t.needsCode {
			s.NeedsCode = append(s.NeedsCode, t.Obligation)
		}
		if len(t.stuck) > 0 {
			s.Stuck[t.Obligation] = t.stuck
		}
		if t.suspect != nil && !t.suspect.IsRough {
			s.Suspect[t.Obligation] = t.suspect.Values
		}
	}
	return s
}
