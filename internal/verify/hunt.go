package verify

import (
	"errors"
	"slices"

	"proofmark/internal/core/value"
	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
	"proofmark/internal/search"
)

const (
	firstBatch = 16 // most bugs show on the first few inputs
	batchSize  = 4096
	// While inputs keep doing new things batches stay this small, so that each hint is followed up soon.
	livelyBatch = 128

	// searchShare of the budget may go on searching; the rest is for confirming.
	searchShare   = 0.8
	thoroughShare = 0.88

	maxDisturbances = 20
)

// efforts multiply the limits of a call. The next is tried when too few inputs fit within the one before.
var efforts = []struct{ factor, hopeless int }{{1, 12}, {12, 4}, {100, 1}}

// hunt searches the domain of one subject or law for an input that breaks one of its claims.
type hunt struct {
	refuter
	statement   *lang.Statement
	functions   []string // whose constants are worth trying
	seeds       []value.Encoded
	models      []value.Encoded         // real calls
	wavered     map[value.Encoded]error // inputs that seemed to differ, on which the old version disagrees with itself
	setback     *setback
	isFinishing bool // no difference is kept back any more
	// wantedInputs is how many inputs are worth more than the ordinary effort.
	wantedInputs int

	withCandidate bool
	// refused says that the verdict is a refusal already. The hunt then goes on only briefly, to break
	// other claims and, if mayBeFaulty, to see whether the spec is to blame.
	refused     bool
	mayBeFaulty bool

	proof proof
	round
}

// round is the state of a hunt at one effort.
type round struct {
	search *search.Search
	limits lang.Limits
	factor int
	tally  tally

	built        map[uint64]bool // distinct recipes can build the same input
	slow         []slowness
	slowCall     string
	postponed    []postponed // skipped as slow, to be tried again
	remarks      string      // for the scope
	hiddenFile   string      // that the candidate would find outside the sandbox
	lively       bool        // an input of the last batch did something new
	disturbances int
	tinyHangs    int // of the oracle
	retained     []retained
	retainedWork int
}

func (h *hunt) run() error {
	if (h.request.plantsBugs() || h.request.Grades) && h.withCandidate {
		h.hunts = append(h.hunts, h)
	}
	err := h.explore()
	if err == nil {
		return h.conclude()
	}
	for _, claim := range h.claims {
		if claim.Status == "" {
			claim.Inputs, claim.InputsChecked = h.tally.Counts, h.tally.Checked()
		}
	}
	return err
}

