package search_test

import (
	"maps"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"proofmark/internal/core/domain"
	"proofmark/internal/core/value"
	"proofmark/internal/search"
)

// identity tells apart what Python code can: types, signs of zero and the order of a dict, but not that of a set.
func identity(v value.Value) string {
	if len(v.Items) == 0 {
		return string(v.Encode())
	}
	items := make([]string, len(v.Items))
	for i, item := range v.Items {
		items[i] = identity(item)
	}
	if v.Kind == value.Set || v.Kind == value.FrozenSet {
		slices.Sort(items)
	}
	return string(rune('A'+v.Kind)) + "(" + strings.Join(items, ",") + ")"
}

// bruteForce lists a small domain by trying far more than it holds, and shares no code with the search.
func bruteForce(d *domain.Domain) (all []value.Value) {
	rows := func(length int) [][]value.Value {
		rows := [][]value.Value{nil}
		for i := range length {
			var longer [][]value.Value
			for _, item := range bruteForce(d.Parts[i%len(d.Parts)]) {
				for _, row := range rows {
					longer = append(longer, append(slices.Clone(row), item))
				}
			}
			rows = longer
		}
		return rows
	}
	switch d.Form {
	case domain.Literal:
		all = append(all, d.Value)
	case domain.Int:
		for n := -20; n <= 20; n++ {
			all = append(all, value.OfInt(n))
		}
	case domain.Float:
		all = append(all, value.OfFloat(0), value.OfFloat(math.Copysign(0, -1)), value.OfFloat(1))
	case domain.Union:
		for _, part := range d.Parts {
			all = append(all, bruteForce(part)...)
		}
	case domain.Tuple:
		for _, row := range rows(len(d.Parts)) {
			all = append(all, value.Of(value.Tuple, row...))
		}
	default:
		kind := map[domain.Form]value.Kind{domain.List: value.List, domain.FrozenSet: value.FrozenSet, domain.Dict: value.Dict}[d.Form]
		for length := range d.MaxLength + 1 {
			for _, row := range rows(length * len(d.Parts)) {
				all = append(all, value.Of(kind, row...))
			}
		}
	}
	return slices.DeleteFunc(all, func(v value.Value) bool { return !holds(d, v) })
}

func randomDomain(r *rand.Rand, depth int, hashable bool) *domain.Domain {
	if depth == 0 {
		low := r.IntN(7) - 4
		only := value.OfFloat(float64(r.IntN(2)))
		return []*domain.Domain{
			bools, oneOf(), oneOf(value.Value{}), between(low, low+r.IntN(4)-1), between(0, 1), multiples(3, low, low+r.IntN(8)), bounded(domain.Float, only, only),
		}[r.IntN(7)]
	}
	part := func(hashable bool) *domain.Domain { return randomDomain(r, r.IntN(depth), hashable) }
	fewest := r.IntN(2) * r.IntN(3)
	switch roll := r.IntN(5); {
	case roll == 0:
		return of(domain.Union, part(hashable), part(hashable))
	case roll == 1:
		return of(domain.Tuple, part(hashable), part(hashable))
	case roll == 2 || hashable:
		return sized(of(domain.FrozenSet, part(true)), fewest, r.IntN(2+2/depth))
	case roll == 3:
		return sized(of(domain.List, part(false)), fewest, r.IntN(3))
	default:
		return sized(of(domain.Dict, part(true), randomDomain(r, 0, false)), fewest, r.IntN(3))
	}
}

func everything(t *testing.T, s *search.Search) []value.Value {
	t.Helper()
	inputs, complete := s.Everything()
	if !complete || !s.Finite() {
		t.Fatalf("complete = %v, finite = %v", complete, s.Finite())
	}
	values := make([]value.Value, len(inputs))
	for i, input := range inputs {
		values[i] = argumentsOf(t, input)
	}
	return values
}

func TestEverythingAgreesWithBruteForce(t *testing.T) {
	t.Parallel()
	r := rand.New(rand.NewPCG(1, 2))
	for trial := range 800 {
		d := randomDomain(r, 1+trial%2, false)
		want := map[string]bool{}
		for _, v := range bruteForce(d) {
			want[identity(v)] = true
		}
		s := search.New(parameters(d), nil, 0)
		if s == nil {
			if len(want) > 0 {
				t.Fatalf("domain %d is taken to be empty", trial)
			}
			continue
		}
		s.Next(5)
		var got []string
		for _, arguments := range everything(t, s) {
			got = append(got, identity(arguments.At(0)))
		}
		s.Close()
		if slices.Sort(got); !slices.Equal(got, slices.Sorted(maps.Keys(want))) {
			t.Fatalf("domain %d gives %d values, want %d", trial, len(got), len(want))
		}
	}
}

