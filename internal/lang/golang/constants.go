package golang

import (
	"bufio"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"unicode/utf8"

	"proofmark/internal/core/value"
	"proofmark/internal/lang"
)

const (
	maxConstants      = 400
	maxConstantLength = 200
)

// Constants implements lang.Program. The declared constants of the parameters' types come first.
func (p *program) Constants(functions []string) []value.Value {
	var found []value.Value
	seen := map[value.Encoded]bool{}
	add := func(v value.Value) {
		isUsable := v.Kind != value.None && len(v.Text) <= maxConstantLength && utf8.ValidString(v.Text)
		if isUsable && len(found) < maxConstants && !seen[v.Encode()] {
			found, seen[v.Encode()] = append(found, v), true
		}
	}
	var reached []declaration
	for _, name := range functions {
		f := p.form(name)
		if f == nil {
			continue
		}
		reached = append(reached, declaration{p.named.checked, p.function(name).declaration})
		for _, parameter := range f.parameters {
			parameter.find(map[*shape]bool{}, func(s *shape) bool {
				for _, each := range s.constants {
					add(each.value)
				}
				return false
			})
		}
	}
	declarations, readsNumbers, readsFloats, hasWideLimit := p.declarations(), false, false, false
	for i := 0; i < len(reached) && len(found) < maxConstants; i++ {
		info := reached[i].info
		ast.Inspect(reached[i].node, func(n ast.Node) bool {
			expression, isExpression := n.(ast.Expr)
			if !isExpression {
				return true
			}
			if constant := info.Types[expression].Value; constant != nil {
				add(valueOf(constant))
			}
			switch n := n.(type) {
			case *ast.BasicLit:
				if letter, err := strconv.Unquote(n.Value); err == nil && n.Kind == token.CHAR {
					add(value.OfStr(letter))
				}
			case *ast.Ident:
				hasWideLimit = hasWideLimit || givesOutAt64K(info.Uses[n])
				if used, isKnown := declarations[keyOf(info.Uses[n])]; isKnown && !slices.Contains(reached, used) {
					reached = append(reached, used)
				}
			case *ast.BinaryExpr:
				readsNumbers = readsNumbers || n.Op == token.SUB && types.ExprString(n.Y) == "'0'"
			case *ast.CallExpr:
				readsNumbers = readsNumbers || slices.Contains([]string{"strconv.Atoi", "strconv.ParseInt", "strconv.ParseUint"}, calleeOf(info, n))
				readsFloats = readsFloats || calleeOf(info, n) == "strconv.ParseFloat"
				return !slices.Contains([]string{"panic", "errors.New", "fmt.Errorf"}, calleeOf(info, n))
			}
			return true
		})
	}
	if readsNumbers {
		for _, numeral := range edgeNumerals() {
			add(value.OfStr(numeral))
		}
	}
	if readsFloats {
		for _, numeral := range oddFloats {
			add(value.OfStr(numeral))
		}
	}
	if hasWideLimit {
		found = append(found, value.OfInt(bufio.MaxScanTokenSize))
	}
	return lang.WithPieces(found)
}

// givesOutAt64K reports whether a name brings a limit that no literal shows: a scanner's on a token, or 16 bits' on a length.
func givesOutAt64K(object types.Object) bool {
	return object != nil && (object.Pkg() != nil && object.Pkg().Path() == "bufio" || object == types.Universe.Lookup("uint16") || object == types.Universe.Lookup("int16"))
}

// oddFloats are what ParseFloat reads, or nearly, and a reader of digits does not expect.
var oddFloats = []string{"NaN", "Inf", "-Inf", "infinity", "1e309", "1e-400", "1e39", "0x1p-2", "1_0", ".5", "5.", "-0.0"}

// edgeNumerals lie on each side of the limits of the wide integer types.
func edgeNumerals() (numerals []string) {
	one := value.Small(1)
	for _, bits := range []int{63, 64, 31, 32} {
		limit := value.Power(2, bits)
		if numerals = append(numerals, limit.Sub(one).String(), limit.String()); bits%2 == 1 {
			numerals = append(numerals, limit.Neg().String(), limit.Neg().Sub(one).String())
		}
	}
	return numerals
}

// declaration is a function or a variable at the top of a package.
type declaration struct {
	*checked
	node ast.Node
}

func (p *program) declarations() map[string]declaration {
	all := map[string]declaration{}
	for _, u := range p.units {
		if u.checked == nil {
			continue
		}
		for _, file := range u.checked.files {
			ast.Inspect(file, func(n ast.Node) bool {
				switch n := n.(type) {
				case *ast.FuncDecl:
					all[keyOf(u.checked.info.Defs[n.Name])] = declaration{u.checked, n}
					return false
				case *ast.ValueSpec:
					for _, name := range n.Names {
						all[keyOf(u.checked.info.Defs[name])] = declaration{u.checked, n}
					}
					return false
				}
				return true
			})
		}
	}
	delete(all, "")
	return all
}

// keyOf names an object alike in its own package and in those that import it. It is empty for a local one.
func keyOf(object types.Object) string {
	if f, isFunction := object.(*types.Func); isFunction {
		return f.Origin().FullName()
	}
	if object == nil || object.Pkg() == nil || object.Parent() != object.Pkg().Scope() {
		return ""
	}
	return object.Pkg().Path() + "." + object.Name()
}

// calleeOf names what a call calls, as "make" or "strings.Repeat", if that is known.
func calleeOf(info *types.Info, call *ast.CallExpr) string {
	name, _ := ast.Unparen(call.Fun).(*ast.Ident)
	if selector, isSelector := ast.Unparen(call.Fun).(*ast.SelectorExpr); isSelector {
		name = selector.Sel
	}
	if builtin, isBuiltin := info.Uses[name].(*types.Builtin); isBuiltin {
		return builtin.Name()
	}
	return keyOf(info.Uses[name])
}
