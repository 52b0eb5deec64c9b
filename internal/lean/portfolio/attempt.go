package portfolio

import (
	"fmt"
	"slices"
	"strings"

	"proofmark/internal/lean/session"
)

// An effort says how hard to try.
type effort struct {
	fuel       int // how deep a search goes
	nesting    int // how many levels of lemmas may be guessed
	grindLimit int
	heartbeats int  // for one search
	total      int  // for an obligation, with its lemmas
	reward     int  // what each lemma that gets proved adds to the total
	needsNews  bool // the round is only for obligations that have a new lemma to use

	until int // the bench's count of heartbeats at which total is spent
}

// forLemma leaves something for the other lemmas, and for the proof that needs them.
func (e effort) forLemma(spent int) effort {
	e.nesting, e.fuel, e.until = e.nesting-1, inductionFuel+min(e.nesting, 1), spent+(e.until-spent)*2/3
	e.reward /= 2
	return e
}

// An attempt is one round's work on one sorry.
type attempt struct {
	*run
	*bench
	*memory
	survey
	task       *task
	hole       *goal
	grindLimit int
	citable    []*lemma
	sealed     []string            // definitions that stay folded
	instances  map[string][]string // by goal: tactics that state cases of lemmas
	proving    []string            // the conjectures that are under way
}

// A survey is what Lean says of a hole.
type survey struct {
	IsBlocked        bool // it asks for code, or rests on a sorry
	InNamespace      bool
	About            []string
	Wrappers         []string // the spec and the implementation, if it only names them
	Theorems         []theorem
	UnprovedRules    []string // that simp would use, though they rest on a sorry
	UnprovedPatterns []string // likewise for grind
}

// A theorem is one of the project's that rests on no sorry.
type theorem struct {
	Name, Cite      string
	About, Wrappers []string
}

func (r *run) begin(t *task, of target, sorry int, e effort) *attempt {
	// The goals of earlier rounds are kept, so that a search goes on where the last one stopped.
	key := fmt.Sprint(of.Name, " ", sorry)
	if t.roots[key] == nil {
		t.roots[key] = &goal{Text: of.sorries[sorry].Goal}
	}
	t.roots[key].Spot = of.sorries[sorry].ID
	a := &attempt{run: r, bench: r.current, memory: r.memories[t.File], task: t, hole: t.roots[key], grindLimit: e.grindLimit, instances: map[string][]string{}}
	if !a.ask(a.hole, "survey", session.Fields{"Proved": r.proved()}, 10*inspectionLimit, &a.survey) {
		a.IsBlocked = true
	}
	a.Theorems = slices.DeleteFunc(a.Theorems, func(th theorem) bool {
		return len(th.About) > 0 && overlap(th.About, a.About) == 0 || slices.ContainsFunc(r.pool, func(l *lemma) bool { return l.name == th.Name })
	})
	closeness := func(th theorem) int { return 2*overlap(th.About, a.About) - len(th.About) }
	slices.Reverse(a.Theorems)
	slices.SortStableFunc(a.Theorems, func(x, y theorem) int { return closeness(y) - closeness(x) })
	return a
}

// gather collects the lemmas that may be of use.
func (a *attempt) gather() {
	const most = 12
	for _, th := range a.Theorems {
		if len(th.Wrappers) == 0 && len(a.citable) < most {
			a.admit(&lemma{name: th.Name, cite: th.Cite, about: th.About})
		}
	}
	for _, l := range a.pool {
		if a.sees(l) && (l.home == a.task || len(l.about) > 0) && overlap(l.about, a.About) == len(l.about) {
			a.admit(l)
		}
	}
}

// sees reports whether a lemma can stand where this hole's proof finds it.
func (a *attempt) sees(l *lemma) bool {
	if a.draft.Base().IsVero() { // a later module can be made to import an earlier one
		return l.home.File == a.task.File || l.home.order < a.task.order
	}
	return l.home.order <= a.task.order && a.imports(a.task.File, l.home.File)
}

var skip = tactic{head: "skip"}

// opening is the first tactic, which shows what a spec says. The specs given become hypotheses.
func (a *attempt) opening(specs []theorem) tactic {
	if len(a.Wrappers) == 0 {
		return skip
	}
	t := tactic{head: "simp only", facts: slices.Clone(a.Wrappers)}
	for _, spec := range specs {
		t.head = "have " + strings.TrimPrefix(spec.Name, "prove_") + "_holds := " + spec.Cite + "\n" + t.head
		t.facts, t.tail = append(t.facts, spec.Wrappers[0]), " at *"
	}
	return t
}

