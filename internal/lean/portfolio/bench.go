package portfolio

import (
	"context"
	"embed"
	"maps"
	"time"

	"proofmark/internal/lean"
	"proofmark/internal/lean/session"
)

//go:embed programs/*.lean
var programFiles embed.FS

func programs() (all []session.Program) {
	for _, part := range []string{"Terms", "Steps", "Samples", "Guesses", "Moves"} {
		source, _ := programFiles.ReadFile("programs/Proofmark" + part + ".lean") // a missing one fails the next one's import
		all = append(all, session.Program{Module: "Proofmark" + part, Source: string(source)})
	}
	return all
}

// Work is counted in Lean's heartbeats, so that a run does the same on a slow machine as on a fast one.
// Time limits only catch what heartbeats miss.
const (
	inspectionLimit = 40_000
	// restartCost is about what a kill costs, with the wait before it and the new process after it.
	restartCost = 40_000
)

func timeFor(heartbeats int) time.Duration {
	return time.Second + time.Duration(heartbeats)*time.Millisecond/2
}

// A bench is a session with one file loaded. After an error all its requests fail, and err tells why.
type bench struct {
	ctx     context.Context
	session *session.Session
	build   *lean.Build
	module  lean.Module
	source  string
	holes   []session.Hole
	project []string // the modules whose definitions may be unfolded

	epoch int // goals of an earlier one are gone from Lean
	spent int
	err   error
}

// A goal is one of Lean's, with the way back to a hole, by which it is made again after a restart.
type goal struct {
	Spot  int
	Text  string
	Key   string   // of its target, whatever the bound variables are called
	Names []string // that rename_i gave
	Tidy  string

	parent        *goal // nil for a hole
	verb, tactics string
	lemmas        []*lemma
	index, epoch  int
	bench         *bench // that made it
	view          *view
	isUnwieldy    bool               // even to unfold it takes too long
	steps         map[string][]*goal // what the tactics that worked on it left
}

// A view is what Lean says of a goal's shape. The lists at its end hold tactics.
type view struct {
	Definitions  []definition
	Constants    []string
	HasVariables bool
	Recurs       bool // the target calls a recursive function

	Quotients, Parts, Splits, Cases, Abstractions, Inductions, Guesses []string
}

type definition struct {
	Name, Cite                                                                 string
	IsDirect, IsRecursive, Loops, WrapsFold, IsPredicate, IsEarly, IsReducible bool
}

func (v *view) about() (names []string) {
	for _, d := range v.Definitions {
		names = append(names, d.Name)
	}
	return names
}

func openBench(ctx context.Context, base *lean.Base, files lean.Files, module lean.Module) (*bench, error) {
	// The draft's own build lasts only until its next change, and a restart needs one.
	build, err := base.Build(ctx, files)
	if err != nil {
		return nil, err
	}
	b := &bench{ctx: ctx, build: build, module: module, source: files[module.File]}
	for _, m := range base.Modules() {
		b.project = append(b.project, m.Name)
	}
	if b.session, err = session.Open(ctx, base, build, programs()...); err != nil {
		build.Close()
		return nil, err
	}
	loaded, err := b.session.Load(ctx, module, b.source)
	if err != nil {
		b.close()
		return nil, err
	}
	b.holes = loaded.Holes
	return b, nil
}

func (b *bench) close() {
	b.session.Close()
	b.build.Close()
}

// ask sends a request about a goal, and reports whether it succeeded.
func (b *bench) ask(g *goal, verb string, fields session.Fields, heartbeats int, result any) bool {
	return b.askWithin(g, verb, fields, heartbeats, timeFor(heartbeats), result)
}

func (b *bench) askWithin(g *goal, verb string, fields session.Fields, heartbeats int, limit time.Duration, result any) bool {
	if b.err != nil || !b.revive(g) {
		return false
	}
	all := session.Fields{"Spot": g.Spot, "Project": b.project, "Heartbeats": heartbeats, "IsTerse": true}
	maps.Copy(all, fields)
	reply, err := b.session.Call(b.ctx, verb, all, limit, result)
	b.spent, b.err = b.spent+reply.Heartbeats+1, err
	if reply.Lost {
		b.epoch, b.spent = b.epoch+1, b.spent+restartCost
	}
	return err == nil && reply.Failure == ""
}

func (b *bench) revive(g *goal) bool {
	if g.parent == nil || g.bench == b && g.epoch == b.epoch {
		return true
	}
	again, ok := b.derive(g.parent, g.verb, g.tactics, g.lemmas, inspectionLimit)
	if ok = ok && g.index < len(again); ok {
		g.Spot, g.bench, g.epoch = again[g.index].Spot, b, b.epoch
	}
	return ok
}

func (b *bench) derive(g *goal, verb, tactics string, lemmas []*lemma, heartbeats int) (left []*goal, ok bool) {
	ok = b.ask(g, verb, session.Fields{"Tactics": tactics, "Lemmas": statementsOf(lemmas)}, heartbeats, &left)
	for i, child := range left {
		child.parent, child.verb, child.tactics, child.lemmas, child.index = g, verb, tactics, lemmas, i
		child.bench, child.epoch = b, b.epoch
	}
	return left, ok
}

// step runs tactics that may cite some lemmas, and returns the goals that they leave.
func (b *bench) step(g *goal, tactics string, lemmas []*lemma, heartbeats int) ([]*goal, bool) {
	return b.deriveOnce(g, "step", tactics, lemmas, heartbeats)
}

func (b *bench) deriveOnce(g *goal, verb, tactics string, lemmas []*lemma, heartbeats int) ([]*goal, bool) {
	if left, isKnown := g.steps[tactics]; isKnown {
		return left, true
	}
	left, ok := b.derive(g, verb, tactics, lemmas, heartbeats)
	if g.steps == nil {
		g.steps = map[string][]*goal{}
	}
	if ok {
		g.steps[tactics] = left
	}
	return left, ok
}

// state makes a goal of a statement, where a hole is. It is nil if Lean cannot read the statement.
func (b *bench) state(hole *goal, statement string) *goal {
	if made, ok := b.deriveOnce(hole, "state", statement, nil, inspectionLimit); ok {
		return made[0]
	}
	return nil
}

func (b *bench) viewOf(g *goal) *view {
	if g.view == nil {
		g.view = &view{}
		b.ask(g, "view", nil, inspectionLimit, g.view)
	}
	return g.view
}

// forget frees the memory of all goals but the holes.
func (b *bench) forget() {
	b.ask(&goal{}, "forget", session.Fields{"Holes": len(b.holes)}, inspectionLimit, new(any))
	b.epoch++
}
