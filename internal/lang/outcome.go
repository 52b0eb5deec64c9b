package lang

import (
	"errors"
	"slices"
	"strings"

	"proofmark/internal/core/value"
)

// Kind says how a call ended.
type Kind uint8

// The kinds, numbered as workers send them. Only a spec may report those after Crashed.
const (
	Returned Kind = iota
	Raised
	Overran // out of steps, time, memory or room for its result
	Crashed
	Discarded // outside the domain
	Fault     // the spec contradicts itself here
	Unstated  // inside the domain, with no oracle's word on it
)

// Outcome is what became of one call.
type Outcome struct {
	Function string // that was called
	Kind     Kind
	Steps    int
	Result   value.Encoded // of a call that Raised, the items that it yielded first
	*Details

	// History is the calls that the same worker had completed before this one.
	History []PastCall
	// Disturbed says that an earlier call in this worker was cut short, which may have left its state broken.
	Disturbed bool
}

// Details are the parts of an Outcome that most calls lack. They are never nil.
type Details struct {
	Exception     *Exception
	Limit         Limit         // which one it overran
	IsSpent       bool          // its worker could not stop the call, and can run no other
	How           string        // it crashed, or an allocation was refused
	Before, After value.Encoded // the arguments, if the call changed them
	Spill         *Spill        // what it wrote past the end of one, if they were given Room
	At            value.Value
	// Traits is what a plain copy of the outcome lacks and a predicate can see. Only workers read it.
	Traits value.Encoded

	Reached []uint32      // branches that no call of this worker had run and then completed
	Ran     []uint32      // lines of the candidate's own file that no call had run since it was loaded
	Trace   []value.Value // each (site, occurrence, is modulo, left, right)

	Arguments    value.Encoded // with built values in place of their recipes
	Declared     []int         // the spec's raises that apply
	Broken       []Broken
	Escaped      bool   // a law was Discarded because one of its calls left a domain
	Unreadable   bool   // a predicate needed more of an outcome than can be sent
	Reason, Cure string // of a Fault, or of what is Unreadable
}

// Limit is one that a call can overrun.
type Limit string

// The limits, as workers name them.
const (
	OfSteps      Limit = "steps"
	OfTime       Limit = "time"
	OfMemory     Limit = "memory"
	OfAllocation Limit = "allocation" // it asked for more than any memory holds
	OfStack      Limit = "stack"
	OfSize       Limit = "size"
)

// LacksRoom reports whether a call overran or crashed for want of stack, memory or space for its result.
func (d *Details) LacksRoom() bool {
	return d.Limit != "" && d.Limit != OfSteps && d.Limit != OfTime || strings.Contains(d.How, "out of memory") || strings.Contains(d.How, "stack overflow")
}

func decodeLimit(name string) Limit {
	if limit := Limit(name); slices.Contains([]Limit{OfSteps, OfMemory, OfAllocation, OfStack, OfSize}, limit) {
		return limit
	}
	return OfTime
}

// Broken is a predicate that did not hold, and what it raised if it did.
type Broken struct {
	Index  int
	Raised string
}

// Bounds on the lists in one record, so that a hostile worker cannot fill proofmark's memory.
const (
	maxListed = 1024
	maxTraced = 96
	maxRan    = 4000

	maxHintBytes = 400
	maxHintBits  = 2048
)

var noDetails = &Details{}

func decodeOutcome(record value.Value) (Outcome, error) {
	kind, result := record.At(0), record.At(2)
	if kind.Kind != value.Int || kind.Int.Sign() < 0 || kind.Int.Cmp(value.Small(int(Unstated))) > 0 || result.Kind != value.Bytes {
		return Outcome{}, errors.New("a malformed outcome")
	}
	o := Outcome{Kind: Kind(kind.Int.Int()), Steps: min(max(record.At(1).Int.Int(), 0), 1<<40), Result: value.Encoded(result.Text), Details: noDetails}
	if details := record.At(3); len(details.Items) > 0 {
		o.Details = decodeDetails(details)
	}
	if o.Kind == Overran {
		details := *o.Details
		details.Limit = decodeLimit(record.At(3).Get("limit").Text)
		o.Details = &details
	}
	if (o.Kind == Raised) != (o.Exception != nil) || o.Kind == Crashed {
		return Outcome{}, errors.New("an outcome contradicts itself")
	}
	return o, nil
}

func listed(v value.Value, limit int) []value.Value { return v.Items[:min(len(v.Items), limit)] }

func decodeDetails(v value.Value) *Details {
	d := &Details{
		Exception: DecodeException(v), IsSpent: v.Get("spent").True(), How: v.Get("how").Text, At: scalars(v.Get("at")),
		Before: value.Encoded(v.Get("before").Text), After: value.Encoded(v.Get("after").Text),
		Arguments: value.Encoded(v.Get("arguments").Text), Unreadable: v.Get("unreadable").True(),
		Reason: v.Get("reason").Text, Cure: v.Get("cure").Text,
		Traits: value.Encoded(v.Get("traits").Text), Escaped: v.Get("escaped").True(), Spill: decodeSpill(v.Get("spill")),
	}
	for _, branch := range listed(v.Get("reached"), maxListed) {
		d.Reached = append(d.Reached, uint32(branch.Int.Int()))
	}
	for _, line := range listed(v.Get("ran"), maxRan) {
		d.Ran = append(d.Ran, uint32(line.Int.Int()))
	}
	for _, comparison := range listed(v.Get("trace"), maxTraced) {
		d.Trace = append(d.Trace, hint(comparison))
	}
	for _, index := range listed(v.Get("declared"), maxListed) {
		d.Declared = append(d.Declared, index.Int.Int())
	}
	for _, broken := range listed(v.Get("broken"), maxListed) {
		d.Broken = append(d.Broken, Broken{broken.At(0).Int.Int(), broken.At(1).Text})
	}
	return d
}

// scalars returns a short tuple of scalars as it is, and None for anything else.
func scalars(v value.Value) value.Value {
	if len(v.Items) > 5 || slices.ContainsFunc(v.Items, func(item value.Value) bool { return len(item.Items) > 0 }) {
		return value.Value{}
	}
	return v
}

// hint returns a short tuple of small scalars, cut loose from its reply since the search keeps it; or None.
func hint(v value.Value) value.Value {
	v = scalars(v)
	for i := range v.Items {
		item := &v.Items[i]
		if len(item.Text) > maxHintBytes || item.Int.BitLen() > maxHintBits {
			return value.Value{}
		}
		item.Text = strings.Clone(item.Text)
	}
	return v
}
