package mcp

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"proofmark/internal/lang/languages"
	"proofmark/internal/service"
)

// kind is the type of a parameter. Each has one JSON type, since some models take no union.
type kind int

const (
	text kind = iota
	texts
	flag
	count
	amount
	fields
)

func (k kind) String() string {
	return [...]string{"a string", "an array of strings", "true or false", "a whole number from 0 up", "a number", "an object"}[k]
}

func (k kind) schema() map[string]any {
	return [...]map[string]any{
		text:   {"type": "string"},
		texts:  {"type": "array", "items": map[string]any{"type": "string"}},
		flag:   {"type": "boolean"},
		count:  {"type": "integer", "minimum": 0},
		amount: {"type": "number", "minimum": 0},
		fields: {"type": "object", "additionalProperties": true},
	}[k]
}

type parameter struct {
	name     string
	kind     kind
	required bool
	choices  []string // are only listed; what reads the value refuses others
}

// judgingParameters are those of every tool that gives a verdict.
func judgingParameters() []parameter {
	return []parameter{{name: "require", choices: []string{"proven", "verified", "supported"}}, {name: "budget"}, {name: "seed", kind: count}}
}

// languageParameters are those of every tool that takes code and its spec as texts.
func languageParameters() []parameter {
	return []parameter{{name: "language", choices: languages.Spellings()}, {name: "spec_language", choices: languages.Spellings()}}
}

func inputSchema(parameters []parameter, words manual) map[string]any {
	properties, required := map[string]any{}, []string{}
	for _, p := range parameters {
		schema := p.kind.schema()
		if schema["description"] = words.parameters[p.name]; p.choices != nil {
			schema["enum"] = p.choices
		}
		if properties[p.name] = schema; p.required {
			required = append(required, p.name)
		}
	}
	return map[string]any{"type": "object", "properties": properties, "required": required, "additionalProperties": false}
}

// decode takes null for a value that is left out. It refuses an unknown name, since a misspelt `require` would lower the bar.
func decode(arguments json.RawMessage, parameters []parameter, into any) error {
	var given map[string]json.RawMessage
	if len(arguments) > 0 && json.Unmarshal(arguments, &given) != nil {
		return errors.New("the arguments are not a JSON object; send one with a field for each parameter")
	}
	members, _ := service.Members(arguments)
	for _, member := range members {
		if member.Fault != nil {
			return member.Fault
		}
	}
	maps.DeleteFunc(given, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
	var names []string
	for _, p := range parameters {
		names = append(names, p.name)
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(names, name) {
			return faultOf(fmt.Sprintf("%.40s", name), "this tool has no such parameter; use %s", cmp.Or(strings.Join(names, ", "), "none"))
		}
	}
	for _, p := range parameters {
		value, isGiven := given[p.name]
		switch {
		case !isGiven && p.required:
			return faultOf(p.name, "it is missing; send %s", p.kind)
		case isGiven && json.Unmarshal(fmt.Appendf(nil, "{%q:%s}", p.name, value), into) != nil:
			return faultOf(p.name, "%.40s will not do; send %s", value, p.kind)
		}
	}
	return nil
}

func faultOf(field, format string, args ...any) error {
	return &service.FieldError{Field: field, Problem: fmt.Sprintf("%.500s", fmt.Sprintf(format, args...))}
}