func day(year int, month time.Month, day int) value.Value {
	return value.Of(value.Date, value.OfInt(year), value.OfInt(int(month)), value.OfInt(day))
}

func TestEverythingHasTheRightCount(t *testing.T) {
	t.Parallel()
	optional := parameters(bools, between(1, 3), bools)
	optional.Fields[1].Optional, optional.Fields[2].Optional = true, true
	for name, c := range map[string]struct {
		domain *domain.Domain
		size   int
	}{
		"no parameters":       {parameters(), 1},
		"optional parameters": {optional, 2 * 4 * 3},
		"a signed zero":       {parameters(bounded(domain.Float, value.OfFloat(0), value.OfFloat(0))), 2},
		"dates":               {parameters(bounded(domain.Date, day(1899, 12, 30), day(1904, 3, 1))), 2 + 4*365 + 31 + 29 + 1},
		"unbounded sets":      {parameters(of(domain.Set, between(0, 11))), 4096},
		"nearly full sets":    {parameters(sized(of(domain.Set, between(1, 40)), 39, domain.Unbounded)), 41},
		"unbounded dicts":     {parameters(of(domain.Dict, between(1, 5), oneOf(value.Value{}))), 1 + 5 + 20 + 60 + 120 + 120},
		"lists of nothing":    {parameters(of(domain.List, oneOf())), 1},
		"the largest range":   {parameters(between(-5, 69_994)), 70_000},
		"a bounded repeat":    {parameters(sized(matching(characters('a', 'b', 0, domain.Unbounded)), 1, 3)), 2 + 4 + 8},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			values, seen := everything(t, start(t, c.domain, 0)), map[string]bool{}
			for _, v := range values {
				seen[identity(v)] = true
			}
			if len(values) != c.size || len(seen) != c.size {
				t.Errorf("got %d values, %d of them distinct; want %d", len(values), len(seen), c.size)
			}
		})
	}
}

func TestEverythingHoldsEachMatchOfAPattern(t *testing.T) {
	t.Parallel()
	inner := &domain.Pattern{Either: []*domain.Pattern{characters('a', 'a', 0, 2), characters('b', 'c', 1, 1)}, Min: 2, Max: 3}
	expression, listed := regexp.MustCompile(`^(a{0,2}|[bc]){2,3}$`), map[string]bool{}
	for _, v := range everything(t, start(t, parameters(matching(inner)), 0)) {
		listed[v.At(0).Text] = true
	}
	for texts := []string{""}; len(texts[0]) < 8; texts = append(texts[1:], texts[0]+"a", texts[0]+"b", texts[0]+"c") {
		if text := texts[0]; listed[text] != expression.MatchString(text) {
			t.Errorf("%q: listed = %v", text, listed[text])
		}
	}
}

func TestEverythingIsNeverCompleteWithValuesMissing(t *testing.T) {
	t.Parallel()
	either := func(options ...*domain.Pattern) *domain.Domain {
		return matching(&domain.Pattern{Either: options, Min: 1, Max: 1})
	}
	fields := of(domain.TypedDict, bools, bools)
	fields.Fields = []domain.Field{{Name: "a"}, {Name: "b"}}
	tuples := of(domain.Union, oneOf(value.Value{}))
	tuples.Parts = append(tuples.Parts, of(domain.Tuple, tuples))
	for name, d := range map[string]*domain.Domain{
		"one value too many":       between(0, 70_000),
		"an open range":            bounded(domain.Int, value.OfInt(0), value.Value{}),
		"the least floats":         bounded(domain.Float, value.OfFloat(0), value.OfFloat(math.SmallestNonzeroFloat64)),
		"any length":               of(domain.List, oneOf(value.Value{})),
		"too many orders":          of(domain.Dict, between(0, 9), oneOf(value.Value{})),
		"the order of fields":      fields,
		"recursion":                tuples,
		"decimals":                 bounded(domain.Decimal, value.OfInt(0), value.OfInt(0)),
		"an option too large":      of(domain.Union, bools, sized(of(domain.List, oneOf(value.Value{})), 60_000, 60_000)),
		"a match too long":         either(characters('a', 'a', 30_000, 30_000), characters('b', 'b', 1, 1)),
		"a surrogate":              either(characters(0xD800, 0xD800, 1, 1), characters('b', 'b', 1, 1)),
		"repeats of a long string": matching(&domain.Pattern{Sequence: []*domain.Pattern{characters('a', 'a', 900, 900)}, Min: 0, Max: 30}),
	} {
		if _, complete := start(t, parameters(d), 0).Everything(); complete {
			t.Errorf("%s: complete", name)
		}
	}
}
