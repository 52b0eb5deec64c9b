package report

import (
	"fmt"
	"slices"
	"strings"

	"proofmark/internal/core/verdict"
)

// finding is a claim that did not hold, with the claims that would only repeat it.
type finding struct {
	verdict.Claim
	subjects []string        // every subject that it is listed under
	others   []verdict.Claim // different claims with the same call or the same reason
}

// findings groups the claims that need explaining, failures first.
func findings(claims []verdict.Claim) []*finding {
	type cause struct {
		status   verdict.Status
		evidence string
	}
	var found []*finding
	byCause := map[cause]*finding{}
	for _, claim := range claims {
		key := cause{claim.Status, evidenceKey(claim)}
		f := byCause[key]
		if f == nil {
			f = &finding{Claim: claim}
			byCause[key] = f
			found = append(found, f)
		}
		f.add(claim)
	}
	rank := map[verdict.Status]int{verdict.Failed: -2, verdict.Unresolved: -1}
	slices.SortStableFunc(found, func(a, b *finding) int { return rank[a.Status] - rank[b.Status] })
	return found
}

func evidenceKey(claim verdict.Claim) string {
	if isStatic(claim) || claim.Method == verdict.Kernel && claim.Status == verdict.Failed { // each place is to be mended by itself
		return fmt.Sprintf("%q %q %d %q", claim.Name, claim.File, claim.Line, claim.Reason)
	}
	example := claim.Counterexample
	if example != nil && example.Call != "" {
		return fmt.Sprintf("%q %q %q", example.Setup, example.Before, example.Call)
	}
	return fmt.Sprintf("%q %q %q", claim.Reason, claim.Cure, claim.Traceback)
}

func (f *finding) add(claim verdict.Claim) {
	if !slices.Contains(f.subjects, claim.Subject) {
		f.subjects = append(f.subjects, claim.Subject)
	}
	same := func(other verdict.Claim) bool { return other.Name == claim.Name && other.Kind == claim.Kind }
	if !same(f.Claim) && !slices.ContainsFunc(f.others, same) {
		f.others = append(f.others, claim)
	}
}

func (f *finding) conclusion() string {
	if f.Kind == verdict.KindUnchanged && f.Counterexample != nil {
		return f.Reason // which names the call
	}
	if f.Kind == verdict.KindIntegrity {
		first, _, _ := strings.Cut(f.Reason, "\n")
		return f.Subject + ": " + first
	}
	if f.Status == verdict.Failed && !isStatic(f.Claim) {
		return strings.TrimSpace(f.Subject + " " + f.Reason)
	}
	return strings.Trim(series(f.subjects, maxNames)+": "+f.Reason, ": ")
}

func (p *page) finding(f *finding) {
	p.headline(f.Status, f.conclusion())
	p.explain(f)
}

// explain prints where a finding is, and its evidence.
func (p *page) explain(f *finding) {
	example := f.Counterexample
	if example != nil && example.At != nil {
		p.excerpt(verdict.RoleCandidate, *example.At, "", f.Status)
	} else if f.Kind == verdict.KindIntegrity && f.Obstacle != nil {
		p.excerpt(verdict.RoleCandidate, *f.Obstacle, "", f.Status)
	} else if f.Kind != verdict.KindSpec && f.Line > 0 {
		p.excerpt(verdict.RoleCandidate, verdict.Position{File: f.File, Line: f.Line}, "", f.Status)
	}
	if f.Spec != nil {
		p.excerpt(verdict.RoleSpec, *f.Spec, claimTitle(f.Claim), f.Status)
	}
	p.blank()
	p.fields(f.evidenceAndCure()...)
	if (f.Status == verdict.Failed || f.Kind == verdict.KindUnchanged) && example != nil && example.Call != "" {
		p.blank()
		p.line("  " + p.Quiet(oneLine(provenance(f.Claim))))
	}
}

func (f *finding) evidenceAndCure() []field {
	return append(f.evidence(), value("to settle", f.Cure, reasonLength))
}

func (f *finding) evidence() []field {
	var fields []field
	if example := f.Counterexample; example != nil {
		fields = []field{
			{"setup", example.Setup},
			{"before", earlierCalls(example, f.File)},
			value("call", example.Call, callLength),
			value("got", example.Got, valueLength),
			value("expected", example.Expected, valueLength),
		}
	}
	if example := f.Counterexample; example != nil && f.Kind == verdict.KindUnchanged {
		return append(fields[:3], value("was", example.Expected, valueLength), value("now", example.Got, valueLength))
	}
	if _, rest, _ := strings.Cut(f.Reason, "\n"); f.Kind == verdict.KindIntegrity {
		fields = append(fields, value("Lean says", strings.TrimSpace(rest), leanMessageLength))
	}
	fields = append(fields, lastLines(f.Traceback))
	if f.Status != verdict.Failed {
		if f.Inputs != (verdict.Counts{}) {
			fields = append(fields, value("inputs", tally(f.Inputs, f.File), valueLength))
		}
		return fields
	}
	var broken []string
	for _, other := range f.others {
		broken = append(broken, claimTitle(other))
	}
	return append(fields,
		value("also breaks", series(broken, maxNames), valueLength),
		value("also fails", series(f.subjects[1:], maxNames), valueLength))
}

// earlierCalls keeps both ends of a long history: how it began, and what led to the failure.
func earlierCalls(example *verdict.Counterexample, file string) []string {
	var lines []string
	total := len(example.Before)
	for i, call := range example.Before {
		if total > maxEarlier+1 && i >= maxEarlier/2 && i < total-maxEarlier/2 {
			if i == maxEarlier/2 {
				lines = append(lines, fmt.Sprintf("... (%s more calls; --json has them all)", Number(total-maxEarlier)))
			}
			continue
		}
		line := Clip(call, callLength)
		if i < len(example.Results) && example.Results[i] != "" {
			line += Remark(file, Clip(example.Results[i], valueLength))
		}
		lines = append(lines, line)
	}
	return lines
}

// claimTitle names a claim as its spec does, such as "ensures within_range".
func claimTitle(claim verdict.Claim) string {
	kind := string(claim.Kind)
	if claim.Name == kind || claim.Name == "" {
		return kind
	}
	if strings.HasPrefix(claim.Name, kind+" ") {
		return claim.Name
	}
	return kind + " " + claim.Name
}

func provenance(claim verdict.Claim) string {
	if claim.Method != verdict.Differential && claim.Method != verdict.Property {
		return "found by running the " + string(claim.Kind)
	}
	text := "found by " + string(claim.Method) + " search"
	if claim.InputsChecked > 0 {
		text += " after " + count(claim.InputsChecked, "input")
	}
	return text + ", confirmed in a fresh worker"
}

func tally(inputs verdict.Counts, file string) string {
	parts := []string{Number(inputs.Returned) + " returned"}
	for _, part := range []struct {
		n    int
		fate string
	}{{inputs.Raised, erring(file)}, {inputs.Discarded, "discarded"}, {inputs.Skipped, "skipped"}} {
		if part.n > 0 {
			parts = append(parts, Number(part.n)+" "+part.fate)
		}
	}
	return strings.Join(parts, ", ")
}
