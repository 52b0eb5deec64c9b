package symbolic

import (
	"fmt"
	"math/big"
	"slices"
	"strings"
	"unicode"

	"proofmark/internal/core/ir"
	"proofmark/internal/core/value"
	"proofmark/internal/prove/term"
)

// Pure functions that are not modelled are functions of a number that stands for each argument.

// printSafeBits is a size up to which str() of an int is always within Python's limit on digits.
// The true limit would be a constant that is large enough to slow the solver.
const printSafeBits = 400

// packed returns a number that determines a value, and the type that it must be read as; or nil.
func (w *World) packed(v Value) (*term.Term, string) {
	if len(v) != 1 {
		return nil, ""
	}
	switch a := v[0]; {
	case a.isNumber() || a.Kind == value.Enum:
		return w.Number(a.Term), fmt.Sprint(a.Kind)
	case !a.isSequence():
		return nil, ""
	case a.Kind == value.Tuple && a.Sequence.at == nil:
		codes, kinds := make([]Value, len(a.Sequence.Items)), ""
		for i, item := range a.Sequence.Items {
			code, kind := w.packed(item)
			if code == nil {
				return nil, ""
			}
			codes[i], kinds = w.integer(code), kinds+kind+","
		}
		return w.PackOf(a.Sequence.Length, func(k *term.Term) *term.Term { return w.code(w.fixed(codes), k) }), "(" + kinds + ")"
	case a.Kind == value.Str:
		return w.PackOf(a.Sequence.Length, func(k *term.Term) *term.Term { return w.code(a.Sequence, k) }), "str"
	default:
		itemKind, readable := "", true
		code := w.PackOf(a.Sequence.Length, func(k *term.Term) (item *term.Term) {
			if item, itemKind = w.packed(w.At(a.Sequence, k)); item == nil {
				item, readable = w.Zero, a.Sequence.Length == w.Zero
			}
			return item
		})
		if !readable {
			return nil, ""
		}
		return code, fmt.Sprint(a.Kind, "[", itemKind, "]")
	}
}

func (w *World) packAll(name string, args []Alternative) (string, []*term.Term) {
	codes := make([]*term.Term, len(args))
	for i, a := range args {
		code, kind := w.packed(w.only(a))
		if code == nil {
			return "", nil
		}
		codes[i], name = code, name+" "+kind
	}
	return name, codes
}

// unknown calls a function of which only the signature is known.
func (m *machine) unknown(name string, signature ir.Builtin, args ...Alternative) Value {
	full, codes := m.packAll(name, args)
	if codes == nil {
		return m.stuck(name + " on these types")
	}
	m.noteUnknown(name)
	m.mayRaise(full, codes, m.True, signature.Raises...)
	return m.unknownValue(full, signature.Result, codes)
}

func (w *World) unknownValue(name string, kind ir.Type, args []*term.Term) Value {
	length := func() *term.Term { return w.Apply(w.Named(term.Func{Name: name + " length", Natural: true}), args...) }
	with := func(i *term.Term) []*term.Term { return append(slices.Clip(args), i) }
	switch kind {
	case ir.BoolType:
		return w.boolean(w.Apply(w.Named(term.Func{Name: name, IsBool: true}), args...))
	case ir.FloatType:
		return w.only(Alternative{Kind: value.Float, Term: w.Apply(w.Named(term.Func{Name: name}), args...)})
	case ir.StrType:
		code := w.Named(term.Func{Name: name, Natural: true, Facts: func(t *term.Term) []term.Fact {
			return []term.Fact{{Body: w.Le(t, w.Int(unicode.MaxRune))}}
		}})
		return w.sequence(value.Str, &Sequence{Length: length(), at: func(i *term.Term) Value { return w.integer(w.Apply(code, with(i)...)) }})
	case ir.StrListType:
		return w.sequence(value.List, &Sequence{Length: length(), at: func(i *term.Term) Value { return w.unknownValue(name+" item", ir.StrType, with(i)) }})
	default:
		return w.integer(w.Apply(w.Named(term.Func{Name: name}), args...))
	}
}

// isOrdered reports whether any two of these items can be compared, by a total order.
func (w *World) isOrdered(item Value, inTuple bool) bool {
	if len(item) != 1 {
		return len(item) == 0
	}
	a := item[0]
	if a.Kind == value.Tuple && a.Sequence.at == nil && !inTuple {
		return !slices.ContainsFunc(a.Sequence.Items, func(part Value) bool { return !w.isOrdered(part, true) })
	}
	return a.isInteger() || a.Kind == value.Str
}

func (w *World) isOfType(a Alternative, wanted ir.Type) bool {
	switch wanted {
	case ir.OrderedListType:
		return a.Kind == value.List && w.isOrdered(w.At(a.Sequence, w.Symbol("i")), false)
	case ir.NumberType:
		return a.Kind == value.Int || a.Kind == value.Float
	default:
		kind, known := map[ir.Type]value.Kind{
			ir.IntType: value.Int, ir.BoolType: value.Bool, ir.FloatType: value.Float, ir.StrType: value.Str, ir.ListType: value.List,
		}[wanted]
		return known && a.Kind == kind
	}
}

