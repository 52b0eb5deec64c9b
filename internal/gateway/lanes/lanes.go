// Package lanes holds the built-in kinds of tool: for each, a contract and an implementation that meets it.
package lanes

import (
	"embed"
	"fmt"
	"strings"
)

// Lane is one kind of tool.
type Lane struct {
	Name     string
	Function string // that the contract specifies
	Summary  string // one sentence for an agent
	Rules    string // every rule that the contract enforces, for a model
	Contract string // an ordinary spec
	Code     string // a right implementation
}

//go:embed contracts/*.py tools/*.py rules/*.txt
var files embed.FS

var catalogue = [...]struct{ name, function, summary string }{
	{"reader", "read_local_context", "Read one .txt file from under a granted folder."},
	{"sql", "run_bounded_sql", "Run one SELECT, with an optional WHERE and LIMIT, on a granted table of integers that is called rows."},
	{"api", "safe_api_call", "Fetch an HTTPS URL by GET from a granted host."},
	{"logger", "append_only_log", "Append one line to a granted log whose size is capped."},
	{"pii", "mask_pii", "Mask the email addresses and the card, social security and phone numbers in a text."},
	{"evaluator", "bounded_evaluate", "Evaluate a short integer expression with variables, parentheses and + - * //."},
}

// All returns every lane, always in the same order.
func All() []Lane {
	all := make([]Lane, len(catalogue))
	for i, entry := range catalogue {
		all[i] = Lane{
			Name: entry.name, Function: entry.function, Summary: entry.summary,
			Rules:    strings.TrimSpace(read("rules/" + entry.name + ".txt")),
			Contract: read("contracts/" + entry.name + ".py"),
			Code:     read("tools/" + entry.name + ".py"),
		}
	}
	return all
}

// Find returns the lane of a name.
func Find(name string) (Lane, error) {
	var names []string
	for _, lane := range All() {
		if lane.Name == name {
			return lane, nil
		}
		names = append(names, lane.Name)
	}
	return Lane{}, fmt.Errorf("there is no lane %q; choose one of %s", name, strings.Join(names, ", "))
}

func read(path string) string {
	text, err := files.ReadFile(path)
	if err != nil {
		panic(err) // the catalogue names a file that was not embedded
	}
	return string(text)
}
