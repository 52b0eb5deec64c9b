package portfolio

import (
	"cmp"
	"slices"

	"proofmark/internal/lean"
	"proofmark/internal/lean/session"
)

// attack gives an obligation one round: a test on small values first, and then a proof or a disproof.
func (r *run) attack(t *task, e effort) {
	e.until = r.current.spent + e.total
	own := r.targets[[2]string{t.Obligation, string(t.Route)}]
	isBlocked := len(own.sorries) == 0
	if t.needsCode = slices.ContainsFunc(own.sorries, func(sorry session.Hole) bool { return sorry.IsCode }); isBlocked && t.Kind != lean.Spec {
		r.say("left " + t.Obligation + ": the tactics replace only a `sorry` or `admit` that is written out, and it has none")
		t.isFinished = true
		return
	}
	for i, sorry := range own.sorries {
		if t.scripts[i] != "" {
			continue
		}
		a := r.begin(t, own, i, e)
		if isBlocked = a.IsBlocked; isBlocked {
			break
		}
		if t.tested <= i {
			t.tested, t.suspect = i+1, a.refute(a.hole, a.About, true)
			if t.suspect != nil {
				t.suspect.Values = cmp.Or(t.suspect.Values, "it evaluates to false")
			}
		}
		if t.suspect != nil && !t.suspect.IsRough {
			break
		}
		if a.gather(); e.needsNews && len(a.citable)+len(a.Theorems) <= t.known {
			return
		}
		script, left := a.proveHole(e)
		t.known = len(a.citable) + len(a.Theorems)
		if t.stuck = shown(left, sorry.Goal); script == "" {
			break
		}
		t.scripts[i] = script
	}
	if !isBlocked && len(t.scripts) == len(own.sorries) {
		t.suspect = nil
		r.propose(t, own, own.filled(r.current.source, t.scripts))
		r.say("found a proof of " + t.Obligation)
		return
	}
	if !e.needsNews {
		r.audit(t, e, isBlocked)
	}
}

// audit tries to show that a spec is false of the reference, or of any code.
func (r *run) audit(t *task, e effort, isBlocked bool) {
	route, isIndicated := lean.Disprove, t.suspect != nil
	if r.draft.Base().Mode() == lean.CodeProof {
		// Code that breaks a spec is likelier to be wrong than the spec, so this gets no long search.
		route, isIndicated, e.nesting, e.heartbeats = lean.Unsat, (isIndicated || isBlocked) && e.nesting == 0, 0, e.heartbeats/3
	}
	own, exists := r.targets[[2]string{t.Obligation, string(route)}]
	if !exists || !isIndicated || len(own.sorries) != 1 {
		return
	}
	a := r.begin(t, own, 0, e)
	if a.IsBlocked {
		return
	}
	var script string
	if a.gather(); route == lean.Disprove {
		script, _ = a.prove(a.hole, tactic{head: "intro holds\nrefine absurd (" + t.suspect.Instance + ") ?_ <;> clear holds"}, e)
	}
	if script == "" {
		e.nesting = 0
		script, _ = a.prove(a.hole, skip, e)
	}
	if script != "" {
		t.suspect = cmp.Or(t.suspect, &refutation{IsRough: true})
		r.propose(t, own, own.filled(r.current.source, map[int]string{0: script}))
		r.say("found that " + t.Obligation + " cannot hold")
	}
}

// shown picks the goals that say most to a reader: the first that is stuck, and the first that an induction left.
func shown(left []stuck, whole string) (goals []string) {
	for inductions := range 2 {
		for _, g := range left {
			if g.inductions == inductions {
				goals = append(goals, g.Text)
				break
			}
		}
	}
	if len(goals) == 0 {
		return []string{whole}
	}
	return goals
}
