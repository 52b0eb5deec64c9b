package ledger

import (
	"cmp"
	"slices"
	"strconv"

	"proofmark/internal/core/verdict"
)

// What this file derives from a report is stored for look-up, and Verify derives it again.

func statusLabel(status verdict.Status) string { return "status " + string(status) }
func acceptedLabel(accepted bool) string       { return "accepted " + strconv.FormatBool(accepted) }
func subjectLabel(name string) string          { return "subject " + name }
func basisLabel(key string) string             { return "basis " + key }
func fileLabel(path string) string             { return "file " + path }

// pathOf is the name under which a source is looked up.
func pathOf(source *verdict.Source) string { return cmp.Or(source.ProjectPath, source.Path) }

// fileOf names the candidate, even of a run that read no source.
func fileOf(report *verdict.Report) string {
	if report.Project != nil {
		return "."
	}
	if candidate := report.Named(verdict.RoleCandidate); candidate != nil {
		return pathOf(candidate)
	}
	if len(report.Subjects) > 0 {
		return report.Subjects[0].File
	}
	return ""
}

func labelsOf(report *verdict.Report) []string {
	labels := []string{statusLabel(report.Status), acceptedLabel(report.Accepted)}
	for _, subject := range report.Subjects {
		labels = append(labels, subjectLabel(subject.Name))
	}
	if !report.IsOfStranger() { // whose paths need not be this project's files
		labels = append(labels, fileLabel(fileOf(report)))
		for _, source := range report.Sources {
			labels = append(labels, fileLabel(pathOf(&source)))
		}
	}
	if basis := report.Recipe.Basis; basis != nil {
		labels = append(labels, basisLabel(basis.Key))
	}
	slices.Sort(labels)
	return slices.Compact(labels)
}

type counterexampleKey struct{ file, statement, sha256 string }

func roleAndPath(role verdict.Role, path string) string { return string(role) + " " + path }

// counterexamplesOf files each one under both the candidate and the spec, or of a change under the file of its subject.
func counterexamplesOf(report *verdict.Report) map[counterexampleKey][]byte {
	filed := map[counterexampleKey][]byte{}
	if report.Recipe.Sealed { // its files only share their names with the project's
		return filed
	}
	if report.Change != nil && !report.IsOfStranger() {
		for _, witness := range report.Recipe.Found {
			for _, claim := range report.Claims {
				if claim.Counterexample != nil && (claim.Subject == witness.Statement || claim.Name == witness.Statement) {
					filed[counterexampleKey{roleAndPath(verdict.RoleCandidate, claim.File), witness.Statement, verdict.Digest(string(witness.Arguments))}] = witness.Arguments
				}
			}
		}
		return filed
	}
	for _, role := range []verdict.Role{verdict.RoleCandidate, verdict.RoleSpec} {
		source := report.Named(role)
		for _, witness := range report.Recipe.Found {
			if source != nil && !report.IsOfStranger() {
				key := counterexampleKey{roleAndPath(role, pathOf(source)), witness.Statement, verdict.Digest(string(witness.Arguments))}
				filed[key] = witness.Arguments
			}
		}
	}
	return filed
}

const labelsAtOnce = 16

func (t *transaction) keys(labels []string) (args []any) {
	for _, label := range labels {
		args = append(args, t.key(label))
	}
	return args
}

func (t *transaction) positionAndKeys(position int64, labels []string) []any {
	return append([]any{position}, t.keys(labels)...)
}

// labelsFor is what tables of this version list an entry under.
func (t *transaction) labelsFor(stored *record) []string {
	labels := stored.labels(stored.Report)
	if t.hasOverview() {
		labels = append(labels, wordLabels(labels)...)
	}
	return labels
}

func (t *transaction) storeLabels(position int64, all []string) error {
	for labels := range slices.Chunk(all, labelsAtOnce) {
		args := t.positionAndKeys(position, labels)
		if err := t.exec("INSERT INTO labels (position, label) VALUES "+repeated("($1, $%d)", 2, len(args)), args...); err != nil {
			return err
		}
	}
	return nil
}

// index stores what follows from the next entry, and adds it to the totals of those before it.
func (t *transaction) index(totals *Totals, stored *record, counterexamples map[counterexampleKey][]byte) error {
	totals.add(stored.Report)
	position := totals.Runs
	if err := t.storeTotals(*totals); err != nil {
		return err
	}
	if err := t.storeLabels(position, t.labelsFor(stored)); err != nil {
		return err
	}
	for key, arguments := range counterexamples {
		err := t.exec(`INSERT INTO counterexamples (file, statement, sha256, position, arguments) VALUES ($1, $2, $3, $4, $5)
			ON CONFLICT (file, statement, sha256) DO UPDATE SET position = excluded.position`,
			t.key(key.file), t.key(key.statement), key.sha256, position, blob(arguments))
		if err != nil {
			return err
		}
	}
	return nil
}
