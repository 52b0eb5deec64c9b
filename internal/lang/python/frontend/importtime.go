package frontend

import (
	"slices"
	"strings"
)

// checkAtImport refuses an expression that could have an effect. It may mention functions, but nothing
// that is allowed here calls one of the project's. If it raises, the import fails and nothing is proven.
func checkAtImport(n *node) {
	switch n.kind {
	case "Name", "Attribute":
		checkNameAtImport(n)
		return
	case "Call":
		checkCallAtImport(n)
		return
	case "Lambda":
		checkSignature(n)
		return
	case "", "Constant", "Ellipsis", "Complex", "Tuple", "List", "Set", "Dict", "Starred", "BinOp", "UnaryOp", "BoolOp",
		"Compare", "IfExp", "Slice", "JoinedStr", "FormattedValue", "ListComp", "SetComp", "DictComp", "GeneratorExp",
		"comprehension":
	case "Subscript":
		if !n.isRead() {
			panic(n.refusal("an assignment on import to anything but a name"))
		}
	default:
		panic(n.refusal("%s that runs on import", n.construct()))
	}
	for _, child := range n.children {
		checkAtImport(child)
	}
}

func checkNameAtImport(n *node) {
	if n.is("Attribute") && (!n.isRead() || strings.HasPrefix(n.text("attr"), "_") || slices.Contains(fieldMarkers, n.text("attr"))) {
		panic(n.refusal("the attribute %s", n.spelling()))
	}
	if n.is("Name") && isPostponed(n) {
		return
	}
	switch m := resolveUsable(n); {
	case m.kind == aValue && n.is("Attribute"):
		if name := n.text("attr"); name != "value" && name != "name" || n.scope.module.program.hasMethod(name) {
			panic(n.refusal("the attribute %s on import", n.spelling()))
		}
		checkAtImport(n.one("value"))
	case m.kind == external && !isInertExternal(m.name):
		panic(n.refusal("a use of %s on import", n.spelling()))
	default:
		checkBound(n)
	}
}

// isInertExternal reports a standard object that operators and iteration cannot change or get input from.
func isInertExternal(name string) bool {
	from, _, _ := strings.Cut(name, ".")
	switch from {
	case "builtins":
		return !isDunder(shortName(name))
	case "sys", "os", "random", "time":
		return name == "sys.maxsize"
	default:
		return strings.Count(name, ".") <= 1 || strings.HasPrefix(name, "collections.abc.")
	}
}

// isPostponed reports a part of an annotation that the import does not evaluate.
func isPostponed(n *node) bool {
	for part := n; part != nil; part = part.parent {
		if part.role == "annotation" || part.role == "returns" {
			return n.scope.module.postponesAnnotations()
		}
	}
	return false
}

// checkBound refuses a name that is read before the module binds it, when it would mean a builtin.
func checkBound(n *node) {
	for n.is("Attribute") {
		n = n.one("value")
	}
	if !n.is("Name") || isPostponed(n) {
		return
	}
	if v := variableOf(n); v.scope.isModule() && len(v.bindings()) > 0 {
		statement := v.bindings()[0]
		for statement.parent != v.scope.node {
			statement = statement.parent
		}
		if !precedes(statement, n) {
			panic(n.refusal("a use of %s before its definition", v.name))
		}
	}
}

func checkCallAtImport(n *node) {
	callee := n.one("func")
	m, name, method := resolveUsable(callee), calledName(n), callee.text("attr")
	switch {
	case m.kind == aValue && callee.is("Attribute") && (scalarMethods[method] || splittingMethods[method] || viewMethods[method]):
		if n.scope.module.program.hasAttribute(method) {
			panic(n.refusal("a call of the method %s on import", method))
		}
		checkAtImport(callee.one("value"))
	case m.kind == aClass && n.scope.module.program.classes[m.node].kind != otherClass,
		scalarFunctions[name], containerFunctions[name], setFunctions[name], declarations[name],
		lazyFunctions[name] && name != "map" && name != "filter":
		checkBound(callee)
	default:
		panic(n.refusal("a call of %s on import", callee.spelling()))
	}
	for _, keyword := range n.all("keywords") {
		if given := keyword.text("arg"); m.kind != aClass && (given == "key" || given == "") {
			panic(n.refusal("a call of %s with a key on import", callee.spelling()))
		}
	}
	checkArguments(n)
}

func checkArguments(call *node) {
	for _, argument := range call.all("args") {
		checkAtImport(argument)
	}
	for _, keyword := range call.all("keywords") {
		checkAtImport(keyword.one("value"))
	}
}

// checkLocalSignature allows a nested def only if defining it cannot raise.
func checkLocalSignature(function *node) {
	if function.one("decorator_list") != nil {
		panic(function.one("decorator_list").refusal("a decorator on a nested function"))
	}
	if function.one("type_params") != nil {
		panic(function.refusal("type parameters"))
	}
	for _, annotation := range annotationsOf(function) {
		if !function.scope.module.postponesAnnotations() && !annotation.isText() && !annotation.isNone() && !isSimpleType(annotation) {
			panic(annotation.refusal("an annotation of a nested function that is not a simple type"))
		}
	}
}

// genericArity is the number of arguments that a generic type needs, or 0 for any.
var genericArity = map[string]int{
	"list": 0, "tuple": 0, "set": 0, "frozenset": 0, "dict": 0,
	"typing.List": 1, "typing.Set": 1, "typing.Optional": 1, "typing.Sequence": 1, "typing.Dict": 2, "typing.Tuple": 0,
}

func isSimpleType(n *node) bool {
	switch n.kind {
	case "BinOp":
		return n.text("op") == "BitOr" && isSimpleType(n.one("left")) && (n.one("right").isNone() || isSimpleType(n.one("right")))
	case "Subscript":
		parts := []*node{n.one("slice")}
		if parts[0].is("Tuple") {
			parts = parts[0].children
		}
		name := shortName(externalName(n.one("value")))
		arity, known := genericArity[name]
		if name == "typing.Optional" && n.one("slice").is("Tuple") {
			return false
		}
		return known && (arity == 0 || arity == len(parts)) && !slices.ContainsFunc(parts, func(part *node) bool {
			return !isSimpleType(part) && (name != "tuple" || !part.is("Ellipsis"))
		})
	default:
		name := shortName(externalName(n))
		return slices.Contains(plainTypes, name) || name == "object" || name == "typing.Any" || resolve(n).kind == aClass
	}
}
