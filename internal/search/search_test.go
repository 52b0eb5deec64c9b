package search_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"proofmark/internal/core/domain"
	"proofmark/internal/core/value"
	"proofmark/internal/search"
)

// holds is a plain definition of membership, which shares no code with the search. It leaves out patterns.
func holds(d *domain.Domain, v value.Value) bool {
	fits := func(length int) bool {
		return d.MinLength <= length && (d.MaxLength == domain.Unbounded || length <= d.MaxLength)
	}
	partsHold := func() bool {
		for i, item := range v.Items {
			if !holds(d.Parts[i%len(d.Parts)], item) {
				return false
			}
		}
		return true
	}
	switch d.Form {
	case domain.Literal:
		return v.Encode() == d.Value.Encode()
	case domain.Union:
		return slices.ContainsFunc(d.Parts, func(part *domain.Domain) bool { return holds(part, v) })
	case domain.Int:
		return v.Kind == value.Int && (d.Min.Kind == value.None || byInt(d.Min, v) <= 0) && (d.Max.Kind == value.None || byInt(v, d.Max) <= 0) &&
			(d.Step.Sign() == 0 || v.Int.Mod(d.Step).Sign() == 0)
	case domain.Float:
		x := v.Float()
		return v.Kind == value.Float && (d.Min.Kind == value.None || d.Min.Float() <= x) && (d.Max.Kind == value.None || x <= d.Max.Float()) &&
			(!d.Finite || math.Abs(x) <= math.MaxFloat64)
	case domain.Str:
		return v.Kind == value.Str && utf8.ValidString(v.Text) && fits(utf8.RuneCountInString(v.Text))
	case domain.Bytes:
		return v.Kind == value.Bytes && fits(len(v.Text))
	case domain.List:
		return v.Kind == value.List && fits(len(v.Items)) && partsHold()
	case domain.Set, domain.FrozenSet:
		return (v.Kind == value.Set || v.Kind == value.FrozenSet) && fits(len(v.Items)) && distinct(v) == len(v.Items) && partsHold()
	case domain.Dict:
		keys := value.Of(value.List)
		for entry := range slices.Chunk(v.Items, 2) {
			keys.Items = append(keys.Items, entry[0])
		}
		return v.Kind == value.Dict && fits(len(keys.Items)) && distinct(keys) == len(keys.Items) && partsHold()
	default:
		return v.Kind == value.Tuple && len(v.Items) <= len(d.Parts) && partsHold()
	}
}

func constrainedDomains() map[string]*domain.Domain {
	finite := of(domain.Float)
	finite.Finite = true
	return map[string]*domain.Domain{
		"integers": parameters(between(-7, 1<<40), bounded(domain.Int, value.OfInteger(value.Power(10, 30)), value.Value{}), multiples(6, -1000, 1000)),
		"floats":   parameters(finite, bounded(domain.Float, value.OfFloat(0.1), value.OfFloat(0.3)), bounded(domain.Float, value.Value{}, value.OfFloat(-5))),
		"texts":    parameters(strs, sized(strs, 2, 5), sized(of(domain.Bytes), 3, 40)),
		"lists":    parameters(sized(of(domain.List, between(1, 9)), 3, 12), sized(of(domain.List, sized(strs, 1, 2)), 0, 3)),
		"keys":     parameters(sized(of(domain.Set, of(domain.Union, bools, ints, floats)), 2, 6), sized(of(domain.Dict, between(0, 9), strs), 1, 4)),
		"nesting":  parameters(nestedLists()),
	}
}

// outsiders tempt the search, as constants and as compared values, to leave a domain.
var outsiders = []value.Value{
	value.OfInt(-8), value.OfInt(1001), value.OfInteger(value.Power(2, 200)), value.OfFloat(math.NaN()), value.OfFloat(math.Inf(1)),
	value.OfStr(""), value.OfStr("longer than five"), value.OfStr("\xed\xa0\x80"), value.OfBytes("\xff"),
}

// sample returns the first inputs of a search in which each is compared with an outsider.
func sample(t *testing.T, d *domain.Domain, seed uint64, count int) (inputs []*search.Input) {
	t.Helper()
	drive(t, start(t, d, seed, outsiders...), func(input *search.Input, v value.Value, feedback *search.Feedback) bool {
		turn := len(inputs) % len(outsiders)
		if compared := v.At(len(inputs) % len(v.Items)); len(compared.Items) == 0 {
			feedback.Comparisons = []search.Comparison{{Site: uint32(turn), Left: compared, Right: outsiders[turn]}}
		}
		feedback.Features[0].ID = uint32(len(input.Arguments) % 32)
		inputs = append(inputs, input)
		return len(inputs) == count
	})
	return inputs
}

func TestInputsStayInTheirDomain(t *testing.T) {
	t.Parallel()
	for name, d := range constrainedDomains() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			inside := func(v value.Value) bool {
				if !holds(d, v) {
					t.Fatalf("%.300s is outside the domain", show(v))
				}
				return true
			}
			inputs := sample(t, d, 0, 10_000)
			for _, input := range inputs {
				inside(argumentsOf(t, input))
			}
			start(t, d, 0).Shrink(inputs[len(inputs)-1], true, tester(t, inside))
		})
	}
}

