package lang

import (
	"errors"

	"proofmark/internal/core/domain"
	"proofmark/internal/core/value"
)

// Portable is a Candidate that a spec of another language can judge. It knows how its functions take that
// spec's values. Results need nothing of it: the package port reads them in the spec's terms.
type Portable interface {
	Candidate
	// Intake narrows a function's domain of arguments to the integers that its parameters can hold, and to nothing
	// else. The problem says why it cannot take them at all. A Built part is left as it is, for Carry to judge.
	Intake(function string, arguments *domain.Domain) (Intake, *Problem)
	// Carry turns a spec's arguments into the candidate's own, all by position. Its error is ErrOutOfRange, or says
	// which value has no counterpart.
	Carry(function string, arguments value.Value) (value.Value, error)
}

// Intake is the part of a domain that a function can be given.
type Intake struct {
	Domain *domain.Domain
	// Limit completes "only " in a scope, as "integers that fit int64" does. It is empty if nothing was left out.
	Limit string
}

// ErrOutOfRange is an integer that a parameter cannot hold, which puts the input outside the domain.
var ErrOutOfRange = errors.New("an integer is out of the parameter's range")

// Where a worker has no plain kind for a value it sends a value.Object. These names of one mean something to a port.
const (
	ObjectUndefined = "undefined" // no parts
	ObjectMap       = "Map"       // a Dict
	ObjectTyped     = "typed"     // what an interface holds: the name of its type, and the value
)

// WrongChannel is a class of an exception that cannot stand for a spec's, as a panic cannot where there is an error to return.
const WrongChannel = "_wrong channel"
