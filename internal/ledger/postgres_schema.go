package ledger

import (
	"context"
	"crypto/sha256"
	"database/sql"
	_ "embed"
	"fmt"
	"strconv"
	"strings"
	"sync"
)

const (
	// versionMark is the comment on the table of entries, so there is no table that the signatures do not cover.
	versionMark = "proofmark ledger, version "
	// longestKey lets a path, a name and a digest fit the 2,704 bytes of one row of an index.
	longestKey = 1200
)

//go:embed postgres_catalog.sql
var postgresCatalog string

type postgresDialect struct{}

// Beside each script is what postgresCatalog gives after it, since a reader has nowhere to try the script.
var postgresMigrations = sync.OnceValue(func() (steps []migration) {
	results := embedded("migrations/postgres/*.txt")
	for i, script := range embedded("migrations/postgres/*.sql") {
		definitions := map[string]string{}
		for line := range strings.Lines(results[i]) {
			object, definition, _ := strings.Cut(strings.TrimSpace(line), ":")
			definitions[object] = definition
		}
		steps = append(steps, migration{script, func() (map[string]string, error) { return definitions, nil }})
	}
	return steps
})

func (postgresDialect) migrations() []migration { return postgresMigrations() }

func (postgresDialect) stamp(version int) string {
	return fmt.Sprintf("COMMENT ON TABLE entries IS '%s%d';", versionMark, version)
}

// key ends a long text with its digest, after a byte that no report's text has.
func (postgresDialect) key(text string) any {
	if len(text) <= longestKey {
		return blob(text)
	}
	digest := sha256.Sum256([]byte(text))
	return append([]byte(text[:longestKey-len(digest)-1]+"\xff"), digest[:]...)
}

func (postgresDialect) inspect(t *transaction) (int, map[string]string, error) {
	definitions, err := t.definitions(postgresCatalog)
	if err != nil || len(definitions) == 0 {
		return 0, nil, err
	}
	number, isMarked := strings.CutPrefix(strings.TrimSpace(definitions["mark"]), versionMark)
	delete(definitions, "mark")
	switch version, err := strconv.Atoi(number); {
	case !isMarked && definitions["index counterexamples_by_age"] != "":
		return 0, nil, &Fault{Problem: "the table entries was added, changed or dropped, or has lost its comment"}
	case !isMarked || err != nil || version < 1:
		return 0, nil, errForeign
	case version > len(postgresMigrations()):
		return 0, nil, errNewer
	default:
		return version, definitions, nil
	}
}

// checkStorage has nothing to ask: PostgreSQL shows its pages only to a superuser, through an extension.
func (postgresDialect) checkStorage(context.Context, *sql.Tx) error { return nil }
