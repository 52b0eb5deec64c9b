package ledger

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/mod/sumdb/tlog"

	"proofmark/internal/core/verdict"
)

func TestARunComesBackAsItWasRecorded(t *testing.T) {
	onBoth(t, func(t *testing.T, l *Ledger) {
		if !l.IsShared() {
			l = ledgerAt(t, filepath.Join(t.TempDir(), "odd #name% & more", "runs.db"))
		}
		want := sampleRun(1)
		want.Sources = append(want.Sources, sourceOf(verdict.RoleCandidate, "empty.py", ""), sourceOf(verdict.RoleSpec, "latin.py", "# \xe9\x00\r\n"))
		must(t, l.Append(t.Context(), want, userKey))
		got, err := l.Find(t.Context(), strings.ToUpper(want.ID[:5]), trusted)
		must(t, err)
		if !reflect.DeepEqual(got.Report, want) {
			t.Errorf("got %+v, want %+v", got.Report, want)
		}
		wantWhole(t, audit(t, l, nil), 1)
	})
}

func TestNamesThatJSONChangesStillVerify(t *testing.T) {
	onBoth(t, func(t *testing.T, l *Ledger) {
		report := sampleRun(1)
		report.Sources[0].ProjectPath, report.Subjects[0].Name = "caf\xe9.py", "nul\x00name"
		must(t, l.Append(t.Context(), report, userKey))
		wantWhole(t, audit(t, l, nil), 1)
	})
}

