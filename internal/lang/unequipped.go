package lang

import (
	"errors"

	"proofmark/internal/core/value"
)

// Unequipped is embedded by a Candidate whose language lacks doctests, mutants, invariants and written tests.
type Unequipped struct{}

// HiddenFile implements Candidate.
func (Unequipped) HiddenFile([]string) string { return "" }

// Caveats implements Candidate.
func (Unequipped) Caveats([]string, bool) []string { return nil }

// Doctests implements Candidate.
func (Unequipped) Doctests() ([]Doctest, error) { return nil, nil }

// Drafts implements Candidate.
func (Unequipped) Drafts() []Draft { return nil }

// CanTest implements Candidate.
func (Unequipped) CanTest(*Test) bool { return false }

// Violations implements Candidate.
func (Unequipped) Violations([]string) ([]Violation, error) {
	return nil, errors.New("the invariants can be checked only in Python")
}

// Mutants implements Candidate.
func (Unequipped) Mutants([]string, map[string][]Sample) (Mutants, error) {
	return Mutants{}, errors.New("bugs can be planted only in Python")
}

// WriteTests implements Candidate.
func (Unequipped) WriteTests(Suite) (string, int, error) {
	return "", 0, errors.New("tests can be written only for Python")
}

// Scriptless is embedded by a Notation whose language has no classes for a spec to name or to make calls on.
type Scriptless struct{}

// Lines implements Notation.
func (Scriptless) Lines(value.Value, []value.Value) ([]string, Setup) { return nil, Setup{} }

// Lacks implements Notation.
func (Scriptless) Lacks() []string { return nil }