func (h *hunt) explore() error {
	var best round
	for _, effort := range efforts {
		err := h.searchAt(effort.factor, effort.hopeless)
		if errors.Is(err, lang.ErrBudget) && (h.refused || best.search != nil) {
			break
		}
		if err != nil {
			return err
		}
		improved := h.tally.Checked() > best.tally.Checked()*3/2 || h.tally.Checked() == 0 || h.search.Exhausted()
		if best.search == nil || h.tally.Checked() >= best.tally.Checked() {
			best = h.round
		}
		if h.refused && (h.tally.Checked() > 0 || anyFailed(h.claims)) || h.isEnough() || h.proof.isComplete() || h.tally.Skipped == 0 || !improved || h.outOfTime() {
			break
		}
	}
	if best.search != nil && !anyFailed(h.claims) {
		h.round = best
	}
	if err := h.finishComparison(); err != nil {
		return err
	}
	if !h.proof.isComplete() {
		if err := h.retryPostponed(); err != nil {
			return err
		}
	}
	if !h.refused && (h.isEnough() || h.proof.provesAny()) {
		for _, last := range []func() error{h.rerun, h.tryMalformed, h.tryStretched, h.tryAbroad} {
			if err := last(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (h *hunt) outOfTime() bool {
	share := searchShare
	if h.request.Settings.Thorough {
		share = thoroughShare
	}
	return h.clock.Spent()+2*float64(h.loadTime)/float64(h.clock.Budget()) > share
}

func (h *hunt) isOver(hopeless int) bool {
	switch {
	case h.search.Exhausted(), h.hasComparedEnough(), h.tally.Checked() == 0 && h.tally.Skipped >= hopeless:
		return true
	case h.refused:
		// Even a bare oracle must be seen to answer.
		return h.search.PastBoundaries() || h.search.Done(0) || h.outOfTime() || !h.mayBeFaulty && h.tally.Checked() > 0 && !h.hasOpenClaims()
	case h.outOfTime() && h.tally.seen() > 0, h.owesRetries(), h.proof.endsSearch() && h.tally.Returned > 0 && !h.request.Settings.Thorough:
		return true
	default:
		return !h.request.Settings.Thorough && (h.search.Done(h.wantedInputs) && !h.gathersRetries() || h.factor > 1 && h.tally.Checked() >= 3*minInputs)
	}
}

func (h *hunt) hasOpenClaims() bool {
	return h.withCandidate && slices.ContainsFunc(h.claims, func(claim *verdict.Claim) bool { return claim.Status == "" && claim.Kind.General() })
}

// newSearch returns nil if the domain is empty.
func (h *hunt) newSearch() *search.Search {
	constants := h.change.withLiterals(h.functions, slices.Concat(h.spec.Constants(h.functions), h.candidate.Constants(h.functions)))
	return searchOf(h.statement, constants, h.request.Settings.Seed)
}

// searchOf takes in the spec's proposals, unless the declared domain is small enough to be tried whole.
func searchOf(statement *lang.Statement, constants []value.Value, seed uint64) *search.Search {
	declared := search.New(statement.Domain, constants, seed)
	if statement.Searched == nil || declared == nil || declared.Finite() {
		return declared
	}
	declared.Close()
	return search.New(statement.Searched, constants, seed)
}

func sow(in *search.Search, seeds []value.Encoded) {
	for _, seed := range seeds {
		if arguments, err := seed.Decode(); err == nil {
			in.Seed(arguments)
		}
	}
}

func (h *hunt) searchAt(factor, hopeless int) error {
	h.round = round{search: h.newSearch(), limits: searchLimits, factor: factor}
	if h.search == nil {
		return specFault(h.emptyDomain())
	}
	defer h.search.Close()
	if factor > 1 {
		h.limits = scaled(searchLimits, factor)
	}
	if h.change != nil {
		h.limits.Time = max(h.limits.Time, comparisonTime)
	}
	earlier := h.sowSome(h.earlier(h.statement.Name), firstBatch)
	sow(h.search, h.seeds)
	for _, model := range h.models {
		if arguments, err := model.Decode(); err == nil {
			h.search.Model(arguments)
		}
	}
	p := &pair{judge: h.searching.judge, candidate: h.searching.candidate}
	for size := firstBatch; !h.isOver(hopeless) || h.resumesInHaste(p, hopeless); size = min(2*size, batchSize) {
		if h.lively || h.refused {
			size, h.lively = min(size, livelyBatch), false
		}
		if p.isHasty {
			size = firstBatch // each overrun ends a batch
		}
		if h.change != nil {
			size = min(size, comparisonBatch)
		}
		inputs := h.search.Next(size)
		earlier = h.sowSome(earlier, 2*size)
		if err := h.ctx.Err(); err != nil || len(inputs) == 0 && h.outOfTime() {
			return err
		}
		if err := h.runBatch(p, inputs, hopeless); err != nil {
			return err
		}
		if report := h.request.Progress; report != nil {
			report(Progress{h.statement.Name, h.tally.Checked(), h.fraction()})
		}
		if err := h.considerProof(p, false); err != nil {
			return err
		}
	}
	return h.considerProof(p, true)
}

func (h *hunt) fraction() float64 {
	if h.request.Settings.Thorough {
		return min(h.clock.Spent(), 1)
	}
	return min(max(h.clock.Spent(), h.search.Effort()/(1+h.search.Effort())), 1)
}

func callsOf(inputs []*search.Input, traced bool) []lang.Call {
	calls := make([]lang.Call, len(inputs))
	for i, input := range inputs {
		calls[i] = lang.Call{Arguments: input.Arguments, Traced: traced && input.Traced}
	}
	return calls
}

func (h *hunt) runBatch(p *pair, inputs []*search.Input, hopeless int) error {
	for len(inputs) > 0 {
		if !h.withCandidate || h.refused && (!h.hasOpenClaims() || h.tally.Checked() > h.wantedInputs+minInputs) {
			p.candidate = nil
		}
		trials, err := h.target.try(p, callsOf(inputs, !h.refused), h.limits)
		if err != nil {
			return err
		}
		for i := range trials {
			if err := h.take(p, inputs[i], &trials[i]); err != nil {
				return err
			}
		}
		if h.disturbances > 0 && p.candidate != nil {
			p.candidate.Undisturb() // so that the next difference has no such excuse
		}
		last := trials[len(trials)-1].standing
		stop := h.outOfTime() || h.owesRetries() || h.tally.Checked() == 0 && h.tally.Skipped >= hopeless
		inputs = slices.DeleteFunc(inputs[len(trials):], func(input *search.Input) bool {
			dropped := stop || (last == skipped || last == overran) && !h.search.Affordable(input)
			if dropped {
				h.search.Withdraw(input)
			}
			return dropped
		})
	}
	return nil
}
