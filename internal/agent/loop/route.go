package loop

import (
	"fmt"
	"slices"

	"proofmark/internal/core/verdict"
)

// Route is the tier to ask next, from 0 for the cheapest, and why.
type Route struct {
	Tier int
	Why  string

	complexity verdict.Complexity
	abandoned  []int
}

// RouteFor gives each tier an equal span of the scores.
func RouteFor(complexity verdict.Complexity, tiers int) Route {
	route := Route{Why: "it is the only tier", complexity: complexity}
	if tiers > 1 {
		route.Tier, route.Why = min(complexity.Score*tiers/100, tiers-1), fmt.Sprintf("the task's complexity is %d of 100", complexity.Score)
	}
	return route
}

// For is RouteFor for the next task of a run. It keeps clear of the tiers that this route has abandoned.
func (r Route) For(complexity verdict.Complexity, tiers int) Route {
	route := RouteFor(complexity, tiers)
	if route.abandoned = slices.Clone(r.abandoned); slices.Contains(route.abandoned, route.Tier) {
		route.abandon(tiers)
	}
	return route
}

// next returns the nearest tier in a direction that has not been abandoned.
func (r *Route) next(step, tiers int) (int, bool) {
	for tier := r.Tier + step; 0 <= tier && tier < tiers; tier += step {
		if !slices.Contains(r.abandoned, tier) {
			return tier, true
		}
	}
	return 0, false
}

func (r *Route) escalate(why string, tiers int) {
	if higher, exists := r.next(1, tiers); exists {
		r.Tier, r.Why = higher, "escalated, as "+why
	} else {
		r.Why = why + ", and there is no higher tier"
	}
}

// abandon leaves a tier that the endpoint does not serve, and reports whether another is left.
func (r *Route) abandon(tiers int) bool {
	r.abandoned = append(r.abandoned, r.Tier)
	for _, step := range []int{1, -1} {
		if other, exists := r.next(step, tiers); exists {
			r.Tier, r.Why = other, fmt.Sprintf("the endpoint does not serve tier %d", r.Tier+1)
			return true
		}
	}
	return false
}
