// Package bench measures the verifier on functions whose right verdict is known.
package bench

import (
	"embed"
	"io/fs"

	"proofmark/internal/lang"
)

const (
	candidateStem = "candidate"
	specStem      = "spec"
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
	// The names of those two, if they are not Python's, and any other files by name.
	CandidateFile, SpecFile string
	Others                  map[string]string

	Function string       // if set, the only one that is checked
	Options  lang.Options // what a plain reference is checked with, beyond the bench's settings
	// IsPasted has a refusal tried again with the language's own tools.
	IsPasted bool
	// Control names an earlier case, of the reference against itself. If that is refused, refusing this one says nothing.
	Control string
}

//go:embed corpus/*.txtar
var corpus embed.FS

// Corpus returns the built-in cases in order of name.
func Corpus() ([]Case, error) {
	files, _ := fs.Sub(corpus, "corpus") // it fails only for a bad name
	return casesIn(files, "the built-in corpus")
}
