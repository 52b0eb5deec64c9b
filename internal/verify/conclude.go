package verify

import (
	"fmt"
	"slices"
	"strings"

	"proofmark/internal/core/value"
	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
)

// minInputs is the fewest distinct inputs that verify a claim, unless they are the whole domain.
const minInputs = 100

// tally counts the distinct inputs of a hunt.
type tally struct {
	verdict.Counts
	slowCandidate int    // of those skipped
	tooLarge      int    // of those skipped
	unjudged      int    // of those skipped
	reshaped      int    // of those checked
	escaped       int    // of those discarded: a law's call left a domain
	uncarried     int    // of those discarded: a port's parameter cannot hold an integer
	accidents     int    // of those that raised: the oracle misused a value
	declared      []bool // for each raises, whether its predicate ever held

	firstResult value.Encoded // of the oracle
	varied      bool          // it has done anything but return that
}

func (c *tally) seen() int { return c.Checked() + c.Discarded + c.Skipped }

func (c *tally) count(t *trial, accidents []string) {
	if t.isUnjudged {
		c.unjudged++
	} else if t.isReshaped {
		c.reshaped++
	}
	switch t.standing {
	case returned:
		if c.Returned++; c.Returned == 1 {
			c.firstResult = t.want.Result
		}
		c.varied = c.varied || t.want.Result != c.firstResult || t.want.After != ""
	case raised:
		c.Raised, c.varied = c.Raised+1, true
		if raised := t.want.Exception; raised != nil && !raised.Deliberate && slices.ContainsFunc(accidents, raised.Is) {
			c.accidents++
		}
	case discarded:
		if c.Discarded++; t.isUncarried {
			c.uncarried++
		} else if t.want.Escaped {
			c.escaped++
		}
	case overran:
		if c.Skipped++; isTooLarge(t) {
			c.tooLarge++
		} else if t.predicateLimit == "" {
			c.slowCandidate++
		}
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

// accidentsInWords names the classes that come of misusing a value.
func accidentsInWords(language *lang.Language) string {
	var names []string
	for _, class := range language.Accidents {
		names = append(names, lang.ClassName(class))
	}
	return strings.Join(names, " or ")
}

func (h *hunt) isWhole() bool {
	return h.search.Exhausted() && h.tally.Skipped == 0 && !h.statement.Sampled
}

func (h *hunt) isEnough() bool {
	return h.tally.Checked() >= minInputs || h.tally.Checked() > 0 && h.isWhole()
}

// conclude gives a status to each claim that the hunt did not break.
func (h *hunt) conclude() error {
	if fault := h.emptiness(); fault != nil {
		return specFault(*fault)
	}
	if h.change == nil && h.withCandidate { // the two versions of a change have their files
		h.hiddenFile = h.candidate.HiddenFile(h.functions)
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
			declared := claim.Scope
			h.weigh(claim, neverApplied)
			h.crown(claim, declared)
		}
	}
	return nil
}

// emptiness returns the fault of a spec that never had anything to say.
func (h *hunt) emptiness() *lang.Problem {
	c := h.tally
	if c.Checked() > 0 || c.slowCandidate+c.tooLarge > 0 || !h.hasSpec() || anyFailed(h.claims) || h.refused && h.claims[0].Kind == verdict.KindLaw {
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
		*problem = h.emptyDomain()
	case !h.refused:
		problem.Reason, problem.Cure = "no input of the domain could be generated", "allow smaller values"
	default:
		return nil
	}
	return problem
}

func (h *hunt) emptyDomain() lang.Problem {
	if subject, isSubject := h.target.(*subjectTarget); isSubject && len(subject.Requires) > 0 {
		return lang.Problem{Reason: "the domain is empty: no value meets its annotations and all its requires", Cure: "loosen or remove a requires", At: h.statement.At}
	}
	return lang.Problem{Reason: "the domain is empty: no value meets its annotations and bounds", Cure: "loosen them", At: h.statement.At}
}

// isMonotonous reports whether an oracle that could have said many things said only one.
func (h *hunt) isMonotonous() bool {
	subject, isSubject := h.target.(*subjectTarget)
	if h.change != nil { // one that only ever gives None is there for some effect
		return isSubject && !h.tally.varied && h.tally.firstResult == (value.Value{}).Encode()
	}
	return isSubject && !subject.IsConstant && !h.tally.varied && !h.isWhole()
}

func (h *hunt) weigh(claim *verdict.Claim, neverApplied bool) {
	c := h.tally
	claim.Inputs, claim.WholeDomain = c.Counts, h.isWhole()
	if claim.Kind == verdict.KindEnsures {
		claim.Inputs.Raised = 0 // it was never asked about those
	}
	claim.InputsChecked = claim.Inputs.Checked()
	claim.Scope += h.scopeNotes()
	claim.Status = verdict.Supported
	switch {
	case h.statement.Gap != nil && (h.isEnough() || c.Checked() > 0 && h.search.Exhausted()):
		claim.Reason, claim.Cure = h.statement.Gap.Reason, h.statement.Gap.Cure
	case !h.isEnough():
		claim.Status = verdict.Unresolved
		claim.Reason = fmt.Sprintf("only %d distinct inputs could be checked, and %d are needed unless they are the whole domain", c.Checked(), minInputs)
		claim.Cure = "state a small domain's bounds with Between, Length or Literal, or say how to make inputs with Matches or Built"
		if c.Skipped > 0 || h.outOfTime() {
			claim.Cure = "narrow the domain to inputs that both sides handle quickly, or raise --budget"
		} else if h.statement.Sampled && h.search.Exhausted() {
			claim.Cure = "name a concrete type, such as list, as only one kind of an abstract one is generated"
		}
	case !h.hasSpec():
		claim.Reason, claim.Cure = "with no spec, nothing says what the results should be", "write a spec, and name it with --spec"
	case h.hiddenFile != "":
		claim.Reason = fmt.Sprintf("it seems to look for %s, which the sandbox hides, so it was checked as if that were missing", h.hiddenFile)
		claim.Cure = "pass in what it needs as arguments"
	case c.Returned == 0:
		claim.Reason, claim.Cure = "every input raised, so the agreement means little", "narrow the domain to inputs on which it returns"
	case c.Checked()-c.accidents < minInputs && c.accidents > 9*(c.Checked()-c.accidents):
		claim.Reason = "the oracle raised " + accidentsInWords(h.spec.Language()) + " on nearly every input, so the agreement means little"
		claim.Cure = "mend the oracle, or narrow the domain to inputs on which it returns"
	case claim.Kind == verdict.KindOracle && h.isMonotonous():
		claim.Reason = "the oracle gave " + shorten(h.showResult(h.statement.Name, c.firstResult), 80) + " on every input, so the agreement means little"
		claim.Cure = "add an example on which it gives something else; the search starts from examples"
	case claim.InputsChecked < minInputs && !claim.WholeDomain:
		claim.Reason = fmt.Sprintf("it was asked about only %d results, as every other input raised", claim.InputsChecked)
		claim.Cure = "bound the domain so that it can be checked whole, or add examples that return"
	case neverApplied && !claim.WholeDomain:
		claim.Reason, claim.Cure = "no input was found on which it must raise", "give an example with raises="
	case c.reshaped > 0:
		claim.Reason = "its results hold instances of a rewritten class, and only what those show in public was compared"
	case claim.Kind.General():
		claim.Status = verdict.Verified
	}
}

// scopeNotes says what the counts leave out.
func (h *hunt) scopeNotes() (notes string) {
	c := h.tally
	for _, each := range []struct {
		count int
		words string
	}{
		{c.unjudged, "; skipped %d whose outcome cannot be read, depends on an address or needs what the sandbox denies"},
		{c.Skipped - c.slowCandidate - c.tooLarge - c.unjudged, "; skipped %d on which the spec ran out of time, stack or memory"},
		{c.tooLarge, "; skipped %d on which the candidate's result is too large"},
		{c.escaped, "; discarded %d on which one of its calls left a function's domain"},
		{c.uncarried, "; discarded %d with an integer that a parameter's type cannot hold"},
		{h.disturbances, "; tried %d again that differed only after an earlier call was cut short"},
	} {
		if each.count > 0 {
			notes += fmt.Sprintf(each.words, each.count)
		}
	}
	if c.slowCandidate > 0 {
		notes += fmt.Sprintf("; skipped %d on which the candidate timed out, as it is slow but ends at %s", c.slowCandidate, h.slowCall)
	}
	// A slow call may have ended where nothing counts branches.
	if _, isSubject := h.target.(*subjectTarget); isSubject && c.slowCandidate == 0 && h.change == nil {
		notes += h.branches.note(h.statement.Name)
	}
	for _, caveat := range h.candidate.Caveats(h.functions, h.isWhole()) {
		notes += "; " + caveat
	}
	return notes + h.remarks
}
