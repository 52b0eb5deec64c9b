package search_test

import (
	"cmp"
	"encoding/json"
	"math"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"proofmark/internal/core/domain"
	"proofmark/internal/core/value"
	"proofmark/internal/search"
)

func words(texts ...string) []value.Value { return value.OfStrs(texts).Items }

func sorted[T cmp.Ordered](items []T) []T { return slices.Sorted(slices.Values(items)) }

// threeDigits is the constant by which a source's [7-9]{3} arrives.
func threeDigits() value.Value {
	name, three := value.OfStr, value.OfInt(3)
	ranges := value.Of(value.List, value.Of(value.Tuple, value.OfInt('7'), value.OfInt('9')))
	return value.Of(value.Dict, name("form"), name("str"), name("pattern"), value.Of(value.Dict, name("ranges"), ranges, name("min"), three, name("max"), three))
}

func TestStructuredInputsAreFound(t *testing.T) {
	t.Parallel()
	type v = value.Value
	matches := func(expression string) predicate {
		compiled := regexp.MustCompile(expression)
		return func(s v) bool { return compiled.MatchString(s.Text) }
	}
	large := bounded(domain.Int, value.OfInt(50), v{})
	for name, c := range map[string]struct {
		domain    *domain.Domain
		constants []v
		isRare    predicate
	}{
		"a match and a line end": {strs, []v{threeDigits()}, matches(`^[7-9]{3}\n$`)},
		"a UUID":                 {strs, nil, matches(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)},
		"an e-mail address":      {strs, nil, matches(`^\w+\.\w+@\w+\.com$`)},
		"one octet": {strs, nil, func(s v) bool {
			address, err := netip.ParseAddr(s.Text)
			return err == nil && address.Is4() && slices.Contains(address.AsSlice(), 249)
		}},
		"a time in the source's format": {strs, words("%d %b %Y, %H.%M"), func(s v) bool {
			moment, err := time.Parse("02 Jan 2006, 15.04", s.Text)
			return err == nil && moment.Day() == 31
		}},
		"a key in JSON": {strs, words("price"), func(s v) bool {
			var object map[string]any
			return json.Unmarshal([]byte(s.Text), &object) == nil && object["price"] != nil
		}},
		"a record": {of(domain.Dict, strs, of(domain.Union, floats, bools, strs, ints)), words("qty", "price", "status", "paid"), func(d v) bool {
			return d.Get("status").Text == "paid" && d.Get("qty").Kind == value.Int && d.Get("price").Kind == value.Int
		}},
		"a signed number":                {strs, nil, matches(`^\+\d$`)},
		"a signed octet":                 {strs, nil, matches(`^((\d+\.){3}\+1|(\d+\.)*\+1(\.\d+)+)$`)},
		"an escape that one pass leaves": {strs, words("&amp;", "&", "&lt;", "<"), matches(`^&amp;lt;$`)},
		"a constant within itself":       {strs, words("../"), matches(`^\.\.\./\./$`)},
		"a limit with its unit":          {strs, words("ms", "-", "ns", "-9223372036854775808"), matches(`^-9223372036854775808ns$`)},
		"a root that a double rounds up": {between(0, 1<<53-1), nil, func(n v) bool {
			root := int(math.Sqrt(float64(n.Int.Int())))
			return root*root > n.Int.Int()
		}},
		"a rare space":         {strs, nil, matches("\u1680")},
		"padding past a limit": {strs, []v{value.OfInt(40)}, matches(`^0{41}$`)},
		"a constant beside a replacement pattern": {of(domain.Tuple, strs, strs), words("{name}", "unused"), func(pair v) bool {
			return strings.Contains(pair.At(0).Text, "{name}") && strings.Contains(pair.At(1).Text, "$&")
		}},
		"the year 0": {strs, nil, matches(`^0000-\d\d-\d\d$`)},
		"an anagram in bytes only": {of(domain.Tuple, strs, strs), nil, func(pair v) bool {
			a, b := pair.At(0).Text, pair.At(1).Text
			return slices.Equal(sorted([]byte(a)), sorted([]byte(b))) && !slices.Equal(sorted([]rune(a)), sorted([]rune(b)))
		}},
		"a pseudoprime": {ints, nil, func(n v) bool { return n.Int.String() == "8911" }},
		"a long path": {of(domain.Dict, ints, intLists), nil, func(g v) bool {
			for i := range 1100 {
				if g.At(2*i+1).At(0).Int.Int() != i+1 || g.At(2*i).Int.Int() != i {
					return false
				}
			}
			return true
		}},
		"deep nesting": {nestedLists(), nil, func(x v) bool { return depthOf(x) > 128 }},
		"a square": {of(domain.List, intLists), []v{value.OfInt(9)}, func(g v) bool {
			return len(g.Items) == 9 && !slices.ContainsFunc(g.Items, func(row v) bool { return len(row.Items) != 9 })
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for seed := range uint64(5) {
				find(t, start(t, parameters(c.domain), seed, c.constants...), func(arguments v) bool { return c.isRare(arguments.At(0)) })
			}
		})
	}
	for seed := range uint64(5) {
		find(t, start(t, parameters(large, large, large), seed), func(sides v) bool {
			square := func(i int) value.Integer { return sides.At(i).Int.Mul(sides.At(i).Int) }
			return square(0).Add(square(1)).Cmp(square(2)) == 0
		})
	}
}

