package search_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"proofmark/internal/core/domain"
	"proofmark/internal/core/value"
	"proofmark/internal/search"
)

func of(form domain.Form, parts ...*domain.Domain) *domain.Domain {
	return &domain.Domain{Form: form, Parts: parts, MaxLength: domain.Unbounded}
}

func sized(d *domain.Domain, low, high int) *domain.Domain {
	limited := *d
	limited.MinLength, limited.MaxLength = low, high
	return &limited
}

func bounded(form domain.Form, low, high value.Value) *domain.Domain {
	d := of(form)
	d.Min, d.Max = low, high
	return d
}

func between(low, high int) *domain.Domain {
	return bounded(domain.Int, value.OfInt(low), value.OfInt(high))
}

func multiples(step, low, high int) *domain.Domain {
	d := between(low, high)
	d.Step = value.Small(step)
	return d
}

func oneOf(values ...value.Value) *domain.Domain {
	union := of(domain.Union)
	for _, v := range values {
		literal := of(domain.Literal)
		literal.Value = v
		union.Parts = append(union.Parts, literal)
	}
	return union
}

func matching(p *domain.Pattern) *domain.Domain {
	d := of(domain.Str)
	d.Pattern = p
	return d
}

func characters(low, high rune, fewest, most int) *domain.Pattern {
	return &domain.Pattern{Ranges: [][2]rune{{low, high}}, Min: fewest, Max: most}
}

// parameters is the domain of a call, whose arguments are named a, b, c and so on.
func parameters(parts ...*domain.Domain) *domain.Domain {
	d := of(domain.Arguments, parts...)
	for i := range parts {
		d.Fields = append(d.Fields, domain.Field{Name: string(rune('a' + i))})
	}
	return d
}

// nestedLists holds integers, and lists of its own values.
func nestedLists() *domain.Domain {
	d := of(domain.Union, ints)
	d.Parts = append(d.Parts, of(domain.List, d))
	return d
}

var (
	ints     = of(domain.Int)
	floats   = of(domain.Float)
	strs     = of(domain.Str)
	intLists = of(domain.List, ints)
	bools    = oneOf(value.OfBool(false), value.OfBool(true))
)

func start(t *testing.T, d *domain.Domain, seed uint64, constants ...value.Value) *search.Search {
	t.Helper()
	s := search.New(d, constants, seed)
	if s == nil {
		t.Fatal("the domain is taken to be empty")
	}
	t.Cleanup(s.Close)
	return s
}

func argumentsOf(t *testing.T, input *search.Input) value.Value {
	t.Helper()
	v, err := input.Arguments.Decode()
	if err != nil {
		t.Fatal(err)
	}
	return v
}

// drive stands in for the verifier. It returns the first input that visit stops at, or nil once the search is done.
func drive(t *testing.T, s *search.Search, visit func(*search.Input, value.Value, *search.Feedback) (stop bool)) *search.Input {
	t.Helper()
	for !s.Done(10_000) {
		for _, input := range s.Next(64) {
			feedback := search.Feedback{InDomain: true, Features: []search.Feature{{Source: 1}}}
			if visit(input, argumentsOf(t, input), &feedback) {
				return input
			}
			if !input.Traced {
				feedback.Comparisons = nil
			}
			s.Observe(input, feedback)
		}
	}
	return nil
}

type predicate func(arguments value.Value) bool

func find(t *testing.T, s *search.Search, fails predicate) *search.Input {
	t.Helper()
	found := drive(t, s, func(_ *search.Input, v value.Value, _ *search.Feedback) bool { return fails(v) })
	if found == nil {
		t.Fatal("the search went dry without finding a failure")
	}
	return found
}

func tester(t *testing.T, fails predicate) search.Tester {
	return func(inputs []*search.Input) (int, bool) {
		return slices.IndexFunc(inputs, func(input *search.Input) bool { return fails(argumentsOf(t, input)) }), true
	}
}

// show writes a value for a table: containers of every kind are in brackets, and a dict alternates keys and values.
func show(v value.Value) string {
	switch v.Kind {
	case value.None:
		return "None"
	case value.Bool:
		return fmt.Sprint(v.True())
	case value.Int:
		return v.Int.String()
	case value.Float:
		return fmt.Sprint(v.Float())
	case value.Str, value.Bytes, value.Decimal:
		return fmt.Sprintf("%+q", v.Text)
	default:
		return "[" + showItems(v) + "]"
	}
}

func showItems(v value.Value) string {
	texts := make([]string, len(v.Items))
	for i, item := range v.Items {
		texts[i] = show(item)
	}
	return strings.Join(texts, " ")
}

func sum(v value.Value) (total value.Integer) {
	for _, item := range v.Items {
		total = total.Add(item.Int)
	}
	return total
}

func atLeast(n value.Integer, bound int) bool { return n.Cmp(value.Small(bound)) >= 0 }

func byInt(a, b value.Value) int { return a.Int.Cmp(b.Int) }

func distinct(v value.Value) int {
	keys := map[string]bool{}
	for _, item := range v.Items {
		keys[item.Key()] = true
	}
	return len(keys)
}

func depthOf(v value.Value) (depth int) {
	for _, item := range v.Items {
		depth = max(depth, 1+depthOf(item))
	}
	return depth
}
