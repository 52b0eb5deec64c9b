// Package export writes a report in a format that is chosen by name, for every front end.
package export

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"proofmark/internal/core/verdict"
	"proofmark/internal/ledger"
	"proofmark/internal/report"
	"proofmark/internal/service"
)

// Format is a way to write a report.
type Format string

// The formats.
const (
	Text     Format = "text"
	JSON     Format = "json"
	Markdown Format = "markdown"
	JUnit    Format = "junit"
	SARIF    Format = "sarif"
	GitHub   Format = "github"
	InToto   Format = "intoto"
	Patch    Format = "patch"
)

// Names lists the formats.
func Names() []string {
	return []string{"text", "json", "markdown", "junit", "sarif", "github", "intoto", "patch"}
}

// Parse takes a name in any case.
func Parse(name string) (Format, error) {
	if !slices.Contains(Names(), strings.ToLower(name)) {
		return "", fmt.Errorf("%.60q is not a format; use one of %s", name, strings.Join(Names(), ", "))
	}
	return Format(strings.ToLower(name)), nil
}

// MediaType has no parameters. Every format is in UTF-8.
func (f Format) MediaType() string {
	switch f {
	case JSON:
		return "application/json"
	case Markdown:
		return "text/markdown"
	case JUnit:
		return "application/xml"
	case SARIF:
		return "application/sarif+json"
	case InToto:
		return "application/vnd.dsse.envelope.v1+json"
	default:
		return "text/plain"
	}
}

// Write is for a report that was just made by the signer.
func (f Format) Write(w io.Writer, result *verdict.Report, signer *service.Service, options report.Options) error {
	switch f {
	case JSON:
		return report.JSON(w, result)
	case Markdown:
		return report.Markdown(w, result)
	case JUnit:
		return report.JUnit(w, result)
	case SARIF:
		return report.SARIF(w, result)
	case GitHub:
		return report.GitHub(w, result)
	case Patch:
		return report.Patch(w, result)
	case InToto:
		return signer.WriteBundle(w, result)
	default:
		return report.Text(w, result, options)
	}
}

// WriteRecorded gives a run's JSON as it was signed, which may have other fields than a report has now.
func (f Format) WriteRecorded(w io.Writer, run *ledger.Run, signer *service.Service, options report.Options) error {
	switch f {
	case InToto:
		return signer.ExportBundle(w, run)
	case JSON:
		stored, err := run.JSON()
		if err != nil {
			return err
		}
		return report.JSON(w, stored)
	default:
		return f.Write(w, run.Report, signer, options)
	}
}
