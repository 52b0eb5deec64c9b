package ledger

import (
	"bytes"
	"os"
	"reflect"
	"strings"
	"testing"
)

func wantCopied(t *testing.T, from, to *Ledger, copied, entries int64) {
	t.Helper()
	got, err := from.CopyTo(t.Context(), to, trusted)
	if must(t, err); got.Copied != copied || got.Entries != entries {
		t.Errorf("the copy gives %+v, want %d copied of %d", got, copied, entries)
	}
}

// rowsOf gives each table's rows, whichever of text and bytes holds a value.
func rowsOf(t *testing.T, l *Ledger) (all [][]any) {
	db := openDirectly(t, l)
	defer db.Close()
	for _, table := range []string{"entries ORDER BY 1", "sources ORDER BY 1", "labels ORDER BY 1, 2", "counterexamples ORDER BY 1, 2, 3", "totals ORDER BY 1"} {
		_, rows := selectAll(t, db, "SELECT * FROM "+table)
		for _, row := range rows {
			for i, value := range row {
				if content, is := value.([]byte); is {
					row[i] = string(content)
				}
			}
		}
		all = append(all, rows...)
	}
	return all
}

func TestACopyIsExactAndCanBeContinued(t *testing.T) {
	from, _ := sampleLedger(t, 5)
	to, kept, content := emptySharedLedger(t), audit(t, from, nil).Head, contentOf(t, from)
	wantCopied(t, from, to, 5, 5)
	wantCopied(t, from, to, 0, 5)
	if !bytes.Equal(content, contentOf(t, from)) {
		t.Error("the source was changed")
	}

	odd := sampleRun(7)
	odd.Subjects[0].Name, odd.Sources[0] = "nul\x00\\x41", sourceOf(odd.Sources[0].Role, "caf\xe9.py", "")
	must(t, from.Append(t.Context(), odd, userKey))
	wantCopied(t, from, to, 1, 6)
	if got, want := rowsOf(t, to), rowsOf(t, from); !reflect.DeepEqual(got, want) {
		t.Errorf("the copy holds %.40q, want %.40q", got, want)
	}

	must(t, to.Append(t.Context(), sampleRun(8), userKey))
	wantCopied(t, from, to, 0, 7)
	wantWhole(t, audit(t, to, kept), 7)
}

func TestTheFirstReleasedLedgerCanBeCopied(t *testing.T) {
	read := func(name string) []byte {
		content, err := os.ReadFile("testdata/v1/" + name)
		must(t, err)
		return content
	}
	signer, to := []PublicKey{PublicKey(strings.TrimSpace(string(read("signer.pub"))))}, emptySharedLedger(t)
	kept, err := ParseCheckpoint(string(read("checkpoint.txt")))
	must(t, err)
	_, err = ledgerHolding(t, read("ledger.db")).CopyTo(t.Context(), to, signer)
	must(t, err)
	result, err := to.Verify(t.Context(), signer, &kept)
	must(t, err)
	wantWhole(t, result, int(kept.Size))
}

func TestARefusedCopyChangesNothing(t *testing.T) {
	original, _ := sampleLedger(t, 3)
	to, start := emptySharedLedger(t), contentOf(t, original)
	must(t, original.Append(t.Context(), sampleRun(3), userKey))
	wantCopied(t, original, to, 4, 4)
	longer := func(content []byte, key *Key) *Ledger {
		l := ledgerHolding(t, content)
		must(t, l.Append(t.Context(), sampleRun(4), key))
		must(t, l.Append(t.Context(), sampleRun(5), key))
		return l
	}
	refused := func(from, blamed *Ledger, cause string) {
		t.Helper()
		before := rowsOf(t, to)
		_, err := from.CopyTo(t.Context(), to, trusted)
		wantError(t, err, cause)
		wantError(t, err, blamed.Name())
		if !reflect.DeepEqual(before, rowsOf(t, to)) {
			t.Errorf("the target was changed, though %v", err)
		}
	}
	other, _ := sampleLedger(t, 6)
	refused(other, to, "another log")
	refused(longer(start, userKey), to, "other runs have since been recorded in each")

	empty, strangers, altered := emptyLedger(t), longer(contentOf(t, original), strangerKey), longer(contentOf(t, original), userKey)
	refused(empty, empty, "nothing to copy")
	refused(strangers, strangers, "pass it with --key")
	edit(t, altered, "DELETE FROM labels WHERE position = 6")
	refused(altered, altered, "entry 6")

	// This is found only after the new entries were written.
	edit(t, to, "DELETE FROM labels WHERE position = 1")
	refused(longer(contentOf(t, original), userKey), to, "entry 1")
}