func (m *machine) builtin(name string, args []Alternative) Value {
	signature, known := ir.Builtins[name]
	if !known || !slices.EqualFunc(args, signature.Params, m.isOfType) {
		return m.stuck(name + " on these types")
	}
	text, isText := constantText(args[0])
	isASCII := isText && !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
	switch {
	case name == "sorted" || name == "sorted_by":
		return m.sorted(name, args)
	case name == "str.upper" && isASCII:
		return m.Constant(value.OfStr(strings.ToUpper(text)))
	case name == "str.lower" && isASCII:
		return m.Constant(value.OfStr(strings.ToLower(text)))
	case name == "math.isqrt":
		m.raiseIf(m.Lt(args[0].Term, m.Zero), ir.ValueError)
		return m.integer(m.Apply(m.squareRoot(), args[0].Term))
	case signature.Result == ir.IntType && signature.Params[0] == ir.NumberType && args[0].Kind == value.Int:
		return m.only(args[0]) // rounding an int
	default:
		return m.unknown(name, signature, args...)
	}
}

func (w *World) squareRoot() *term.Func {
	return w.Named(term.Func{
		Name: "isqrt", Natural: true,
		Facts: func(root *term.Term) []term.Fact {
			n, next := root.Args[0], w.Plus(root, 1)
			return []term.Fact{{Body: w.Implies(w.Le(w.Zero, n), w.Within(w.Mul(root, root), n, w.Mul(next, next)))}}
		},
		Meaning: func(args, _ []value.Integer) value.Integer {
			return value.Large(new(big.Int).Sqrt(args[0].Abs().Big()))
		},
	})
}

func (m *machine) toStr(a Alternative) Value {
	switch {
	case a.Kind == value.Str:
		return m.only(a)
	case a.Kind != value.Int:
		return m.stuck("str of this type")
	case a.Term.Op == term.OpConst && a.Term.N.BitLen() < 200:
		return m.Constant(value.OfStr(a.Term.N.String()))
	}
	m.noteUnknown("the digits of an int")
	m.mayRaise("str", []*term.Term{a.Term}, m.isHuge(a, printSafeBits), ir.ValueError)
	w, n := m.World, a.Term
	return m.sequence(value.Str, &Sequence{Length: m.Plus(m.Apply(m.furtherDigits(), n), 1), at: func(i *term.Term) Value {
		return w.integer(w.Apply(w.digit(), n, i))
	}})
}

// furtherDigits is one less than the length of str(n).
func (w *World) furtherDigits() *term.Func {
	return w.Named(term.Func{
		Name: "further digits", Natural: true,
		Facts: func(t *term.Term) []term.Fact {
			return []term.Fact{{Body: w.Eq(w.Eq(t, w.Zero), w.Within(w.Zero, t.Args[0], w.Int(10)))}}
		},
		Meaning: func(args, _ []value.Integer) value.Integer { return value.Small(len(args[0].String()) - 1) },
	})
}

// digit is str(n)[i]: a sign or a digit, of which only the last is known.
func (w *World) digit() *term.Func {
	return w.Named(term.Func{
		Name: "digit", Natural: true,
		Facts: func(t *term.Term) []term.Fact {
			n, i := t.Args[0], t.Args[1]
			isSign, isLast := w.And(w.Lt(n, w.Zero), w.Eq(i, w.Zero)), w.Eq(i, w.Apply(w.furtherDigits(), n))
			return []term.Fact{{Body: w.And(
				w.If(isSign, w.Eq(t, w.Int('-')), w.Within(w.Int('0'), t, w.Int('9'+1))),
				w.Implies(isLast, w.Eq(t, w.Plus(w.Mod(w.Abs(n), w.Int(10)), '0'))),
			)}}
		},
		Meaning: func(args, _ []value.Integer) value.Integer {
			text := args[0].String()
			return value.Small(int(text[args[1].Mod(value.Small(len(text))).Int()]))
		},
	})
}

func (m *machine) toInt(a Alternative) Value {
	switch {
	case a.isInteger():
		return m.integer(m.Number(a.Term))
	case a.Kind == value.Float:
		return m.unknown("int", ir.Builtin{Result: ir.IntType, Raises: []ir.Exception{ir.ValueError, ir.OverflowError}}, a)
	case a.Kind != value.Str:
		return m.stuck("int of this type")
	}
	digit := m.Plus(m.code(a.Sequence, m.Zero), -'0')
	return m.branch(m.And(m.Eq(a.Sequence.Length, m.One), m.Within(m.Zero, digit, m.Int(10))), func() Value { return m.integer(digit) }, func() Value {
		return m.unknown("int", ir.Builtin{Result: ir.IntType, Raises: []ir.Exception{ir.ValueError}}, a)
	})
}
