package port

import (
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"proofmark/internal/core/domain"
	"proofmark/internal/core/value"
	"proofmark/internal/lang"
)

func (r *reader) sequence(got value.Value, kind value.Kind, g guide) value.Value {
	items := make([]value.Value, 0, len(got.Items))
	for _, b := range []byte(got.Text) { // only bytes have any
		items = append(items, value.OfInt(int(b)))
	}
	for i, item := range got.Items {
		items = append(items, r.read(item, g.item(i)))
	}
	return value.Of(kind, items...)
}

func holdsBooleans(dict value.Value) bool {
	for entry := range slices.Chunk(dict.Items, 2) {
		if entry[1].Kind != value.Bool {
			return false
		}
	}
	return true
}

func (r *reader) set(got value.Value, kind value.Kind, g guide) value.Value {
	members := got.Items
	if got.Kind == value.Dict {
		members = nil
		for entry := range slices.Chunk(got.Items, 2) {
			if entry[1].True() {
				members = append(members, entry[0])
			}
		}
	}
	keys := newKeyring(g, 1)
	set := value.Of(kind)
	for _, member := range members {
		key, _ := keys.read(r, member, false)
		set.Items = append(set.Items, key)
	}
	return distinct(set, 1)
}

func (r *reader) dict(got value.Value, isObject bool, g guide) value.Value {
	if g.declared != nil && g.declared.Form == domain.TypedDict && (isObject || got.Kind == value.Record) {
		return r.typedDict(got, g)
	}
	if got.Kind == value.Record {
		return r.unreadable(got, "the port gives a "+got.Text+" where the spec gives a dict", "return a map, or annotate the spec's result with a TypedDict")
	}
	keys := newKeyring(g, 2)
	dict := value.Of(value.Dict)
	for entry := range slices.Chunk(got.Items, 2) {
		key, at := keys.read(r, entry[0], isObject)
		var inner guide
		if at >= 0 {
			inner.like = &g.like.Items[at+1]
		}
		if g.declared != nil && g.declared.Form == domain.Dict {
			inner.declared = g.declared.Parts[1]
		}
		dict.Items = append(dict.Items, key, r.read(entry[1], inner))
	}
	return distinct(dict, 2)
}

// distinct keeps a container whose keys are equal only to Python, as two arrays may be, from passing for a smaller one.
func distinct(v value.Value, stride int) value.Value {
	seen := make(map[string]bool, len(v.Items)/stride)
	for entry := range slices.Chunk(v.Items, stride) {
		key := entry[0].Key()
		if seen[key] && !math.IsNaN(entry[0].Float()) || holdsDict(entry[0]) {
			return value.Value{Kind: value.Opaque, Text: "collection with keys that are equal or cannot be compared"}
		}
		seen[key] = true
	}
	return v
}

func holdsDict(key value.Value) bool {
	return key.Kind == value.Dict || key.Kind != value.Record && key.Kind != value.NamedTuple && slices.ContainsFunc(key.Items, holdsDict)
}

// typedDict spells an object's fields as the spec does, and keeps any others.
func (r *reader) typedDict(got value.Value, g guide) value.Value {
	dict, names := value.Of(value.Dict), g.fields()
	for entry := range slices.Chunk(entriesOf(got), 2) {
		name := entry[0].Text
		if found := lang.Namesakes(name, names); len(found) == 1 {
			name = found[0]
		}
		dict.Items = append(dict.Items, value.OfStr(name), r.read(entry[1], g.field(name)))
	}
	return distinct(dict, 2)
}

