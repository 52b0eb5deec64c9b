package golang

import (
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
	"math"
	"slices"
	"strconv"
	"strings"

	"proofmark/internal/core/value"
	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
)

// What a reference exports besides functions is compared as it is declared.

// sharedConstant is one that both sides export.
type sharedConstant struct {
	name        string
	wanted, own constant.Value
	wantedType  types.Type
	wantedAt    *verdict.Position
	ownAt       *verdict.Position
}

// pairData finds the candidate's twin of each constant that the file exports, and notes the rest of its data.
func (p *program) pairData(candidate *program) {
	var variables, lacking []string
	scope, others := p.named.checked.pkg.Scope(), candidate.named.checked.pkg.Scope()
	exported := slices.DeleteFunc(others.Names(), func(name string) bool { return !others.Lookup(name).Exported() })
	for _, name := range scope.Names() {
		object, twin := scope.Lookup(name), others.Lookup(name)
		if !object.Exported() || p.named.checked.position(object.Pos()).Filename != p.Files[0].Name {
			continue
		}
		if alike := lang.Namesakes(name, exported); len(alike) == 1 && scope.Lookup(alike[0]) == nil {
			twin = others.Lookup(alike[0])
		}
		switch object := object.(type) {
		case *types.Var:
			if twin == nil || !isError(object.Type()) || !isError(twin.Type()) {
				variables = append(variables, name)
			}
		case *types.Const:
			if own, isConstant := twin.(*types.Const); isConstant {
				p.shared = append(p.shared, sharedConstant{name, object.Val(), own.Val(), object.Type(), p.placeOf(object), candidate.placeOf(own)})
			} else {
				lacking = append(lacking, name)
			}
		}
	}
	p.note("not compared, as the candidate has no such constant", lacking)
	p.note("variables are not checked", variables)
}

func (p *program) placeOf(object types.Object) *verdict.Position {
	place := p.named.checked.position(object.Pos())
	if file := p.File(place.Filename); file != nil {
		return file.Position(place.Line, 0, 0)
	}
	return nil // a //line comment has moved it
}

// mismatches adds the constants that differ to the methods that are lacking.
func (p *program) mismatches(tolerance value.Tolerance) []*lang.Mismatch {
	found := slices.Clone(p.lacked)
	for _, c := range p.shared {
		if !areEqual(c.wanted, roundedAs(c.wantedType, c.own), tolerance) {
			found = append(found, &lang.Mismatch{Name: c.name, SpecAt: c.wantedAt, Problem: lang.Problem{
				Reason: fmt.Sprintf("is %s, where the reference's is %s", constantText(c.own), constantText(c.wanted)), At: c.ownAt,
				Cure: "give it the reference's value, or give the reference's constant a lower-case name if it is not to be checked",
			}})
		}
	}
	return found
}

// roundedAs gives a number no more precision than the reference's type has.
func roundedAs(t types.Type, c constant.Value) constant.Value {
	number := constant.ToFloat(c)
	if number.Kind() != constant.Float {
		return c
	}
	switch t.Underlying() {
	case types.Typ[types.Float32]:
		rounded, _ := constant.Float32Val(number)
		return constant.MakeFloat64(float64(rounded))
	case types.Typ[types.Float64]:
		rounded, _ := constant.Float64Val(number)
		return constant.MakeFloat64(rounded)
	default:
		return c
	}
}

// areEqual holds whole numbers to their exact values, however they are written. A float past 2^53 is whole only for want of digits.
func areEqual(wanted, own constant.Value, tolerance value.Tolerance) bool {
	isWhole := func(c constant.Value) bool {
		return c.Kind() == constant.Int || constant.ToInt(c).Kind() == constant.Int && (wanted.Kind() == constant.Int || math.Abs(valueOf(c).Float()) <= 1<<53)
	}
	if a, b := constant.ToFloat(wanted), constant.ToFloat(own); a.Kind() == constant.Float && b.Kind() == constant.Float && (!isWhole(a) || !isWhole(b)) {
		return value.Compare(valueOf(a), valueOf(b), tolerance) == value.Same
	}
	isComparable := wanted.Kind() == own.Kind() || wanted.Kind() >= constant.Int && own.Kind() >= constant.Int
	return isComparable && constant.Compare(wanted, token.EQL, own)
}

// constantText does not round, as the constant's own String does.
func constantText(c constant.Value) string {
	const longest = 200
	if v := valueOf(c); v.Kind == value.Float {
		return strconv.FormatFloat(v.Float(), 'g', -1, 64)
	}
	return fmt.Sprintf("%.*s", longest, c.ExactString())
}

// sortingMethods are what a type needs for sort or container/heap, which is a matter of how a reference is written.
var sortingMethods = []string{"Len", "Less", "Swap", "Push", "Pop"}

// missesMethod reports whether a candidate has the receiver's type, and nothing that a caller of the method could use.
func (p *program) missesMethod(reference *program, name string) bool {
	receiver, method, _ := strings.Cut(name, ".")
	if reference.function(receiver+".Less") != nil && reference.function(receiver+".Swap") != nil && slices.Contains(sortingMethods, method) {
		return false
	}
	pkg := p.named.checked.pkg
	own, isType := pkg.Scope().Lookup(receiver).(*types.TypeName)
	if !isType {
		return false
	}
	promoted, _, _ := types.LookupFieldOrMethod(own.Type(), true, pkg, method)
	_, isMethod := promoted.(*types.Func)
	return !isMethod
}

func (p *program) lackedMethod(f *function, candidate *program) *lang.Mismatch {
	receiver, _, _ := strings.Cut(f.name, ".")
	return &lang.Mismatch{Name: f.name, SpecAt: p.File(f.file).Position(f.line, 0, 0), Problem: lang.Problem{
		Reason: "is a method of the reference's " + receiver + ", and not of the candidate's", At: candidate.placeOf(candidate.named.checked.pkg.Scope().Lookup(receiver)),
		Cure: "define it, or give the reference's method a lower-case name if it is not to be checked",
	}}
}
