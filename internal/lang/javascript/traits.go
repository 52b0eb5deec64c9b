package javascript

import (
	"fmt"
	"slices"

	"proofmark/internal/core/value"
)

// wholeNumbers says which whole numbers that a reference returns are meant to their last digit.
func (p *program) wholeNumbers(function string) value.Wholeness {
	own := p.reachable([]string{function})
	if slices.ContainsFunc(own, func(d definition) bool { return slices.Contains(d.Uses, "BigInt") }) {
		return value.SafeWholes
	}
	for i, found := range p.Outlines {
		if found == nil && p.units[i].format != "" { // JSON, or code that could not be read
			return value.ModestWholes
		}
		// An import may rename what it takes, and a statement that names nothing may fill a table.
		if found != nil && slices.ContainsFunc(found.Definitions, func(d definition) bool { return d.HasFractions && (i > 0 || len(d.Names) == 0) }) {
			return value.ModestWholes
		}
	}
	if len(own) == 0 || slices.ContainsFunc(own, func(d definition) bool { return d.HasFractions }) {
		return value.ModestWholes
	}
	return value.SafeFromSafe
}

const localTime = "localTime"

// caveats are faults that a check cannot see. To provoke one would refuse an idiom that most callers can afford.
var caveats = []struct {
	kind, words string
	needsSize   bool
}{
	{"spread", "spreads items into a call, which throws a RangeError from about 120,000 of them, and no input was that long", true},
	{localTime, "uses local time, and only UTC was tried", false},
	{"sharing", "fills an array with one shared object, and sharing is not compared", false},
}

// Caveats implements lang.Candidate.
func (p *program) Caveats(functions []string, isWhole bool) (found []string) {
	definitions := p.reachable(functions)
	for _, c := range caveats {
		at := slices.IndexFunc(definitions, func(d definition) bool { return d.Caveats[c.kind] > 0 })
		isProvoked := c.needsSize && isWhole || c.kind == localTime && !p.isPort // a reference can go abroad with it
		if at >= 0 && !isProvoked {
			found = append(found, fmt.Sprintf("%s:%d %s", definitions[at].file.Name, definitions[at].Caveats[c.kind], c.words))
		}
	}
	return found
}
