package service

import (
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"proofmark/internal/core/verdict"
	"proofmark/internal/ledger"
	"proofmark/internal/testneed"
	"proofmark/internal/verify"
)

var anywhere = Options{Sandbox: "auto"}

func newService(t *testing.T) *Service {
	return &Service{Root: t.TempDir(), Keys: ledger.Keyring{Folder: t.TempDir()}, Version: "1"}
}

func check(t *testing.T, s *Service, candidate string) *verdict.Report {
	t.Helper()
	request := Check{
		Candidate: filepath.Join(s.Root, "same.py"), Spec: filepath.Join(s.Root, "same_spec.py"), Options: anywhere,
		Settings: verdict.Settings{Require: verdict.Verified, BudgetSeconds: 10, NoProofs: true},
	}
	for path, source := range map[string]string{request.Candidate: candidate, request.Spec: "def same(n: int) -> int:\n    return n\n"} {
		if err := os.WriteFile(path, []byte(source), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	report, err := s.Check(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	if report.Status == verdict.NotRun {
		testneed.Missing(t, "%s", report.Claims[0].Reason)
	}
	return report
}

func replay(t *testing.T, s *Service, first *verdict.Report) *verdict.Report {
	t.Helper()
	again, err := s.Replay(t.Context(), &ledger.Run{Report: first}, anywhere)
	if err != nil {
		t.Fatal(err)
	}
	return again
}

func TestReplayFallsBackOnTheCounterexamplesThatWereFound(t *testing.T) {
	s := newService(t)
	check(t, s, "def same(n):\n    return 0 if n == 48151623429 else n\n")
	first := check(t, s, fmt.Sprintf("import zlib\ndef same(n):\n    return 0 if zlib.crc32(hex(n).encode()) == %d else n\n",
		crc32.ChecksumIEEE(fmt.Appendf(nil, "%#x", int64(48151623429)))))

	first.Recipe.Earlier = nil // as if its search had been lucky
	if again := replay(t, s, first); !again.Replay.Reproduced || again.ExitCode() != verdict.ExitFailed {
		t.Errorf("the replay is %s, and %+v", again.Status, again.Replay)
	}
	first.Recipe.Found = nil
	if again := replay(t, s, first); !again.Accepted || again.Replay.Reproduced || again.ExitCode() != verdict.ExitUndecided {
		t.Errorf("with no counterexample the replay is %s, and %+v", again.Status, again.Replay)
	}
}

func TestReplayShowsUpAFalseRecord(t *testing.T) {
	s := newService(t)
	first := check(t, s, "def same(n):\n    return 0\n")
	first.Claims[0].Status, first.Recipe.Found = verdict.Verified, nil
	first.Conclude()

	s.Version = "2"
	again := replay(t, s, first)
	if again.Replay.Reproduced || again.ExitCode() != verdict.ExitFailed ||
		!slices.Contains(again.Replay.Statuses, verdict.Difference{Name: "same", Was: "VERIFIED", Now: "FAILED"}) ||
		!slices.Equal(again.Replay.Environment, []verdict.Difference{{Name: "proofmark", Was: "1", Now: "2"}}) {
		t.Errorf("the replay is %s, and %+v", again.Status, again.Replay)
	}
}

func TestAStoredPathCannotLeadOutOfTheProject(t *testing.T) {
	outer := t.TempDir()
	s := &Service{Root: filepath.Join(outer, "project")}
	for _, err := range []error{
		os.Mkdir(s.Root, 0o755),
		os.WriteFile(filepath.Join(outer, "private.py"), []byte("edited"), 0o644),
		os.WriteFile(filepath.Join(s.Root, "inside.py"), []byte("edited"), 0o644),
		os.Symlink("../private.py", filepath.Join(s.Root, "link.py")),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	var first verdict.Report
	for _, path := range []string{"../private.py", filepath.Join(outer, "private.py"), "link.py", "", "inside.py"} {
		first.Sources = append(first.Sources, verdict.Source{ProjectPath: path, Content: "stored"})
	}
	if notes := s.editsSince(&first); len(notes) != 1 {
		t.Errorf("the notes are %q, want one on inside.py", notes)
	}
}

func TestAStoredRunObeysTheResolversRules(t *testing.T) {
	s := newService(t)
	honest := check(t, s, "def same(n):\n    return 0\n")
	for _, c := range []struct {
		role                  verdict.Role
		module, path, problem string
	}{
		{verdict.RoleSpec, "statistics", "statistics.py", "in place of a standard"},
		{verdict.RoleSpec, "os.path", "os/path.py", "in place of a standard"},
		{verdict.RoleSpec, "proofmark", "proofmark.py", "in place of a standard"},
		{verdict.RoleSpec, "statistics", "same.py", "not that file's"},
		{verdict.RoleCandidate, "tools.helper", "other/helper.py", "not that file's"},
		{verdict.RoleSpec, "same", "same.py", "holds the other's file"},
		{verdict.RoleCandidate, "same_spec", "same_spec.py", "holds the other's file"},
	} {
		forged := *honest
		forged.Sources = append(slices.Clone(honest.Sources), verdict.Source{Role: c.role, Path: c.path, ProjectPath: c.path})
		forged.Recipe.Layouts = slices.Clone(honest.Recipe.Layouts)
		for i, layout := range forged.Recipe.Layouts {
			if layout.Role == c.role {
				forged.Recipe.Layouts[i].Modules = append(slices.Clip(layout.Modules), verdict.Module{Name: c.module, Source: 2})
			}
		}
		if _, err := s.Replay(t.Context(), &ledger.Run{Report: &forged}, anywhere); err == nil || !strings.Contains(err.Error(), c.problem) {
			t.Errorf("%+v gives the error %v", c, err)
		}
	}
}

func TestReplayNamesForgedEvidence(t *testing.T) {
	s := newService(t)
	first := check(t, s, "def same(n):\n    return n\n")
	if again := replay(t, s, first); again.Replay.Evidence != nil || again.Claims[0].File != "same.py" {
		t.Errorf("an honest run of %s gives %+v", again.Claims[0].File, again.Replay)
	}
	first.Claims[0].Scope, first.Claims[0].Method = "anything", verdict.SMT
	first.Claims[0].Counterexample, first.Strength = &verdict.Counterexample{Call: "same(1)"}, &verdict.Strength{Caught: 7, Total: 7}
	again := replay(t, s, first)
	var names []string
	for _, d := range again.Replay.Evidence {
		names = append(names, d.Name)
	}
	if want := []string{"same: oracle, counterexample", "same: oracle, method", "same: oracle, scope", "strength"}; !again.Replay.Reproduced || !slices.Equal(names, want) {
		t.Errorf("got %+v", again.Replay)
	}
	first.Claims[0].Kind = verdict.KindLaw
	first.Conclude()
	if again := replay(t, s, first); again.Replay.Reproduced || len(again.Replay.Statuses) != 2 {
		t.Errorf("with another kind of claim, got %+v", again.Replay)
	}
}

func TestReplayDoesTheWorkThatTestsTook(t *testing.T) {
	s := newService(t)
	first := check(t, s, "def same(n):\n    return n\n")
	first.Recipe.Tests = true
	planted := false
	options := anywhere
	options.Progress = func(p verify.Progress) { planted = planted || strings.HasPrefix(p.Subject, "bugs planted") }
	if again, err := s.Replay(t.Context(), &ledger.Run{Report: first}, options); err != nil || !planted || !again.Recipe.Tests || again.Tests != "" {
		t.Errorf("planted = %v, with the error %v", planted, err)
	}
}
