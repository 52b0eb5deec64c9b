package ledger

import (
	"crypto/ed25519"
	"crypto/rand"
	"database/sql"
	"encoding/hex"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"proofmark/internal/core/verdict"
	"proofmark/internal/ledger/pgtest"
)

var (
	userKey     = keyFrom("u")
	strangerKey = keyFrom("s")
	trusted     = []PublicKey{userKey.Public()}
	firstStart  = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
)

func keyFrom(letter string) *Key {
	return &Key{ed25519.NewKeyFromSeed([]byte(strings.Repeat(letter, ed25519.SeedSize)))}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t testing.TB, err error, phrase string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), phrase) {
		t.Errorf("the error is %v, want one with %q", err, phrase)
	}
}

func sourceOf(role verdict.Role, path, content string) verdict.Source {
	source := verdict.Source{Role: role, Path: path, ProjectPath: path, SHA256: verdict.Digest(content)}
	source.Fill(content)
	return source
}

// sampleRun is the nth of a series, a minute apart, in which each has a new candidate and the odd ones fail.
func sampleRun(n int) *verdict.Report {
	id := make([]byte, idLength/2)
	_, _ = rand.Read(id)
	report := &verdict.Report{
		ID: hex.EncodeToString(id), Started: firstStart.Add(time.Duration(n) * time.Minute),
		Settings: verdict.Settings{Require: verdict.Verified, BudgetSeconds: 10, RelTol: 1e-9},
		Sandbox:  "namespaces+landlock+seccomp", Runtime: "Python 3.11.7", Tools: map[string]string{"proofmark": "test"},
		Sources: []verdict.Source{
			sourceOf(verdict.RoleCandidate, "stats.py", fmt.Sprintf("def median(xs):\n    return sorted(xs)[%d]\n", n)),
			sourceOf(verdict.RoleSpec, "stats_spec.py", "def median(xs: list[int]): ...\n"),
		},
	}
	for _, kind := range []verdict.Kind{verdict.KindOracle, verdict.KindEnsures, verdict.KindLaw} {
		report.Claims = append(report.Claims, verdict.Claim{
			Subject: "median", File: "stats.py", Line: 1, Name: string(kind), Kind: kind, Status: verdict.Verified,
			Method: verdict.Differential, InputsChecked: 20_000, Scope: "list[int] where non_empty",
		})
	}
	if n%2 == 1 {
		report.Claims[0].Status = verdict.Failed
		report.Claims[0].Counterexample = &verdict.Counterexample{Call: "median([0, 1])", Expected: "0.5", Got: "1"}
		report.Recipe.Found = []verdict.Witness{witness("median", "always"), witness("median", fmt.Sprint(n))}
	}
	report.Conclude()
	return report
}

func witness(statement, arguments string) verdict.Witness {
	return verdict.Witness{Statement: statement, Arguments: []byte(arguments)}
}

func emptyLedger(t testing.TB) *Ledger {
	l, err := Locate(t.TempDir(), "")
	must(t, err)
	return l
}

func emptySharedLedger(t testing.TB) *Ledger { return ledgerAt(t, pgtest.URL(t)) }

func ledgerAt(t testing.TB, database string) *Ledger {
	l, err := Locate("", database)
	must(t, err)
	return l
}

// onBoth runs a test on an empty ledger of each kind.
func onBoth(t *testing.T, test func(*testing.T, *Ledger)) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) { test(t, emptyLedger(t)) })
	t.Run("postgres", func(t *testing.T) { test(t, emptySharedLedger(t)) })
}

// addressOf is what Locate takes.
func addressOf(l *Ledger) string {
	if s, is := l.store.(*server); is {
		return s.config.ConnString()
	}
	return l.Name()
}

func sampleLedger(t testing.TB, runs int) (*Ledger, []string) {
	l := emptyLedger(t)
	return l, addSamples(t, l, runs)
}

// addSamples returns the ids, oldest first.
func addSamples(t testing.TB, l *Ledger, runs int) (ids []string) {
	must(t, l.write(t.Context(), func(tx *transaction) error {
		end, err := tx.head()
		for n := 0; n < runs && err == nil; n++ {
			report := sampleRun(n)
			ids, err = append(ids, report.ID), tx.append(end, report, userKey)
		}
		return err
	}))
	return ids
}

func contentOf(t testing.TB, l *Ledger) []byte {
	content, err := os.ReadFile(l.Name())
	must(t, err)
	return content
}

func ledgerHolding(t testing.TB, content []byte) *Ledger {
	l := emptyLedger(t)
	must(t, l.store.(*file).prepareFolder())
	must(t, os.WriteFile(l.Name(), content, 0o644))
	return l
}

func openDirectly(t testing.TB, l *Ledger) *sql.DB {
	driver, address := "pgx", addressOf(l)
	if !l.IsShared() {
		driver, address = "sqlite", address+"?_pragma=synchronous(OFF)"
	}
	db, err := sql.Open(driver, address)
	must(t, err)
	return db
}

// edit changes a ledger as anyone with its database could.
func edit(t testing.TB, l *Ledger, statements string, args ...any) {
	t.Helper()
	db := openDirectly(t, l)
	defer db.Close()
	_, err := db.Exec(statements, args...)
	must(t, err)
}

func audit(t testing.TB, l *Ledger, kept *Checkpoint) *Audit {
	t.Helper()
	result, err := l.Verify(t.Context(), trusted, kept)
	must(t, err)
	return result
}

func wantFault(t testing.TB, result *Audit, entry int64, phrase string) {
	t.Helper()
	if result.Whole || result.Fault.Entry != entry || !strings.Contains(result.Fault.Error(), phrase) || result.Fault.Cure == "" {
		t.Errorf("the fault is %#v, want one at entry %d with %q and a cure", result.Fault, entry, phrase)
	}
}

func wantWhole(t testing.TB, result *Audit, entries int) {
	t.Helper()
	if !result.Whole || result.Entries != int64(entries) {
		t.Fatalf("%d entries passed, with the fault %v; want %d and none", result.Entries, result.Fault, entries)
	}
}
