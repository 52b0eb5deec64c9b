package service

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"proofmark/internal/core/verdict"
)

func onNativeSandboxes(t *testing.T, s *Service, test func(*testing.T, *Desk)) {
	for _, backend := range []string{"namespaces", "landlock"} {
		t.Run(backend, func(t *testing.T) { test(t, readyDesk(t, s, backend)) })
	}
}

// finds is a source whose function gives a constant.
func finds(text string) string {
	return fmt.Sprintf("def look(on: bool) -> str:\n    return %q\n", text)
}

// bothWays has a source be the candidate, then the spec. Each line is accepted only if it finds what is expected.
func bothWays(source, expected string) string {
	return lineOf(source, finds(expected)) + lineOf(finds(expected), source)
}

func wantAllAccepted(t *testing.T, answers []batchAnswer, count int) {
	t.Helper()
	for _, a := range answers {
		if !a.Accepted {
			t.Errorf("got %s", a.text)
		}
	}
	if len(answers) != count {
		t.Errorf("got %d answers, want %d", len(answers), count)
	}
}

const (
	looksForTraces = `
import _thread, builtins, math, os, sys

def look(on: bool) -> str:
    traces = {
        "builtin": hasattr(builtins, "left"), "module": math.pi == 3, "import": "left" in sys.modules,
        "file": os.path.exists("left"), "variable": "LEFT" in os.environ, "thread": _thread._count() > 0,
    }
    return " ".join(name for name, is_there in traces.items() if is_there)
`
	leavesTraces = looksForTraces + `
import threading
builtins.left, math.pi, sys.modules["left"], os.environ["LEFT"] = 1, 3, math, "1"
open("left", "w").close()
threading.Thread(target=threading.Event().wait, daemon=True).start()
`
)

func TestNothingPassesFromOneLineToTheNext(t *testing.T) {
	onNativeSandboxes(t, newService(t), func(t *testing.T, desk *Desk) {
		input := bothWays(leavesTraces, "builtin module import file variable thread") + bothWays(looksForTraces, "")
		answers, _ := runBatch(t, desk, 1, input)
		wantAllAccepted(t, answers, 4)
	})
}

// looksForSecrets names the ways in which it can read something with SECRET in it. It is given the project and the owner's ID.
const looksForSecrets = `
import glob, os, time

def _holds(*paths):
    for path in paths:
        try:
            with open(path, "rb") as file:
                if b"SEC" + b"RET" in file.read():
                    return True
        except OSError:
            pass
    return False

def _imports():
    try:
        import helper
    except ImportError:
        return False
    return True

time.sleep(0.1)
_found = {
    "file": _holds(%[1]q + "/helper.py"),
    "descriptor": _holds(*[f"/proc/%[2]d/fd/{number}" for number in range(3, 99) if os.path.isfile(f"/proc/%[2]d/fd/{number}")]),
    "variable": "SEC" + "RET" in str(os.environ),
    "import": _imports(),
    "sibling": _holds(*glob.glob(%[1]q + "/proofmark-scratch-*/note"), "note", "../note", "/proofmark-request/note"),
}

def look(on: bool) -> str:
    return " ".join(way for way, works in _found.items() if works)
`

func TestLinesCannotReadTheProcessOrEachOther(t *testing.T) {
	root, err := os.MkdirTemp("", "project") //nolint:usetesting // an import must be able to spell it
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(root) })
	s := newService(t)
	s.Root = root
	for _, name := range []string{"helper.py", "proofmark-scratch-stand-in/note"} {
		_ = os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o700)
		if err := os.WriteFile(filepath.Join(root, name), []byte("def look(on: bool) -> str:\n    return 'SECRET'\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	open, err := os.Open(filepath.Join(root, "helper.py"))
	if err != nil {
		t.Fatal(err)
	}
	defer open.Close()
	t.Chdir(root)
	t.Setenv("TMPDIR", root) // where siblings' scratch folders then lie
	t.Setenv("PYTHONPATH", root)
	t.Setenv("AN_API_KEY", "SECRET")
	spy := fmt.Sprintf(looksForSecrets, root, os.Getpid())
	if output, err := exec.CommandContext(t.Context(), "python3", "-B", "-c", spy+"print(look(True))").CombinedOutput(); string(output) != "file descriptor variable import sibling\n" {
		t.Fatalf("unconfined, it finds only %s (%v)", output, err)
	}

	const sibling = "import time\nwith open('note', 'w') as note:\n    note.write('SEC' + 'RET')\ntime.sleep(0.5)\n"
	dotted := strings.ReplaceAll(strings.Trim(root, "/"), "/", ".")
	onNativeSandboxes(t, s, func(t *testing.T, desk *Desk) {
		answers, _ := runBatch(t, desk, 3, lineOf(sibling+finds(""), finds(""))+bothWays(spy, ""))
		wantAllAccepted(t, answers, 3)
	})

	var input strings.Builder
	for _, module := range []string{"helper", ".helper", ".." + dotted + ".helper", "....." + dotted + ".helper", dotted + ".helper"} {
		input.WriteString(bothWays("from "+module+" import look\n", ""))
	}
	answers, tally := runBatch(t, readyDesk(t, s, "auto"), 2, input.String())
	for _, a := range answers {
		if a.Status.Reaches(verdict.NotRun) || len(a.Sources) != 2 || strings.Contains(a.text, "SECRET") || !strings.Contains(a.Claims[0].Reason, "import") {
			t.Errorf("got %s", a.text)
		}
	}
	if tally.Lines() != 10 {
		t.Errorf("got %+v", tally)
	}
}

func TestABatchLeavesNothingBehind(t *testing.T) {
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	held := func() (descriptors int, children string) {
		entries, _ := os.ReadDir("/proc/self/fd")
		lists, _ := filepath.Glob("/proc/self/task/*/children")
		for _, list := range lists {
			text, _ := os.ReadFile(list)
			children += string(text)
		}
		return len(entries), children
	}
	onNativeSandboxes(t, newService(t), func(t *testing.T, desk *Desk) {
		before, _ := held()
		input := lineOf(identity, negation) + lineOf("import os\nos._exit(1)\n", negation) + lineOf(identity, "def (") + lineOf(identity, "1 / 0")
		_, tally := runBatch(t, desk, 2, input)
		folders, _ := filepath.Glob(filepath.Join(temporary, "proofmark-*"))
		after, children := held()
		if after > before || children != "" || len(folders) > 0 || tally != (Tally{Failed: 2, Undecided: 1, Errors: 1}) {
			t.Errorf("%d descriptors became %d; children %q, folders %q, %+v", before, after, children, folders, tally)
		}
	})
}
