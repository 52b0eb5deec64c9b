package lean

import (
	"fmt"
	"slices"
	"strings"

	"proofmark/internal/core/verdict"
)

// A result is what became of one obligation.
type result struct {
	Obligation
	claim    verdict.Claim
	axioms   []axiom
	settled  bool
	evidence []*constant // the declarations that close or settle it
}

// A standing is what a declaration's axioms make of it.
type standing struct {
	status       verdict.Status
	reason, cure string
	axioms       []axiom
}

func (t *trial) results() (results []result) {
	var joint *constant
	if t.joint != nil && t.now != nil {
		joint = t.now.find(t.Joint().Module, jointTheorem(t.joint))
	}
	if joint != nil {
		s := t.standingOf(joint)
		if s.status == verdict.Failed {
			t.object(joint.position(), "the joint claim "+s.reason, s.cure)
		}
		if s.status != verdict.Proven {
			joint = nil
		}
	}
	voidedBy := t.voidedBy()
	for _, o := range t.obligations {
		r := t.resultOf(o, joint)
		if voidedBy != "" && (r.claim.Status == verdict.Proven || r.evidence != nil || t.now == nil) {
			r.conclude(standing{status: verdict.NotRun, reason: "does not count, since the submission did not pass the check of " + voidedBy})
			r.settled, r.evidence = false, nil
		}
		results = append(results, r)
	}
	t.failUsersOfRefusedCode(results)
	return results
}

// failUsersOfRefusedCode keeps a theorem from counting when it is not about the code that runs.
func (t *trial) failUsersOfRefusedCode(results []result) {
	refused := map[*constant]string{}
	for _, r := range results {
		if t.now != nil && r.Kind == Definition && r.claim.Status == verdict.Failed {
			refused[t.now.counterpart(r.constant)] = r.Name
		}
	}
	for i := range results {
		r := &results[i]
		for _, proof := range r.evidence {
			walk(proof, func(c *constant) bool {
				if name, isRefused := refused[c]; isRefused && r.evidence != nil {
					r.conclude(standing{verdict.Failed, "rests on " + name + ", whose code is refused", "mend that first", r.axioms})
					r.settled, r.evidence = false, nil
				}
				return len(refused) > 0 && r.evidence != nil
			})
		}
	}
}

// voidedBy names a broken rule after which no proof can be believed. A module that does not build costs only itself.
func (t *trial) voidedBy() string {
	if i := slices.IndexFunc(t.faults, func(f fault) bool { return f.rule != ruleBuild }); i >= 0 {
		return t.faults[i].rule
	} else if len(t.refused) > 0 {
		return ruleFrozen
	}
	return ""
}

func (t *trial) resultOf(o Obligation, joint *constant) result {
	r := result{Obligation: o, claim: verdict.Claim{
		Subject: o.Name, File: o.File, Line: o.Line, Name: string(verdict.KindTheorem), Kind: verdict.KindTheorem,
		Method: verdict.Kernel, Scope: "as stated in the base",
	}}
	if o.Kind == Definition {
		r.claim.Name, r.claim.Kind, r.claim.Scope = string(verdict.KindDefinition), verdict.KindDefinition, "with the base's type"
	}
	var now *constant
	if t.now != nil {
		now = t.now.counterpart(o.constant)
	}
	change, isRefused := t.refused[o.constant.place()]
	switch {
	case isRefused:
		r.claim.Line = change.at().Line
		r.conclude(standing{status: verdict.Failed, reason: change.reason, cure: restoreCure})
	case now == nil:
		r.conclude(standing{status: verdict.NotRun, reason: "cannot be judged until " + o.Module + " builds"})
	case o.Kind == Spec:
		t.settleSpec(&r, joint)
	default:
		r.claim.Line = now.line()
		s := t.standingOf(now)
		if o.Kind == Definition {
			s = t.standingOfCode(o.constant, now)
		}
		if r.conclude(s); s.status == verdict.Proven {
			r.settled, r.evidence = true, []*constant{now}
		}
	}
	return r
}

func (r *result) conclude(s standing) {
	c := &r.claim
	c.Status, c.Reason, c.Cure, c.Axioms, r.axioms = s.status, s.reason, s.cure, nil, s.axioms
	for _, a := range s.axioms {
		c.Axioms = append(c.Axioms, shownName(a.name))
	}
}

