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

// Untried implements lang.Candidate. So long an input is not tried, since it would refuse an idiom that most callers can afford.
func (p *program) Untried(functions []string) string {
	for _, d := range p.reachable(functions) {
		if d.SpreadLine > 0 {
			return fmt.Sprintf("%s:%d spreads items into a call, which throws a RangeError from about 120,000 of them, and no input was that long", d.file.Name, d.SpreadLine)
		}
	}
	return ""
}
