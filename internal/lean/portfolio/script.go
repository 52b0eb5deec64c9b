package portfolio

import (
	"slices"
	"strings"

	"proofmark/internal/lean"
)

// A tactic is kept apart from the facts in its brackets, so that those that it does not need can be taken out.
type tactic struct {
	head  string
	facts []string
	tail  string
}

func (t tactic) String() string {
	if len(t.facts) == 0 {
		return t.head + t.tail
	}
	return t.head + " [" + strings.Join(t.facts, ", ") + "]" + t.tail
}

// A proof is a tactic, and a proof of each goal that it leaves. It is never changed, since several may share it.
type proof struct {
	names  []string // that the goal's unnamed locals need first
	tactic tactic
	then   []*proof
}

func (p *proof) String() string { return strings.Join(p.lines(), "\n") }

func (p *proof) lines() []string {
	lines := strings.Split(p.tactic.String(), "\n")
	var branches [][]string
	for _, next := range p.then {
		branches = append(branches, next.lines())
	}
	isSameLine := func(branch []string) bool {
		return len(branch) == 1 && branch[0] == branches[0][0] && !strings.Contains(branch[0], "<;>")
	}
	switch last := &lines[len(lines)-1]; {
	case len(branches) == 1:
		lines = append(lines, branches[0]...)
	case len(branches) > 1 && !strings.Contains(*last, "<;>") && len(slices.DeleteFunc(slices.Clone(branches), isSameLine)) == 0:
		*last += " <;> " + branches[0][0]
	default:
		for _, branch := range branches {
			lines = append(lines, strings.Split("· "+strings.Join(branch, "\n  "), "\n")...)
		}
	}
	text := strings.Join(lines, "\n")
	// A later rename_i counts from the end, so it relies on this one.
	if slices.ContainsFunc(p.names, func(name string) bool { return cites(text, name) || cites(text, "rename_i") }) {
		return append([]string{"rename_i " + strings.Join(p.names, " ")}, lines...)
	}
	return lines
}

func cites(text, name string) bool {
	return lean.HasWord(text, name[strings.LastIndex(name, ".")+1:]) || strings.ContainsAny(name, "'!?") && strings.Contains(text, name)
}

func indent(script string, columns int) string {
	return strings.ReplaceAll(script, "\n", "\n"+strings.Repeat(" ", columns))
}

// shorten takes out of a proof of g the facts that make no difference, as far as that is cheap to find out.
func (s *search) shorten(g *goal, p *proof) *proof {
	const cheap = 600
	before := s.spent
	left, ok := s.derive(g, "step", p.tactic.String(), s.lemmas, inspectionLimit)
	cost := s.spent - before
	if !ok || len(left) != len(p.then) {
		return p
	}
	short := &proof{names: p.names, tactic: p.tactic}
	adopt := func(t tactic) bool {
		again, ok := s.step(g, t.String(), s.lemmas, max(2*cost, quickLimit))
		if ok = ok && slices.EqualFunc(left, again, func(a, b *goal) bool { return a.Text == b.Text }); ok {
			short.tactic = t
		}
		return ok
	}
	if head := strings.TrimPrefix(p.tactic.head, "with_reducible "); strings.HasPrefix(head, "apply ") {
		bare, _, _ := strings.Cut(head, " <;>")
		_ = adopt(tactic{head: bare}) || adopt(tactic{head: head})
	}
	if strings.HasSuffix(p.tactic.head, "\ngrind") {
		adopt(tactic{head: "grind", facts: p.tactic.facts})
	}
	var drop func(facts []string)
	drop = func(facts []string) {
		t := short.tactic
		t.facts = slices.DeleteFunc(slices.Clone(t.facts), func(fact string) bool { return slices.Contains(facts, fact) })
		if len(facts) > 0 && !adopt(t) && len(facts) > 1 {
			drop(facts[:len(facts)/2])
			drop(facts[len(facts)/2:])
		}
	}
	drop(slices.DeleteFunc(slices.Clone(p.tactic.facts), func(fact string) bool {
		return strings.HasPrefix(fact, "-") || cost > cheap && !slices.ContainsFunc(s.lemmas, func(l *lemma) bool { return cites(fact, l.name) })
	}))
	// A step is needless if the one after it closes the goal without it.
	if len(p.then) == 1 && len(p.then[0].then) == 0 && len(p.then[0].names) == 0 && strings.HasPrefix(p.tactic.head, "obtain") {
		if rest, ok := s.step(g, p.then[0].tactic.String(), s.lemmas, stepLimit); ok && len(rest) == 0 {
			return s.shorten(g, &proof{names: p.names, tactic: p.then[0].tactic})
		}
	}
	// Definitions are unfolded a layer at a time, and often one call does for all.
	if len(p.then) == 1 && p.tactic.head == "simp_all" && p.then[0].tactic.head == "simp_all" && len(p.then[0].names) == 0 {
		next := s.shorten(left[0], p.then[0])
		both := tactic{head: "simp_all", facts: slices.Clone(short.tactic.facts)}
		for _, fact := range next.tactic.facts {
			if !slices.Contains(both.facts, fact) {
				both.facts = append(both.facts, fact)
			}
		}
		if left, ok = s.step(left[0], next.tactic.String(), s.lemmas, inspectionLimit); ok && adopt(both) {
			short.then = next.then
		} else {
			short.then = []*proof{next}
		}
		return short
	}
	for i, next := range p.then {
		short.then = append(short.then, s.shorten(left[i], next))
	}
	return short
}
