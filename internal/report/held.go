package report

import (
	"slices"
	"strings"

	"proofmark/internal/core/verdict"
)

// held prints a subject none of whose claims broke: what held, on how many inputs, over what.
func (p *page) held(s subject) {
	p.headline(s.Status, s.Name+" "+s.extent())
	p.fields(heldFields(s.claims, assumptions(s.claims))...)
}

func (s subject) extent() string { return extent(leadingClaim(s.claims), s.claims) }

func assumptions(claims []verdict.Claim) []string {
	var all []string
	for _, claim := range claims {
		for _, assumption := range claim.Assumptions {
			all = appendNew(all, Clip(assumption, reasonLength))
		}
	}
	return all
}

func heldFields(claims []verdict.Claim, assuming []string) []field {
	lead := leadingClaim(claims)
	var reasons, cures []string
	for _, claim := range claims {
		reasons = appendNew(reasons, Clip(claim.Reason, reasonLength))
		cures = appendNew(cures, Clip(claim.Cure, reasonLength))
	}
	if lead.Method == verdict.Kernel {
		return []field{{"assuming", assuming}}
	}
	if isOfChange(lead) {
		return []field{{"because", reasons}, {"to settle", cures}}
	}
	inputs := ""
	if lead.Status != verdict.Proven && (lead.Inputs.Returned != lead.InputsChecked || lead.Inputs.Discarded+lead.Inputs.Skipped > 0) {
		inputs = tally(lead.Inputs, lead.File)
	}
	return []field{
		value("over", lead.Scope, reasonLength),
		value("inputs", inputs, valueLength),
		{"held", heldClaims(lead, claims)},
		{"assuming", assuming},
		{"but", reasons},
		{"to settle", cures},
	}
}

// leadingClaim is the claim whose inputs and scope speak for the subject. A law has inputs of its
// own, and an example has only one.
func leadingClaim(claims []verdict.Claim) verdict.Claim {
	for _, kind := range []verdict.Kind{
		verdict.KindUnchanged, verdict.KindOracle, verdict.KindEnsures, verdict.KindReturns, verdict.KindRaises, verdict.KindLaw, verdict.KindAnnotations,
	} {
		if i := slices.IndexFunc(claims, func(c verdict.Claim) bool { return c.Kind == kind }); i >= 0 {
			return claims[i]
		}
	}
	if len(claims) == 0 {
		return verdict.Claim{}
	}
	return claims[0]
}

func isExample(claim verdict.Claim) bool {
	return claim.Kind == verdict.KindExample || claim.Kind == verdict.KindDoctest
}

func extent(lead verdict.Claim, claims []verdict.Claim) string {
	switch {
	case lead.Kind.Gate():
		return "passed: " + lead.Scope
	case lead.Method == verdict.Kernel:
		return leanExtent(lead)
	case isOfChange(lead):
		return lead.Scope
	case lead.Kind == verdict.KindUnchanged:
		return "did as its old version on " + count(lead.InputsChecked, "distinct input")
	case isExample(lead):
		return "held on " + strings.Join(exampleCounts(claims), " and ")
	case !slices.ContainsFunc(claims, func(c verdict.Claim) bool { return c.Kind.General() && c.Status != verdict.Proven }) && lead.Status == verdict.Proven:
		return "holds for every input"
	case lead.InputsChecked == 0:
		return "was tried on no generated inputs"
	case lead.WholeDomain:
		return "held on its whole domain of " + count(lead.InputsChecked, "input")
	default:
		return "held on " + count(lead.InputsChecked, "distinct input")
	}
}

// heldClaims gives a claim's own count and scope only where they differ from the headline's.
func heldClaims(lead verdict.Claim, claims []verdict.Claim) []string {
	if isExample(lead) {
		return nil
	}
	var alike, apart []string
	for _, claim := range claims {
		switch {
		case isExample(claim), claim.Kind == verdict.KindUnchanged:
		case claim.Status == verdict.Proven:
			apart = append(apart, claimTitle(claim)+", "+proofOf(claim, lead))
		case claim.InputsChecked == 0 || claim.InputsChecked == lead.InputsChecked && claim.Scope == lead.Scope:
			alike = append(alike, claimTitle(claim))
		case claim.Scope == lead.Scope || claim.Scope == "":
			apart = append(apart, claimTitle(claim)+", on "+count(claim.InputsChecked, "input"))
		default:
			apart = append(apart, claimTitle(claim)+", on "+count(claim.InputsChecked, "input")+" over "+Clip(claim.Scope, reasonLength))
		}
	}
	if len(apart) > maxLines+1 {
		apart = append(apart[:maxLines], "and "+Number(len(apart)-maxLines)+" more")
	}
	return append(appendNew(nil, series(append(alike, exampleCounts(claims)...), maxLines)), apart...)
}

func proofOf(claim, lead verdict.Claim) string {
	how := "proven by the solver"
	if claim.Method == verdict.Exhaustive {
		how = "proven by running every input"
	}
	if claim.Scope != lead.Scope {
		how += " over " + Clip(claim.Scope, reasonLength)
	}
	return how
}

func exampleCounts(claims []verdict.Claim) []string {
	var counts []string
	for _, kind := range []verdict.Kind{verdict.KindExample, verdict.KindDoctest} {
		n := 0
		for _, claim := range claims {
			if claim.Kind == kind {
				n += max(1, claim.InputsChecked)
			}
		}
		if n > 0 {
			counts = append(counts, count(n, string(kind)))
		}
	}
	return counts
}

func appendNew(texts []string, text string) []string {
	if text == "" || slices.Contains(texts, text) {
		return texts
	}
	return append(texts, text)
}
