package ir

import (
	"slices"
	"strings"

	"proofmark/internal/core/value"
)

// apply gives the meaning of each Op.
func apply(p *Prim, args []value.Value) value.Value {
	all := value.Of(value.Tuple, args...)
	a, b, c := all.At(0), all.At(1), all.At(2)
	switch p.Op {
	case Add, AddFresh, Extend:
		require(p.Op != AddFresh || a.Kind != value.List)
		if isSequence(a) {
			require(a.Kind == b.Kind || p.Op == Extend && a.Kind == value.List && isSequence(b))
			return sequence(a.Kind, slices.Concat(items(a), items(b)))
		}
		return arithmetic(Add, a, b)
	case AddInts:
		return value.OfInteger(integer(a).Add(integer(b)))
	case Mul, MulFresh:
		require(p.Op != MulFresh || a.Kind != value.List)
		if isSequence(a) {
			return repeat(a, integer(b))
		} else if isSequence(b) {
			return repeat(b, integer(a))
		}
		return arithmetic(Mul, a, b)
	case Sub, Div, FloorDiv, Mod:
		return arithmetic(p.Op, a, b)
	case Pow:
		return value.OfInteger(power(integer(a), integer(b)))
	case Neg:
		return value.OfInteger(number(a).Neg())
	case Abs:
		return value.OfInteger(number(a).Abs())
	case Invert:
		return value.OfInteger(value.Small(-1).Sub(integer(a)))
	case And, Or, Xor:
		return bitwise(p.Op, a, b)
	case Shl, Shr:
		return value.OfInteger(shift(p.Op, integer(a), integer(b)))
	case ToInt:
		if a.Kind == value.Str {
			return value.OfInteger(parseInteger(a.Text))
		}
		return value.OfInteger(number(a))

	case Wrap:
		width, _ := WidthNamed(p.Name)
		return value.OfInteger(width.Wrap(integer(a)))
	case Quo, Rem:
		return value.OfInteger(truncated(p.Op, integer(a), integer(b)))
	case Below:
		return value.OfBool(integer(a).Cmp(integer(b)) < 0 && a.Int.Sign() >= 0)

	case Truth, Not:
		return value.OfBool(truthy(a) == (p.Op == Truth))
	case Eq:
		return value.OfBool(equal(a, b))
	case Lt:
		return value.OfBool(order(a, b) < 0)
	case Le:
		return value.OfBool(order(a, b) <= 0)
	case Gt:
		return value.OfBool(order(a, b) > 0)
	case Ge:
		return value.OfBool(order(a, b) >= 0)
	case Is:
		require(isSingleton(a) || isSingleton(b))
		return value.OfBool(a.Kind == b.Kind && equal(a, b))
	case In:
		return value.OfBool(find(b, a) >= 0)
	case StartsWith:
		return value.OfBool(strings.HasPrefix(text(a), text(b)))
	case EndsWith:
		return value.OfBool(strings.HasSuffix(text(a), text(b)))
	case HasType:
		return value.OfBool(typeName(a) == p.Name)

	case MakeList:
		return value.Of(value.List, args...)
	case MakeTuple:
		return all
	case Items:
		return value.Of(value.List, items(a)...)
	case ToTuple:
		return value.Of(value.Tuple, list(a)...)
	case ToSet:
		return toSet(list(a))
	case Len:
		return value.OfInt(len(members(a)))
	case Index:
		return index(a, b)
	case Slice:
		return slice(a, b, c, all.At(3))
	case Range:
		return value.Of(value.List, span(integer(a), integer(b), integer(c))...)
	case Zip:
		return zip(args)
	case Count:
		return value.OfInt(count(a, b))
	case Find:
		require(isSequence(a))
		return value.OfInt(find(a, b))
	case Join:
		return join(text(a), list(b))
	case Ord:
		require(a.Kind == value.Str && len(items(a)) == 1)
		code, _ := value.NextRune(a.Text)
		return value.OfInt(code)
	case Chr:
		return character(integer(a))
	case ToStr:
		return toStr(a)
	case Append:
		return value.Of(value.List, append(slices.Clone(list(a)), b)...)
	case SetIndex:
		changed := slices.Clone(list(a))
		changed[position(integer(b), len(changed))] = c
		return value.Of(value.List, changed...)

	case New:
		fields := value.Of(value.Dict)
		for i, name := range p.Class.Fields {
			fields.Items = append(fields.Items, value.OfStr(name), args[i])
		}
		return value.Value{Kind: value.Record, Text: p.Class.Name, Items: []value.Value{fields, value.Of(value.Tuple), value.Of(value.Tuple)}}
	case Field:
		require(a.Kind == value.Record && find(a.At(0), value.OfStr(p.Name)) >= 0)
		return a.At(0).Get(p.Name)
	case EnumValue, EnumName:
		member := slices.Index(p.Class.Members, a.At(0).Text)
		require(a.Kind == value.Enum && a.Text == p.Class.Name && member >= 0)
		if p.Op == EnumName {
			return a.At(0)
		}
		return p.Class.Values[member]
	case Opaque:
		return callBuiltin(p.Name, args)
	}
	panic(stuck)
}

