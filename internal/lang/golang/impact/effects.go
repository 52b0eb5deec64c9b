package impact

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

func hasCall(n ast.Node) (found bool) {
	ast.Inspect(n, func(n ast.Node) bool {
		_, isCall := n.(*ast.CallExpr)
		found = found || isCall
		return !found
	})
	return found
}

// makers are the standard packages whose functions only make values.
var makers = strings.Fields("bytes errors maps math math/big reflect regexp slices strconv strings sync time unicode unicode/utf8")

// mayHaveEffects reports whether working out a variable's first value could do more than that.
func (c *cutter) mayHaveEffects(value ast.Expr) (found bool) {
	ast.Inspect(value, func(n ast.Node) bool {
		if call, isCall := n.(*ast.CallExpr); isCall && !c.onlyMakes(call.Fun) {
			found = true
		}
		_, isFunction := n.(*ast.FuncLit)
		return !found && !isFunction
	})
	return found
}

// onlyMakes reports whether what is called is a type, a built-in or one of the makers.
func (c *cutter) onlyMakes(callee ast.Expr) bool {
	switch x := ast.Unparen(callee).(type) {
	case *ast.Ident:
		return c.pkg.types[x.Name] || types.Universe.Lookup(x.Name) != nil && !c.pkg.functions[x.Name] && x.Name != "copy"
	case *ast.SelectorExpr:
		from := c.importOf(x)
		if own := c.imported[from]; own != nil {
			return own.types[x.Sel.Name]
		}
		return slices.Contains(makers, from) || from == "fmt" && (x.Sel.Name == "Errorf" || strings.HasPrefix(x.Sel.Name, "Sprint"))
	case *ast.IndexExpr:
		return c.onlyMakes(x.X)
	case *ast.StarExpr, *ast.ArrayType, *ast.MapType, *ast.FuncType, *ast.InterfaceType:
		return true
	default:
		return false
	}
}

// mayHoldMap reports whether a variable's declaration spells a map, or names something of the project's that could be or make one.
func (c *cutter) mayHoldMap(declaration ast.Node) (found bool) {
	ast.Inspect(declaration, func(n ast.Node) bool {
		switch x := n.(type) {
		case *ast.MapType:
			found = true
		case *ast.SelectorExpr:
			found = found || c.imported[c.importOf(x)] != nil
		case *ast.Ident:
			found = found || c.pkg.types[x.Name] || c.pkg.functions[x.Name]
		}
		return !found
	})
	return found
}
