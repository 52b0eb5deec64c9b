package verify

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"proofmark/internal/core/domain"
	"proofmark/internal/core/ir"
	"proofmark/internal/core/value"
	"proofmark/internal/core/verdict"
	"proofmark/internal/prove"
	"proofmark/internal/prove/z3"
)

// The prover has two turns. Once the cheap inputs have found nothing, it gets a few queries, which
// settle most code that has no loop. Once the search has found what it finds readily, it looks for invariants.
var (
	quickEffort = prove.Effort{Queries: 12, Resources: 1_000_000}
	fullEffort  = prove.Effort{Queries: 120, Resources: 2_500_000, Induction: true}
)

const (
	fullTurnAt     = 0.5  // of an ordinary search
	proofShare     = 0.45 // of the budget, for one turn
	maxSampleBytes = 160
)

// proof is what is known of a hunt's claims beyond the inputs that were tried.
type proof struct {
	turns       int
	method      verdict.Method
	blocked     []error // for each claim, what stopped its proof; nil once it is proven
	specAnswers bool    // its requires do, on every input
	unexhausted error   // why running a finite domain whole is no proof
}

func (p *proof) isComplete() bool { return p.blocked != nil && errors.Join(p.blocked...) == nil }

func (p *proof) provesAny() bool { return slices.Contains(p.blocked, nil) }

// endsSearch reports whether more inputs could show nothing, not even a fault of the spec.
func (p *proof) endsSearch() bool { return p.isComplete() && p.specAnswers }

func (h *hunt) block(why error) {
	if h.proof.blocked == nil {
		h.proof.blocked = slices.Repeat([]error{why}, len(h.claims))
	}
}

func (s *session) prover() (*z3.Solver, error) {
	if s.solver == nil && s.solverErr == nil {
		path, err := z3.Find()
		if err == nil {
			s.solver, err = z3.Start(s.ctx, path)
		}
		s.solverErr = err
	}
	return s.solver, s.solverErr
}

// unproven returns the target if the prover still has a turn to take on it.
func (h *hunt) unproven() provable {
	if !h.hasSpec() || h.request.Settings.NoProofs || h.refused || h.proof.isComplete() || h.proof.turns > 1 {
		return nil
	}
	if h.change != nil && (h.change.Brief || h.proof.turns > 0) {
		return nil
	}
	if h.statement.Sampled || h.statement.Domain.Holds(domain.Code) {
		h.block(errors.New("the domain has an abstract type, a type parameter, a class or any number of arguments, of which only some kinds are tried"))
		return nil
	}
	target, _ := h.target.(provable)
	return target
}

// considerProof gives the prover whichever turn is due. isDry says that the search has ended.
func (h *hunt) considerProof(p *pair, isDry bool) error {
	target := h.unproven()
	if target == nil {
		return nil
	}
	isFull := isDry || h.search.Exhausted() || h.proof.turns == 1 && h.search.Effort() > fullTurnAt
	if !isFull && (h.proof.turns > 0 || !h.search.PastBoundaries()) {
		return nil
	}
	effort := quickEffort
	isFull = isFull && h.change == nil
	if h.proof.turns = 1; isFull {
		h.proof.turns, effort = 2, fullEffort
	}
	t, err := h.translated()
	if err != nil {
		h.block(err)
		return nil
	}
	if isFull && h.search.Finite() {
		if err := h.exhaust(target.purity(t)); err != nil || h.proof.isComplete() || h.refused {
			return err
		}
	}
	suspects := h.askProver(target, t, effort)
	for _, arguments := range suspects {
		h.search.Seed(arguments)
	}
	if len(suspects) == 0 || h.outOfTime() {
		return h.ctx.Err()
	}
	return h.runBatch(p, h.search.Next(len(suspects)), len(suspects)+1)
}

// provesItEnds gives the prover its full turn early, since a proof is the cheapest way to tell slow from endless.
func (h *hunt) provesItEnds() bool {
	if target := h.unproven(); target != nil && h.change == nil && h.tally.Checked() >= minInputs && !h.search.Finite() {
		if t, err := h.translated(); err == nil {
			h.proof.turns = 2
			for _, arguments := range h.askProver(target, t, fullEffort) {
				h.search.Seed(arguments)
			}
		}
	}
	return h.proof.isComplete()
}

