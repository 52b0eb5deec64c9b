package lang

import (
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
