package verify

import (
	"proofmark/internal/lang"
	"proofmark/internal/search"
)

// An oracle may loop on whatever it does not expect, such as an unknown command. A few dozen such calls use up a
// search, and teach it to shun sizes that are not to blame. It then goes on in haste: the oracle gets few steps, and
// an input that needs more is treated like one that a precondition rejects.

const (
	hastySteps = 2000
	// hangWork is for the round trip that each overrun costs.
	hangWork = 4000
	// minTinyHangs tell an oracle that loops from one that is slow.
	minTinyHangs = 4
)

// takesHang notes an overrun of the oracle's, and reports whether that is all there is to do with the trial.
func (h *hunt) takesHang(p *pair, input *search.Input, t *trial) bool {
	if t.standing != skipped || t.want.Kind != lang.Overran || t.want.Limit != lang.OfSteps {
		return false
	}
	if input.Size().IsTiny() {
		h.tinyHangs++
	}
	if p.isHasty {
		feedback := search.Feedback{Work: hastySteps + hangWork}
		addHints(&feedback, specBranch, t.want.Details)
		h.search.Observe(input, feedback)
	}
	return p.isHasty
}

// resumesInHaste gives a second wind, once, to a search that would accept on the few inputs that the oracle's loops left it.
func (h *hunt) resumesInHaste(p *pair, hopeless int) bool {
	_, isSubject := h.target.(*subjectTarget)
	isStarved := h.tinyHangs >= minTinyHangs && h.tally.Checked() < h.wantedInputs
	if !isSubject || !isStarved || p.isHasty || h.refused || h.factor > 1 || !h.isEnough() || h.search.Finite() {
		return false
	}
	p.isHasty = true
	h.search.Resume()
	return !h.isOver(hopeless)
}
