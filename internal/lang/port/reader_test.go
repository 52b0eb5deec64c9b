package port

import (
	"math"
	"testing"

	"proofmark/internal/core/domain"
	"proofmark/internal/core/value"
	"proofmark/internal/lang"
)

var (
	ofGo = lang.Mapping{BytesAreIntegers: true, MapsAreSets: true}
	ofJS = lang.Mapping{FloatsAreNumbers: true, ObjectsAreMaps: true}

	yes, no, none = value.OfBool(true), value.OfBool(false), value.Value{}
	undefined     = value.Value{Kind: value.Object, Text: lang.ObjectUndefined}
	num, text     = value.OfFloat, value.OfStr
	whole         = value.OfInt[int]
)

func of(kind value.Kind) func(...value.Value) value.Value {
	return func(items ...value.Value) value.Value { return value.Of(kind, items...) }
}

var list, tuple, set, dict = of(value.List), of(value.Tuple), of(value.Set), of(value.Dict)

func jsMap(items ...value.Value) value.Value {
	return value.Value{Kind: value.Object, Text: lang.ObjectMap, Items: []value.Value{dict(items...)}}
}

func record(class string, fields ...value.Value) value.Value {
	return value.Value{Kind: value.Record, Text: class, Items: []value.Value{dict(fields...), tuple(), tuple()}}
}

func TestResultsAgainstTheOracle(t *testing.T) {
	const same, different, unresolved = "same", "different", "unresolved"
	window := record("Window", text("page_size"), whole(2), text("label"), none)
	for name, c := range map[string]struct {
		mapping   lang.Mapping
		want, got value.Value
		verdict   string
	}{
		"a number for an int":          {ofJS, whole(3), num(3), same},
		"negative zero":                {ofJS, whole(0), num(math.Copysign(0, -1)), same},
		"lost precision":               {ofJS, whole(1<<53 + 1), num(1 << 53), different},
		"a fraction for an int":        {ofJS, whole(1e12), num(1e12 + 0.5), different},
		"a number for a boolean":       {ofJS, yes, num(1), different},
		"a boolean for a number":       {ofGo, list(whole(0)), list(no), different},
		"a boolean key for a number":   {ofGo, set(whole(1)), set(yes), different},
		"undefined":                    {ofJS, list(none), list(undefined), same},
		"undefined for an absent key":  {ofJS, dict(), dict(text("a"), undefined), different},
		"arrays for tuples":            {ofJS, list(tuple(whole(1), list())), list(list(num(1), list())), same},
		"several results for a list":   {ofGo, list(whole(1), whole(2)), tuple(whole(1), whole(2)), different},
		"an extra item":                {ofJS, tuple(whole(1)), list(num(1), num(1)), different},
		"Go's bytes for a list":        {ofGo, list(whole(97)), value.OfBytes("a"), same},
		"a Uint8Array for a list":      {ofJS, list(whole(97)), value.OfBytes("a"), different},
		"an array for a set":           {ofJS, set(whole(1)), list(num(1)), different},
		"a map to booleans for a set":  {ofGo, set(whole(1)), dict(whole(1), yes, whole(2), no), same},
		"a false member":               {ofGo, set(whole(1)), dict(whole(1), no), different},
		"an object for a set":          {ofJS, set(text("a")), dict(text("a"), yes), different},
		"a set of tuples":              {ofJS, set(tuple(whole(1), whole(2))), set(list(num(1), num(2))), same},
		"equal arrays twice in a Set":  {ofJS, set(tuple(whole(1))), set(list(num(1)), list(num(1))), different},
		"an object with integer keys":  {ofJS, dict(whole(-1), tuple()), dict(text("-1"), list()), same},
		"an object with float keys":    {ofJS, dict(num(0.5), yes), dict(text("0.5"), yes), same},
		"a key that only parses":       {ofJS, dict(whole(1), yes), dict(text("01"), yes), different},
		"a Map with text for integers": {ofJS, dict(whole(1), yes), jsMap(text("1"), yes), different},
		"Go's text for integers":       {ofGo, dict(whole(1), yes), dict(text("1"), yes), different},
		"a Map for a dict":             {ofJS, dict(text("1"), whole(2)), jsMap(text("1"), num(2)), same},
		"a struct":                     {ofGo, window, record("Page", text("Label"), none, text("PageSize"), whole(2)), same},
		"a struct that lacks a field":  {ofGo, window, record("Page", text("PageSize"), whole(2)), different},
		"an object":                    {ofJS, window, dict(text("pageSize"), num(2)), same},
		"an object with a wrong field": {ofJS, window, dict(text("pageSize"), num(3)), different},
		"a Map for a dataclass":        {ofJS, window, jsMap(text("page_size"), num(2)), different},
		"two fields of one name":       {ofJS, window, dict(text("pageSize"), num(2), text("pagesize"), num(3)), unresolved},
		"a struct for a dict":          {ofGo, dict(text("a"), whole(1)), record("S", text("A"), whole(1)), unresolved},
		"a Decimal":                    {ofJS, value.Value{Kind: value.Decimal, Text: "1"}, num(1), unresolved},
	} {
		t.Run(name, func(t *testing.T) {
			r := reader{Mapping: c.mapping, classes: map[string][]string{}}
			read, err := r.read(c.got, guide{like: &c.want}).Encode().DecodeInert()
			if err != nil {
				t.Fatal(err)
			}
			verdict := different
			if r.problem != nil {
				verdict = unresolved
			} else if value.Compare(c.want, read, value.Tolerance{Relative: lang.DefaultRelTol, StrictBools: true}) == value.Same {
				verdict = same
			}
			if verdict != c.verdict {
				t.Errorf("%s, want %s; read as %v", verdict, c.verdict, read)
			}
		})
	}
}

func TestResultsAsDeclared(t *testing.T) {
	form := func(form domain.Form, parts ...*domain.Domain) *domain.Domain {
		return &domain.Domain{Form: form, Parts: parts}
	}
	class := func(name, field string) *domain.Domain {
		return &domain.Domain{Form: domain.Record, Name: name, Parts: []*domain.Domain{form(domain.Int)}, Fields: []domain.Field{{Name: field}}}
	}
	for name, c := range map[string]struct {
		declared  *domain.Domain
		got, want value.Value
	}{
		"nothing":      {nil, list(num(1), num(0.5)), list(whole(1), num(0.5))},
		"a tuple":      {form(domain.Tuple, form(domain.Int), form(domain.Float)), list(num(1), num(1)), tuple(whole(1), num(1))},
		"integer keys": {form(domain.Dict, form(domain.Int), form(domain.Str)), dict(text("7"), text("7")), dict(whole(7), text("7"))},
		"a union":      {form(domain.Union, class("Circle", "radius"), class("Square", "side_length")), dict(text("sideLength"), num(2)), record("Square", text("side_length"), whole(2))},
	} {
		t.Run(name, func(t *testing.T) {
			r := reader{Mapping: ofJS}
			if read := r.read(c.got, guide{declared: c.declared}); read.Encode() != c.want.Encode() || r.problem != nil {
				t.Errorf("read as %v (%v), want %v", read, r.problem, c.want)
			}
		})
	}
}
