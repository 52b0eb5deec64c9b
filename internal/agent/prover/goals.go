package prover

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lean"
	"proofmark/internal/lean/draft"
)

// maxGroup keeps a reply short enough to be whole, with room for goals to share lemmas.
const maxGroup = 8

// A goal is an obligation, by its first hole.
type goal struct {
	draft.Hole
	routes   []draft.Hole // all its holes
	entry    *entry
	reach    []*entry
	subjects []*entry // the definitions in its reach that it may share with others
}

// A view is the draft at one moment.
type view struct {
	*outline
	goals []*goal
}

func (r *run) view() *view {
	var order []string
	base := r.draft.Base()
	for _, module := range r.draft.Build().Modules() {
		order = append(order, module.File)
	}
	return viewOf(outlineOf(order, r.draft.Files(), base.Files(), base.IsVero()), r.draft.Holes())
}

func viewOf(o *outline, holes []draft.Hole) *view {
	v := &view{outline: o}
	for _, hole := range holes {
		if last := len(v.goals) - 1; hole.Kind == lean.Spec && hole.Route != lean.Prove {
			v.goals[last].routes = append(v.goals[last].routes, hole)
			continue
		}
		g := &goal{Hole: hole, routes: []draft.Hole{hole}, entry: o.at(hole.File, hole.Line)}
		if g.entry == nil || !g.entry.isDeclaration() { // a macro declares it
			g.entry = &entry{command: command{text: hole.Text}, file: hole.File, full: hole.Name}
		}
		g.reach = o.reach(g.entry)
		g.subjects = filter(g.reach, func(e *entry) bool { return e.isSubject() && !endsWith(e.full, hole.Obligation) })
		v.goals = append(v.goals, g)
	}
	return v
}

func (g *goal) isCode() bool { return isCode(g.Hole) }

// open returns those of some holes that are still to do.
func (v *view) open(names []string) []*goal {
	return filter(v.goals, func(g *goal) bool { return !g.Done && slices.Contains(names, g.Name) })
}

// lacksCode reports whether no proof of a goal could count yet.
func (v *view) lacksCode(g *goal) bool {
	return slices.ContainsFunc(v.goals, func(code *goal) bool {
		return code.isCode() && !code.Done && (g.Kind == lean.Spec || slices.Contains(g.reach, code.entry))
	})
}

// lemmasAbout lists the proved theorems that speak of some definitions, and the added ones that speak of none.
// Those that speak of most come first.
func (v *view) lemmasAbout(reach []*entry) []*entry {
	unproved := map[*entry]bool{}
	for _, g := range v.goals {
		for _, route := range g.routes {
			unproved[v.at(route.File, route.Line)] = !route.Done || lean.HasWord(route.Text, "sorry")
		}
	}
	overlap := map[*entry]int{}
	lemmas := filter(v.entries, func(e *entry) bool {
		if !e.isTheorem() && e.keyword != "axiom" || unproved[e] {
			return false
		}
		own := filter(v.reach(e), func(e *entry) bool { return !e.isWiring })
		overlap[e] = len(common(own, reach))
		return overlap[e] > 0 || e.isAdded && len(own) == 0
	})
	slices.SortStableFunc(lemmas, func(a, b *entry) int { return overlap[b] - overlap[a] })
	return lemmas
}

// footing changes when there is something new to prove a goal from.
func (v *view) footing(g *goal) string {
	var text strings.Builder
	for _, e := range slices.Concat(g.reach, v.lemmasAbout(g.reach)) {
		text.WriteString(e.text)
	}
	return verdict.Digest(text.String())
}

// groupOf takes the first goal, and those that have most in common with it. Code is grouped by its file.
func groupOf(goals []*goal) []*goal {
	first := goals[0]
	likeness := func(g *goal) float64 {
		shared := len(common(first.subjects, g.subjects))
		switch {
		case g == first:
			return 2
		case first.isCode() && g.File == first.File, !first.isCode() && len(first.subjects)+len(g.subjects) == 0:
			return 1
		case first.isCode():
			return 0
		default:
			return float64(shared) / float64(len(first.subjects)+len(g.subjects)-shared)
		}
	}
	alike := filter(goals, func(g *goal) bool { return likeness(g) > 0 })
	slices.SortStableFunc(alike, func(a, b *goal) int { return cmp.Compare(likeness(b), likeness(a)) })
	return common(goals, alike[:min(len(alike), maxGroup)])
}

// A sharing is a definition with the goals that speak of it.
type sharing struct {
	Definition string
	Goals      []string
}

// sharedBy lists the definitions that two goals or more speak of, the most shared first.
func sharedBy(goals []*goal, subjectsOf func(*goal) []*entry) (shared []sharing) {
	var all []*entry
	users := map[*entry][]string{}
	for _, g := range goals {
		for _, e := range subjectsOf(g) {
			all, users[e] = appendNew(all, e), append(users[e], g.Name)
		}
	}
	for _, e := range all {
		if len(users[e]) > 1 {
			shared = append(shared, sharing{e.full, users[e]})
		}
	}
	slices.SortStableFunc(shared, func(a, b sharing) int { return len(b.Goals) - len(a.Goals) })
	return shared[:min(len(shared), maxGroup)]
}

// complexityOf only chooses the first tier; a low guess costs one attempt.
func complexityOf(goals []*goal) verdict.Complexity {
	var subjects []*entry
	lines := 0
	for _, g := range goals {
		subjects = appendNew(subjects, g.subjects...)
	}
	for _, e := range subjects {
		lines += strings.Count(e.text, "\n") + 1
	}
	forGoals, forCode := 5*len(goals), min(lines/4, 60)
	return verdict.Complexity{Score: forGoals + forCode, Reasons: []string{
		fmt.Sprintf("+%d for %d goals", forGoals, len(goals)), fmt.Sprintf("+%d for %d lines of definitions", forCode, lines),
	}}
}

func namesOf(goals []*goal) (names []string) {
	for _, g := range goals {
		names = append(names, g.Name)
	}
	return names
}
