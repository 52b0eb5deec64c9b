package verify

import (
	"fmt"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
)

// minInputs is the fewest distinct inputs that verify a claim, unless they are the whole domain.
const minInputs = 100

// tally counts the distinct inputs of a hunt.
type tally struct {
	verdict.Counts
	slowCandidate int    // of those skipped
	declared      []bool // for each raises, whether its predicate ever held
}

func (c *tally) seen() int { return c.Checked() + c.Discarded + c.Skipped }

func (c *tally) count(t *trial) {
	switch t.standing {
	case returned:
		c.Returned++
	case raised:
		c.Raised++
	case discarded:
		c.Discarded++
	case overran:
		c.slowCandidate++
		c.Skipped++
	default:
		c.Skipped++
	}
	for _, index := range t.want.Declared {
		for len(c.declared) <= index {
			c.declared = append(c.declared, false)
		}
		c.declared[index] = true
	}
}

func (h *hunt) isWhole() bool { return h.search.Exhausted() && h.tally.Skipped == 0 }

func (h *hunt) isEnough() bool {
	return h.tally.Checked() >= minInputs || h.tally.Checked() > 0 && h.isWhole()
}

// conclude gives a status to each claim that the hunt did not break.
func (h *hunt) conclude() error {
	if fault := h.emptiness(); fault != nil {
		return specFault(*fault)
	}
	raises := 0
	for _, claim := range h.claims {
		neverApplied := false
		if claim.Kind == verdict.KindRaises {
			neverApplied = raises >= len(h.tally.declared) || !h.tally.declared[raises]
			raises++
		}
		switch {
		case claim.Status != "":
		case h.refused:
			claim.Status, claim.Reason = verdict.NotRun, "the search was cut short once the candidate was refused"
		default:
			h.weigh(claim, neverApplied)
		}
	}
	return nil
}

// emptiness returns the fault of a spec that never had anything to say.
func (h *hunt) emptiness() *lang.Problem {
	c := h.tally
	if c.Checked() > 0 || c.slowCandidate > 0 || !h.hasSpec() || anyFailed(h.claims) || h.refused && h.claims[0].Kind == verdict.KindLaw {
		return nil
	}
	problem := &lang.Problem{At: h.statement.At}
	switch {
	case c.Skipped > 0:
		problem.Reason = "the spec gives no answer: it ran out of time, stack or memory on every input"
		problem.Cure = "mend the oracle if it loops, or narrow the domain to inputs that it can handle"
	case c.Discarded > 0 && h.search.Exhausted():
		problem.Reason, problem.Cure = "the domain is empty: every input was discarded", "loosen the requires"
	case c.Discarded > 0 && !h.refused:
		problem.Reason = fmt.Sprintf("the domain seems empty: all %d inputs that were tried were discarded", c.Discarded)
		problem.Cure = "loosen the requires, or say how to make an input with an example, Matches or Built"
	case h.search.Exhausted():
		problem.Reason, problem.Cure = "the domain is empty: no value meets its annotations and bounds", "loosen them"
	default:
		return nil
	}
	return problem
}

func (h *hunt) weigh(claim *verdict.Claim, neverApplied bool) {
	c := h.tally
	claim.Inputs, claim.InputsChecked, claim.WholeDomain = c.Counts, c.Checked(), h.isWhole()
	claim.Scope += h.skippedNote()
	claim.Status = verdict.Supported
	switch {
	case !h.isEnough():
		claim.Status = verdict.Unresolved
		claim.Reason = fmt.Sprintf("only %d distinct inputs could be checked, and %d are needed unless they are the whole domain", c.Checked(), minInputs)
		claim.Cure = "state a small domain's bounds with Between, Length or Literal, or say how to make inputs with Matches or Built"
		if c.Skipped > 0 || h.outOfTime() {
			claim.Cure = "narrow the domain to inputs that both sides handle quickly, or raise --budget"
		}
	case !h.hasSpec():
		claim.Reason, claim.Cure = "with no spec, nothing says what the results should be", "write a spec, and name it with --spec"
	case c.Returned == 0:
		claim.Reason, claim.Cure = "every input raised, so the agreement means little", "narrow the domain to inputs on which it returns"
	case neverApplied && !claim.WholeDomain:
		claim.Reason, claim.Cure = "no input was found on which it must raise", "give an example with raises="
	case claim.Kind.General():
		claim.Status = verdict.Verified
	}
}

func (h *hunt) skippedNote() (note string) {
	if n := h.tally.Skipped - h.tally.slowCandidate; n > 0 {
		note += fmt.Sprintf("; skipped %d on which the spec ran out of time, stack or memory", n)
	}
	if n := h.tally.slowCandidate; n > 0 {
		note += fmt.Sprintf("; skipped %d on which the candidate timed out, as it is slow but ends at %s", n, h.slowCall)
	}
	return note
}
