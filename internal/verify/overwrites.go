package verify

import (
	"errors"
	"fmt"
	"slices"

	"proofmark/internal/core/value"
	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
)

// A result is compared as its call returns, but a caller keeps it. So the rerun's worker keeps them all, and
// reads them again at its end. One that has changed fails the candidate, unless the oracle's results change too.

// poolMisses is how often calls that have overwritten a result are made again, as a pool need not hand back what it was given.
const poolMisses = 4

// watchedSubject returns the subject whose effects on its caller's memory can be judged, or nil.
// Where edits are allowed, such an effect may be theirs.
func (h *hunt) watchedSubject() *subjectTarget {
	if x, isSubject := h.target.(*subjectTarget); isSubject && h.hasSpec() && !h.refused && (h.change == nil || h.change.restored == nil) {
		return x
	}
	return nil
}

// checkKept follows a rerun whose results were kept.
func (h *hunt) checkKept(p *pair) error {
	x := h.watchedSubject()
	if x == nil || !p.keeps {
		return nil
	}
	calls := p.candidate.History()
	if seen, err := x.recall(p.candidate); seen == nil {
		return ignoringBudget(err)
	}
	if x.HasOracle {
		if own, err := x.keepAndRecall(&pair{judge: p.judge}, calls); err != nil {
			return err
		} else if own != nil {
			h.remarks += "; later calls overwrite its results, as they do the oracle's"
			return nil
		}
	}
	calls, err := h.fewestOverwriting(x, calls)
	if err == nil {
		err = h.foresee(calls)
	}
	for tries := poolMisses; err == nil && calls != nil && tries > 0; tries-- {
		var confirmed *lang.Overwrite
		if confirmed, err = h.overwriteAfresh(x, calls, printed); confirmed != nil && confirmed.Call >= 0 && confirmed.Call < len(calls) {
			h.failOverwrite(calls, confirmed)
			return nil
		}
	}
	if err != nil {
		return err
	}
	return &undecided{Problem: lang.Problem{
		Reason: "a result changed after it was returned, and did not do so again in a fresh process",
		Cure:   "return memory that nothing else writes to, and let no work outlast the call",
	}}
}

// ignoringBudget is for a last look, before it has seen anything. A slow candidate has had all the time that there is.
func ignoringBudget(err error) error {
	if errors.Is(err, lang.ErrBudget) {
		return nil
	}
	return err
}

// recall passes over a change that no comparison would count.
func (x *subjectTarget) recall(runner *lang.Runner) (*lang.Overwrite, error) {
	found, err := runner.Recall()
	if crash := (*lang.Crash)(nil); errors.As(err, &crash) {
		return nil, &undecided{Problem: lang.Problem{
			Reason: "its process ended as its results were read again (" + crash.How + ")", Cure: "let no work outlast the call",
		}}
	}
	if found == nil || err != nil {
		return nil, err
	}
	var t trial
	if t.compare(found.Was, found.Now, x.Tolerance, wrongResult); len(t.breaches) == 0 {
		return nil, nil
	}
	return found, nil
}

// keepAndRecall makes calls on a pair's candidate, or else on its judge.
func (x *subjectTarget) keepAndRecall(p *pair, past []lang.PastCall) (*lang.Overwrite, error) {
	runner, calls := p.candidate, make([]lang.Call, len(past))
	if p.keeps = true; runner == nil {
		runner = p.judge
	}
	for i, call := range past {
		calls[i] = lang.Call{Function: call.Function, Arguments: call.Arguments}
	}
	for len(calls) > 0 {
		var outcomes []lang.Outcome
		var err error
		if batch := calls[:min(len(calls), batchSize)]; runner == p.candidate {
			outcomes, err = x.callCandidate(p, batch, interest{}, rerunLimits)
		} else {
			outcomes, err = x.send(p, runner, lang.Request{"op": value.OfStr("consult"), "keep": value.OfBool(true)}, batch, rerunLimits)
		}
		if err != nil {
			return nil, err
		}
		calls = calls[len(outcomes):]
	}
	return x.recall(runner)
}

func (h *hunt) overwriteAfresh(x *subjectTarget, calls []lang.PastCall, how spelling) (*lang.Overwrite, error) {
	h.fresh.candidate.Close()
	return x.keepAndRecall(&pair{candidate: h.fresh.candidate, spelling: how}, calls)
}

// fewestOverwriting starts from the first calls, whose inputs are the smallest. It returns nil if even all of them overwrite nothing.
func (h *hunt) fewestOverwriting(x *subjectTarget, calls []lang.PastCall) ([]lang.PastCall, error) {
	overwrites := func(calls []lang.PastCall) (bool, error) {
		found, err := h.overwriteAfresh(x, calls, encoded)
		return found != nil, err
	}
	for count := 2; ; count *= 2 {
		first := calls[:min(count, len(calls))]
		switch does, err := overwrites(first); {
		case does:
			return h.shortenCalls(first, overwrites)
		case err != nil || count >= len(calls):
			return nil, err
		}
	}
}

func (h *hunt) failOverwrite(calls []lang.PastCall, found *lang.Overwrite) {
	example := h.exampleOf(calls, printed)
	was, now := h.showResult(h.statement.Name, found.Was), h.showResult(h.statement.Name, found.Now)
	reason, whose := "overwrites what an earlier call returned", "the first result"
	switch {
	case found.Call == len(calls)-1:
		reason, whose = "changes its result after it has returned", "the result"
	case found.Call > 0:
		whose = fmt.Sprintf("the result of call %d", found.Call+1)
		fallthrough
	default:
		example.Results = slices.Repeat([]string{""}, len(example.Before))
		example.Results[found.Call] = was
	}
	example.Expected, example.Got = whose+" still "+was, whose+" changed to "+now
	h.failForEffect(reason, "return a copy of whatever is kept for later calls", example)
}

// failForEffect fails the main claim for what a confirmed call did to its caller's memory.
func (h *hunt) failForEffect(reason, cure string, example *verdict.Counterexample) {
	claim := h.claims[0]
	if h.change != nil { // there a reason is a whole sentence
		reason = "`" + claim.Subject + "` now " + reason
	}
	claim.Status, claim.Reason, claim.Cure, claim.Counterexample = verdict.Failed, reason, cure, example
	h.noteRefusal(true)
}
