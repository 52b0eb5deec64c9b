package lang

import (
	"proofmark/internal/core/domain"
	"proofmark/internal/core/ir"
	"proofmark/internal/core/verdict"
)

// Translation is a Program as the prover may see it. Each error is an *ir.Unsupported.
type Translation interface {
	// Function returns what a caller gets under a name.
	Function(name string) (*ir.Function, error)
	// FunctionAt returns the function that is defined at a place.
	FunctionAt(at *verdict.Position) (*ir.Function, error)
	// Callee returns the name of the candidate's function that a law calls through a function with no body.
	Callee(stub *ir.Function) (string, bool)
	// Frames is how much of the stack one call of a function may take.
	Frames(f *ir.Function) int
	// Class returns the enum or record of a name, if the program has one.
	Class(name string) (*ir.Class, bool, error)
	// Classes returns all that it defines, by name; nil for one that is no plain enum or record.
	Classes() map[string]*ir.Class
	// Pure returns nil if a function is deterministic, has no effects and keeps no state.
	Pure(name string) error
	PureAt(at *verdict.Position) error
}

// Typed is a Translation of a language whose functions declare their types. It finds functions by name alone, and has no classes.
type Typed interface {
	Translation
	Signature(name string) (*Signature, error)
}

// Signature is what a translated function takes and gives, as the IR holds it.
type Signature struct {
	Params []*domain.Domain
	Result *domain.Domain
	// Results spells the type of each result. Two functions that spell them alike, with an equal Result, have the same values.
	Results []string
	// TestsNil says for each parameter whether the function tells None from an empty List.
	TestsNil []bool
	// Failure is the class that the function raises to refuse an input.
	Failure string
	At      ir.Position
	// IsPort says that a spec of another language judges it, and that their values were found to be comparable.
	IsPort bool
}
