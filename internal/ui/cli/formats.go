package cli

import (
	"io"
	"strings"

	"proofmark/internal/core/verdict"
	"proofmark/internal/report"
	"proofmark/internal/service"
	"proofmark/internal/ui/export"
)

type format export.Format

const (
	formatText     = format(export.Text)
	formatJSON     = format(export.JSON)
	formatMarkdown = format(export.Markdown)
	formatJUnit    = format(export.JUnit)
	formatSARIF    = format(export.SARIF)
	formatInToto   = format(export.InToto)
	formatPatch    = format(export.Patch)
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

func parseFormat(name string) (format, error) {
	chosen, err := export.Parse(name)
	return format(chosen), err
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

func (f format) write(w io.Writer, result *verdict.Report, signer *service.Service, options report.Options) error {
	return export.Format(f).Write(w, result, signer, options)
}
