package frontend

import (
	"math"
	"math/big"
	"slices"
	"strings"

	"proofmark/internal/core/value"
)

// Limits on folding. Past them an expression is left as it is.
const (
	maxFoldedBits  = 1 << 14
	maxFoldedNodes = 20_000
)

// fold gives the value of a constant expression, which cannot raise. The value is the one that it has when
// first evaluated: see requireUnchanging.
func fold(n *node) (value.Value, bool) {
	return (&folder{budget: maxFoldedNodes, members: true}).fold(n)
}

func foldWithoutMembers(n *node) (value.Value, bool) {
	return (&folder{budget: maxFoldedNodes}).fold(n)
}

type folder struct {
	budget  int
	members bool // whether members of enums count
}

func (f *folder) fold(n *node) (value.Value, bool) {
	if f.budget--; f.budget < 0 {
		return value.Value{}, false
	}
	switch n.kind {
	case "Constant":
		return n.literal(), n.literal().Kind != value.Bytes
	case "Name", "Attribute":
		return f.name(n)
	case "Tuple":
		items, known := f.each(n.children)
		return value.Of(value.Tuple, items...), known
	case "List":
		items, known := f.each(n.children)
		return value.Of(value.List, items...), known
	case "Set":
		items, known := f.each(n.children)
		return value.Of(value.Set, items...), known && areDistinctKeys(items)
	case "Dict":
		return f.dict(n)
	case "UnaryOp":
		operand, known := f.fold(n.one("operand"))
		if known && n.text("op") == "USub" && operand.Kind == value.Float {
			return value.OfFloat(-operand.Float()), true
		}
		return value.OfInteger(operand.Int.Neg()), known && n.text("op") == "USub" && operand.Kind == value.Int
	case "BinOp":
		if operands, known := f.each(n.children); known && operands[0].Kind == value.Int && operands[1].Kind == value.Int {
			return foldIntegers(n.text("op"), operands[0].Int, operands[1].Int)
		}
	case "Call":
		return f.call(n)
	}
	return value.Value{}, false
}

func (f *folder) each(nodes []*node) ([]value.Value, bool) {
	var items []value.Value
	for _, n := range nodes {
		item, known := f.fold(n)
		if !known {
			return nil, false
		}
		items = append(items, item)
	}
	return items, true
}

func (f *folder) name(n *node) (value.Value, bool) {
	switch m := resolve(n); m.kind {
	case aConstant:
		v, known := f.fold(m.node)
		return v, known && !isMutable(v)
	case aMember:
		c := n.scope.module.program.classes[m.node]
		return c.member(m.name), f.members && c.kind == enumClass && c.memberValues() != nil
	case external:
		v, known := standardConstants[m.name]
		return v, known
	default:
		return value.Value{}, false
	}
}

func (f *folder) dict(n *node) (value.Value, bool) {
	keys, keysKnown := f.each(n.all("keys"))
	values, valuesKnown := f.each(n.all("values"))
	if !keysKnown || !valuesKnown || !areDistinctKeys(keys) {
		return value.Value{}, false
	}
	dict := value.Of(value.Dict)
	for i, key := range keys {
		dict.Items = append(dict.Items, key, values[i])
	}
	return dict, true
}

func (f *folder) call(n *node) (value.Value, bool) {
	name := calledName(n)
	if name != "float" && name != "frozenset" || len(n.children) != 2 || n.one("args") == nil {
		return value.Value{}, false
	}
	argument, known := f.fold(n.one("args"))
	switch {
	case !known:
	case name == "float" && argument.Kind == value.Str:
		special, known := map[string]float64{
			"inf": math.Inf(1), "+inf": math.Inf(1), "-inf": math.Inf(-1), "nan": math.NaN(),
			"Inf": math.Inf(1), "-Inf": math.Inf(-1), "infinity": math.Inf(1), "-infinity": math.Inf(-1),
		}[argument.Text]
		return value.OfFloat(special), known
	case name == "frozenset" && argument.Kind == value.Str:
		var items []value.Value
		for rest := argument.Text; rest != ""; {
			_, size := value.NextRune(rest)
			if !strings.Contains(rest[size:], rest[:size]) {
				items = append(items, value.OfStr(rest[:size]))
			}
			rest = rest[size:]
		}
		return value.Of(value.FrozenSet, items...), true
	case name == "frozenset" && slices.Contains([]value.Kind{value.List, value.Tuple, value.Set}, argument.Kind):
		return value.Of(value.FrozenSet, argument.Items...), areDistinctKeys(argument.Items)
	}
	return value.Value{}, false
}

func foldIntegers(op string, a, b value.Integer) (value.Value, bool) {
	if a.BitLen()+b.BitLen() > maxFoldedBits {
		return value.Value{}, false
	}
	isCount := b.Sign() >= 0 && b.BitLen() < 15
	switch {
	case op == "Add":
		return value.OfInteger(a.Add(b)), true
	case op == "Sub":
		return value.OfInteger(a.Sub(b)), true
	case op == "Mult":
		return value.OfInteger(a.Mul(b)), true
	case op == "Pow" && isCount && a.BitLen()*b.Int() <= maxFoldedBits:
		return value.OfInteger(value.Large(new(big.Int).Exp(a.Big(), b.Big(), nil))), true
	case op == "LShift" && isCount:
		return value.OfInteger(value.Large(new(big.Int).Lsh(a.Big(), uint(b.Int())))), true
	default:
		return value.Value{}, false
	}
}

func isMutable(v value.Value) bool {
	return v.Any(func(part *value.Value) bool {
		return part.Kind == value.List || part.Kind == value.Set || part.Kind == value.Dict
	})
}

// areDistinctKeys reports whether all are hashable, hold no float, and differ as Python compares them.
func areDistinctKeys(keys []value.Value) bool {
	seen := wordSet{}
	for _, key := range keys {
		if isMutable(key) || key.Any(func(part *value.Value) bool { return part.Kind == value.Float }) || seen[key.Key()] {
			return false
		}
		seen[key.Key()] = true
	}
	return true
}

// constantDefault is the value of a parameter or a field that is left out.
func constantDefault(n *node) *value.Value {
	v, known := fold(n)
	if !known || isMutable(v) {
		panic(n.refusal("a default that is not an immutable constant"))
	}
	return &v
}
