package golang

import (
	"go/types"
	"slices"
)

// simpleTypes are tried for a type parameter, in order.
var simpleTypes = []types.BasicKind{types.Int, types.String, types.Float64, types.Int64, types.Uint, types.Uint8, types.Bool}

const maxForms = 64

// typeArguments proposes lists of types. A parameter such as S ~[]E follows from the others.
func typeArguments(parameters *types.TypeParamList) [][]types.Type {
	lists := [][]types.Type{nil}
	for parameter := range parameters.TypeParams() {
		var options []types.Type
		if only := onlyTerm(parameter); only != nil {
			options = []types.Type{only}
		} else {
			for _, simple := range simpleTypes {
				if constraint, _ := parameter.Constraint().Underlying().(*types.Interface); constraint != nil && types.Satisfies(types.Typ[simple], constraint) {
					options = append(options, types.Typ[simple])
				}
			}
		}
		var longer [][]types.Type
		for _, list := range lists {
			for _, option := range options {
				longer = append(longer, append(slices.Clip(list), option))
			}
		}
		lists = longer[:min(len(longer), maxForms)]
	}
	for _, list := range lists {
		for i := range list {
			list[i] = substituted(list[i], list, len(list))
		}
	}
	return lists
}

func onlyTerm(parameter *types.TypeParam) types.Type {
	constraint, _ := parameter.Constraint().Underlying().(*types.Interface)
	if constraint == nil || constraint.NumEmbeddeds() != 1 {
		return nil
	}
	only := constraint.EmbeddedType(0)
	if union, isUnion := only.(*types.Union); isUnion && union.Len() == 1 {
		return union.Term(0).Type()
	} else if isUnion || types.IsInterface(only) {
		return nil
	}
	return only
}

func substituted(t types.Type, arguments []types.Type, hops int) types.Type {
	switch t := t.(type) {
	case *types.TypeParam:
		if hops == 0 {
			return types.Typ[types.Int] // it leads back to itself, and will be refused
		}
		return substituted(arguments[t.Index()], arguments, hops-1)
	case *types.Slice:
		return types.NewSlice(substituted(t.Elem(), arguments, hops))
	case *types.Pointer:
		return types.NewPointer(substituted(t.Elem(), arguments, hops))
	case *types.Map:
		return types.NewMap(substituted(t.Key(), arguments, hops), substituted(t.Elem(), arguments, hops))
	default:
		return t
	}
}

func operandOf(parameters *types.TypeParamList, arguments []types.Type) types.Type {
	for parameter := range parameters.TypeParams() {
		constraint, _ := parameter.Constraint().Underlying().(*types.Interface)
		if constraint != nil && onlyTerm(parameter) == nil && !types.Satisfies(types.NewStruct(nil, nil), constraint) {
			return arguments[parameter.Index()]
		}
	}
	return nil
}

// otherInstances names, as "Max[float64]", those in which operators mean something else than in the first.
func (f *function) otherInstances() (names []string) {
	with := func(kind types.BasicKind) int {
		return slices.IndexFunc(f.forms, func(each *form) bool { return each.operand == types.Typ[kind] })
	}
	for _, kind := range []types.BasicKind{types.Float64, types.Uint8} {
		// What may be a string has little arithmetic to overflow.
		if at := with(kind); at > 0 && (kind != types.Uint8 || with(types.String) < 0) {
			names = append(names, f.forms[at].callee)
		}
	}
	return names
}

// instantiated returns a copy that goes by the name of one instance, which is in use if it has that.
func (f function) instantiated(arguments string) *function {
	f.name, f.forms, f.misfit = f.name+"["+arguments+"]", slices.Clone(f.forms), nil
	if at := slices.IndexFunc(f.forms, func(each *form) bool { return each.instance == arguments }); at > 0 {
		f.prefer(at)
	}
	return &f
}
