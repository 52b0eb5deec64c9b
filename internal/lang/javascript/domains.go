package javascript

import (
	"cmp"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"proofmark/internal/core/domain"
	"proofmark/internal/core/value"
	"proofmark/internal/lang"
)

// In an input an Int is a number, so that the search's ways with integers serve JavaScript too. What has no plain kind
// is a value.Code: one of these makers, or a class of bytes or numbers, with one argument.
const (
	makeBigint = "BigInt"
	makeMap    = "Map"
	makeSet    = "Set"
	makeSpread = "..."
)

const maxSafe = 1<<53 - 1

var undefined = value.Value{Kind: value.Object, Text: lang.ObjectUndefined}

func made(maker string, argument value.Value) value.Value {
	return value.Value{Kind: value.Code, Text: maker, Items: []value.Value{value.OfArguments([]value.Value{argument}, nil)}}
}

func of(form domain.Form, parts ...*domain.Domain) *domain.Domain {
	return &domain.Domain{Form: form, Parts: parts, MaxLength: domain.Unbounded}
}

func literal(v value.Value) *domain.Domain { return &domain.Domain{Form: domain.Literal, Value: v} }

func between(low, high int64) *domain.Domain {
	return &domain.Domain{Form: domain.Int, Min: value.OfInt(low), Max: value.OfInt(high)}
}

func madeOf(maker string, argument *domain.Domain) *domain.Domain {
	arguments := &domain.Domain{Form: domain.Arguments, Parts: []*domain.Domain{argument}, Fields: []domain.Field{{Name: "of"}}}
	return &domain.Domain{Form: domain.Code, Name: maker, Parts: []*domain.Domain{arguments}}
}

// domains turns declared types into what the search generates.
type domains struct {
	isWhole bool           // every number is a safe integer
	words   *domain.Domain // if set, all that an array's strings can be
	keys    []string       // if set, all that the keys of an open object can be
	known   map[*typeRow]*domain.Domain

	hasNumbers  bool
	hasWords    bool     // an array of strings
	hasOpenKeys bool     // an object whose keys are any strings
	isSampled   bool     // a type has values that are never generated
	leftOut     *typeRow // the first that cannot be generated, where a call can do without it
}

func newDomains(isWhole bool) *domains {
	return &domains{isWhole: isWhole, known: map[*typeRow]*domain.Domain{}}
}

func (b *domains) arguments(o overload) *domain.Domain {
	d := of(domain.Arguments)
	for i, p := range o.Parameters {
		part := b.of(p.declared)
		isLast := !slices.ContainsFunc(o.Parameters[i:], func(p parameter) bool { return !p.Optional && !p.Rest })
		if p.Rest {
			part = madeOf(makeSpread, part)
		} else if p.declared.blocker != nil {
			part = literal(undefined)
		} else if p.Optional && p.declared.option(kindUndefined) == nil {
			part = of(domain.Union, part, literal(undefined))
		}
		d.Parts, d.Fields = append(d.Parts, part), append(d.Fields, domain.Field{Name: p.Name, Optional: isLast, PositionalOnly: isLast})
	}
	return d
}

func (b *domains) of(t *typeRow) *domain.Domain {
	if b.known[t] == nil {
		b.known[t] = &domain.Domain{}
		*b.known[t] = *b.build(t)
	}
	return b.known[t]
}

func (b *domains) all(types []*typeRow) []*domain.Domain {
	parts := make([]*domain.Domain, len(types))
	for i, t := range types {
		parts[i] = b.of(t)
	}
	return parts
}

func (b *domains) number() *domain.Domain {
	if b.hasNumbers = true; b.isWhole {
		return between(-maxSafe, maxSafe)
	}
	return of(domain.Float)
}

