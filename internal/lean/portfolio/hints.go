package portfolio

import (
	"slices"
	"strings"

	"proofmark/internal/lean/session"
)

// A hint is some theorems of Lean's that simp does not use unasked, and the constant that calls for them.
type hint struct {
	constant string
	theorems []string
}

// These only ever make a goal simpler.
var simpHints = []hint{
	{"HPow.hPow", []string{"Nat.two_pow_pos"}},
	{"Function.comp", []string{"Function.comp_def"}},
	{"List.filter", []string{"List.filter_eq_self.mpr"}},
	{"List.flatMap", []string{"List.length_flatMap", "List.map_const'"}},
	{"List.sum", []string{"List.map_const'"}},
}

// These put a goal in other terms, which may be better or worse, so each is a move of its own.
var restatements = []hint{
	{"HDiv.hDiv", []string{"Nat.div_eq_iff", "Nat.two_pow_pos"}},
	{"List.Perm", []string{"List.perm_iff_count", "List.count_cons"}},
	{"List.Nodup", []string{"List.nodup_iff_pairwise_ne", "List.pairwise_flatMap", "List.pairwise_map", "List.Pairwise.filter"}},
	{"List.range", []string{"List.range_succ"}},
	{"List.foldl", []string{"List.foldl_map"}},
}

// hinted returns the theorems of each hint that applies, but for those that this release of Lean lacks.
func (s *search) hinted(g *goal, hints []hint) (found [][]string) {
	isMissing := func(name string) bool {
		if _, isKnown := s.exists[name]; !isKnown {
			s.exists[name] = s.ask(s.hole, "knows", session.Fields{"Name": strings.TrimSuffix(name, ".mpr")}, inspectionLimit, new(any))
		}
		return !s.exists[name]
	}
	for _, h := range hints {
		if slices.Contains(s.viewOf(g).Constants, h.constant) {
			found = append(found, slices.DeleteFunc(slices.Clone(h.theorems), isMissing))
		}
	}
	return found
}