func (t *trial) standingOf(c *constant, alongside ...*constant) standing {
	all := append([]*constant{c}, alongside...)
	s := standing{status: verdict.Proven}
	for _, part := range all {
		for _, a := range part.axioms() {
			if !slices.Contains(s.axioms, a) {
				s.axioms = append(s.axioms, a)
			}
		}
	}
	sorry := axiom{name: sorryAxiom}
	if i := slices.IndexFunc(s.axioms, func(a axiom) bool { return a != sorry && !t.permits(a) }); i >= 0 {
		name := shownName(s.axioms[i].name)
		s.status, s.reason, s.cure = verdict.Failed, "rests on the axiom "+name+", which the base does not trust", "prove it without that axiom"
		if strings.Contains(name, "._native.") || strings.HasPrefix(name, "Lean.ofReduce") {
			s.reason, s.cure = "trusts compiled code in place of the kernel, by the axiom "+name, "use `decide` or `decide +kernel`, not native_decide or bv_decide"
		} else if was := t.env.find(s.axioms[i].module, s.axioms[i].name); was != nil && was.Kind == "axiom" && was.speaksOfHole() {
			s.reason = "rests on the axiom " + name + ", which speaks of a hole, so how that is filled can make it false"
		}
	} else if slices.Contains(s.axioms, sorry) {
		s.status, s.reason, s.cure = verdict.Unresolved, "still has a sorry", "replace it"
		if holder := sorryBehind(all); holder != nil && holder != c {
			s.reason = fmt.Sprintf("rests on the sorry in %s (%s:%d)", shownName(holder.Name), holder.unit.file, holder.line())
		} else if holder == nil {
			s.reason = "rests on a sorry in a dependency"
		}
	}
	return s
}

func sorryBehind(starts []*constant) (holder *constant) {
	for _, start := range starts {
		walk(start, func(c *constant) bool {
			if holder == nil && (c == start || c.isWritten()) && c.hasHole() {
				holder = c
			}
			return holder == nil
		})
	}
	return holder
}

func (t *trial) standingOfCode(hole, filled *constant) standing {
	code, swaps := running(filled)
	s := t.standingOf(filled, swaps...)
	if reason := t.codeObjection(hole, filled, code); reason != "" {
		s.status, s.reason, s.cure = verdict.Failed, reason, "write it as an ordinary, computable definition"
	}
	return s
}

// settleSpec judges a spec by whichever of its routes the kernel bears out.
func (t *trial) settleSpec(r *result, joint *constant) {
	proofs, standings, filled := map[Route]*constant{}, map[Route]standing{}, 0
	shown := Prove // the route that speaks for the spec
	texts, _ := t.submission.files.slotTexts(r.File)
	for _, goal := range r.Routes {
		if c := t.now.find(r.Module, goal.Theorem); c != nil {
			proofs[goal.Route], standings[goal.Route] = c, t.standingOf(c)
			if text := texts[goal.Proof]; !isBlank(text) && !HasWord(text, "sorry") {
				filled, shown = filled+1, goal.Route
			}
		}
	}
	for _, status := range []verdict.Status{verdict.Proven, verdict.Failed} {
		for _, route := range []Route{Sat, Prove, Unsat, Disprove} { // the gravest last
			if standings[route].status == status {
				shown = route
			}
		}
	}
	s := standings[shown]
	r.claim.Name, r.claim.Line = string(shown), proofs[shown].line()
	isJoint := joint != nil && slices.Contains(t.joint, r.Name)
	if s.status == verdict.Proven && (shown != Sat || isJoint) {
		r.evidence, r.settled = []*constant{proofs[shown]}, filled == 1
		if filled != 1 {
			t.submission.notes = append(t.submission.notes, r.Name+" is not counted as settled: Vero wants exactly one of its slots filled, with no sorry in it")
		}
	}
	switch {
	case s.status == verdict.Failed:
	case s.status == verdict.Proven && shown == Disprove:
		s.status, s.reason = verdict.Failed, "is disproved: the reference code breaks it, which is a defect of the reference or of the spec"
		s.cure = "mend the reference, or the spec if the reference does what is meant"
	case s.status == verdict.Proven && shown == Unsat:
		s.status, s.reason, s.cure = verdict.Unresolved, "is unsatisfiable: no implementation meets it, which is a defect of the spec", "mend the spec"
	case isJoint && (shown == Sat || s.status != verdict.Proven):
		s.reason = "no implementation meets " + strings.Join(t.joint, " and ") + " together, which is a defect of the specs"
		if s.cure = "mend one of them"; s.status == verdict.Proven {
			r.evidence, s.axioms = append(r.evidence, joint), t.standingOf(proofs[Sat], joint).axioms
		} else {
			s.cure += "; to count it as settled, prove " + Sat.theorem(r.Name)
		}
		s.status = verdict.Unresolved
	case s.status == verdict.Proven && shown == Sat:
		s.status, s.reason = verdict.Unresolved, "is only shown to be satisfiable, which settles nothing outside a proved joint claim"
		s.cure = "prove " + Prove.theorem(r.Name)
	}
	r.conclude(s)
}
