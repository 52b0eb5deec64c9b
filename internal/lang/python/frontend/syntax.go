package frontend

import (
	"fmt"
	"iter"
	"slices"

	"proofmark/internal/core/ir"
	"proofmark/internal/core/value"
)

// node is a node of CPython's syntax tree, with the names of its `ast` module.
type node struct {
	kind     string // "" for a gap in a list of nodes
	line     int
	data     value.Value // as exported, for the fields that are not nodes
	parent   *node
	role     string // the field of the parent that holds it
	children []*node
	scope    *scope // where it is evaluated
	inner    *scope // the scope that it opens, if any
}

func readNode(data value.Value, parent *node, role string) *node {
	n := &node{kind: data.Get("").Text, line: data.Get("@").Int.Int(), data: data, parent: parent, role: role}
	if n.line == 0 {
		n.line = 1
		if parent != nil {
			n.line = parent.line
		}
	}
	for i := 0; i+1 < len(data.Items); i += 2 {
		name, field := data.Items[i].Text, data.Items[i+1]
		if field.Kind == value.Dict {
			n.children = append(n.children, readNode(field, n, name))
			continue
		}
		for _, item := range field.Items {
			if item.Kind != value.Str {
				n.children = append(n.children, readNode(item, n, name))
			}
		}
	}
	return n
}

// is may be asked of nil.
func (n *node) is(kinds ...string) bool { return n != nil && slices.Contains(kinds, n.kind) }

// in reports whether n fills that field of that kind of parent.
func (n *node) in(kind, role string) bool { return n.role == role && n.parent.is(kind) }

func (n *node) text(field string) string { return n.data.Get(field).Text }

func (n *node) texts(field string) []string { return n.data.Get(field).Texts() }

func (n *node) flag(field string) bool { return n.data.Get(field).Int.Sign() != 0 }

func (n *node) literal() value.Value { return n.data.Get("value") }

func (n *node) isNone() bool { return n.is("Constant") && n.literal().Kind == value.None }

func (n *node) isText() bool { return n.is("Constant") && n.literal().Kind == value.Str }

func (n *node) isRead() bool { return n.text("ctx") == "" }

func (n *node) one(role string) *node {
	for _, child := range n.children {
		if child.role == role {
			return child
		}
	}
	return nil
}

func (n *node) all(roles ...string) []*node {
	var found []*node
	for _, child := range n.children {
		if slices.Contains(roles, child.role) {
			found = append(found, child)
		}
	}
	return found
}

// index is the place of n in its parent's list.
func (n *node) index() int { return slices.Index(n.parent.all(n.role), n) }

// walk yields n and everything under it.
func (n *node) walk() iter.Seq[*node] {
	return func(yield func(*node) bool) { n.visit(yield) }
}

func (n *node) visit(yield func(*node) bool) bool {
	if !yield(n) {
		return false
	}
	for _, child := range n.children {
		if !child.visit(yield) {
			return false
		}
	}
	return true
}

func (n *node) isUnder(ancestor *node) bool {
	for ; n != nil; n = n.parent {
		if n == ancestor {
			return true
		}
	}
	return false
}

func (n *node) isComprehension() bool { return n.is("ListComp", "SetComp", "DictComp", "GeneratorExp") }

func (n *node) isFunction() bool { return n.is("FunctionDef", "AsyncFunctionDef", "Lambda") }

// isInert reports a statement that does nothing, such as a docstring.
func (n *node) isInert() bool {
	return n.is("Pass") || n.is("Expr") && n.one("value").is("Constant", "Ellipsis")
}

// calledMethod is the name of the method that n is the receiver of, or "".
func (n *node) calledMethod() string {
	if n.in("Attribute", "value") && n.parent.in("Call", "func") {
		return n.parent.text("attr")
	}
	return ""
}

func (n *node) at() ir.Position { return ir.Position{File: n.scope.module.file, Line: n.line} }

// refusal is thrown as a panic, up to the exported function that was called; see attempt.
func (n *node) refusal(format string, args ...any) *ir.Unsupported {
	return &ir.Unsupported{Construct: fmt.Sprintf(format, args...), At: n.at()}
}

// attempt turns a refusal, which is thrown from deep in a walk of the tree, into an error.
func attempt(work func()) (err error) {
	defer func() {
		switch thrown := recover().(type) {
		case nil:
		case *ir.Unsupported:
			err = thrown
		default:
			panic(thrown)
		}
	}()
	work()
	return nil
}

var constructNames = map[string]string{
	"AsyncFunctionDef": "an async function", "AsyncFor": "an async for", "AsyncWith": "an async with", "Await": "an await",
	"Yield": "a yield", "YieldFrom": "a yield", "With": "a with statement", "Global": "a global statement",
	"Nonlocal": "a nonlocal statement", "Delete": "a del statement", "ClassDef": "a class", "TryStar": "an except*",
	"Try": "a try statement", "If": "an if statement", "For": "a for loop", "While": "a while loop",
	"Match": "a match statement", "AugAssign": "an augmented assignment", "Assert": "an assert", "Raise": "a raise",
	"Expr": "an expression statement", "NamedExpr": "an assignment expression", "Starred": "a starred expression",
	"DictComp": "a dict comprehension", "Complex": "a complex number", "Ellipsis": "an ellipsis",
	"Lambda": "a lambda that is used as a value", "GeneratorExp": "a generator that is not consumed where it is made",
	"MatchMapping": "a mapping pattern", "MatchStar": "a starred pattern", "Slice": "a slice inside a tuple",
	"Attribute": "an assignment to an attribute",
}

// construct names n for a refusal.
func (n *node) construct() string {
	if name, known := constructNames[n.kind]; known {
		return name
	}
	return "the syntax " + n.kind
}

// spelling is a dotted name as it was written.
func (n *node) spelling() string {
	switch n.kind {
	case "Name":
		return n.text("id")
	case "Attribute":
		return n.one("value").spelling() + "." + n.text("attr")
	case "Call":
		return n.one("func").spelling() + "(...)"
	default:
		return "(...)"
	}
}
