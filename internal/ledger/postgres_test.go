package ledger

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"proofmark/internal/ledger/pgtest"
	"proofmark/internal/testneed"
)

func databaseOf(l *Ledger) string { return l.store.(*server).config.Database }

func wantNoPassword(t *testing.T, text any) {
	t.Helper()
	if said := fmt.Sprint(text); strings.Contains(said, "hun") || strings.Contains(said, "ter2") || strings.Contains(said, "\n") {
		t.Errorf("%q holds a piece of the password, or is not one line", said)
	}
}

func TestABadURLIsRefusedAndNotRepeated(t *testing.T) {
	for url, cause := range map[string]string{
		"mysql://me:hunter2@db/runs":                            "not a PostgreSQL URL",
		" postgres://me:hunter2@db/runs":                        "not a PostgreSQL URL",
		"postgres:/me:hunter2@db/runs":                          "not a PostgreSQL URL",
		"host=db password = hunter2":                            "not a PostgreSQL URL",
		"postgres://me:hun@ter2@db/runs":                        "ambiguous",
		"postgres://me:12/hunter2@db/runs":                      "ambiguous",
		"postgres://db:5432?password=hun@ter2":                  "ambiguous",
		"postgres://me:hun%ter2@db/runs":                        "bad port, option or escape",
		"postgres://me:hunter2/runs":                            "bad port, option or escape",
		"postgres://me:hunter2@db/runs?sslmode=maybe":           "bad port, option or escape",
		"postgres://me:hunter2@db/runs?sslrootcert=missing.pem": "cannot be read",
	} {
		_, err := Locate("", url)
		wantError(t, err, cause)
		wantNoPassword(t, err)
	}
	for _, url := range []string{"postgres://me:hun%40ter2@db/runs?port=6432", "postgresql://db:6432/runs?password=hunter2&sslpassword=hunter2"} {
		if l := ledgerAt(t, url); l.Name() != "postgres://db:6432/runs" || !l.IsShared() || l.Files() != nil {
			t.Errorf("%s is named %s, with the files %v", url, l.Name(), l.Files())
		}
	}
}

func TestAServersRefusalIsExplained(t *testing.T) {
	owner := emptySharedLedger(t)
	user := "writer_" + databaseOf(owner)
	edit(t, owner, "CREATE ROLE "+user+" LOGIN PASSWORD 'hunter2'; REVOKE CREATE ON SCHEMA public FROM PUBLIC")
	url := strings.Replace(addressOf(owner), "postgres@", user+":hunter2@", 1)
	for url, cause := range map[string]string{
		url: "permission denied",
		strings.Replace(url, "hunter2", "hunter22", 1): "refused the user or the password",
		url + "&dbname=missing":                        "no such database",
		url + "&search_path=missing":                   "names no schema",
		url + "&ter2=x":                                "does not know one of the URL's options",
		url + "&default_transaction_read_only=on":      "read-only",
	} {
		err := ledgerAt(t, url).Append(t.Context(), sampleRun(0), userKey)
		wantError(t, err, cause)
		if wantNoPassword(t, err); errors.Is(err, ErrUnavailable) {
			t.Errorf("%v is said to be passing", err)
		}
	}

	// These are the rights that docs/ledger.md gives.
	addSamples(t, owner, 2)
	edit(t, owner, "GRANT SELECT, INSERT ON entries, sources, labels, counterexamples, totals TO "+user+"; GRANT UPDATE (position) ON counterexamples TO "+user)
	must(t, ledgerAt(t, url).Append(t.Context(), sampleRun(3), userKey))
	wantWhole(t, audit(t, ledgerAt(t, url), nil), 3)
}

func TestAServerThatNeverAnswersIsGivenUp(t *testing.T) {
	t.Parallel()
	mute, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer mute.Close()
	_, err = ledgerAt(t, fmt.Sprintf("postgres://me:hunter2@%s/runs?connect_timeout=1", mute.Addr())).Verify(t.Context(), trusted, nil)
	wantError(t, err, "did not answer in time")
	if wantNoPassword(t, err); !errors.Is(err, ErrUnavailable) {
		t.Errorf("%v is not said to be passing", err)
	}
}

