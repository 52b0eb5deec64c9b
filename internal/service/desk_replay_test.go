package service

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"proofmark/internal/core/verdict"
	"proofmark/internal/ledger"
	"proofmark/internal/verify"
)

func replayAt(t *testing.T, desk *Desk, id string) (*verdict.Report, error) {
	t.Helper()
	return desk.Fill(t.Context(), Order{Kind: KindReplay, Of: id}, Listener{})
}

func wantRefusal(t *testing.T, err error, phrases ...string) {
	t.Helper()
	fault, is := errors.AsType[*FieldError](err)
	for _, phrase := range phrases {
		if !is || fault.Field != "of" || !strings.Contains(fault.Problem, phrase) {
			t.Errorf("got %v, want a fault of `of` that says %q", err, phrase)
		}
	}
}

func TestADeskReplaysAProjectsRunSealed(t *testing.T) {
	s := newService(t)
	desk := readyDesk(t, s, "auto")
	first := check(t, s, "def same(n):\n    return abs(n)\n")
	if err := os.WriteFile(filepath.Join(s.Root, "same.py"), []byte("def same(n):\n    return n\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	again, err := replayAt(t, desk, first.ID[:8])
	if err != nil {
		t.Fatal(err)
	}
	notes := strings.Join(again.Notes, "\n")
	if r := again.Replay; again.Status != verdict.Failed || r.Of != first.ID || !r.Reproduced || !r.Authenticated || len(r.Environment) > 0 || !again.Recipe.Sealed {
		t.Errorf("the replay is %s, and %+v", again.Status, r)
	}
	if strings.Contains(notes, "differs in the work tree") || !strings.Contains(notes, "`proofmark replay "+first.ID[:8]+"`") {
		t.Errorf("its notes are %q", notes)
	}

	// The first run learnt that the file is missing. The replay must not.
	prying := check(t, s, fmt.Sprintf("def same(n):\n    open(%q)\n", filepath.Join(s.Root, "missing.txt")))
	if again, err = replayAt(t, desk, prying.ID); err != nil || again.Status != verdict.Unresolved {
		t.Errorf("a run that opens a project's file replays as %+v, %v", again, err)
	}
}

func TestADeskRefusesWhatItCannotReplay(t *testing.T) {
	s := newService(t)
	desk := readyDesk(t, s, "auto")
	first := check(t, s, "def same(n):\n    return 0\n")
	byHand := "`proofmark replay " + first.ID[:8]

	_, err := replayAt(t, &Desk{Service: s, MaxBudget: time.Second}, first.ID)
	wantRefusal(t, err, "budget", byHand)

	stranger := readyDesk(t, &Service{Root: s.Root, Keys: ledger.Keyring{Folder: t.TempDir()}}, "auto")
	_, err = replayAt(t, stranger, first.ID)
	wantRefusal(t, err, "--key", byHand)
	if stranger.Trusted, err = s.Keys.Trusted(nil); err != nil {
		t.Fatal(err)
	}
	if again, err := replayAt(t, stranger, first.ID); err != nil || !again.Replay.Reproduced {
		t.Errorf("with its signer trusted: %+v, %v", again, err)
	}

	for phrase, alter := range map[string]func(*verdict.Report){
		"a whole project": func(r *verdict.Report) { r.Project = &verdict.Project{} },
		"judged a change": func(r *verdict.Report) { r.Change = &verdict.Change{} },
		"judged no code":  func(*verdict.Report) {},
	} {
		other := verify.Unattempted(verify.Request{Settings: first.Settings}, "a stand-in")
		alter(other)
		if other.Conclude(); s.append(t.Context(), other) != nil {
			t.Fatal("cannot record a run that is", phrase)
		}
		_, err = replayAt(t, desk, other.ID)
		wantRefusal(t, err, phrase)
	}
}

func TestALineOfABatchAsksForStrength(t *testing.T) {
	const pair = `"code": "def double(n):\n    return n + n\n", "spec": "def double(n: int) -> int:\n    return 2 * n\n"`
	answers, _ := runBatch(t, readyDesk(t, newService(t), "auto"), 1, "{"+pair+`, "strength": true}`+"\n{"+pair+`, "strength": "yes"}`)
	if s := answers[0].Strength; s == nil || s.Total == 0 || s.Caught != s.Total || !answers[0].Settings.Strength {
		t.Errorf("got %s", answers[0].text)
	}
	if answers[1].Field != "strength" {
		t.Errorf("got %s", answers[1].text)
	}
}
