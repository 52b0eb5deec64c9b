package broker

import (
	"encoding/json"
	"fmt"
	"strings"
)

// A lane is what the broker knows of one kind of tool.
type lane struct {
	fields   []field  // what an agent may send; nil leaves that to the tool's own spec
	grants   []string // the grants that it uses
	needs    string   // the grant without which it refuses every call, if any
	open     func(Grants, Options) (server, error)
	describe func(Grants) string
}

func (l lane) lacksGrant(g Grants) bool { return l.needs != "" && len(g[l.needs]) == 0 }

const touchesNothing = "It touches no file, database or network."

func findLane(name string) (lane, bool) {
	switch name {
	case "reader":
		return lane{
			fields: []field{{name: "requested_path", about: "The path of a .txt file, relative to the granted folder."}},
			grants: []string{keyBaseDir, keyMaxBytes}, needs: keyBaseDir, open: newReader,
			describe: func(g Grants) string {
				return fmt.Sprintf("It reads UTF-8 .txt files of at most %d bytes under %s.", g.contentCap(), g.one(keyBaseDir))
			},
		}, true
	case "sql":
		return lane{
			fields: []field{{name: "query", about: "SELECT * or columns FROM rows [WHERE column op integer] [LIMIT n], where op is one of = < <= > >=."}},
			grants: []string{keyDatabase, keyTable}, needs: keyDatabase, open: newTable,
			describe: func(g Grants) string {
				return fmt.Sprintf("It reads the table %q, which a query calls rows. Only its integer columns are visible, even to SELECT *.", g.one(keyTable))
			},
		}, true
	case "api":
		return lane{
			fields: []field{
				{name: "url", about: "An https:// URL on a granted host."},
				{name: "method", about: "Only GET is allowed.", fallback: `"GET"`},
			},
			grants: []string{keyHost, keyMaxBytes}, needs: keyHost, open: newFetcher,
			describe: func(g Grants) string {
				return fmt.Sprintf("It sends HTTPS GET requests to %s, and returns UTF-8 bodies of at most %d bytes.", strings.Join(g[keyHost], ", "), g.contentCap())
			},
		}, true
	case "logger":
		return lane{
			fields: []field{{name: "new_entry", about: "One line to append, without CR, LF or NUL."}},
			grants: []string{keyLog, keyMaxBytes}, needs: keyLog, open: newLogger,
			describe: func(g Grants) string {
				return fmt.Sprintf("It appends to %s, which may grow to %d bytes, and returns the whole log.", g.one(keyLog), g.logCap())
			},
		}, true
	case "pii":
		return lane{
			fields:   []field{{name: "text", about: "The text to mask."}},
			open:     func(Grants, Options) (server, error) { return masker{}, nil },
			describe: func(Grants) string { return touchesNothing },
		}, true
	case "evaluator":
		return lane{
			fields: []field{
				{name: "expression", about: "Integers, variables, parentheses, unary minus and + - * //."},
				{name: "variables", about: "The integer value of each variable.", integers: true, fallback: `{}`},
			},
			grants: []string{keyMaxNodes},
			open:   func(g Grants, _ Options) (server, error) { return evaluator{maxNodes: g.nodeCap()}, nil },
			describe: func(g Grants) string {
				return fmt.Sprintf("%s An expression may have %d syntax nodes.", touchesNothing, g.nodeCap())
			},
		}, true
	}
	return lane{}, false
}

// Describe tells an agent what a tool of this lane may touch. It is empty for an unknown lane.
func Describe(laneName string, g Grants) string {
	l, known := findLane(laneName)
	switch {
	case !known:
		return ""
	case l.lacksGrant(g):
		return fmt.Sprintf("It has no %s grant, so it refuses every call.", l.needs)
	}
	return l.describe(g)
}

// Schema is the JSON Schema of a lane's request. Without a lane it allows any object.
func Schema(laneName string) json.RawMessage {
	l, _ := findLane(laneName)
	if l.fields == nil {
		return json.RawMessage(`{"type":"object"}`)
	}
	var properties, required []string
	for _, f := range l.fields {
		property := `"type":"string"`
		if f.integers {
			property = `"type":"object","additionalProperties":{"type":"integer"}`
		}
		if f.fallback == "" {
			required = append(required, string(encodeText(f.name)))
		} else {
			property += `,"default":` + f.fallback
		}
		properties = append(properties, fmt.Sprintf(`%s:{%s,"description":%s}`, encodeText(f.name), property, encodeText(f.about)))
	}
	return fmt.Appendf(nil, `{"type":"object","properties":{%s},"required":[%s],"additionalProperties":false}`,
		strings.Join(properties, ","), strings.Join(required, ","))
}
