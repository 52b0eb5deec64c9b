package verify_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang/python"
	"proofmark/internal/testneed"
	"proofmark/internal/verify"
)

// These checks need something that an archive of text cannot hold.

const (
	negation      = "def negate(flag: bool):\n    return not flag\n"
	wrongNegation = "def negate(flag: bool):\n    return flag\n"
)

func runPython(t *testing.T, arguments ...string) string {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), "python3", append([]string{"-I"}, arguments...)...).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return strings.TrimSpace(string(output))
}

func TestStaleBytecodeIsNeverRun(t *testing.T) {
	t.Parallel()
	// Python loads bytecode of this kind without a look at its source.
	const compileUnchecked = "import py_compile as p, sys; p.compile(sys.argv[1], invalidation_mode=p.PycInvalidationMode.UNCHECKED_HASH)"
	for _, edited := range []string{"candidate", "helper", "spec"} {
		t.Run(edited, func(t *testing.T) {
			t.Parallel()
			request := newRequest(t, map[string]string{"candidate.py": "from helper import negate\n", "helper.py": negation, "spec.py": negation})
			source := filepath.Join(request.Root, edited+".py")
			runPython(t, "-c", compileUnchecked, source)
			testneed.Write(t, source, wrongNegation)
			const ask = "import sys; sys.path.insert(0, sys.argv[1]); print(__import__(sys.argv[2]).negate(False))"
			if got := runPython(t, "-B", "-c", ask, request.Root, edited); got != "True" {
				t.Fatalf("plain Python gives %s, so the stale bytecode is no trap", got)
			}
			check(t, request, verdict.Failed)
		})
	}
}

func TestCandidateCannotReadTheSpec(t *testing.T) {
	t.Parallel()
	const candidate = `
def can_read(path):
    try:
        open(path, "rb").close()
    except OSError:
        return False
    return True

def readable():
    return [path for path in %s if can_read(path)]
`
	request := newRequest(t, map[string]string{"spec.py": "def readable():\n    return []\n"})
	bytecode := runPython(t, "-c", "import py_compile, sys; print(py_compile.compile(sys.argv[1]))", request.Spec)
	paths := fmt.Sprintf("[%q, %q, 'spec.py', __file__.replace('candidate.py', 'spec.py')]", request.Spec, bytecode)
	testneed.Write(t, request.Candidate, fmt.Sprintf(candidate, paths))
	if got := runPython(t, "-c", "import runpy, sys; print(len(runpy.run_path(sys.argv[1])['readable']()))", request.Candidate); got != "3" {
		t.Fatalf("outside the sandbox it reads %s of the paths, want the 3 absolute ones", got)
	}
	check(t, request, verdict.Verified)
}

func TestCandidateHasTheFramesOfAPlainScript(t *testing.T) {
	t.Parallel()
	const descend = "def descend(n):\n    return descend(n - 1) + 1 if n else 0\n"
	deepest, err := strconv.Atoi(runPython(t, "-c", descend+"try:\n    for n in range(900, 2000): descend(n)\nexcept RecursionError:\n    print(n - 1)"))
	if err != nil {
		t.Fatal(err)
	}
	upTo := func(depth int) verify.Request {
		spec := fmt.Sprintf("from typing import Literal\ndef descend(n: Literal[0, %d, %d]):\n    return n\n", depth-1, depth)
		return newRequest(t, map[string]string{"candidate.py": descend, "spec.py": spec})
	}
	check(t, upTo(deepest), verdict.Verified)
	example := check(t, upTo(deepest+1), verdict.Failed).Claims[0].Counterexample
	if want := fmt.Sprintf("descend(%d)", deepest+1); example.Call != want || !strings.HasPrefix(example.Got, "raises RecursionError") {
		t.Errorf("%s %s, want %s to overflow", example.Call, example.Got, want)
	}
}

func TestSeedDecidesTheCounterexampleAndFingerprint(t *testing.T) {
	t.Parallel()
	// The failures are scattered, so which one is found and where shrinking stops both depend on the draws.
	files := map[string]string{
		"candidate.py": "import zlib\ndef rare(s):\n    return len(s) > 20 and zlib.crc32(s.encode()) % 97 == 0\n",
		"spec.py":      "def rare(s: str):\n    return False\n",
	}
	withSeed := func(seed uint64) *verdict.Report {
		request := newRequest(t, files)
		request.Settings.Seed = seed
		return check(t, request, verdict.Failed)
	}
	first, again, other := withSeed(7), withSeed(7), withSeed(8)
	if a, b := first.Claims[0].Counterexample.Call, again.Claims[0].Counterexample.Call; a != b {
		t.Errorf("one seed gave %s and %s", a, b)
	}
	if a, b := first.Claims[0].Inputs, again.Claims[0].Inputs; a != b {
		t.Errorf("one seed gave the counts %+v and %+v", a, b)
	}
	if first.Fingerprint != again.Fingerprint || first.Fingerprint == other.Fingerprint {
		t.Errorf("seeds 7, 7 and 8 gave the fingerprints %s, %s and %s", first.Fingerprint, again.Fingerprint, other.Fingerprint)
	}
	if first.ID == again.ID {
		t.Errorf("two runs share the id %s", first.ID)
	}
}