func TestCostlyInputsStillReachTheEndOfTheOpening(t *testing.T) {
	t.Parallel()
	var sawConstant, sawBoundary, sawLong bool
	count := 0
	drive(t, start(t, parameters(ints, intLists), 0, value.OfInt(7777)), func(_ *search.Input, v value.Value, feedback *search.Feedback) bool {
		count, feedback.Work = count+1, 240_000
		sawConstant, sawBoundary = sawConstant || v.At(0).Int.String() == "7778", sawBoundary || v.At(0).Int.BitLen() == 64
		sawLong = sawLong || len(v.At(1).Items) > 1000
		return false
	})
	if !sawConstant || !sawBoundary || !sawLong || count > 400 {
		t.Errorf("in %d inputs: constant = %v, boundary = %v, long = %v", count, sawConstant, sawBoundary, sawLong)
	}
}

func TestSearchEndsWhereNothingCanBeBuilt(t *testing.T) {
	t.Parallel()
	row := sized(intLists, 30_000, 30_000)
	for name, d := range map[string]*domain.Domain{
		"too long": sized(intLists, 60_000, 60_000), "too wide": sized(of(domain.List, row), 30_000, 30_000),
		"too few keys": sized(of(domain.Set, bools), 3, 3), "too few keys to see": sized(of(domain.Set, between(0, 99_999)), 40_000, 40_000),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := start(t, parameters(d), 0)
			drive(t, s, func(*search.Input, value.Value, *search.Feedback) bool { return true })
			if s.TooLarge() != (name == "too long" || name == "too wide") {
				t.Errorf("TooLarge = %v", s.TooLarge())
			}
		})
	}
}

func TestHugeHintsAreIgnored(t *testing.T) {
	t.Parallel()
	huge := value.OfStr(strings.Repeat("\u2603", 100_000))
	site := uint32(0)
	found := drive(t, start(t, parameters(strs), 0), func(_ *search.Input, v value.Value, feedback *search.Feedback) bool {
		site++
		feedback.Comparisons = []search.Comparison{{Site: site % 50, Left: v.At(0), Right: huge}}
		return strings.Contains(v.At(0).Text, huge.Text[:30_000])
	})
	if found != nil {
		t.Error("the hint was followed")
	}
}

func BenchmarkProposing(b *testing.B) {
	for name, d := range map[string]*domain.Domain{"str": strs, "list": intLists} {
		b.Run(name, func(b *testing.B) {
			s := search.New(parameters(d), nil, 0)
			defer s.Close()
			feedback := search.Feedback{InDomain: true, Features: []search.Feature{{Source: 1}}}
			b.ReportAllocs()
			for done := 0; done < b.N; {
				for _, input := range s.Next(1024) {
					s.Observe(input, feedback)
					done++
				}
			}
		})
	}
}

func TestARealTableIsSoonTriedWithNoRows(t *testing.T) {
	t.Parallel()
	column := value.Of(value.List)
	for i := range 60 {
		column.Items = append(column.Items, value.OfInt(i))
	}
	for seed := range uint64(5) {
		s := start(t, parameters(intLists, intLists, strs), seed)
		s.Model(value.Of(value.Tuple, column, column, value.OfStr("closing_price")))
		tried := 0
		found := drive(t, s, func(_ *search.Input, table value.Value, _ *search.Feedback) bool {
			tried++
			return len(table.At(0).Items)+len(table.At(1).Items) == 0 && table.At(2).Text == "closing_price"
		})
		if found == nil || tried > 200 {
			t.Errorf("seed %d: took %d inputs", seed, tried)
		}
	}
}

func TestAResumedSearchForgetsWhichSizesOverran(t *testing.T) {
	t.Parallel()
	s := start(t, parameters(intLists), 0)
	var overran []*search.Input
	drive(t, s, func(input *search.Input, v value.Value, feedback *search.Feedback) bool {
		if len(v.At(0).Items) > 2 {
			overran, feedback.Overran, feedback.Work = append(overran, input), true, 200_000
		}
		return false
	})
	shunsAny := func() bool {
		return slices.ContainsFunc(overran, func(input *search.Input) bool { return !s.Affordable(input) })
	}
	if !shunsAny() {
		t.Fatal("sizes that always overran are still tried")
	}
	if s.Resume(); s.Done(math.MaxInt) || shunsAny() {
		t.Errorf("once resumed: done = %v, shuns a size = %v", s.Done(math.MaxInt), shunsAny())
	}
}