func TestAnyNameCanBeLookedUp(t *testing.T) {
	onBoth(t, func(t *testing.T, l *Ledger) {
		var long string // and incompressible
		for len(long) < 9000 {
			long += rand.Text()
		}
		names := []string{"nul\x00a", "nul\x00b", `back\x41\`, "'; DROP TABLE labels; --", "é", long + "a", long + "b"}
		for n, name := range names {
			report := sampleRun(2*n + 1)
			report.Sources[0].ProjectPath, report.Subjects[0].Name = name, name
			report.Recipe.Found = []verdict.Witness{witness(name, "1"), witness(name+"2", "2")}
			must(t, l.Append(t.Context(), report, userKey))
		}
		crowded := sampleRun(0)
		for n := range 2 * labelsAtOnce {
			crowded.Subjects = append(crowded.Subjects, verdict.Subject{Name: fmt.Sprint("f", n)})
		}
		must(t, l.Append(t.Context(), crowded, userKey))
		wantWhole(t, audit(t, l, nil), len(names)+1)
		for n, name := range append(names, "caf\xe9") {
			runs, _, err := l.List(t.Context(), Filter{Subject: name, File: name})
			must(t, err)
			earlier, err := l.Earlier(t.Context(), name, "")
			must(t, err)
			if n == len(names) && len(runs)+len(earlier) > 0 || n < len(names) && (len(runs) != 1 || runs[0].Entry != int64(n+1) || len(earlier) != 2) {
				t.Errorf("%.20q has %d runs and %d counterexamples", name, len(runs), len(earlier))
			}
		}
	})
}

func TestAListGoesOnPastAPage(t *testing.T) {
	onBoth(t, func(t *testing.T, l *Ledger) {
		addSamples(t, l, 2*maxPage+2)
		for filter, want := range map[Filter]int{{}: 2*maxPage + 2, {Status: verdict.Failed}: maxPage + 1, {Limit: maxPage}: maxPage} {
			runs, more, err := l.List(t.Context(), filter)
			runs = slices.CompactFunc(runs, func(a, b Summary) bool { return a.Entry == b.Entry })
			if must(t, err); len(runs) != want || more != (filter.Limit > 0) {
				t.Errorf("%+v lists %d with more = %v, want %d", filter, len(runs), more, want)
			}
		}
	})
}

func TestAReaderSeesOneSnapshot(t *testing.T) {
	onBoth(t, func(t *testing.T, l *Ledger) {
		addSamples(t, l, 2)
		must(t, l.read(t.Context(), func(tx *transaction) error {
			must(t, l.Append(t.Context(), sampleRun(3), userKey))
			reader := &auditor{transaction: tx, trusted: trusted}
			if must(t, reader.walk(t.Context())); reader.last.Size != 2 {
				t.Errorf("the reader sees %d entries", reader.last.Size)
			}
			return nil
		}))
		wantWhole(t, audit(t, l, nil), 3)
	})
}

func TestIDPrefixes(t *testing.T) {
	onBoth(t, func(t *testing.T, l *Ledger) {
		for n, start := range []string{"abc1", "abc2"} {
			report := sampleRun(n)
			report.ID = start + report.ID[4:]
			must(t, l.Append(t.Context(), report, userKey))
		}
		for prefix, phrase := range map[string]string{"abc": "more than one", "abd": "no run's id", "": "not a run's id", "ab%": "not a run's id"} {
			_, err := l.Find(t.Context(), prefix, trusted)
			wantError(t, err, phrase)
		}
	})
}

func TestReadingMakesNothing(t *testing.T) {
	onBoth(t, func(t *testing.T, l *Ledger) {
		wantWhole(t, audit(t, l, nil), 0)
		_, _, err := l.List(t.Context(), Filter{})
		must(t, err)
		_, err = l.Earlier(t.Context(), "a.py", "")
		must(t, err)
		_, err = l.Find(t.Context(), "abc", trusted)
		wantError(t, err, "there is no ledger")
		if l.IsShared() {
			edit(t, l, "DROP SCHEMA public RESTRICT") // which fails unless it is empty
		} else if _, err := os.Stat(filepath.Dir(l.Name())); err == nil {
			t.Error("the ledger's folder was made")
		}
	})
}

func TestList(t *testing.T) {
	onBoth(t, func(t *testing.T, l *Ledger) {
		ids := addSamples(t, l, 6)
		slow := sampleRun(0) // begun first and recorded last
		slow.Subjects[0].Name, slow.Sources[0].ProjectPath = "mean", "other.py"
		must(t, l.Append(t.Context(), slow, userKey))
		for _, c := range []struct {
			filter Filter
			want   []int64
			more   bool
		}{
			{Filter{Limit: 7}, []int64{7, 6, 5, 4, 3, 2, 1}, false},
			{Filter{Limit: 2, Before: ids[4][:8]}, []int64{4, 3}, true},
			{Filter{Status: verdict.Failed}, []int64{6, 4, 2}, false},
			{Filter{Subject: "mean"}, []int64{7}, false},
			{Filter{File: "stats.py", Accepted: new(true)}, []int64{5, 3, 1}, false},
			{Filter{File: "stats_spec.py", Subject: "mean", Status: verdict.Failed}, nil, false},
			{Filter{Since: firstStart.Add(4 * time.Minute)}, []int64{6, 5}, false},
		} {
			runs, more, err := l.List(t.Context(), c.filter)
			must(t, err)
			var got []int64
			for _, run := range runs {
				got = append(got, run.Entry)
			}
			if !slices.Equal(got, c.want) || more != c.more {
				t.Errorf("%+v lists %v with more = %v, want %v and %v", c.filter, got, more, c.want, c.more)
			}
		}
	})
}

func TestEarlierCounterexamples(t *testing.T) {
	onBoth(t, func(t *testing.T, l *Ledger) {
		found := func(witnesses ...verdict.Witness) {
			report := sampleRun(1)
			report.Recipe.Found = witnesses
			must(t, l.Append(t.Context(), report, userKey))
		}
		found(witness("mean", "rare"))
		for n := range maxEarlierPerStatement + 4 {
			found(witness("median", fmt.Sprint(n)))
		}
		found(witness("median", "7"), witness("huge", strings.Repeat("x", maxEarlierBytes+1)))

		newest := []string{"7"}
		for n := maxEarlierPerStatement + 3; n >= 4; n-- {
			if n != 7 {
				newest = append(newest, fmt.Sprint(n))
			}
		}
		want := strings.Join(newest, " ") + " rare "
		for paths, want := range map[[2]string]string{
			{"stats.py", "stats_spec.py"}: want, {"stats.py", ""}: want, {"new.py", "stats_spec.py"}: want, {"stats_spec.py", "stats.py"}: "",
		} {
			earlier, err := l.Earlier(t.Context(), paths[0], paths[1])
			must(t, err)
			var got []byte
			for _, w := range earlier {
				got = fmt.Appendf(got, "%.10s ", w.Arguments)
			}
			if string(got) != want {
				t.Errorf("%v starts from %q, want %q", paths, got, want)
			}
		}
	})
}

func TestAFileThatIsNotOursToChangeIsNamedAndLeftAlone(t *testing.T) {
	original, _ := sampleLedger(t, 3)
	content := contentOf(t, original)
	edited := func(content []byte, statements string) *Ledger {
		l := ledgerHolding(t, content)
		edit(t, l, statements)
		return l
	}
	readOnly := ledgerHolding(t, content)
	must(t, os.Chmod(readOnly.Name(), 0o444))
	wantWhole(t, audit(t, readOnly, nil), 3)
	for _, c := range []struct {
		ledger *Ledger
		cause  string
	}{
		{ledgerHolding(t, []byte("x")), "not a database"},
		{ledgerHolding(t, []byte("my notes\n")), "not a database"},
		{ledgerHolding(t, content[:len(content)/2]), "damaged"},
		{edited(nil, "CREATE TABLE customers (name)"), "another program's"},
		{edited(content, "PRAGMA user_version = 99"), "upgrade proofmark"},
		{edited(content, "UPDATE entries SET hashes = zeroblob(64) WHERE position = 2"), "does not match"},
		{edited(content, "UPDATE sources SET content = x'00'"), "source that was altered"},
		{edited(content, "CREATE TRIGGER t BEFORE INSERT ON entries BEGIN SELECT RAISE(IGNORE); END"), "trigger t"},
		{readOnly, "read-only"},
	} {
		before := contentOf(t, c.ledger)
		err := c.ledger.Append(t.Context(), sampleRun(3), userKey)
		wantError(t, err, c.cause)
		wantError(t, err, c.ledger.Name())
		if !bytes.Equal(before, contentOf(t, c.ledger)) {
			t.Errorf("the file was changed, though %v", err)
		}
	}
}

func ringIn(t *testing.T, supplied string) Keyring {
	return Keyring{Folder: filepath.Join(t.TempDir(), "proofmark"), supplied: supplied}
}

func TestRacersShareOneKey(t *testing.T) {
	ring, keys := ringIn(t, ""), make([]PublicKey, 8)
	var racers sync.WaitGroup
	for i := range keys {
		racers.Go(func() {
			if key, err := ring.Signer(); err == nil {
				keys[i] = key.Public()
			}
		})
	}
	racers.Wait()
	stored, err := ring.Trusted(nil)
	must(t, err)
	if !slices.Equal(slices.Compact(keys), stored) {
		t.Errorf("the racers hold %v, and the folder %v", keys, stored)
	}
	info, err := os.Stat(ring.File())
	if must(t, err); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the key's mode is %v", info.Mode())
	}
}

func TestASuppliedKeyLeavesTheEnvironment(t *testing.T) {
	t.Setenv(KeyVariable, "hunter2")
	ring := UserKeyring()
	if _, isSet := os.LookupEnv(KeyVariable); isSet {
		t.Error("a child process would inherit the key")
	}
	_, err := ringIn(t, ring.supplied).Signer()
	if wantError(t, err, KeyVariable+" does not hold"); strings.Contains(err.Error(), "hunter2") {
		t.Error(err)
	}
}

func TestADamagedKeyIsNotReplaced(t *testing.T) {
	ring := ringIn(t, "")
	must(t, os.MkdirAll(ring.Folder, 0o700))
	must(t, os.WriteFile(ring.File(), []byte("damaged"), 0o600))
	_, err := ring.Signer()
	wantError(t, err, ring.File())
	if content, _ := os.ReadFile(ring.File()); string(content) != "damaged" {
		t.Error("it was overwritten")
	}
}

func TestAnOlderLedgerIsReadAsItIsAndUpgradedByTheNextRun(t *testing.T) {
	l, ids := sampleLedger(t, 2)
	altered := ledgerHolding(t, contentOf(t, l))
	edit(t, altered, "CREATE VIEW v AS SELECT 1")
	before, released := contentOf(t, l), sqliteMigrations
	steps := withStep(released(), "CREATE TABLE later (n INTEGER) STRICT;")
	sqliteMigrations = func() []migration { return steps }
	t.Cleanup(func() { sqliteMigrations = released })

	wantWhole(t, audit(t, l, nil), 2)
	_, err := l.Find(t.Context(), ids[0], trusted)
	must(t, err)
	earlier, err := l.Earlier(t.Context(), "stats.py", "")
	if must(t, err); len(earlier) != 2 || !bytes.Equal(before, contentOf(t, l)) {
		t.Errorf("reading gave %d counterexamples, or changed the file", len(earlier))
	}
	must(t, l.Append(t.Context(), sampleRun(2), userKey))
	wantWhole(t, audit(t, l, nil), 3)
	edit(t, l, "SELECT n FROM later")
	wantError(t, altered.Append(t.Context(), sampleRun(2), userKey), "view v")
}

// ledgerWithLeaf has one entry, which its signer wrote otherwise than this program does.
func ledgerWithLeaf(t *testing.T, old, edited string) (*Ledger, string) {
	l, ids := sampleLedger(t, 1)
	run, err := l.Find(t.Context(), ids[0], trusted)
	must(t, err)
	leaf, log := bytes.Replace(run.leaf, []byte(old), []byte(edited), 1), &tree{}
	hashes, err := log.add(leaf)
	must(t, err)
	checkpoint := Checkpoint{Origin: newOrigin(), Size: 1, Root: tlog.RecordHash(leaf)}
	must(t, checkpoint.sign(userKey))
	edit(t, l, "UPDATE entries SET leaf = $1, hashes = $2, checkpoint = $3", leaf, hashes, checkpoint.Note)
	return l, ids[0]
}

func TestAnEntryOfANewerSchemaIsNoFault(t *testing.T) {
	l, id := ledgerWithLeaf(t, leafSchema, schemaPrefix+"99")
	_, err := l.Verify(t.Context(), trusted, nil)
	wantError(t, err, "a newer proofmark made it; upgrade")
	_, err = l.Find(t.Context(), id, trusted)
	wantError(t, err, "a newer proofmark made it; upgrade")
}

func TestExportsCarryTheStoredJSON(t *testing.T) {
	const field = `"unheard_of":"a<b",`
	l, id := ledgerWithLeaf(t, `"report":{`, `"report":{`+field)
	run, err := l.Find(t.Context(), id, trusted)
	must(t, err)
	shown, err := run.JSON()
	must(t, err)
	var bundle bytes.Buffer
	must(t, run.WriteBundle(&bundle, userKey))
	for _, text := range [][]byte{shown, payloadOf(t, bundle.Bytes())} {
		if !bytes.Contains(text, []byte(field)) {
			t.Errorf("the field is not in %s", text)
		}
	}
}

func TestAStrangersRunClaimsNoFileOfTheProject(t *testing.T) {
	for _, authenticated := range []bool{true, false} {
		l, report := emptyLedger(t), sampleRun(1)
		report.Replay = &verdict.Replay{Authenticated: authenticated}
		must(t, l.Append(t.Context(), report, userKey))
		wantWhole(t, audit(t, l, nil), 1)
		runs, _, err := l.List(t.Context(), Filter{File: "stats.py"})
		must(t, err)
		earlier, err := l.Earlier(t.Context(), "stats.py", "stats_spec.py")
		if must(t, err); (len(runs) > 0) != authenticated || (len(earlier) > 0) != authenticated {
			t.Errorf("with authenticated = %v the file has %d runs and %d counterexamples", authenticated, len(runs), len(earlier))
		}
	}
}
