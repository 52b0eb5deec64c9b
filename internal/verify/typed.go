package verify

import (
	"reflect"
	"slices"

	"proofmark/internal/core/domain"
	"proofmark/internal/core/ir"
	"proofmark/internal/core/value"
	"proofmark/internal/lang"
	"proofmark/internal/prove"
)

// The IR has no types, so where a language declares them it must be shown that the arguments fit, and that equal results are of one type.

func (t *translations) matchTypes(candidate lang.Typed, name string, subject *prove.Subject) error {
	own, err := candidate.Signature(name)
	if err != nil {
		return err
	}
	signatures := []*lang.Signature{own}
	if own.IsPort {
		subject.Channel = own.Failure
	} else if spec, isTyped := t.spec.(lang.Typed); !isTyped {
		return &ir.Unsupported{Construct: "a spec in another language"}
	} else if wanted, err := spec.Signature(name); err != nil {
		return err
	} else if !reflect.DeepEqual(own.Params, wanted.Params) || !reflect.DeepEqual(own.Result, wanted.Result) || !slices.Equal(own.Results, wanted.Results) {
		return &ir.Unsupported{Construct: "types that the two files do not declare alike", At: own.At}
	} else {
		signatures = append(signatures, wanted)
	}
	arguments := *subject.Arguments
	misfit := &ir.Unsupported{Construct: "a domain that is not of the parameters' own types", At: own.At}
	if arguments.Form != domain.Arguments || len(arguments.Parts) != len(own.Params) {
		return misfit
	}
	arguments.Parts = slices.Clone(arguments.Parts)
	for i, part := range arguments.Parts {
		f := fitter{isPort: own.IsPort}
		fitted := f.fit(part, own.Params[i], 0)
		if fitted == nil {
			return misfit
		}
		if slices.ContainsFunc(signatures, func(s *lang.Signature) bool { return s.TestsNil[i] }) && !own.IsPort {
			fitted = &domain.Domain{Form: domain.Union, Parts: []*domain.Domain{{Form: domain.Literal}, fitted}}
		}
		arguments.Parts[i] = fitted
	}
	subject.Arguments = &arguments
	return nil
}

type fitter struct{ isPort bool }

// fit returns a domain without its nil slices, which act as empty ones; or nil if a type does not hold all of it.
func (f fitter) fit(d, declared *domain.Domain, depth int) *domain.Domain {
	const maxDepth = 16
	fitted, wanted := *d, declared.Parts
	isSlice, fits := declared.Form == domain.List && declared.MaxLength == domain.Unbounded, d.Form == declared.Form
	hasLength := isSlice || declared.Form == domain.List && d.MinLength == declared.MinLength && d.MaxLength == declared.MaxLength
	holds := func(low, high value.Value) bool {
		return declared.Form == domain.Int && low.Kind == value.Int && high.Kind == value.Int && declared.Min.Int.Cmp(low.Int) <= 0 && high.Int.Cmp(declared.Max.Int) <= 0
	}
	switch d.Form {
	case domain.Union:
		if isSlice && !f.isPort && len(d.Parts) == 2 && d.Parts[0].Form == domain.Literal && d.Parts[0].Value.Kind == value.None && d.Parts[1].MinLength == 0 {
			return f.fit(d.Parts[1], declared, depth+1)
		}
		fits, wanted = true, slices.Repeat([]*domain.Domain{declared}, len(d.Parts))
	case domain.Literal:
		fits = holds(d.Value, d.Value) || d.Value.Kind == value.Bool && declared.Form == domain.Union || d.Value.Kind == value.Str && declared.Form == domain.Str
		wanted = nil
	case domain.Int:
		fits = holds(d.Min, d.Max)
	case domain.Bytes:
		fits, wanted = hasLength && wanted[0].Form == domain.Int && wanted[0].Min.Int.Sign() == 0, nil
	case domain.VarTuple:
		fits = isSlice && f.isPort && depth == 0 // a function makes a list of its own argument, but not of what that holds
	case domain.Record:
		fits = fits && d.Name == declared.Name && slices.Equal(d.Fields, declared.Fields)
	case domain.List:
		fits = hasLength
	case domain.Str:
	default:
		return nil
	}
	if !fits || len(d.Parts) != len(wanted) || depth > maxDepth {
		return nil
	}
	fitted.Parts = slices.Clone(d.Parts)
	for i, part := range d.Parts {
		if fitted.Parts[i] = f.fit(part, wanted[i], depth+1); fitted.Parts[i] == nil {
			return nil
		}
	}
	return &fitted
}
