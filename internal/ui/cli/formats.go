package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"proofmark/internal/core/verdict"
	"proofmark/internal/report"
	"proofmark/internal/service"
)

type format string

const (
	formatText     format = "text"
	formatJSON     format = "json"
	formatMarkdown format = "markdown"
	formatJUnit    format = "junit"
	formatSARIF    format = "sarif"
	formatGitHub   format = "github"
	formatInToto   format = "intoto"
	formatPatch    format = "patch"
)

var formatNames = []string{"text", "json", "markdown", "junit", "sarif", "github", "intoto", "patch"}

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
	if !slices.Contains(formatNames, strings.ToLower(name)) {
		return "", fmt.Errorf("%q is not a format; use one of %s", name, strings.Join(formatNames, ", "))
	}
	return format(strings.ToLower(name)), nil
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
	switch f {
	case formatJSON:
		return report.JSON(w, result)
	case formatMarkdown:
		return report.Markdown(w, result)
	case formatJUnit:
		return report.JUnit(w, result)
	case formatSARIF:
		return report.SARIF(w, result)
	case formatGitHub:
		return report.GitHub(w, result)
	case formatPatch:
		return report.Patch(w, result)
	case formatInToto:
		return signer.WriteBundle(w, result)
	default:
		return report.Text(w, result, options)
	}
}
