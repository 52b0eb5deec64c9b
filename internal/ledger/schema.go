package ledger

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
)

// applicationID marks a SQLite file as a ledger, and is the key of the writers' lock in PostgreSQL. It spells "PMRK".
const applicationID = 0x504d524b

// A ledger's version is the number of these that it has had. Verify compares its tables with
// what they give, so one that has been released is never edited.
//
//go:embed migrations
var migrationFiles embed.FS

// migration is one step, with the definitions that a ledger has after it. Readers change nothing and open every
// version, so a step only adds, and a query that needs the addition must ask for the transaction's version.
type migration struct {
	script string
	schema func() (map[string]string, error)
}

func embedded(pattern string) (texts []string) {
	names, _ := fs.Glob(migrationFiles, pattern) // sorted; only a bad pattern fails
	for _, name := range names {
		text, _ := migrationFiles.ReadFile(name) // it was just listed
		texts = append(texts, string(text))
	}
	return texts
}

// migrated reads the version under the write lock, so of the processes that race only one applies each step.
func migrated(work func(*transaction) error) func(*transaction) error {
	return func(t *transaction) error {
		if err := t.requireSchema(); err != nil && !errors.Is(err, errAbsent) {
			return err
		}
		if err := t.apply(t.migrations()[t.version:]); err != nil {
			return err
		}
		return work(t)
	}
}

func (t *transaction) apply(steps []migration) error {
	for _, step := range steps {
		t.version++
		if _, err := t.tx.ExecContext(t.ctx, step.script+"\n"+t.stamp(t.version)); err != nil {
			return err
		}
		if t.version == overviewVersion {
			if err := t.fillOverview(); err != nil {
				return err
			}
		}
	}
	return nil
}

// requireSchema keeps a trigger, a view or a redefined table from changing what statements do.
func (t *transaction) requireSchema() (err error) {
	var got map[string]string
	if t.version, got, err = t.inspect(t); err != nil {
		return err
	}
	if t.version == 0 {
		return errAbsent
	}
	want, err := t.migrations()[t.version-1].schema()
	if err != nil {
		return err
	}
	for _, object := range slices.Concat(slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want))) {
		if got[object] != want[object] {
			return &Fault{Problem: fmt.Sprintf("the %.80s was added, changed or dropped", object)}
		}
	}
	return nil
}

// definitions runs a query that gives each object's name and definition.
func (t *transaction) definitions(catalog string) (map[string]string, error) {
	definitions := map[string]string{}
	var object, definition string
	err := t.query(catalog).each(func() (bool, error) {
		definitions[object] += " " + definition // never empty, as a missing one is
		return true, nil
	}, &object, &definition)
	return definitions, err
}
