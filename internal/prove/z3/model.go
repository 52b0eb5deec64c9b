package z3

import (
	"math/big"
	"strings"

	"proofmark/internal/core/value"
)

var token = pattern(`[()]|\|[^|]*\||[^\s()|]+`)

// expression is an atom or a list.
type expression struct {
	atom  string
	items []expression
}

// readModel reads a reply to get-value, which pairs each term with its value.
func readModel(reply string) ([]value.Value, bool) {
	model, ok := parse(reply)
	values := make([]value.Value, len(model.items))
	for i, pair := range model.items {
		if len(pair.items) != 2 {
			return nil, false
		}
		if values[i], ok = pair.items[1].constant(); !ok {
			return nil, false
		}
	}
	return values, ok
}

// parse reads exactly one expression.
func parse(text string) (expression, bool) {
	open := []expression{{}}
	for _, word := range token().FindAllString(text, -1) {
		finished := expression{atom: word}
		switch {
		case word == "(":
			open = append(open, expression{})
			continue
		case word == ")" && len(open) == 1:
			return expression{}, false
		case word == ")":
			finished, open = open[len(open)-1], open[:len(open)-1]
		}
		parent := &open[len(open)-1]
		parent.items = append(parent.items, finished)
	}
	if len(open) != 1 || len(open[0].items) != 1 {
		return expression{}, false
	}
	return open[0].items[0], true
}

func (e expression) constant() (value.Value, bool) {
	if e.atom == "true" || e.atom == "false" {
		return value.OfBool(e.atom == "true"), true
	}
	sign, digits := "", e.atom
	if len(e.items) == 2 && e.items[0].atom == "-" {
		sign, digits = "-", e.items[1].atom
	}
	n, ok := new(big.Int).SetString(sign+digits, 10)
	if !ok || strings.ContainsAny(digits, "+-") {
		return value.Value{}, false
	}
	return value.OfInteger(value.Large(n)), true
}
