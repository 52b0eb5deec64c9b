package frontend

import (
	"slices"
	"strings"

	"proofmark/internal/core/ir"
	"proofmark/internal/core/value"
)

type classKind int

const (
	otherClass classKind = iota // harmless to define, and of no use to a proof
	enumClass
	mixedEnumClass // IntEnum, StrEnum, Flag and the like
	recordClass
	namedTupleClass
	exceptionClass
)

// class is a top-level class statement.
type class struct {
	node    *node
	kind    classKind
	members []string
	fields  []*node // annotated assignments
	made    *ir.Class
}

var enumBases = words(`enum.IntEnum enum.StrEnum enum.Flag enum.IntFlag`)

// quietDunders are the special methods that only an instance sets off, and no instance of their class is made on import.
var quietDunders = words(`__init__ __post_init__ __repr__ __str__ __eq__ __ne__ __lt__ __le__ __gt__ __ge__ __hash__ __len__
	__iter__ __next__ __contains__ __getitem__ __setitem__ __delitem__ __bool__ __call__ __add__ __sub__ __mul__ __neg__
	__enter__ __exit__`)

// duckMethods are called by builtins on any object that has them.
var duckMethods = words(`keys as_integer_ratio`)

func (m *module) readClasses() {
	for _, n := range m.tree.all("body") {
		if !n.is("ClassDef") {
			continue
		}
		// Values and exceptions carry only the name of their class.
		if slices.ContainsFunc(m.program.classList, func(c *class) bool { return c.name() == n.text("name") }) {
			panic(n.refusal("a second class named %s", n.text("name")))
		}
		c := &class{node: n, kind: kindOfClass(n)}
		for _, statement := range n.all("body") {
			if statement.is("AnnAssign") {
				c.fields = append(c.fields, statement)
			} else if statement.is("Assign") && c.isEnum() {
				c.members = append(c.members, statement.one("targets").text("id"))
			}
		}
		m.program.classes[n], m.program.classList = c, append(m.program.classList, c)
	}
}

func kindOfClass(n *node) classKind {
	var bases []string
	for _, base := range n.all("bases") {
		bases = append(bases, externalName(base))
	}
	switch joined := strings.Join(bases, " "); {
	case joined == "enum.Enum":
		return enumClass
	case enumBases[joined], joined == "builtins.str enum.Enum", joined == "builtins.int enum.Enum":
		return mixedEnumClass
	case joined == "typing.NamedTuple":
		return namedTupleClass
	case lineageOfClass(n, maxAliases) != nil:
		return exceptionClass
	case len(bases) > 0 && joined != "builtins.object" && joined != "typing.TypedDict":
		panic(n.refusal("a class that inherits from %s", n.one("bases").spelling()))
	case len(bases) == 0 && hasDecorator(n, "dataclasses.dataclass") && !hasSpecialMethod(n):
		return recordClass
	default:
		return otherClass
	}
}

func hasSpecialMethod(n *node) bool {
	return slices.ContainsFunc(n.all("body"), func(statement *node) bool { return isDunder(statement.text("name")) })
}

// lineageOf is nil unless n names an exception that can be raised and caught by name alone.
func lineageOf(n *node) ir.Exception { return lineageWithin(n, maxAliases) }

func lineageWithin(n *node, steps int) ir.Exception {
	switch m := resolve(n); {
	case m.kind == external:
		return builtInException(shortName(m.name))
	case m.kind == aClass && steps > 0:
		return lineageOfClass(m.node, steps-1)
	default:
		return nil
	}
}

func lineageOfClass(n *node, steps int) ir.Exception {
	if bases := n.all("bases"); len(bases) == 1 {
		if inherited := lineageWithin(bases[0], steps); inherited != nil {
			return append(ir.Exception{n.text("name")}, inherited...)
		}
	}
	return nil
}

func (c *class) name() string { return c.node.text("name") }

func (c *class) isEnum() bool { return c.kind == enumClass || c.kind == mixedEnumClass }

// hasAttribute reports whether any class has a field, a member or a method of that name.
func (p *Program) hasAttribute(name string) bool {
	return slices.ContainsFunc(p.classList, func(c *class) bool {
		return len(c.node.inner.bindings[name]) > 0 || slices.Contains(c.fieldNames(), name)
	})
}

func (p *Program) hasMethod(name string) bool {
	return slices.ContainsFunc(p.classList, func(c *class) bool {
		return slices.ContainsFunc(c.node.inner.bindings[name], (*node).isFunction)
	})
}

func (c *class) fieldNames() []string {
	var names []string
	for _, field := range c.fields {
		names = append(names, field.one("target").text("id"))
	}
	return names
}