// proveHole returns a script, or else the goals that are left.
func (a *attempt) proveHole(e effort) (string, []stuck) {
	const mostSpecs = 4
	if e.fuel > 0 {
		if left, ok := a.step(a.hole, a.opening(nil).String(), nil, stepLimit); ok && len(left) == 1 {
			a.equateTwins(left[0], e)
		}
	}
	specs := slices.DeleteFunc(slices.Clone(a.Theorems), func(th theorem) bool {
		return len(th.Wrappers) == 0 || !slices.Equal(th.Wrappers[1:], a.Wrappers[min(1, len(a.Wrappers)):])
	})
	if specs = specs[:min(len(specs), mostSpecs)]; len(specs) > 0 && e.fuel > 0 {
		if script := a.proveFrom(specs, e); script != "" {
			return script, nil
		}
	}
	return a.prove(a.hole, a.opening(nil), e)
}

// proveFrom looks for a short proof from specs that are closed, and keeps those that it needs.
func (a *attempt) proveFrom(specs []theorem, e effort) string {
	e.fuel, e.nesting, e.heartbeats = 0, 0, e.heartbeats/3
	for _, spec := range specs { // what they say is lost in the code
		a.sealed = append(a.sealed, spec.About...)
	}
	script, _ := a.prove(a.hole, a.opening(specs), e)
	a.sealed = nil
	rest, isCut := strings.CutPrefix(script, a.opening(specs).String())
	for i := len(specs) - 1; i >= 0 && isCut; i-- {
		if fewer := slices.Delete(slices.Clone(specs), i, i+1); a.verify(a.hole, a.opening(fewer).String()+rest) {
			specs, script = fewer, a.opening(fewer).String()+rest
		}
	}
	return script
}

// prove searches, and as long as the goals left suggest lemmas that it can prove, searches again.
func (a *attempt) prove(g *goal, opening tactic, e effort) (string, []stuck) {
	const mostRewards = 4
	for rewards := 0; ; rewards++ {
		s := &search{attempt: a, lemmas: slices.Clone(a.citable), until: max(min(e.until, a.spent+e.heartbeats), a.spent+e.heartbeats/2)}
		if script := s.deepen(g, opening, e.fuel); script != "" || e.nesting <= 0 || a.spent >= e.until {
			return script, s.stuck
		}
		gains := func(guess func(*goal, effort) bool) bool {
			return slices.ContainsFunc(telling(s.stuck), func(x stuck) bool { return a.spent < e.until && guess(x.goal, e) })
		}
		if !gains(a.guessLaws) && !gains(a.generalise) {
			return "", s.stuck
		}
		if rewards < mostRewards {
			e.until += e.reward
		}
	}
}

// telling picks the stuck goals that say most about what is missing: some from before an induction, and some that one left.
func telling(all []stuck) (picked []stuck) {
	const most = 2
	rank := func(x stuck) int {
		if x.view.Recurs {
			return 0
		}
		return 1
	}
	for _, inductions := range []int{0, 1} {
		alike := slices.DeleteFunc(slices.Clone(all), func(x stuck) bool { return x.inductions != inductions })
		slices.SortStableFunc(alike, func(x, y stuck) int { return rank(x) - rank(y) })
		picked = append(picked, alike[:min(len(alike), most)]...)
	}
	return picked
}

// deepen adds fuel step by step, so that a short proof is found before a long one.
func (s *search) deepen(g *goal, opening tactic, fuel int) string {
	left, ok := s.step(g, opening.String(), s.lemmas, inspectionLimit)
	if !ok {
		return ""
	}
	for _, most := range []int{0, inductionFuel, inductionFuel + guessFuel, 2 * inductionFuel, fuel} {
		if most > fuel {
			continue
		}
		then := s.solveAll(left, place{fuel: most})
		if len(then) < len(left) {
			continue
		}
		var short []*proof
		for i, p := range then {
			short = append(short, s.shorten(left[i], p))
		}
		for _, proofs := range [][]*proof{short, then} {
			if script := strings.TrimPrefix((&proof{tactic: opening, then: proofs}).String(), "skip\n"); s.verify(g, script) {
				return script
			}
		}
		break
	}
	return ""
}

// verify runs a whole script as the build will, well within the default limit of heartbeats.
func (a *attempt) verify(g *goal, script string) bool {
	const limit = 120_000
	var axioms []string
	proved := a.proved()
	ok := a.ask(g, "verify", session.Fields{"Tactics": script, "Lemmas": statementsOf(a.citable), "Proved": proved}, limit, &axioms)
	return ok && !slices.ContainsFunc(axioms, func(name string) bool { return !slices.Contains(proved, name) && !a.draft.Base().Allows(name) })
}
