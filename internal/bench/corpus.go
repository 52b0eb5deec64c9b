// Package bench measures the verifier on functions whose right verdict is known.
package bench

import (
	"embed"
	"fmt"
	"path"
	"strings"

	"golang.org/x/tools/txtar"

	"proofmark/internal/core/verdict"
)

const (
	candidateFile = "candidate.py"
	specFile      = "spec.py"
)

// Label is what is known of a case beforehand.
type Label string

// The labels.
const (
	Wrong Label = "wrong"
	Right Label = "right"
	// Unlabelled is a published solution. Many differ from their oracle on inputs that their authors
	// never tried, so refuting one is neither a catch nor a false alarm.
	Unlabelled Label = "unlabelled"
)

// Case is a candidate, its spec, and the label that the verifier is never shown.
type Case struct {
	Name      string
	Family    string
	Label     Label
	Candidate string
	Spec      string
}

//go:embed corpus/*.txtar
var corpus embed.FS

// Corpus returns the built-in cases in order of name.
func Corpus() ([]Case, error) {
	entries, err := corpus.ReadDir("corpus")
	if err != nil {
		return nil, fmt.Errorf("reading the built-in corpus: %w", err)
	}
	cases := make([]Case, len(entries))
	for i, entry := range entries {
		text, err := corpus.ReadFile(path.Join("corpus", entry.Name()))
		if err != nil {
			return nil, fmt.Errorf("reading the built-in corpus: %w", err)
		}
		cases[i] = plantedCase(strings.TrimSuffix(entry.Name(), ".txtar"), txtar.Parse(text))
	}
	return cases, nil
}

func plantedCase(name string, archive *txtar.Archive) Case {
	family, _, _ := strings.Cut(name, "_")
	c := Case{Name: name, Family: family, Label: Right}
	if strings.HasPrefix(string(archive.Comment), "want: "+string(verdict.Failed)) {
		c.Label = Wrong
	}
	for _, file := range archive.Files {
		switch file.Name {
		case candidateFile:
			c.Candidate = string(file.Data)
		case specFile:
			c.Spec = string(file.Data)
		}
	}
	return c
}