// askProver returns the inputs that the solver suspects. They are only proposals, to be run like any others.
func (h *hunt) askProver(target provable, t *translations, effort prove.Effort) []value.Value {
	// The prover must leave enough for the search's own verdict, which stands if there is no proof.
	share := func(fraction float64) time.Duration { return time.Duration(fraction * float64(h.clock.Budget())) }
	stop := min(h.clock.Left(), max(share(1-searchShare)+2*h.loadTime, h.clock.Left()-share(proofShare)))
	defer func() { h.clock.Refund(max(stop-h.clock.Left(), 0)) }() // what it takes to give up on a solver that hangs
	statement, err := target.statement(t)
	var solver *z3.Solver
	if err == nil {
		solver, err = h.prover()
	}
	if err != nil {
		h.block(err)
		return nil
	}
	effort.TimeLeft = func() time.Duration {
		if h.ctx.Err() != nil {
			return 0
		}
		return h.clock.Left() - stop
	}
	result, err := prove.Attempt(solver, statement, h.samples(), effort)
	if err != nil {
		// A solver that has hung or died once is not waited for again.
		h.solverErr = err
		h.proof.blocked = nil
		h.block(h.solverErr)
		return nil
	}
	if h.change != nil {
		return result.Suspects // a proof of equal results says nothing of their types, nor of the rest of the project
	}
	h.proof.method, h.proof.blocked, h.proof.specAnswers = verdict.SMT, result.Blocked, result.SpecAnswers
	return result.Suspects
}

// samples returns small inputs that are in the domain, spread over those that were kept.
func (h *hunt) samples() []value.Value {
	var all []value.Value
	for _, kept := range h.retained {
		arguments, err := kept.input.Arguments.Decode()
		isLarge := func(v *value.Value) bool {
			return v.Kind == value.Int && v.Int.BitLen() > 9 || len(v.Items) > 9 || len(v.Text) > 12 && v.Kind == value.Str
		}
		if err == nil && (len(kept.input.Arguments) <= maxSampleBytes && !arguments.Any(isLarge) || len(all) < 8) {
			all = append(all, arguments)
		}
	}
	const smallest, stride = 12, 7
	samples := slices.Clone(all[:min(len(all), smallest)])
	for start := range stride {
		for i := len(all) - 1 - start; i >= smallest; i -= stride {
			samples = append(samples, all[i])
		}
	}
	return samples
}

// crown raises a claim that has been proven, and says of one that has not what stood in the way.
// declared is its scope without what the search skipped, which a proof covers too.
func (h *hunt) crown(claim *verdict.Claim, declared string) {
	at := slices.Index(h.claims, claim)
	if h.proof.blocked == nil || h.change != nil || !claim.Kind.General() {
		return
	}
	why := h.proof.blocked[at]
	switch {
	case why == nil && h.tally.Returned > 0: // a real call that returns shows that the proof is not about nothing
		claim.Status, claim.Method, claim.Reason, claim.Cure = verdict.Proven, h.proof.method, "", ""
		claim.Scope, claim.Assumptions = declared, h.assumptions()
	case why != nil && claim.Status == verdict.Verified:
		claim.Reason = "not proven: " + obstacle(why)
		if other := h.proof.unexhausted; other != nil && other.Error() != why.Error() {
			claim.Reason += "; nor by running every input: " + obstacle(other)
		}
		if unsupported := (*ir.Unsupported)(nil); errors.As(why, &unsupported) && unsupported.At.Line > 0 {
			claim.Obstacle = &verdict.Position{File: unsupported.At.File, Line: unsupported.At.Line}
		}
	}
}

func obstacle(why error) string {
	var unsupported *ir.Unsupported
	switch {
	case !errors.As(why, &unsupported):
		return why.Error()
	case unsupported.At.Line == 0:
		return unsupported.Construct
	default:
		return fmt.Sprintf("%s, at %s:%d", unsupported.Construct, unsupported.At.File, unsupported.At.Line)
	}
}

func (h *hunt) assumptions() []string {
	spec := h.spec.Language()
	all := appendNew(slices.Clone(h.language.Assumptions), spec.Assumptions...)
	if h.proof.method == verdict.Exhaustive {
		return append(all, "the caller leaves as much of the stack free as a script would")
	}
	all = appendNew(appendNew(all, h.language.ModelAssumptions...), spec.ModelAssumptions...)
	return append(all, "Z3 "+h.solver.Version()+" and proofmark's model of the language are right")
}
