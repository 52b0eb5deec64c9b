package port

import (
	"slices"

	"proofmark/internal/core/domain"
	"proofmark/internal/core/ir"
	"proofmark/internal/lang"
)

// translation is a port as the prover may see it. It refuses whatever this package might compare in another way than the prover does.
type translation struct {
	lang.Typed
	subjects map[string]*lang.Subject
}

// Translate implements lang.Program.
func (c *candidate) Translate() (lang.Translation, error) {
	own, err := c.Portable.Translate()
	if err != nil {
		return nil, err
	}
	typed, isTyped := own.(lang.Typed)
	if !isTyped {
		return nil, &ir.Unsupported{Construct: "a port whose types are not declared"}
	}
	return &translation{typed, c.subjects}, nil
}

// Signature implements lang.Typed.
func (t *translation) Signature(name string) (*lang.Signature, error) {
	f, err := t.Function(name)
	if err != nil {
		return nil, err
	}
	signature, err := t.Typed.Signature(name)
	if err != nil {
		return nil, err
	}
	if construct := obstacle(t.subjects[name], f, signature); construct != "" {
		return nil, &ir.Unsupported{Construct: construct, At: f.At}
	}
	signature.IsPort = true
	return signature, nil
}

func obstacle(subject *lang.Subject, f *ir.Function, signature *lang.Signature) string {
	switch {
	case subject == nil || subject.Async:
		return "a port of what is not a plain function"
	case slices.ContainsFunc(subject.Domain.Fields, func(field domain.Field) bool { return field.Optional || field.KeywordOnly }):
		return "a port of a function with optional or keyword-only parameters"
	case subject.Domain.Holds(domain.Record, domain.Bytes) || signature.Result.Holds(domain.Record):
		return "a port that takes bytes or a struct, or gives a struct"
	case slices.ContainsFunc(f.Params, func(param ir.Param) bool { return param.InPlace }):
		return "a port that changes its arguments"
	case !subject.HasOracle && len(subject.Ensures) > 0 && !isReadAsItIs(signature.Result, subject.Result):
		return "a port whose result is not of the very type that the spec declares"
	default:
		return ""
	}
}

// isReadAsItIs reports whether a declared type leaves a port's result as the IR has it.
func isReadAsItIs(own, declared *domain.Domain) bool {
	switch {
	case own.Form != domain.List && own.Form != domain.Tuple:
		return declared == nil || !slices.ContainsFunc(alternatives(declared), func(d *domain.Domain) bool { return kindOf(d) != kindOf(alternatives(own)[0]) })
	case declared == nil || own.Form != declared.Form:
		return false
	default:
		return slices.EqualFunc(own.Parts, declared.Parts, isReadAsItIs)
	}
}