func (b *domains) build(t *typeRow) *domain.Domain {
	b.isSampled = b.isSampled || t.Kind == kindAny || t.Kind == kindIterable || t.Kind == kindObject && t.Text != "" || t.Kind == kindUnion && t.Text != ""
	if t.blocker != nil {
		b.leftOut = cmp.Or(b.leftOut, t.blocker)
		return of(domain.Union)
	}
	switch t.Kind {
	case kindNumber:
		return b.number()
	case kindString:
		return of(domain.Str)
	case kindBigint:
		return madeOf(makeBigint, of(domain.Int))
	case kindNull, kindUndefined, kindNumberLiteral, kindStringLiteral, kindBigintLiteral, kindBooleanLiteral:
		return literal(literalOf(t))
	case kindUnion:
		options := of(domain.Union)
		for _, part := range t.parts {
			if option := b.of(part); part.blocker == nil {
				options.Parts = append(options.Parts, option)
			}
		}
		return options
	case kindArray, kindIterable:
		if b.hasWords = b.hasWords || t.parts[0].Kind == kindString; t.parts[0].Kind == kindString && b.words != nil {
			return of(domain.List, b.words)
		}
		return of(domain.List, b.of(t.parts[0]))
	case kindRest:
		return madeOf(makeSpread, b.of(t.parts[0]))
	case kindTuple:
		return b.tuples(t)
	case kindObject:
		d := of(domain.TypedDict, b.all(t.parts)...)
		for _, field := range t.Fields {
			d.Fields = append(d.Fields, domain.Field{Name: field.Name, Optional: field.Optional})
		}
		return d
	case kindRecord:
		if t.parts[0].Kind == kindNumber {
			return of(domain.Dict, between(-maxSafe, maxSafe), b.of(t.parts[1]))
		}
		if t.parts[0].Kind == kindString {
			return b.openObject(b.of(t.parts[1]))
		}
		return of(domain.Dict, b.all(t.parts)...)
	case kindMap:
		return madeOf(makeMap, of(domain.Dict, b.all(t.parts)...))
	case kindSet:
		// A Set keeps its order, and a list tries each.
		return madeOf(makeSet, of(domain.List, b.of(t.parts[0])))
	case kindBytes:
		if t.Text == "Buffer" {
			return madeOf(t.Text, of(domain.Bytes))
		}
		return of(domain.Bytes)
	case kindTypedArray:
		return madeOf(t.Text, of(domain.List, b.element(t.Text)))
	case kindDate:
		return of(domain.DateTime)
	case kindAny:
		self := b.known[t]
		return of(domain.Union, literal(value.Value{}), literal(value.OfBool(false)), literal(value.OfBool(true)), b.number(), of(domain.Str),
			literal(undefined), of(domain.List, self), b.openObject(self, b.number(), of(domain.Str), literal(value.OfInt(0)), literal(value.OfStr(""))))
	default:
		return of(domain.Union)
	}
}

// openObject may also have every key that the code reads at once, and then often holds the likely values.
func (b *domains) openObject(values *domain.Domain, likely ...*domain.Domain) *domain.Domain {
	if b.hasOpenKeys = true; b.keys == nil {
		return of(domain.Dict, of(domain.Str), values)
	}
	some, full, field := of(domain.Union), of(domain.TypedDict), of(domain.Union, append(likely, values)...)
	for _, key := range b.keys {
		if some.Parts = append(some.Parts, literal(value.OfStr(key))); !slices.Contains(commonKeys, key) {
			full.Parts, full.Fields = append(full.Parts, field), append(full.Fields, domain.Field{Name: key})
		}
	}
	return of(domain.Union, of(domain.Dict, some, values), full)
}

// tuples has one for each length that optional parts allow.
func (b *domains) tuples(t *typeRow) *domain.Domain {
	lengths := of(domain.Union)
	for i, field := range t.Fields {
		if field.Optional {
			lengths.Parts = append(lengths.Parts, of(domain.Tuple, b.all(t.parts[:i])...))
		}
	}
	whole := of(domain.Tuple, b.all(t.parts)...)
	if len(lengths.Parts) == 0 {
		return whole
	}
	lengths.Parts = append(lengths.Parts, whole)
	return lengths
}

func (b *domains) element(class string) *domain.Domain {
	bits, _ := strconv.Atoi(strings.TrimFunc(class, func(r rune) bool { return r > '9' }))
	switch {
	case strings.HasPrefix(class, "Float") || bits < 1 || bits > 32:
		return b.number()
	case strings.HasPrefix(class, "Uint"):
		return between(0, 1<<bits-1)
	default:
		return between(-1<<(bits-1), 1<<(bits-1)-1)
	}
}

func literalOf(t *typeRow) value.Value {
	switch t.Kind {
	case kindUndefined:
		return undefined
	case kindStringLiteral:
		return value.OfStr(t.Text)
	case kindBooleanLiteral:
		return value.OfBool(t.Text == "true")
	case kindNumberLiteral:
		number, _ := strconv.ParseFloat(t.Text, 64)
		return value.OfFloat(number)
	case kindBigintLiteral:
		whole := new(big.Int)
		whole.SetString(t.Text, 10)
		return made(makeBigint, value.OfInteger(value.Large(whole)))
	default:
		return value.Value{}
	}
}
