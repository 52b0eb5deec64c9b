package frontend

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// Pure code is really run, so it need only be deterministic, have no effects and keep no state.

var pureBuiltins = []string{"append", "clear", "complex", "copy", "delete", "imag", "len", "make", "max", "min", "new", "panic", "real"}

type purity struct {
	*program
	seen map[*types.Func]bool // nil in an initialiser, which may run none of the package's code
}

func (p *program) pureEntry(function *types.Func) {
	for param := range function.Signature().Params().Variables() {
		if !isData(param.Type(), 0) {
			p.refuse(p.decls[function], "a parameter that can hold an interface, a function or a channel")
		}
	}
	(&purity{p, map[*types.Func]bool{}}).function(function, p.decls[function])
}

func (p *program) pureInitialiser(spec *ast.ValueSpec) {
	if !p.pure[spec] {
		(&purity{program: p}).examine(spec)
		p.pure[spec] = true
	}
}

func (c *purity) function(function *types.Func, mention ast.Node) {
	switch decl := c.decls[function]; {
	case decl == nil:
		c.refuse(mention, "a call of "+function.Name()+" through an interface")
	case c.isLibrary(function):
	case c.seen == nil:
		c.refuse(mention, "a use of "+function.Name()+" to initialise a variable")
	case !c.seen[function]:
		c.seen[function] = true
		c.examine(decl)
	}
}

func (c *purity) examine(code ast.Node) {
	c.admitChecked(code)
	ast.Inspect(code, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.GoStmt, *ast.SelectStmt, *ast.SendStmt, *ast.ChanType:
			c.refuse(node, "a goroutine or a channel")
		case *ast.DeferStmt:
			c.refuse(node, "a defer statement")
		case *ast.TypeAssertExpr: // a package-level error may point to what can change
			c.refuse(node, "a type assertion")
		case *ast.UnaryExpr:
			if node.Op == token.ARROW {
				c.refuse(node, "a goroutine or a channel")
			}
		case *ast.FuncLit:
			if c.seen == nil {
				c.refuse(node, "a function that initialises a variable")
			}
		case *ast.RangeStmt:
			if !isOrderly(c.info.TypeOf(node.X)) {
				c.refuse(node, "a range over a map, a function or a channel")
			}
		case *ast.Ident:
			c.name(node)
		}
		return true
	})
}

func isOrderly(t types.Type) bool {
	if t == nil {
		return false
	}
	switch t.Underlying().(type) {
	case *types.Slice, *types.Array:
		return true
	default:
		return isBasic(t, types.IsInteger|types.IsString)
	}
}

func (c *purity) name(name *ast.Ident) {
	if _, isDefined := c.info.Defs[name]; isDefined && c.info.Uses[name] == nil || name.Name == "_" {
		return
	}
	switch object := c.info.Uses[name].(type) {
	case nil:
		c.refuse(name, "a use of "+name.Name)
	case *types.Builtin:
		if !slices.Contains(pureBuiltins, object.Name()) {
			c.refuse(name, "a call of "+name.Name)
		}
	case *types.Var:
		if isGlobal(object) {
			c.initialiser(object, name)
		}
	case *types.Func:
		if c.function(object.Origin(), name); c.isLibrary(object) && object.Pkg().Path() == "fmt" {
			c.formatting(name)
		}
	}
}

// formatting allows fmt only what has no address to print and no method to call.
func (c *purity) formatting(name *ast.Ident) {
	call, isCall := c.parents[c.parents[name]].(*ast.CallExpr)
	if !isCall || call.Fun != c.parents[name] || call.Ellipsis.IsValid() {
		c.refuse(name, "this use of fmt."+name.Name)
	}
	for _, arg := range call.Args {
		if t := c.info.TypeOf(arg); !isPrintable(t) {
			c.refuse(arg, "formatting what is not a plain number, boolean or string")
		}
	}
}