var typeNames = map[value.Kind]string{
	value.None: "NoneType", value.Bool: "bool", value.Int: "int", value.Float: "float", value.Str: "str",
	value.List: "list", value.Tuple: "tuple", value.Set: "set", value.FrozenSet: "frozenset", value.Dict: "dict",
}

func typeName(v value.Value) string {
	if v.Kind == value.Enum || v.Kind == value.Record {
		return "class:" + v.Text
	}
	return typeNames[v.Kind]
}

func isInteger(v value.Value) bool { return v.Kind == value.Int || v.Kind == value.Bool }
func isNumber(v value.Value) bool  { return isInteger(v) || v.Kind == value.Float }
func isSet(v value.Value) bool     { return v.Kind == value.Set || v.Kind == value.FrozenSet }

func isSequence(v value.Value) bool {
	return v.Kind == value.Str || v.Kind == value.List || v.Kind == value.Tuple
}

func isSingleton(v value.Value) bool {
	return v.Kind == value.None || v.Kind == value.Bool || v.Kind == value.Enum
}

func isHashable(v value.Value) bool {
	return !v.Any(func(part *value.Value) bool {
		return part.Kind == value.List || part.Kind == value.Set || part.Kind == value.Dict || part.Kind == value.Record
	})
}

func hasFloat(v value.Value) bool {
	return v.Any(func(part *value.Value) bool { return part.Kind == value.Float })
}

func every(values []value.Value, test func(value.Value) bool) bool {
	return !slices.ContainsFunc(values, func(v value.Value) bool { return !test(v) })
}

func integer(v value.Value) value.Integer {
	require(isInteger(v))
	return v.Int
}

func number(v value.Value) value.Integer {
	if v.Kind == value.Float {
		panic(undefined)
	}
	return integer(v)
}

func text(v value.Value) string {
	require(v.Kind == value.Str)
	return v.Text
}

func list(v value.Value) []value.Value {
	require(v.Kind == value.List)
	return v.Items
}

func truthy(v value.Value) bool {
	require(inLanguage(&v))
	switch {
	case v.Kind == value.Enum || v.Kind == value.Record:
		return true
	case isNumber(v):
		return number(v).Sign() != 0
	default:
		return v.Text != "" || len(v.Items) > 0
	}
}

func equal(a, b value.Value) bool {
	if a.Kind == value.Float || b.Kind == value.Float {
		panic(undefined)
	}
	return sameItem(a, b)
}

// sameItem is equality as containers test it. They look at identity first, which tells one nan from another.
func sameItem(a, b value.Value) bool {
	require(!hasFloat(a) || !hasFloat(b))
	if hasFloat(a) || hasFloat(b) {
		panic(undefined)
	}
	return value.Compare(a, b, value.Tolerance{}) == value.Same
}

// order returns a number with the sign of a - b.
func order(a, b value.Value) int {
	if isNumber(a) && isNumber(b) {
		return number(a).Cmp(number(b))
	}
	require(isSequence(a) && a.Kind == b.Kind && !hasFloat(a) && !hasFloat(b))
	if a.Kind == value.Str {
		return strings.Compare(a.Text, b.Text) // UTF-8 keeps the order of code points
	}
	return slices.CompareFunc(a.Items, b.Items, func(x, y value.Value) int {
		if sameItem(x, y) {
			return 0
		}
		return order(x, y)
	})
}
