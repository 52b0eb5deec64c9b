package search_test

import (
	"regexp"
	"testing"

	"proofmark/internal/core/domain"
	"proofmark/internal/core/value"
	"proofmark/internal/search"
)

func TestSmallDomainsAreProposedWholeAndOnce(t *testing.T) {
	t.Parallel()
	optional := parameters(bools, between(1, 3))
	optional.Fields[1].Optional = true
	languages := map[string]*regexp.Regexp{"a pattern": regexp.MustCompile(`^[a-c]{0,3}$`), "an ambiguous pattern": regexp.MustCompile(`^a{0,2}[ab]?$`)}
	for name, c := range map[string]struct {
		domain *domain.Domain
		size   int
	}{
		"no parameters":         {parameters(), 1},
		"a range about zero":    {parameters(between(-3, 1000)), 1004},
		"a negative range":      {parameters(between(-20, -11)), 10},
		"multiples":             {parameters(multiples(7, -10, 50)), 9},
		"a product":             {parameters(between(0, 29), bools, between(-50, 49)), 6000},
		"an optional parameter": {optional, 8},
		"a union":               {parameters(of(domain.Union, oneOf(value.Value{}, value.OfStr("a")), between(5, 9))), 7},
		"a union that overlaps": {parameters(of(domain.Union, between(0, 5), between(3, 9))), 10},
		"lists":                 {parameters(sized(of(domain.List, between(0, 2)), 1, 4)), 3 + 9 + 27 + 81},
		"lists of lists":        {parameters(sized(of(domain.List, sized(of(domain.List, bools), 0, 2)), 0, 2)), 1 + 7 + 49},
		"sets":                  {parameters(of(domain.Set, between(0, 5))), 64},
		"sets of one size":      {parameters(sized(of(domain.FrozenSet, between(1, 5)), 2, 2)), 10},
		"sets of sets":          {parameters(of(domain.Set, of(domain.FrozenSet, bools))), 16},
		"dicts":                 {parameters(of(domain.Dict, between(0, 2), bools)), 27},
		"single bytes":          {parameters(sized(of(domain.Bytes), 0, 1)), 257},
		"a pattern":             {parameters(matching(characters('a', 'c', 0, 3))), 1 + 3 + 9 + 27},
		"an ambiguous pattern": {parameters(matching(&domain.Pattern{
			Sequence: []*domain.Pattern{characters('a', 'a', 0, 2), characters('a', 'b', 0, 1)}, Min: 1, Max: 1,
		})), 7},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := start(t, c.domain, 0)
			seen, orders, counted := map[string]bool{}, map[value.Encoded]bool{}, 0
			drive(t, s, func(input *search.Input, v value.Value, feedback *search.Feedback) bool {
				if !holds(c.domain, v) {
					t.Fatalf("%s is outside the domain", show(v))
				}
				// A pattern only guides the search. The spec's worker discards what does not match it.
				if language := languages[name]; language != nil && !language.MatchString(v.At(0).Text) {
					feedback.InDomain = false
					return false
				}
				if seen[v.Key()], orders[input.Arguments] = true, true; !input.Repeat {
					counted++
				}
				return false
			})
			// A dict is another input for each order of its keys.
			wantCounted := c.size
			if name == "dicts" {
				wantCounted = 1 + 3*2 + 6*4 + 6*8
			}
			if len(seen) != c.size || counted != wantCounted || len(orders) != counted || !s.Exhausted() {
				t.Errorf("%d values were proposed and counted as %d, want %d; exhausted = %v", len(seen), counted, c.size, s.Exhausted())
			}
		})
	}
}

// An exhausted search is reported as the whole domain, so it must never be claimed lightly.
func TestLargeDomainsAreNeverExhausted(t *testing.T) {
	t.Parallel()
	for name, d := range map[string]*domain.Domain{
		"a wide range":         between(0, 1<<40),
		"a narrow float span":  bounded(domain.Float, value.OfFloat(1), value.OfFloat(1.000001)),
		"one character":        sized(strs, 1, 1),
		"sets of any integers": of(domain.Set, ints),
		"a repeated letter":    matching(characters('a', 'a', 0, domain.Unbounded)),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := start(t, parameters(d), 0)
			if drive(t, s, func(*search.Input, value.Value, *search.Feedback) bool { return false }); s.Exhausted() {
				t.Error("exhausted")
			}
		})
	}
}

func TestWithdrawnInputLeavesTheDomainUnfinished(t *testing.T) {
	t.Parallel()
	s := start(t, parameters(between(0, 9)), 0)
	withdrawn := s.Next(1)[0]
	s.Withdraw(withdrawn)
	again := drive(t, s, func(input *search.Input, _ value.Value, _ *search.Feedback) bool {
		return input.Arguments == withdrawn.Arguments
	})
	if again == nil && s.Exhausted() {
		t.Error("exhausted, though one input was never run")
	}
}

func TestEmptyDomainsHaveNoSearch(t *testing.T) {
	t.Parallel()
	endless := of(domain.Tuple)
	endless.Parts = []*domain.Domain{endless}
	for name, d := range map[string]*domain.Domain{
		"crossed bounds": between(5, 4), "no multiple": multiples(10, 1, 9), "no options": oneOf(),
		"items of nothing": sized(of(domain.List, oneOf()), 1, 2), "no base case": endless,
	} {
		if s := search.New(parameters(d), nil, 0); s != nil {
			t.Errorf("%s: got a search", name)
			s.Close()
		}
	}
}