func TestALedgerOutlivesItsServersCrash(t *testing.T) {
	t.Parallel()
	cluster := pgtest.Start(t)
	l := ledgerAt(t, strings.Replace(cluster.URL(t), "postgres@", "postgres:hunter2@", 1))
	edit(t, l, "ALTER DATABASE "+databaseOf(l)+" SET synchronous_commit = off")
	db := connect(t, l)
	must(t, l.Append(t.Context(), sampleRun(0), userKey))
	must(t, cluster.Restart())
	wantWhole(t, audit(t, l, nil), 1)
	must(t, appendIn(t, l, db, sampleRun(1)))

	tx, err := db.BeginTx(t.Context(), nil)
	must(t, err)
	must(t, cluster.Stop())
	_, unread := l.Verify(t.Context(), trusted, nil)
	wantError(t, unread, "cannot be reached")
	for _, err := range []error{unread, l.AppendIn(t.Context(), tx, sampleRun(2), userKey), l.Append(t.Context(), sampleRun(2), userKey)} {
		if wantNoPassword(t, err); !errors.Is(err, ErrUnavailable) {
			t.Errorf("with the server down the error is %v", err)
		}
	}
	_ = tx.Rollback()
	must(t, cluster.Resume())
	wantWhole(t, audit(t, l, nil), 2)
}

func TestCallsShareAConnection(t *testing.T) {
	url, sessions := pgtest.URL(t), map[int]bool{}
	for range 5 {
		must(t, ledgerAt(t, url).write(t.Context(), func(tx *transaction) error {
			var session int
			_, err := tx.query("SELECT pg_backend_pid()").first(&session)
			sessions[session] = true
			return err
		}))
	}
	if len(sessions) != 1 {
		t.Errorf("five calls took %d connections", len(sessions))
	}
}

func TestAWriterThatWaitsForTheLockCanBeInterrupted(t *testing.T) {
	l := emptySharedLedger(t)
	must(t, l.write(t.Context(), func(*transaction) error {
		ctx, cancel := context.WithCancel(t.Context())
		defer time.AfterFunc(100*time.Millisecond, cancel).Stop()
		if err := l.Append(ctx, sampleRun(0), userKey); !errors.Is(err, context.Canceled) {
			t.Errorf("the second writer gives %v", err)
		}
		return nil
	}))
	wantWhole(t, audit(t, l, nil), 0)
}

func TestADatabaseThatIsNotOursIsRefused(t *testing.T) {
	l := emptySharedLedger(t)
	refused := func(cause string) {
		t.Helper()
		_, unread := l.Verify(t.Context(), trusted, nil)
		_, unconnected := l.Connect(t.Context())
		for _, err := range []error{unread, unconnected, l.Append(t.Context(), sampleRun(0), userKey)} {
			wantError(t, err, cause)
			wantError(t, err, l.Name())
		}
	}
	edit(t, l, "CREATE TABLE customers (name TEXT)")
	refused("another program's")
	edit(t, l, "ALTER TABLE customers RENAME TO entries; CREATE SCHEMA own")
	refused("another program's")

	beside := ledgerAt(t, addressOf(l)+"&search_path=own")
	addSamples(t, beside, 2)
	wantWhole(t, audit(t, beside, nil), 2)

	edit(t, l, "COMMENT ON TABLE entries IS '"+versionMark+"99'")
	refused("a newer proofmark made it")
}

// In this locale digits sort as numbers, so 123… is not between 12 and 12g.
func TestALocaleChangesNoLookUp(t *testing.T) {
	first := emptySharedLedger(t)
	name, db := databaseOf(first)+"_numeric", openDirectly(t, first)
	defer db.Close()
	if _, err := db.Exec("CREATE DATABASE " + name + " TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en-u-kn-true'"); err != nil {
		testneed.Missing(t, "this needs PostgreSQL 15 with ICU: %v", err)
	}
	l, report := ledgerAt(t, addressOf(first)+"&dbname="+name), sampleRun(1)
	report.ID = "123" + report.ID[3:]
	report.Recipe.Found = append(report.Recipe.Found, witness("Z", "1"), witness("a", "1"), witness("f10", "1"), witness("f9", "1"))
	must(t, l.Append(t.Context(), report, userKey))
	_, err := l.Find(t.Context(), "12", trusted)
	must(t, err)
	earlier, err := l.Earlier(t.Context(), "stats.py", "")
	if must(t, err); len(earlier) != 6 {
		t.Errorf("the counterexamples are %s", earlier)
	}
}
