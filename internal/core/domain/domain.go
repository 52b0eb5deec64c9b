// Package domain describes the inputs that a spec declares, in no one language's terms.
package domain

import (
	"slices"

	"proofmark/internal/core/value"
)

// Form says how a Domain is made.
type Form string

// The forms. A spec's worker sends these names.
const (
	Literal    Form = "literal" // the single Value
	Union      Form = "union"   // any one of Parts, simplest first
	Int        Form = "int"
	Float      Form = "float"
	Str        Form = "str"
	Bytes      Form = "bytes"
	Decimal    Form = "decimal"
	Fraction   Form = "fraction"
	Date       Form = "date"
	DateTime   Form = "datetime"
	TimeDelta  Form = "timedelta"
	List       Form = "list"      // any number of Parts[0]
	VarTuple   Form = "vartuple"  // any number of Parts[0]
	Set        Form = "set"       // any number of Parts[0]
	FrozenSet  Form = "frozenset" // any number of Parts[0]
	Dict       Form = "dict"      // any number of Parts[0] to Parts[1]
	Tuple      Form = "tuple"     // one of each of Parts
	Record     Form = "record"    // class Name with Fields of Parts
	NamedTuple Form = "namedtuple"
	TypedDict  Form = "typeddict"
	Built      Form = "built"     // the result of helper Name on the Arguments Parts[0]
	Code       Form = "code"      // the expression Name, or what it gives for the Arguments Parts[0]; see value.Code
	Script     Form = "script"    // the Code Parts[0], kept in the variable Name, and the List of Code Parts[1]
	Arguments  Form = "arguments" // of a call: Fields of Parts
)

// Unbounded is the MaxLength of a domain that has none.
const Unbounded = -1

// Domain is a set of values. Parts may lead back to it.
type Domain struct {
	Form   Form
	Name   string
	Value  value.Value
	Parts  []*Domain
	Fields []Field

	// Min and Max are inclusive, and None where there is no bound. They are exact for an Int or a
	// Float; for the other forms they only guide generation, and the spec's worker has the last word.
	Min, Max value.Value
	Step     value.Integer // an Int is a multiple of this, unless it is zero
	Finite   bool          // no nan and no infinity

	// IsFirstRare says that the first part of a Union, as nil is beside slices, need seldom be drawn.
	IsFirstRare bool

	MinLength, MaxLength int
	Pattern              *Pattern // a Str or Bytes matches this
}

// Field is a parameter, or a member of a class.
type Field struct {
	Name           string
	Optional       bool // may be left out
	KeywordOnly    bool
	PositionalOnly bool
}

// Pattern is a regular language that holds at least every string that a regex matches.
// Exactly one of Ranges, Either and Sequence is set, and it is repeated Min to Max times.
type Pattern struct {
	Ranges   [][2]rune // one character from these, inclusive
	Either   []*Pattern
	Sequence []*Pattern
	Min, Max int
}

// Uses reports whether values of the domain can hold an instance of a class.
func (d *Domain) Uses(class string) bool {
	return d.any(map[*Domain]bool{}, func(part *Domain) bool {
		if part.Form == Code || part.Value.Kind == value.Code {
			return slices.Contains(value.NamesIn(part.Name+" "+part.Value.Text), class)
		}
		return part.Name == class && part.Form != Script && part.Form != TypedDict || part.Value.Kind == value.Enum && part.Value.Text == class
	})
}

// Holds reports whether the domain, or any part of it, has one of some forms.
func (d *Domain) Holds(forms ...Form) bool {
	return d.any(map[*Domain]bool{}, func(part *Domain) bool { return slices.Contains(forms, part.Form) })
}

// Each visits the domain and every part of it once, the outer ones first.
func (d *Domain) Each(visit func(*Domain)) {
	d.any(map[*Domain]bool{}, func(part *Domain) bool {
		visit(part)
		return false
	})
}

func (d *Domain) any(seen map[*Domain]bool, test func(*Domain) bool) bool {
	if seen[d] {
		return false
	}
	seen[d] = true
	return test(d) || slices.ContainsFunc(d.Parts, func(part *Domain) bool { return part.any(seen, test) })
}
