package javascript

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"proofmark/internal/core/domain"
	"proofmark/internal/core/value"
	"proofmark/internal/lang"
)

func (p *program) Carry(function string, arguments value.Value) (value.Value, error) {
	call := p.port(function)
	positional, _ := arguments.SplitArguments()
	if given := len(positional); given < len(call.Parameters) && !call.Parameters[given].Optional && !call.Parameters[given].Rest && call.mayOmit(given) {
		return value.Value{}, errors.New("its parameter " + call.Parameters[given].Name + " has no default")
	}
	if given := len(positional); !call.isTyped && call.mayOmit(given) && given < p.arity(function) {
		return value.Value{}, errors.New("one of its parameters has no default")
	}
	var d *domain.Domain
	for _, each := range alternatives(call.domain, domain.Arguments) {
		if d == nil || len(d.Parts) < len(positional) {
			d = each
		}
	}
	carried := make([]value.Value, len(positional))
	for i, v := range positional {
		var err error
		if carried[i], err = carry(v, partOf(d, i), call.declaredAt(i)); err != nil {
			return value.Value{}, err
		}
	}
	return value.OfArguments(carried, nil), nil
}

// mayOmit reports whether the spec has a default for the argument at a position.
func (c *portCall) mayOmit(i int) bool {
	return slices.ContainsFunc(alternatives(c.domain, domain.Arguments), func(d *domain.Domain) bool { return i < len(d.Fields) && d.Fields[i].Optional })
}

// arity is how many parameters come before the first with a default, where the syntax shows that.
func (p *program) arity(function string) (most int) {
	for _, d := range p.definitions() {
		if slices.ContainsFunc(d.Names, func(name string) bool { return lang.Folded(name) == lang.Folded(function) }) {
			most = max(most, d.Arity)
		}
	}
	return most
}

// alternatives returns those of a domain's alternatives that are of some forms.
func alternatives(d *domain.Domain, forms ...domain.Form) (found []*domain.Domain) {
	switch {
	case d != nil && slices.Contains(forms, d.Form):
		return []*domain.Domain{d}
	case d != nil && d.Form == domain.Union:
		for _, part := range d.Parts {
			found = append(found, alternatives(part, forms...)...)
		}
	}
	return found
}

func alternative(d *domain.Domain, forms ...domain.Form) *domain.Domain {
	return append(alternatives(d, forms...), nil)[0]
}

func partOf(d *domain.Domain, i int) *domain.Domain {
	if d == nil || len(d.Parts) == 0 {
		return nil
	}
	return d.Parts[min(i, len(d.Parts)-1)]
}

// carry turns a spec's value into an input. Its domain, which may be nil, says what the keys of an empty dict would be.
func carry(v value.Value, d *domain.Domain, t *typeRow) (value.Value, error) {
	switch v.Kind {
	case value.None:
		if t.option(kindUndefined) != nil && t.option(kindNull) == nil {
			return undefined, nil
		}
		return v, nil
	case value.Bool, value.Float, value.Str:
		return v, nil
	case value.Int:
		if t.takesBigint() {
			return made(makeBigint, v), nil
		} else if v.Int.Abs().Cmp(value.Small(int64(maxSafe))) > 0 {
			return v, lang.ErrOutOfRange
		}
		return v, nil
	case value.Bytes:
		if class := t.option(kindBytes); class != nil && class.Text == "Buffer" {
			return made(class.Text, v), nil
		}
		return v, nil
	case value.List, value.Tuple:
		return carryItems(value.List, v.Items, alternative(d, domain.List, domain.Tuple, domain.VarTuple), t)
	case value.Set, value.FrozenSet:
		return carryItems(value.Set, v.Items, alternative(d, domain.Set, domain.FrozenSet), t)
	case value.Dict:
		return carryDict(v, d, t)
	case value.NamedTuple, value.Record:
		class := alternative(d, domain.NamedTuple, domain.Record)
		if v.Kind == value.Record || t.option(kindObject) != nil {
			return carryFields(v.At(0), class, t)
		}
		var items []value.Value
		for entry := range slices.Chunk(v.At(0).Items, 2) {
			items = append(items, entry[1])
		}
		return carryItems(value.List, items, class, t)
	default:
		return v, fmt.Errorf("a value of %s has no counterpart in JavaScript", classOf(v))
	}
}

func classOf(v value.Value) string {
	standard := map[value.Kind]string{
		value.Complex: "complex", value.Decimal: "Decimal", value.Fraction: "Fraction", value.Date: "date", value.DateTime: "datetime", value.TimeDelta: "timedelta",
	}
	return cmp.Or(standard[v.Kind], v.Text, "such a type")
}

func carryItems(kind value.Kind, items []value.Value, d *domain.Domain, t *typeRow) (carried value.Value, err error) {
	carried = value.Of(kind, make([]value.Value, len(items))...)
	for i := 0; i < len(items) && err == nil; i++ {
		carried.Items[i], err = carry(items[i], partOf(d, i), t.item(i))
	}
	return carried, err
}

func carryFields(fields value.Value, d *domain.Domain, t *typeRow) (carried value.Value, err error) {
	carried = value.Of(value.Dict, slices.Clone(fields.Items)...)
	for i := 0; i+1 < len(fields.Items) && err == nil; i += 2 {
		var part *domain.Domain
		if d != nil {
			part = partOf(d, max(0, slices.IndexFunc(d.Fields, func(f domain.Field) bool { return f.Name == fields.Items[i].Text })))
		}
		name, declared := t.field(fields.Items[i].Text)
		carried.Items[i] = value.OfStr(name)
		carried.Items[i+1], err = carry(fields.Items[i+1], part, declared)
	}
	return carried, err
}

func carryDict(v value.Value, d *domain.Domain, t *typeRow) (carried value.Value, err error) {
	table := alternative(d, domain.Dict)
	if fixed := alternative(d, domain.TypedDict); fixed != nil && table == nil && t.option(kindMap) == nil {
		return carryFields(v, fixed, t)
	}
	hasOtherKeys := table != nil && !isText(table.Parts[0])
	key, item := t.entry()
	carried = value.Of(value.Dict, make([]value.Value, len(v.Items))...)
	for i := 0; i < len(v.Items) && err == nil; i++ {
		hasOtherKeys = hasOtherKeys || i%2 == 0 && v.Items[i].Kind != value.Str
		carried.Items[i], err = carry(v.Items[i], partOf(table, i%2), []*typeRow{key, item}[i%2])
	}
	if t.option(kindMap) != nil || hasOtherKeys && (key == nil || key.Kind != kindNumber) {
		return made(makeMap, carried), err
	}
	return carried, err
}

func isText(d *domain.Domain) bool {
	if d.Form == domain.Union {
		return !slices.ContainsFunc(d.Parts, func(part *domain.Domain) bool { return !isText(part) })
	}
	return d.Form == domain.Str || d.Form == domain.Built || d.Value.Kind == value.Str
}
