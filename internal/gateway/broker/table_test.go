package broker

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"
)

func newDatabase(t testing.TB, script string) (string, *sql.DB) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "data.db")
	db, err := sql.Open("sqlite", path+"?_pragma=synchronous(OFF)")
	must(t, err)
	t.Cleanup(func() { db.Close() })
	_, err = db.Exec(script)
	must(t, err)
	return path, db
}

func allRows(_ context.Context, arguments map[string]any) (json.RawMessage, error) {
	return json.Marshal(arguments["rows"])
}

const (
	people = `CREATE TABLE people(z INTEGER, name TEXT, a BIGINT, score REAL); CREATE INDEX covering ON people(a, z);
		INSERT INTO people VALUES (1, 's3cret', 9223372036854775807, 0.5), (2, NULL, -5, NULL), (3, '', 7, 1);
		CREATE TABLE private(z INT); INSERT INTO private VALUES (99);`
	peopleRows = `[{"z":1,"a":9223372036854775807},{"z":2,"a":-5},{"z":3,"a":7}]`
	counting   = `WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c)`
)

func TestTableWithHostileTools(t *testing.T) {
	path, db := newDatabase(t, people)
	b, request := open(t, "sql", "database="+path, "table=PEOPLE"), one("query", "DROP TABLE people")
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			wantResult(t, b, request, expecting(t, `{"query":"DROP TABLE people","rows":`+peopleRows+`}`, allRows), peopleRows)
		})
	}
	group.Wait()
	for _, answer := range []string{`[]`, `[{"a":-5,"z":2}]`, `[{"z":1},{"z":3}]`} {
		wantResult(t, b, request, answering(answer), answer)
	}
	for _, answer := range []string{
		`[{"z":99}]`, `[{"z":1,"a":-5}]`, `[{"a":9223372036854775806}]`, `[{"z":1},{"z":1}]`, `[{"z":3},{"z":1}]`,
		`[{"z":1},{"a":-5}]`, `[{"z":1},{"z":2,"a":-5}]`, `[{"name":"s3cret"}]`, `[{"other":1}]`, `[{"z":99,"z":1}]`,
		`[{"z":1.0}]`, `[{"z":"1"}]`, `[{"z":true}]`, `[{}]`, `[null]`, `[[1]]`, `{"z":1}`, `null`, `[] []`, ``,
	} {
		wantRefusal(t, b, request, answering(answer), "withheld")
	}
	wantDeclined(t, b, request)

	if _, err := b.server.(*table).db.Exec("PRAGMA query_only=OFF; DELETE FROM people"); err == nil {
		t.Error("the broker's connection can write")
	}
	_, err := db.Exec("DELETE FROM people WHERE z < 3")
	must(t, err)
	wantResult(t, b, request, allRows, `[{"z":3,"a":7}]`)
	_, err = db.Exec("DROP TABLE people")
	must(t, err)
	wantRefusal(t, b, request, uncalled(t), "no table or view")
}

func TestKindsOfTable(t *testing.T) {
	path, _ := newDatabase(t, people+`
		CREATE TABLE "x""; DROP TABLE private; --"("a""b" INT); INSERT INTO "x""; DROP TABLE private; --" VALUES (4);
		CREATE TABLE granted(n, twice INT AS (n * 2)); INSERT INTO granted VALUES (2);
		CREATE VIEW shadowed AS SELECT n + 1 AS m FROM granted;
		CREATE VIEW ordered AS SELECT z FROM people ORDER BY z DESC;
		CREATE TABLE keyed(k INT PRIMARY KEY) WITHOUT ROWID; INSERT INTO keyed VALUES (2), (1);
		CREATE TABLE empty(n INT);
		CREATE TABLE nulls(n INT); INSERT INTO nulls VALUES (1), (NULL);
		CREATE TABLE mixed(n INT); INSERT INTO mixed VALUES ('s3cret');
		CREATE TABLE halves(n INT); INSERT INTO halves VALUES (1.5);
		CREATE VIEW failing AS SELECT json_extract('{}', name) AS n FROM people;
		CREATE VIEW endless AS `+counting+` SELECT n FROM c;
		CREATE VIEW wide AS `+counting+fmt.Sprintf(` SELECT n AS n%0200d FROM c LIMIT 9000;`, 0)+`
		CREATE VIEW stalling AS `+counting+` SELECT n FROM c WHERE n = 1;`)
	odd := filepath.Join(filepath.Dir(path), "a?mode=rw#%41.db")
	must(t, os.Link(path, odd))
	grant := func(name string) *Broker { return open(t, "sql", "database="+odd, "table="+name) }
	for name, rows := range map[string]string{
		`x"; DROP TABLE private; --`: `[{"a\"b":4}]`, "granted": `[{"n":2,"twice":4}]`, "shadowed": `[{"m":3}]`,
		"ordered": `[{"z":3},{"z":2},{"z":1}]`, "keyed": `[{"k":1},{"k":2}]`, "empty": `[]`,
	} {
		wantResult(t, grant(name), one("query", ""), allRows, rows)
	}
	for name, cause := range map[string]string{
		"nulls": "non-integer", "mixed": "non-integer", "halves": "non-integer",
		"failing": "cannot be read", "endless": "over 10000 rows", "wide": "bytes as JSON",
	} {
		wantRefusal(t, grant(name), one("query", ""), uncalled(t), cause)
	}
	stalling := grant("stalling")
	stalling.server.(*table).timeout = 50 * time.Millisecond
	wantRefusal(t, stalling, one("query", ""), uncalled(t), "not read within")
}

func BenchmarkTable(b *testing.B) {
	path, _ := newDatabase(b, people)
	broker := open(b, "sql", "database="+path, "table=people")
	for b.Loop() {
		wantResult(b, broker, []byte(`{"query":"SELECT * FROM rows"}`), answering(peopleRows), peopleRows)
	}
}
