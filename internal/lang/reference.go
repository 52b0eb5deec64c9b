package lang

import (
	"proofmark/internal/core/domain"
	"proofmark/internal/core/value"
	"proofmark/internal/core/verdict"
)

// Options are the settings for a plain reference, which has no other way to state them.
type Options struct {
	Tolerance               value.Tolerance
	IgnoreMutation, Partial bool
}

// DefaultRelTol is the relative tolerance of a check that names none.
const DefaultRelTol = 1e-9

// Oracle returns the subject that a function of a plain reference stands for. arguments is of the form Arguments.
func (o Options) Oracle(name string, at *verdict.Position, arguments *domain.Domain, scope string) *Subject {
	subject := &Subject{
		Statement: Statement{Name: name, At: at, Domain: arguments, Scope: scope}, Positional: len(arguments.Fields),
		HasOracle: true, Watch: !o.IgnoreMutation, Partial: o.Partial, IgnoreMutation: o.IgnoreMutation, Tolerance: o.Tolerance,
	}
	subject.Tolerance.Typed = true
	for _, field := range arguments.Fields {
		subject.Parameters = append(subject.Parameters, field.Name)
	}
	return subject
}
