package ir

import (
	"math/big"
	"slices"
	"strings"
	"unicode"

	"proofmark/internal/core/value"
)

const (
	digits    = "0123456789"
	lowercase = "abcdefghijklmnopqrstuvwxyz"
	uppercase = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	spaces    = " \t\n\v\f\r\x1c\x1d\x1e\x1f"
)

// callBuiltin defines those Builtins that need neither Floats nor Unicode's tables.
func callBuiltin(name string, args []value.Value) value.Value {
	builtin, known := Builtins[name]
	require(known && slices.EqualFunc(args, builtin.Params, conforms))
	switch {
	case name == "sorted":
		return sortByKeys(args[0].Items, args[0].Items, false)
	case name == "sorted_by":
		return sortByKeys(args[0].Items, args[1].Items, args[2].True())
	case args[0].Kind == value.Str:
		texts := value.Of(value.Tuple, args...).Texts()
		ascii(strings.Join(texts, ""))
		return textMethod(name, texts[0], texts[1:])
	default:
		return integerFunction(name, number(args[0]), args[1:])
	}
}

func conforms(v value.Value, t Type) bool {
	switch t {
	case NumberType:
		return isNumber(v)
	case StrListType:
		return v.Kind == value.List && every(v.Items, func(item value.Value) bool { return item.Kind == value.Str })
	case OrderedListType:
		return v.Kind == value.List && every(v.Items, func(item value.Value) bool {
			first := v.Items[0]
			return likeAtoms(first, item) ||
				first.Kind == value.Tuple && item.Kind == value.Tuple && slices.EqualFunc(first.Items, item.Items, likeAtoms)
		})
	default:
		return typeName(v) == string(t)
	}
}

func likeAtoms(a, b value.Value) bool { return isAtom(a) && isAtom(b) && isInteger(a) == isInteger(b) }

// sortByKeys keeps items with equal keys in their order, even when it reverses.
func sortByKeys(all, keys []value.Value, reversed bool) value.Value {
	require(len(all) == len(keys))
	pairs := zip([]value.Value{value.Of(value.List, keys...), value.Of(value.List, all...)}).Items
	slices.SortStableFunc(pairs, func(a, b value.Value) int {
		if reversed {
			a, b = b, a
		}
		return order(a.At(0), b.At(0))
	})
	for i, pair := range pairs {
		pairs[i] = pair.At(1)
	}
	return value.Of(value.List, pairs...)
}

// ascii leaves other text undefined, since its meaning changes with Python's version of Unicode.
func ascii(s string) string {
	if strings.ContainsFunc(s, func(r rune) bool { return r > unicode.MaxASCII }) {
		panic(undefined)
	}
	return s
}

func consistsOf(s, alphabet string) bool { return s != "" && strings.Trim(s, alphabet) == "" }

func textMethod(name, s string, rest []string) value.Value {
	stripped := spaces
	if len(rest) > 0 {
		stripped = rest[0]
	}
	switch name {
	case "str.lower", "str.casefold":
		return value.OfStr(strings.ToLower(s))
	case "str.upper":
		return value.OfStr(strings.ToUpper(s))
	case "str.swapcase":
		return value.OfStr(strings.Map(swapCase, s))
	case "str.capitalize":
		head := min(len(s), 1)
		return value.OfStr(strings.ToUpper(s[:head]) + strings.ToLower(s[head:]))
	case "str.strip", "str.strip/2":
		return value.OfStr(strings.Trim(s, stripped))
	case "str.lstrip", "str.lstrip/2":
		return value.OfStr(strings.TrimLeft(s, stripped))
	case "str.rstrip", "str.rstrip/2":
		return value.OfStr(strings.TrimRight(s, stripped))
	case "str.isalpha":
		return value.OfBool(consistsOf(s, lowercase+uppercase))
	case "str.isdigit", "str.isdecimal", "str.isnumeric":
		return value.OfBool(consistsOf(s, digits))
	case "str.isalnum":
		return value.OfBool(consistsOf(s, lowercase+uppercase+digits))
	case "str.isspace":
		return value.OfBool(consistsOf(s, spaces))
	case "str.islower":
		return value.OfBool(strings.ContainsAny(s, lowercase) && !strings.ContainsAny(s, uppercase))
	case "str.isupper":
		return value.OfBool(strings.ContainsAny(s, uppercase) && !strings.ContainsAny(s, lowercase))
	case "str.isascii":
		return value.OfBool(true)
	case "str.replace":
		reserve(value.Small(strings.Count(s, rest[0])).Mul(value.Small(len(rest[1]))))
		return value.OfStr(strings.ReplaceAll(s, rest[0], rest[1]))
	case "str.split":
		return value.OfStrs(strings.FieldsFunc(s, func(r rune) bool { return strings.ContainsRune(spaces, r) }))
	case "str.split/2":
		if rest[0] == "" {
			panic(raise(ValueError))
		}
		return value.OfStrs(strings.Split(s, rest[0]))
	}
	panic(undefined)
}

func swapCase(r rune) rune {
	if unicode.IsUpper(r) {
		return unicode.ToLower(r)
	}
	return unicode.ToUpper(r)
}

func integerFunction(name string, n value.Integer, rest []value.Value) value.Value {
	inBase := func(prefix string, base int) value.Value {
		if n.Sign() < 0 {
			prefix = "-" + prefix
		}
		return value.OfStr(prefix + n.Abs().Big().Text(base))
	}
	switch name {
	case "bin":
		return inBase("0b", 2)
	case "oct":
		return inBase("0o", 8)
	case "hex":
		return inBase("0x", 16)
	case "int.bit_length":
		return value.OfInt(n.BitLen())
	case "int.bit_count":
		return value.OfInt(strings.Count(n.Big().Text(2), "1"))
	case "round", "math.floor", "math.ceil":
		return value.OfInteger(n)
	case "math.gcd":
		return value.OfInteger(value.Large(new(big.Int).GCD(nil, nil, n.Big(), rest[0].Int.Big())))
	case "math.isqrt":
		if n.Sign() < 0 {
			panic(raise(ValueError))
		}
		return value.OfInteger(value.Large(new(big.Int).Sqrt(n.Big())))
	}
	panic(undefined)
}
