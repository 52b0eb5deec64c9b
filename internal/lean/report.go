package lean

import (
	"cmp"
	"slices"
	"time"

	"proofmark/internal/core/verdict"
	"proofmark/internal/verify"
)

const maxFaults = 200

func newReport(base, submitted Files) *verdict.Report {
	report := verify.NewReport(verdict.Settings{Require: verdict.Proven, BudgetSeconds: DefaultMaxTime.Seconds()})
	add := func(role verdict.Role, files Files) {
		for _, name := range files.names() {
			source := verdict.Source{Role: role, Path: name, SHA256: verdict.Digest(files[name])}
			source.Fill(files[name])
			report.Sources = append(report.Sources, source)
		}
	}
	add(verdict.RoleCandidate, submitted)
	add(verdict.RoleSpec, base)
	report.Lean = &verdict.Lean{Format: "lake", Modules: []verdict.LeanModule{}, Lemmas: []verdict.LeanLemma{}, Filled: []string{}}
	return report
}

// Stored returns the two trees that a report judged.
func Stored(report *verdict.Report) (base, submitted Files) {
	base, submitted = Files{}, Files{}
	for _, source := range report.Sources {
		if source.Role == verdict.RoleSpec {
			base[source.Path] = source.Content
		} else {
			submitted[source.Path] = source.Content
		}
	}
	return base, submitted
}

func (t *trial) fill(report *verdict.Report, results []result) {
	l := report.Lean
	l.Version, l.Pinned, l.Mode, l.Dependencies = t.toolchain.Version, t.pinned(), string(t.mode), t.dependencies.built
	if t.vero != nil {
		l.Format = "vero"
	}
	report.Claims = t.gateClaims()
	for _, r := range results {
		for _, a := range r.axioms {
			if r.evidence != nil && t.trusted[a] {
				r.claim.Assumptions = append(r.claim.Assumptions, t.assumption(a))
			}
		}
		report.Claims = append(report.Claims, r.claim)
		if r.Kind == Definition && r.claim.Status == verdict.Proven {
			l.Filled = append(l.Filled, r.Name)
		}
		if t.vero == nil || r.Kind == Spec { // Vero scores only specs
			tally(l, r)
		}
	}
	t.addLemmas(l, results)
	report.Notes = slices.Concat(t.Base.notes, t.submission.notes, t.unusedNotes())
	report.Sandbox, report.Runtime, report.Tools["lean"] = t.sandbox.Name(), "Lean "+l.Version, l.Version
	conclude(report)
}

func (b *Base) assumption(a axiom) string {
	text := "the axiom " + shownName(a.name) + ", which the base trusts"
	if c := b.env.find(a.module, a.name); c != nil && slices.Contains(c.axioms(), axiom{name: sorryAxiom}) {
		text += "; it speaks of a hole, so how that is filled can make it false"
	}
	return text
}

func conclude(report *verdict.Report) {
	report.Seconds = time.Since(report.Started).Round(time.Millisecond).Seconds()
	report.Conclude()
}

func tally(l *verdict.Lean, r result) {
	if len(l.Modules) == 0 || l.Modules[len(l.Modules)-1].Name != r.Module {
		l.Modules = append(l.Modules, verdict.LeanModule{Name: r.Module, File: r.File})
	}
	for _, counts := range []*verdict.LeanCounts{&l.LeanCounts, &l.Modules[len(l.Modules)-1].LeanCounts} {
		counts.Obligations++
		if r.claim.Status == verdict.Proven {
			counts.Closed++
		}
		if r.settled {
			counts.Settled++
		}
	}
}

func (t *trial) gateClaims() (claims []verdict.Claim) {
	// Those that fail come first, so that no cut can leave only undecided ones.
	faults := slices.Concat(
		slices.DeleteFunc(slices.Clone(t.faults), func(f fault) bool { return f.undecided }),
		slices.DeleteFunc(slices.Clone(t.faults), func(f fault) bool { return !f.undecided }))
	for _, f := range faults[:min(len(faults), maxFaults)] {
		claim := gateClaim(f.rule, verdict.Failed)
		claim.File, claim.Line, claim.Reason, claim.Cure = f.at.File, f.at.Line, f.reason, f.cure
		if f.at.Column > 0 {
			claim.Obstacle = &f.at
		}
		if f.undecided {
			claim.Status, claim.Cure = verdict.Unresolved, cmp.Or(f.cure, "make it cheaper to check, or raise --max-memory")
		}
		claims = append(claims, claim)
	}
	for _, rule := range t.passed {
		isBroken := slices.ContainsFunc(t.faults, func(f fault) bool { return f.rule == rule })
		if !isBroken && (rule != ruleFrozen || len(t.refused) == 0) {
			claims = append(claims, gateClaim(rule, verdict.Supported))
		}
	}
	return claims
}

func gateClaim(rule string, status verdict.Status) verdict.Claim {
	return verdict.Claim{Subject: rule, Name: rule, Kind: verdict.KindIntegrity, Method: verdict.Kernel, Status: status, Scope: "the whole submission"}
}

func (t *trial) unusedNotes() (notes []string) {
	if t.vero != nil {
		return nil
	}
	for name, m := range t.lakefile.modules(t.submission.files) {
		if t.built.byName[name] == nil {
			notes = append(notes, m.file+" is new and nothing imports it, so it was not built")
		}
	}
	slices.Sort(notes)
	return notes
}