func TestSeedGivesBackTheSameArguments(t *testing.T) {
	t.Parallel()
	domains := constrainedDomains()
	domains["standard classes"] = parameters(of(domain.Decimal), of(domain.Fraction), of(domain.Date), of(domain.DateTime), of(domain.TimeDelta))
	for name, d := range domains {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, seeded := start(t, d, 1), map[string]bool{}
			for _, input := range sample(t, d, 0, 3000) {
				v := argumentsOf(t, input)
				if seeded[v.Key()] {
					continue
				}
				seeded[v.Key()] = true
				if !s.Seed(v) {
					t.Fatalf("%.300s is refused", show(v))
				}
				if next := argumentsOf(t, s.Next(1)[0]); next.Key() != v.Key() {
					t.Fatalf("%.300s comes back as %.300s", show(v), show(next))
				}
			}
		})
	}
}

func TestSeedGoesBeforeHintsThatWait(t *testing.T) {
	t.Parallel()
	s := start(t, parameters(ints), 0)
	for i, input := range s.Next(64) {
		s.Observe(input, search.Feedback{InDomain: true, Features: []search.Feature{{Source: 1, ID: uint32(i)}}})
	}
	seed := value.OfArguments([]value.Value{value.OfInt(123_456_789)}, nil)
	if !s.Seed(seed) || s.Next(1)[0].Arguments != seed.Encode() {
		t.Error("the seed is not the next input")
	}
}

func TestSeedRefusesOutsiders(t *testing.T) {
	t.Parallel()
	s := start(t, parameters(multiples(2, 0, 10), sized(strs, 0, 2)), 0)
	two, word := value.OfInt(2), value.OfStr("ab")
	for _, arguments := range [][]value.Value{
		{two}, {word, two}, {value.OfInt(12), word}, {value.OfInt(3), word}, {value.OfBool(false), word}, {two, value.OfStr("abc")}, {two, value.OfBytes("ab")},
	} {
		if v := value.OfArguments(arguments, nil); s.Seed(v) {
			t.Errorf("%s is accepted", show(v))
		}
	}
}

func TestSeedAloneDecidesTheInputs(t *testing.T) {
	t.Parallel()
	for name, d := range constrainedDomains() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			same := func(a, b []*search.Input) bool {
				return slices.EqualFunc(a, b, func(x, y *search.Input) bool { return x.Arguments == y.Arguments && x.Traced == y.Traced })
			}
			first := sample(t, d, 5, 5000)
			if !same(first, sample(t, d, 5, 5000)) || same(first, sample(t, d, 6, 5000)) {
				t.Error("the inputs must repeat with the same seed, and only then")
			}
		})
	}
}

func TestRareInputsAreFound(t *testing.T) {
	t.Parallel()
	type v = value.Value
	for name, c := range map[string]struct {
		domain    *domain.Domain
		constants []v
		isRare    predicate
	}{
		"the edge of 32 bits":    {ints, nil, func(n v) bool { return n.Int.String() == "-2147483648" }},
		"past a float's digits":  {ints, nil, func(n v) bool { return n.Int.String() == "9007199254740993" }},
		"beside a constant":      {ints, []v{value.OfInt(86_421_357)}, func(n v) bool { return n.Int.String() == "86421358" }},
		"the least float":        {floats, nil, func(x v) bool { return x.Float() == math.SmallestNonzeroFloat64 }},
		"a constant inside text": {strs, []v{value.OfStr("needle")}, func(s v) bool { return strings.Index(s.Text, "needle") > 0 }},
		"a very long list":       {intLists, nil, func(xs v) bool { return len(xs.Items) > 1000 }},
		"a long ascending list":  {intLists, nil, func(xs v) bool { return distinct(xs) >= 20 && slices.IsSortedFunc(xs.Items, byInt) }},
		"a leap day":             {of(domain.Date), nil, func(positional v) bool { return positional.At(0).Time().Format("01-02") == "02-29" }},
		"two equal long strings": {of(domain.Tuple, strs, strs), nil, func(p v) bool { return len(p.At(0).Text) > 10 && p.At(0).Text == p.At(1).Text }},
		"a large item and its key": {of(domain.Tuple, intLists, ints), nil, func(p v) bool {
			return p.At(1).Int.BitLen() > 20 && distinct(p.At(0)) > 3 && slices.ContainsFunc(p.At(0).Items, func(x v) bool { return byInt(x, p.At(1)) == 0 })
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for seed := range uint64(5) {
				find(t, start(t, parameters(c.domain), seed, c.constants...), func(arguments v) bool { return c.isRare(arguments.At(0)) })
			}
		})
	}
}

func TestComparisonsLeadToAnUnwrittenNumber(t *testing.T) {
	t.Parallel()
	const target = 7_654_321*37 + 11
	for seed := range uint64(5) {
		found := drive(t, start(t, parameters(ints), seed), func(_ *search.Input, v value.Value, feedback *search.Feedback) bool {
			left := v.At(0).Int.Mul(value.Small(37)).Add(value.Small(11))
			feedback.Comparisons = []search.Comparison{{Site: 1, Left: value.OfInteger(left), Right: value.OfInt(target)}}
			return left.Cmp(value.Small(target)) == 0
		})
		if found == nil {
			t.Errorf("seed %d does not solve 37n + 11 = %d", seed, target)
		}
	}
}
