package broker

import (
	"encoding/json"
	"slices"
	"strings"
)

const maxRequestBytes = 1 << 20

// A field is one thing that an agent may put in a request.
type field struct {
	name, about string
	integers    bool   // an object of integers, where the others are text
	fallback    string // the JSON of its default; a field without one is required
}

// A request holds checked fields, under the names of the function's parameters.
type request map[string]any

func (r request) text(name string) string {
	text, _ := r[name].(string)
	return text
}

// parseRequest admits exactly the given fields.
func parseRequest(raw []byte, fields []field) (request, error) {
	if len(raw) > maxRequestBytes {
		return nil, refuse("the request has %d bytes, over the limit of %d: shorten %s", len(raw), maxRequestBytes, fieldNames(fields))
	}
	members, err := decodeObject(raw)
	if err != nil {
		return nil, refuse("the request %v", err)
	}
	parsed := request{}
	for _, m := range members {
		i := slices.IndexFunc(fields, func(f field) bool { return f.name == m.name })
		if i < 0 {
			return nil, refuse("the request may not set %.60q: it takes only %s", m.name, fieldNames(fields))
		}
		if parsed[m.name], err = fields[i].parse(m.value); err != nil {
			return nil, err
		}
	}
	for _, f := range fields {
		if _, given := parsed[f.name]; given {
			continue
		}
		if f.fallback == "" {
			return nil, refuse("the request lacks %s", f.name)
		}
		if parsed[f.name], err = f.parse([]byte(f.fallback)); err != nil {
			return nil, err
		}
	}
	return parsed, nil
}

func (f field) parse(raw []byte) (any, error) {
	if !f.integers {
		text, ok := decodeText(raw)
		if !ok {
			return nil, refuse("%s must be a string", f.name)
		}
		return text, nil
	}
	members, err := decodeObject(raw)
	if err != nil {
		return nil, refuse("%s %v", f.name, err)
	}
	integers := make(map[string]json.Number, len(members))
	for _, m := range members {
		if !isInteger(m.value) {
			return nil, refuse("%.60q in %s must be an integer, with no fraction or exponent", m.name, f.name)
		}
		integers[m.name] = json.Number(m.value)
	}
	return integers, nil
}

func fieldNames(fields []field) string {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.name
	}
	return strings.Join(names, " and ")
}