// record takes the spec's fields from a struct or an object, or a named tuple's from a sequence.
func (r *reader) record(got value.Value, kind value.Kind, g guide) value.Value {
	names, entries, fields := g.fields(), entriesOf(got), value.Of(value.Dict)
	isSequence := got.Kind == value.List || got.Kind == value.Tuple
	if isSequence && len(got.Items) != len(names) {
		return r.sequence(got, value.Tuple, guide{})
	}
	own := keysOf(entries)
	for i, name := range names {
		var field value.Value
		switch found := lang.Namesakes(name, own); {
		case isSequence:
			field = got.Items[i]
		case len(found) == 1:
			field = entries[2*slices.Index(own, found[0])+1]
		case len(found) > 1:
			return r.unreadable(got, "both "+found[0]+" and "+found[1]+" could be the field "+name, "rename one of them")
		case !r.ObjectsAreMaps: // an object's absent field is undefined
			continue
		}
		fields.Items = append(fields.Items, value.OfStr(name), r.read(field, g.field(name)))
	}
	record := value.Value{Kind: kind, Items: []value.Value{fields}}
	switch {
	case g.like != nil:
		record.Text, record.Items = g.like.Text, append(record.Items, g.like.Items[1:]...)
	case kind == value.Record:
		record.Text, record.Items = g.declared.Name, append(record.Items, value.Of(value.Tuple), value.Of(value.Tuple))
	default:
		record.Text = g.declared.Name
	}
	return record
}

// maxShapes bounds how many of the oracle's keys are tried as a guide to each of the port's.
const maxShapes = 4

// keyring reads the keys of a dict or the members of a set, which come in no order.
type keyring struct {
	guides []guide // one for each kind of key
	places map[string]int
	like   *value.Value
}

func newKeyring(g guide, stride int) keyring {
	k := keyring{like: g.like, places: map[string]int{}}
	var declared *domain.Domain
	if g.declared != nil && len(g.declared.Fields) == 0 && len(g.declared.Parts) > 0 {
		declared = g.declared.Parts[0]
	}
	for at := 0; g.like != nil && at < len(g.like.Items); at += stride {
		key := &g.like.Items[at]
		k.places[key.Key()] = at
		if len(k.guides) < maxShapes && !slices.ContainsFunc(k.guides, func(known guide) bool { return known.like.Kind == key.Kind }) {
			k.guides = append(k.guides, guide{like: key, declared: declared})
		}
	}
	if len(k.guides) == 0 {
		k.guides = []guide{{declared: declared}}
	}
	return k
}

// read also returns where the oracle has the key, or -1. isText says that the key was made a string by being an object's.
func (k keyring) read(r *reader, got value.Value, isText bool) (key value.Value, at int) {
	for _, g := range slices.Backward(k.guides) {
		if kinds := g.kinds(); isText && len(kinds) > 0 && !slices.Contains(kinds, value.Str) {
			key = r.read(unquoted(got), g)
		} else {
			key = r.read(got, g)
		}
		key = frozen(key)
		if at, has := k.places[key.Key()]; has {
			if (key.Kind == value.Bool) != (k.like.Items[at].Kind == value.Bool) { // as keys they would pass for equal
				return value.Value{Kind: value.Opaque, Text: "boolean or number in the other's place"}, -1
			}
			return key, at
		}
	}
	return key, -1
}

// frozen makes a key of what was read with nothing to say that it is one.
func frozen(v value.Value) value.Value {
	kind, is := map[value.Kind]value.Kind{value.List: value.Tuple, value.Tuple: value.Tuple, value.Set: value.FrozenSet}[v.Kind]
	if !is {
		return v
	}
	items := make([]value.Value, len(v.Items))
	for i, item := range v.Items {
		items[i] = frozen(item)
	}
	return value.Of(kind, items...)
}

// unquoted returns the scalar that an object's key was made from, or the key as it is.
func unquoted(key value.Value) value.Value {
	if whole, isWhole := new(big.Int).SetString(key.Text, 10); isWhole && whole.String() == key.Text {
		return value.OfInteger(value.Large(whole))
	}
	if f, err := strconv.ParseFloat(key.Text, 64); err == nil && floatKey().MatchString(key.Text) {
		return value.OfFloat(f)
	}
	if word, is := map[string]value.Value{"true": value.OfBool(true), "false": value.OfBool(false), "null": {}}[key.Text]; is {
		return word
	}
	return key
}

// floatKey is how JavaScript spells a number that is not whole, or is very large.
var floatKey = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(NaN|-?(Infinity|(0|[1-9]\d*)\.\d*[1-9]|[1-9](\.\d*[1-9])?e[+-][1-9]\d*))$`)
})
