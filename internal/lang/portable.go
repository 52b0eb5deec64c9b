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

// Mapping says what a language's values can stand for in a port, besides what their kinds say.
type Mapping struct {
	BytesAreIntegers bool // its bytes are also its list of small integers
	MapsAreSets      bool // a map to booleans is the set of its true keys
	FloatsAreNumbers bool // it has no other kind of small integer
	ObjectsAreMaps   bool // a Dict is an object: a record, or a map whose keys have become strings
}

// Bridge is the Candidate of a port, whose worker has other values than its spec.
type Bridge interface {
	// Send returns a call's arguments as the worker takes them. Its error is one of Portable.Carry's.
	Send(call PastCall) (value.Encoded, error)
	// Receive puts the outcome of a call in the spec's terms, going by the spec's own outcome if that is not nil.
	// The problem is a part of it that has no such terms.
	Receive(call PastCall, got, want *Outcome) *Problem
}
