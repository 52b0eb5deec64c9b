package ir

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"proofmark/internal/core/value"
)

// members returns what a container holds. For a Set, their order means nothing.
func members(v value.Value) []value.Value {
	var found []value.Value
	switch v.Kind {
	case value.Str:
		for rest := v.Text; rest != ""; {
			_, size := value.NextRune(rest)
			found, rest = append(found, value.OfStr(rest[:size])), rest[size:]
		}
	case value.Dict:
		for entry := range slices.Chunk(v.Items, 2) {
			found = append(found, entry[0])
		}
	default:
		require(isSequence(v) || isSet(v))
		found = v.Items
	}
	return found
}

func items(v value.Value) []value.Value {
	if isSet(v) && len(v.Items) > 1 {
		panic(undefined)
	}
	return members(v)
}

// sequence undoes items.
func sequence(kind value.Kind, parts []value.Value) value.Value {
	if kind == value.Str {
		return join("", parts)
	}
	return value.Of(kind, parts...)
}

func join(separator string, parts []value.Value) value.Value {
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = text(part)
	}
	reserve(value.Small(len(separator)).Mul(value.Small(len(parts))))
	return value.OfStr(strings.Join(texts, separator))
}

func repeat(v value.Value, times value.Integer) value.Value {
	if _, fits := times.Int64(); !fits {
		panic(raise(OverflowError))
	}
	parts := items(v)
	reserve(times.Mul(value.Small(len(parts))))
	return sequence(v.Kind, slices.Repeat(parts, clamp(times, 0, maxCells)))
}

// position turns an index, which counts from the end if it is negative, into an offset.
func position(index value.Integer, length int) int {
	at := clamp(index, -length-1, length)
	if at < -length || at >= length {
		panic(raise(IndexError))
	}
	return (at + length) % length
}

func index(container, key value.Value) value.Value {
	if container.Kind == value.Dict {
		at := find(container, key)
		if at < 0 {
			panic(raise(KeyError))
		}
		return container.Items[2*at+1]
	}
	require(isSequence(container))
	all := items(container)
	return all[position(integer(key), len(all))]
}

func slice(v, start, stop, stride value.Value) value.Value {
	require(isSequence(v) && every([]value.Value{start, stop, stride}, func(bound value.Value) bool {
		return bound.Kind == value.None || isInteger(bound)
	}))
	all, step := items(v), one
	if stride.Kind != value.None {
		step = stride.Int
	}
	first, end := 0, len(all)
	if step.Sign() < 0 {
		first, end = len(all)-1, -1
	}
	offset := func(bound value.Value, otherwise int) value.Integer {
		if bound.Kind == value.None {
			return value.Small(otherwise)
		}
		at := bound.Int
		if at.Sign() < 0 {
			at = at.Add(value.Small(len(all)))
		}
		return value.Small(clamp(at, min(first, end), max(first, end)))
	}
	var taken []value.Value
	for _, at := range span(offset(start, first), offset(stop, end), step) {
		taken = append(taken, all[at.Int.Int()])
	}
	return sequence(v.Kind, taken)
}

func span(start, stop, step value.Integer) []value.Value {
	if step.Sign() == 0 {
		panic(raise(ValueError))
	}
	reserve(stop.Sub(start).Quo(step).Mul(value.Small(1 + max(start.BitLen(), stop.BitLen())/64)))
	var numbers []value.Value
	for n := start; stop.Cmp(n) == step.Sign(); n = n.Add(step) {
		numbers = append(numbers, value.OfInteger(n))
	}
	return numbers
}

func zip(columns []value.Value) value.Value {
	rows, shortest := value.Of(value.List), math.MaxInt
	for _, column := range columns {
		shortest = min(shortest, len(list(column)))
	}
	for i := 0; i < shortest && len(columns) > 0; i++ {
		row := value.Of(value.Tuple)
		for _, column := range columns {
			row.Items = append(row.Items, column.Items[i])
		}
		rows.Items = append(rows.Items, row)
	}
	return rows
}

// find returns the first place of wanted among a container's members, or of one Str in another, or -1.
func find(container, wanted value.Value) int {
	if container.Kind == value.Str {
		before, _, found := strings.Cut(container.Text, text(wanted))
		if !found {
			return -1
		}
		return len(items(value.OfStr(before)))
	}
	require(isSequence(container) || isHashable(wanted))
	return slices.IndexFunc(members(container), func(member value.Value) bool { return sameItem(member, wanted) })
}

func count(container, wanted value.Value) int {
	require(isSequence(container))
	switch {
	case container.Kind == value.Str && text(wanted) == "":
		return len(items(container)) + 1
	case container.Kind == value.Str:
		return strings.Count(container.Text, wanted.Text)
	}
	n := 0
	for _, item := range container.Items {
		if sameItem(item, wanted) {
			n++
		}
	}
	return n
}

func isAtom(v value.Value) bool { return isInteger(v) || v.Kind == value.Str }

func toSet(all []value.Value) value.Value {
	set, seen := value.Of(value.Set), map[string]bool{}
	for _, item := range all {
		require(isAtom(item) || item.Kind == value.Tuple && every(item.Items, isAtom))
		if key := item.Key(); !seen[key] {
			set.Items, seen[key] = append(set.Items, item), true
		}
	}
	return set
}

func character(n value.Integer) value.Value {
	wide, fits := n.Int64()
	code := rune(wide)
	require(fits && int64(code) == wide)
	switch {
	case code < 0 || code > unicode.MaxRune:
		panic(raise(ValueError))
	case utf16.IsSurrogate(code): // which Go would replace
		return value.OfStr(string([]byte{0xED, 0x80 | byte(code>>6)&0x3F, 0x80 | byte(code)&0x3F}))
	}
	return value.OfStr(string(code))
}
