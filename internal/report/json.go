// Package report shows a verdict to its readers: as JSON for programs, and as diagnostics for
// people. Both carry the same facts, but the diagnostics cap what is long or repeated.
package report

import (
	"encoding/json"
	"io"
)

// JSON writes a value as one indented document. It leaves <, > and & as they are, so that source
// text can be copied out of it.
func JSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
