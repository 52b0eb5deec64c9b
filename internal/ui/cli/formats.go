package cli

import (
	"strings"

	"proofmark/internal/ui/export"
)

type format = export.Format

const (
	formatText     = export.Text
	formatJSON     = export.JSON
	formatMarkdown = export.Markdown
	formatJUnit    = export.JUnit
	formatSARIF    = export.SARIF
	formatInToto   = export.InToto
	formatPatch    = export.Patch
)

var formatNames = export.Names()

// endings has the longer ones first.
var endings = []struct {
	ending string
	format format
}{
	{".intoto.json", formatInToto}, {".intoto.jsonl", formatInToto}, {".intoto", formatInToto},
	{".sarif.json", formatSARIF}, {".sarif", formatSARIF},
	{".json", formatJSON}, {".md", formatMarkdown}, {".xml", formatJUnit}, {".txt", formatText},
	{".patch", formatPatch}, {".diff", formatPatch},
}

// formatOf returns the format that a file's name suggests, or "".
func formatOf(path string) format {
	for _, known := range endings {
		if strings.HasSuffix(strings.ToLower(path), known.ending) {
			return known.format
		}
	}
	return ""
}
