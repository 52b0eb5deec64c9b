package frontend

import (
	"go/ast"
	"go/types"

	"proofmark/internal/core/domain"
	"proofmark/internal/core/ir"
	"proofmark/internal/core/value"
)

// In the IR an integer is an Int, a slice or an array is a List (nil is empty), a struct is a Record,
// a string is a Str of its runes, and an error is a Bool that says that it is not nil.

const (
	maxTypeDepth   = 5
	maxArrayLength = 256
	maxValueBytes  = 4096
)

var sizes = types.SizesFor("gc", "amd64")

func isBasic(t types.Type, kinds types.BasicInfo) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&kinds != 0
}

func isSlice(t types.Type) bool {
	_, ok := t.Underlying().(*types.Slice)
	return ok
}

func isArray(t types.Type) bool {
	_, ok := t.Underlying().(*types.Array)
	return ok
}

func isError(t types.Type) bool { return types.Identical(t, types.Universe.Lookup("error").Type()) }

func isPrintable(t types.Type) bool {
	return t != nil && isBasic(t, types.IsConstType) && types.NewMethodSet(t).Len() == 0
}

// isFlat reports whether a copy of a value shares nothing with it that could change.
func isFlat(t types.Type) bool {
	switch t := t.Underlying().(type) {
	case *types.Array:
		return isFlat(t.Elem())
	case *types.Struct:
		for field := range t.Fields() {
			if !isFlat(field.Type()) {
				return false
			}
		}
		return true
	default:
		return isBasic(t, types.IsConstType)
	}
}

// isData reports whether no code can come in through a value.
func isData(t types.Type, depth int) bool {
	if depth > maxTypeDepth {
		return false
	}
	switch t := t.Underlying().(type) {
	case *types.Chan:
		return false
	case *types.Map:
		return isData(t.Key(), depth+1) && isData(t.Elem(), depth+1)
	case interface{ Elem() types.Type }:
		return isData(t.Elem(), depth+1)
	case *types.Struct:
		for field := range t.Fields() {
			if !isData(field.Type(), depth+1) {
				return false
			}
		}
		return true
	default:
		return isBasic(t, types.IsConstType)
	}
}

func widthOf(t types.Type) ir.Width {
	return ir.Width{Bits: 8 * int(sizes.Sizeof(t)), Signed: !isBasic(t, types.IsUnsigned)}
}

// resolve puts the types of this instance of a generic function in place of its type parameters.
func (f *function) resolve(t types.Type) types.Type {
	switch t := types.Unalias(t).(type) {
	case *types.TypeParam:
		if actual := f.typeArgs[t]; actual != nil {
			return actual
		}
		return t
	case *types.Slice:
		return types.NewSlice(f.resolve(t.Elem()))
	case *types.Array:
		return types.NewArray(f.resolve(t.Elem()), t.Len())
	default:
		return types.Default(t)
	}
}

// typeOf refuses an expression of a type that is not modelled.
func (f *function) typeOf(e ast.Expr) types.Type {
	t := f.info.TypeOf(e)
	if t == nil {
		f.refuse(e, "code whose types are not known")
	}
	return f.admitted(t, e)
}

func (f *function) admitted(t types.Type, at ast.Node) types.Type {
	if t = f.resolve(t); !isError(t) {
		f.domainOf(t, at, 0)
	}
	f.bytes += int(sizes.Sizeof(t))
	return t
}

// domainOf returns the values of a type as the IR holds them. It is the allow-list of types.
func (f *function) domainOf(t types.Type, at ast.Node, depth int) *domain.Domain {
	d := &domain.Domain{MaxLength: domain.Unbounded}
	named, isNamed := types.Unalias(t).(*types.Named)
	if depth > maxTypeDepth || isNamed && named.TypeParams().Len() > 0 {
		f.refuse(at, "a recursive, generic or deeply nested type")
	}
	switch under := t.Underlying().(type) {
	case *types.Basic:
		switch {
		case isBasic(t, types.IsInteger):
			d.Form, d.Min, d.Max = domain.Int, value.OfInteger(widthOf(t).Min()), value.OfInteger(widthOf(t).Max())
		case isBasic(t, types.IsBoolean):
			d.Form, d.Parts = domain.Union, []*domain.Domain{{Form: domain.Literal, Value: value.OfBool(false)}, {Form: domain.Literal, Value: value.OfBool(true)}}
		case isBasic(t, types.IsString):
			d.Form = domain.Str
		}
	case *types.Slice:
		d.Form, d.Parts = domain.List, []*domain.Domain{f.domainOf(under.Elem(), at, depth+1)}
	case *types.Array:
		if item := f.domainOf(under.Elem(), at, depth+1); 0 < under.Len() && under.Len() <= maxArrayLength {
			d.Form, d.Parts, d.MinLength, d.MaxLength = domain.List, []*domain.Domain{item}, int(under.Len()), int(under.Len())
		}
	case *types.Struct:
		for field := range under.Fields() {
			if !isNamed || field.Embedded() || field.Name() == "_" || f.isLibrary(named.Obj()) {
				d.Form = ""
				break
			}
			d.Form, d.Name = domain.Record, named.Obj().Name()
			d.Fields, d.Parts = append(d.Fields, domain.Field{Name: field.Name()}), append(d.Parts, f.domainOf(field.Type(), at, depth+1))
		}
	}
	if d.Form == "" || sizes.Sizeof(t) > maxValueBytes {
		f.refuse(at, "a value of type "+types.TypeString(t, types.RelativeTo(f.pkg)))
	}
	return d
}

func classOf(t types.Type) *ir.Class {
	class := &ir.Class{Name: types.Unalias(t).(*types.Named).Obj().Name()}
	for field := range t.Underlying().(*types.Struct).Fields() {
		class.Fields = append(class.Fields, field.Name())
	}
	return class
}

// zero returns the zero value of an admitted type.
func zero(t types.Type) ir.Expr {
	switch under := t.Underlying().(type) {
	case *types.Slice:
		return &ir.Const{Value: value.Of(value.List)}
	case *types.Array:
		array := &ir.Prim{Op: ir.MakeList}
		for range under.Len() {
			array.Args = append(array.Args, zero(under.Elem()))
		}
		return array
	case *types.Struct:
		record := &ir.Prim{Op: ir.New, Class: classOf(t)}
		for field := range under.Fields() {
			record.Args = append(record.Args, zero(field.Type()))
		}
		return record
	}
	switch {
	case isBasic(t, types.IsInteger):
		return number(0)
	case isBasic(t, types.IsString):
		return &ir.Const{Value: value.OfStr("")}
	default:
		return truth(false)
	}
}
