package portfolio

import (
	"slices"
	"strings"
	"time"

	"proofmark/internal/lean/session"
)

// A refutation is a choice of small values for which a goal evaluates to false.
type refutation struct {
	Values   string
	Instance string // of a hypothesis `holds` that states the goal
	IsRough  bool   // a quantifier was only sampled, so the goal may be true after all
}

// hazards remember which code is too slow to run even on small values, since each try costs a restart.
type hazards struct {
	safe   []string
	unsafe [][]string // sets of definitions of which one is to blame
}

// evaluate is ask for the requests that run the project's code, which no heartbeat limit stops.
func (a *attempt) evaluate(g *goal, about []string, verb string, fields session.Fields, result any) {
	const limit = 3 * time.Second
	if slices.ContainsFunc(a.unsafe, func(set []string) bool { return overlap(set, about) == len(set) }) {
		return
	}
	epoch := a.epoch
	ok := a.askWithin(g, verb, fields, inspectionLimit, limit, result)
	suspects := slices.DeleteFunc(slices.Clone(about), func(name string) bool { return slices.Contains(a.safe, name) })
	switch {
	case ok:
		a.safe = append(a.safe, suspects...)
	case epoch == a.epoch:
	case len(suspects) > 0:
		a.unsafe = append(a.unsafe, suspects)
	case len(about) > 0:
		a.unsafe = append(a.unsafe, about)
	}
}

func (a *attempt) refute(g *goal, about []string, isThorough bool) (found *refutation) {
	a.evaluate(g, about, "refute", session.Fields{"Thorough": isThorough}, &found)
	return found
}

func (a *attempt) seemsFalse(g *goal) bool {
	if _, isKnown := a.isFalse[g.Text]; !isKnown {
		a.isFalse[g.Text] = a.refute(g, a.viewOf(g).about(), false) != nil
	}
	return a.isFalse[g.Text]
}

// screen returns the claims about a function that hold for all the small values tried.
func (a *attempt) screen(f function, about, claims []string) []string {
	key := f.Binders + strings.Join(claims, "\n")
	passed, isKnown := a.screened[key]
	if !isKnown && len(claims) > 0 {
		fields := session.Fields{"Binders": f.Binders, "Claims": claims, "Shared": ""}
		if f.isFold() {
			fields["Shared"] = f.Head
		}
		a.evaluate(a.hole, about, "screen", fields, &passed)
		a.screened[key] = passed
	}
	return passed
}