// check refuses a class whose definition could run code, or mean more than it seems to.
func (c *class) check() {
	if extra := c.node.all("keywords", "type_params"); len(extra) > 0 {
		panic(c.node.refusal("a class with a metaclass or parameters"))
	}
	for _, base := range c.node.all("bases") {
		checkBound(base)
	}
	for i, decorator := range c.node.all("decorator_list") {
		if i > 0 || !c.allowsDecorator(decorator) {
			panic(decorator.refusal("the decorator %s", decorator.spelling()))
		}
	}
	seen := wordSet{}
	for _, statement := range c.node.all("body") {
		if statement.isInert() {
			continue
		}
		name := c.checkMember(statement)
		isSpecial := strings.HasPrefix(name, "_") && (isDunder(name) || c.isEnum() && !statement.isFunction() || strings.HasSuffix(name, "_"))
		if seen[name] || duckMethods[name] || isSpecial && (c.kind != otherClass || !quietDunders[name] || !statement.isFunction()) ||
			c.isEnum() && (name == "name" || name == "value") {
			panic(statement.refusal("a class that defines %s", name))
		}
		seen[name] = true
	}
}

func (c *class) allowsDecorator(decorator *node) bool {
	if externalName(decorator) == "enum.unique" && c.isEnum() {
		checkBound(decorator)
		return true
	}
	callee := decorator
	if decorator.is("Call") {
		callee = decorator.one("func")
	}
	checkBound(callee)
	return externalName(callee) == "dataclasses.dataclass" && c.node.one("bases") == nil && decorator.one("args") == nil &&
		!slices.ContainsFunc(decorator.all("keywords"), func(option *node) bool {
			return !option.one("value").is("Constant") || !slices.Contains([]string{"frozen", "slots", "order"}, option.text("arg"))
		})
}

// checkMember returns the name that a statement of the body defines.
func (c *class) checkMember(n *node) string {
	target := n.one("target")
	switch {
	case c.kind == exceptionClass:
		panic(n.refusal("an exception class with a body"))
	case n.isFunction():
		for _, decorator := range n.all("decorator_list") {
			if !slices.Contains([]string{"builtins.property", "builtins.staticmethod", "builtins.classmethod"}, externalName(decorator)) {
				panic(decorator.refusal("the decorator %s", decorator.spelling()))
			}
		}
		checkSignature(n)
		return n.text("name")
	case n.is("AnnAssign") && !c.isEnum() && n.flag("simple"):
		for part := range n.one("annotation").walk() {
			if slices.ContainsFunc(fieldMarkers, func(marker string) bool { return strings.Contains(part.literal().Text, marker) }) {
				panic(n.refusal("an annotation that is not a plain field"))
			}
		}
	case n.is("Assign") && len(n.all("targets")) == 1 && n.one("targets").is("Name") && (c.isEnum() || c.kind == otherClass):
		target = n.one("targets")
		if c.isEnum() && calledName(n.one("value")) != "enum.auto" {
			if _, known := fold(n.one("value")); !known {
				panic(n.refusal("an enum member whose value is not a constant"))
			}
		}
	default:
		panic(n.refusal("a class body with more than fields, members and methods"))
	}
	checkAssignment(n)
	return target.text("id")
}

// translated refuses, at the place of use, a class that the IR has no form for.
func (c *class) translated(use *node) *ir.Class {
	if c.made != nil {
		return c.made
	}
	made := &ir.Class{Name: c.name(), Fields: c.fieldNames(), Members: c.members}
	switch c.kind {
	case recordClass:
	case enumClass:
		if made.Values = c.memberValues(); made.Values == nil {
			panic(use.refusal("the enum %s, whose values are not distinct plain constants", c.name()))
		}
	default:
		panic(use.refusal("the class %s, which is not a plain enum or dataclass", c.name()))
	}
	c.made = made
	return made
}

// memberValues is nil if one member may be an alias of another.
func (c *class) memberValues() []value.Value {
	var values []value.Value
	automatic := 0
	for _, statement := range c.node.all("body") {
		if !statement.is("Assign") {
			continue
		}
		assigned := statement.one("value")
		if calledName(assigned) == "enum.auto" && len(assigned.children) == 1 {
			automatic++
			values = append(values, value.OfInt(automatic))
		} else if v, known := foldWithoutMembers(assigned); known {
			values = append(values, v)
		} else {
			return nil
		}
	}
	if automatic != 0 && automatic != len(values) || !areDistinctKeys(values) {
		return nil
	}
	return values
}

func (c *class) member(name string) value.Value {
	return value.Value{Kind: value.Enum, Text: c.name(), Items: []value.Value{value.OfStr(name)}}
}

// translatable lists the classes whose instances the IR can hold.
func (p *Program) translatable() []*ir.Class {
	var found []*ir.Class
	for _, c := range p.classList {
		if c.kind == recordClass || c.kind == enumClass && c.memberValues() != nil {
			found = append(found, c.translated(c.node))
		}
	}
	return found
}
