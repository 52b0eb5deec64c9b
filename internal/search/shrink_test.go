package search_test

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"proofmark/internal/core/domain"
	"proofmark/internal/core/value"
	"proofmark/internal/search"
)

func TestShrinkingReachesTheMinimum(t *testing.T) {
	t.Parallel()
	type v = value.Value
	for name, c := range map[string]struct {
		domain *domain.Domain
		fails  predicate // of the one argument
		want   string
	}{
		"a threshold":            {ints, func(n v) bool { return atLeast(n.Int, 1234) }, "1234"},
		"a negative threshold":   {ints, func(n v) bool { return !atLeast(n.Int, -999) }, "-1000"},
		"past 64 bits":           {ints, func(n v) bool { return n.Int.BitLen() > 64 }, "18446744073709551616"},
		"a large odd number":     {ints, func(n v) bool { return atLeast(n.Int, 1000) && n.Int.Big().Bit(0) == 1 }, "1001"},
		"the bound nearest zero": {between(-900, -17), func(v) bool { return true }, "-17"},
		"a multiple":             {multiples(7, 0, 1<<30), func(n v) bool { return atLeast(n.Int, 100) }, "105"},
		"a float threshold":      {floats, func(x v) bool { return x.Float() > 100.5 }, "101"},
		"infinity before nan":    {floats, func(x v) bool { return x.Float()-x.Float() != 0 }, "+Inf"},
		"a long string":          {strs, func(s v) bool { return utf8.RuneCountInString(s.Text) >= 5 }, `"aaaaa"`},
		"a character":            {strs, func(s v) bool { return strings.Contains(s.Text, " ") }, `" "`},
		"past ASCII":             {strs, func(s v) bool { return utf8.RuneCountInString(s.Text) != len(s.Text) }, `"\u0080"`},
		"past 16 bits":           {strs, func(s v) bool { return strings.ContainsFunc(s.Text, func(r rune) bool { return r > 0xFFFF }) }, `"\U00010000"`},
		"a pattern":              {matching(characters('0', '9', 2, 9)), func(s v) bool { return len(s.Text) > 3 && strings.Trim(s.Text, "0123456789") == "" }, `"0000"`},
		"a long list":            {intLists, func(xs v) bool { return len(xs.Items) >= 200 }, "[" + strings.Repeat("0 ", 199) + "0]"},
		"a sum":                  {intLists, func(xs v) bool { return atLeast(sum(xs), 1000) }, "[1000]"},
		"a sum of small items":   {of(domain.List, between(0, 10)), func(xs v) bool { return atLeast(sum(xs), 25) }, "[5 10 10]"},
		"an unsorted list":       {intLists, func(xs v) bool { return !slices.IsSortedFunc(xs.Items, byInt) }, "[0 -1]"},
		"three distinct items":   {intLists, func(xs v) bool { return distinct(xs) >= 3 }, "[0 1 -1]"},
		"a large item twice": {intLists, func(xs v) bool {
			large := value.Of(value.List, slices.DeleteFunc(xs.Items, func(x v) bool { return !atLeast(x.Int, 50) })...)
			return distinct(large) < len(large.Items)
		}, "[50 50]"},
		"many of one kind": {of(domain.List, bools), func(xs v) bool { return atLeast(sum(xs), 128) }, "[" + strings.Repeat("true ", 127) + "true]"},
		"items across lists": {of(domain.List, intLists), func(rows v) bool {
			return len(slices.Concat(rows.At(0).Items, rows.At(1).Items)) >= 4
		}, "[[0 0 0 0]]"},
		"a set":         {of(domain.Set, ints), func(xs v) bool { return len(xs.Items) >= 3 }, "[0 1 -1]"},
		"a dict":        {of(domain.Dict, strs, ints), func(d v) bool { return len(d.Items) >= 4 }, `["" 0 "a" 0]`},
		"a union":       {of(domain.Union, ints, strs), func(x v) bool { return x.Kind == value.Int || x.Text != "" }, "0"},
		"nesting":       {nestedLists(), func(x v) bool { return depthOf(x) >= 3 }, "[[[0]]]"},
		"equal numbers": {of(domain.Tuple, ints, ints), func(p v) bool { return atLeast(p.At(0).Int, 10) && byInt(p.At(0), p.At(1)) == 0 }, "[10 10]"},
		"a fixed gap": {of(domain.Tuple, ints, ints), func(p v) bool {
			return atLeast(p.At(0).Int, 100) && p.At(1).Int.Sub(p.At(0).Int).String() == "1"
		}, "[100 101]"},
		"equal lengths": {of(domain.Tuple, intLists, intLists), func(p v) bool {
			return len(p.At(0).Items) == len(p.At(1).Items) && atLeast(sum(p.At(1)), 70)
		}, "[[0] [70]]"},
		"an index": {of(domain.Tuple, intLists, ints), func(p v) bool {
			return p.At(1).Int.BitLen() < 20 && atLeast(p.At(0).At(p.At(1).Int.Int()).Int, 70)
		}, "[[70] 0]"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			fails := func(arguments v) bool { return c.fails(arguments.At(0)) }
			for seed := range uint64(3) {
				s := start(t, parameters(c.domain), seed)
				// The search tries small inputs first, so its first failure would leave little to shrink.
				var failing []*search.Input
				drive(t, s, func(input *search.Input, arguments v, _ *search.Feedback) bool {
					if fails(arguments) {
						failing = append(failing, input)
					}
					return len(failing) == 300 || len(failing) >= 20 && len(input.Arguments) > 100
				})
				if len(failing) == 0 {
					t.Fatalf("seed %d finds no failure", seed)
				}
				for _, from := range []*search.Input{failing[0], failing[len(failing)/2], failing[len(failing)-1]} {
					best, _ := s.Shrink(from, false, tester(t, fails))
					if got := showItems(argumentsOf(t, best)); got != c.want {
						t.Fatalf("%.100s shrinks to %.100s, want %.100s", showItems(argumentsOf(t, from)), got, c.want)
					}
				}
			}
		})
	}
}

func TestShrinkingStopsWhenToldAndSaysSo(t *testing.T) {
	t.Parallel()
	s := start(t, parameters(intLists), 0)
	failing := find(t, s, func(v value.Value) bool { return len(v.At(0).Items) > 50 })
	batches := 0
	best, complete := s.Shrink(failing, false, func([]*search.Input) (int, bool) {
		batches++
		return -1, false
	})
	if best != failing || complete || batches != 1 {
		t.Errorf("it ran %d batches; complete = %v; kept its input = %v", batches, complete, best == failing)
	}
}