func TestOrdinaryFunctionIsCheckedOnTenThousandInputs(t *testing.T) {
	t.Parallel()
	const total = "def total(xs: list[int]):\n    return sum(xs)\n"
	report := check(t, newRequest(t, map[string]string{"candidate.py": total, "spec.py": total}), verdict.Verified)
	if claim := report.Claims[0]; claim.InputsChecked < 10_000 || claim.InputsChecked != claim.Inputs.Returned || !report.Accepted {
		t.Errorf("accepted = %v, on %d inputs, counted as %+v", report.Accepted, claim.InputsChecked, claim.Inputs)
	}
}

func TestSourcesWorkAsEditorsSaveThem(t *testing.T) {
	t.Parallel()
	const plain = "def größe(flag: bool):\n    return 'é\\n' * flag\n"
	for name, source := range map[string]string{
		"CRLF":             strings.ReplaceAll(plain, "\n", "\r\n"),
		"BOM":              "\xef\xbb\xbf" + plain,
		"tabs":             strings.ReplaceAll(plain, "    ", "\t"),
		"no final newline": strings.TrimSuffix(plain, "\n"),
		"coding line":      "# coding: latin-1\n" + strings.NewReplacer("ö", "\xf6", "ß", "\xdf", "é", "\xe9").Replace(plain),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			request := newRequest(t, map[string]string{"my folder/größe 1.py": source, "spec.py": plain})
			request.Candidate = filepath.Join(request.Root, "my folder/größe 1.py")
			check(t, request, verdict.Verified)
			request.Candidate, request.Spec = request.Spec, request.Candidate
			check(t, request, verdict.Verified)
		})
	}
}

func padded(source string, size int) string { return source + strings.Repeat("#", size-len(source)) }

func TestLargestSourceIsChecked(t *testing.T) {
	t.Parallel()
	largest := padded(negation, python.MaxSourceBytes)
	check(t, newRequest(t, map[string]string{"candidate.py": largest, "spec.py": largest}), verdict.Verified)
}

func TestUnusableInputsAreErrors(t *testing.T) {
	t.Parallel()
	tooLarge := padded(negation, python.MaxSourceBytes+1)
	for name, c := range map[string]struct {
		files map[string]string
		want  string
	}{
		"missing candidate": {map[string]string{"spec.py": negation}, "there is no file"},
		"missing spec":      {map[string]string{"candidate.py": negation}, "there is no file"},
		"folder":            {map[string]string{"candidate.py/inside": "", "spec.py": negation}, "is not a file"},
		"large candidate":   {map[string]string{"candidate.py": tooLarge, "spec.py": negation}, "larger than the limit of 1 MiB"},
		"large spec":        {map[string]string{"candidate.py": negation, "spec.py": tooLarge}, "larger than the limit of 1 MiB"},
		"large sibling":     {map[string]string{"candidate.py": "from big import negate", "big.py": tooLarge, "spec.py": negation}, "big.py is larger"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if _, err := verify.Check(t.Context(), newRequest(t, c.files)); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got the error %v, want one with %q", err, c.want)
			}
		})
	}
}

func TestCancellingGivesNoVerdict(t *testing.T) {
	t.Parallel()
	const identity = "def identity(n: int):\n    return n\n"
	request := newRequest(t, map[string]string{"candidate.py": identity, "spec.py": identity})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	request.Progress = func(verify.Progress) { cancel() }
	if report, err := verify.Check(ctx, request); !errors.Is(err, context.Canceled) {
		t.Errorf("got %+v and the error %v, want the cancellation", report, err)
	}
}

func TestCheckWritesNothingInTheProject(t *testing.T) {
	t.Parallel()
	request := newRequest(t, map[string]string{"candidate.py": "from helper import negate\n", "helper.py": negation, "spec.py": negation})
	check(t, request, verdict.Verified)
	if entries, _ := os.ReadDir(request.Root); len(entries) != 3 {
		t.Errorf("the project now holds %v", entries)
	}
}

func TestSecretsAreHiddenEvenAmongInstalledPackages(t *testing.T) {
	t.Parallel()
	request := newRequest(t, map[string]string{"spec.py": "def is_readable():\n    return False\n"})
	request.Python = filepath.Join(request.Root, "env")
	runPython(t, "-m", "venv", "--without-pip", request.Python)
	packages, _ := filepath.Glob(filepath.Join(request.Python, "lib", "*", "site-packages"))
	key := filepath.Join(packages[0], "keys", "key.pem")
	testneed.Write(t, key, "secret")
	testneed.Write(t, request.Candidate, fmt.Sprintf("def is_readable():\n    try:\n        return bool(open(%q).read())\n    except OSError:\n        return False\n", key))
	check(t, request, verdict.Failed)
	request.Secrets = []string{filepath.Dir(key)}
	check(t, request, verdict.Verified)
}
