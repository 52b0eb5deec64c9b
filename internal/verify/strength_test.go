package verify_test

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"proofmark/internal/core/value"
	"proofmark/internal/core/verdict"
	"proofmark/internal/testneed"
	"proofmark/internal/verify"
)

const (
	insertionSort = `def sort(xs):
    out = list(xs)
    for i in range(1, len(out)):
        item = out[i]
        j = i - 1
        while j >= 0 and out[j] > item:
            out[j + 1] = out[j]
            j -= 1
        out[j + 1] = item
    return out
`
	sortOracle  = "def sort(xs: list[int]):\n    return sorted(xs)\n"
	onlyOrdered = `from proofmark import law, spec

@spec
def sort(xs: list[int]) -> list[int]: ...

@sort.ensures
def ordered(result):
    return all(a <= b for a, b in zip(result, result[1:]))
`
)

func strengthRequest(t *testing.T, files map[string]string) verify.Request {
	t.Helper()
	request := newRequest(t, files)
	request.Settings.Strength = true
	return request
}

func hasMutant(diffs []string, added string) bool {
	return slices.ContainsFunc(diffs, func(diff string) bool { return strings.Contains(diff, "\n+"+added+"\n") })
}

func diffsOf(strength *verdict.Strength) (survivors, setApart []string) {
	for _, survivor := range strength.Survivors {
		survivors = append(survivors, survivor.Diff)
	}
	for _, mutant := range strength.SetApart {
		setApart = append(setApart, mutant.Diff)
	}
	return survivors, setApart
}

func TestAWeakSpecIsShownUpBySurvivorsThatAreReal(t *testing.T) {
	t.Parallel()
	files := map[string]string{"candidate.py": insertionSort, "spec.py": onlyOrdered}
	request := strengthRequest(t, files)
	strength := check(t, request, verdict.Verified).Strength
	if survivors, _ := diffsOf(strength); !hasMutant(survivors, "    return []") || strength.Total != strength.Caught+len(survivors) {
		t.Fatalf("want a survivor that loses every element, in %+v", strength)
	}
	for _, survivor := range strength.Survivors {
		patched := newRequest(t, files)
		diff := strings.ReplaceAll(survivor.Diff, request.Candidate, "candidate.py")
		apply := exec.CommandContext(t.Context(), "git", "apply", "-p0")
		apply.Dir, apply.Stdin = patched.Root, strings.NewReader(diff)
		if output, err := apply.CombinedOutput(); err != nil {
			t.Fatalf("%s does not apply: %s", diff, output)
		}
		const ask = "import runpy, sys; print(repr(eval(sys.argv[2], runpy.run_path(sys.argv[1]))))"
		theirs, own := runPython(t, "-c", ask, request.Candidate, survivor.Call), runPython(t, "-c", ask, patched.Candidate, survivor.Call)
		if theirs != survivor.Candidate || own != survivor.Got || theirs == own {
			t.Errorf("plain Python gives %s and %s for %+v", theirs, own, survivor)
		}
		patched.Settings.BudgetSeconds = 1
		if report, err := verify.Check(t.Context(), patched); err != nil || report.Status == verdict.Failed {
			t.Errorf("a check of the survivor does not pass (%v):\n%s", err, diff)
		}
	}
}

func TestAnOracleCatchesEveryMutantThatDiffers(t *testing.T) {
	t.Parallel()
	request := strengthRequest(t, map[string]string{"candidate.py": insertionSort, "spec.py": sortOracle})
	request.Settings.MinStrength = 1
	strength := check(t, request, verdict.Verified).Strength
	_, setApart := diffsOf(strength)
	if strength.Caught < 25 || strength.Caught != strength.Total || strength.Untried > 0 {
		t.Errorf("got %+v", strength)
	}
	if len(setApart) != 2 || !hasMutant(setApart, "        while j >= 0 and out[j] >= item:") || !hasMutant(setApart, "    for i in range(0, len(out)):") {
		t.Errorf("want the two equivalent mutants set apart, got %s", setApart)
	}
}

func TestStrength(t *testing.T) {
	t.Parallel()
	const positive = "from proofmark import spec\n@spec\ndef fee(n: int) -> int: ...\n@fee.ensures\ndef positive(result):\n    return result > 0\n"
	for name, c := range map[string]struct {
		files             map[string]string
		survive, setApart []string
		neither           []string
	}{
		"a law catches what the ensures lets through": {
			files: map[string]string{"candidate.py": "def sort(xs):\n    return sorted(xs)\n", "spec.py": onlyOrdered +
				"@law\ndef keeps_members(impl, xs: list[int]):\n    return set(impl.sort(xs)) == set(xs)\n"},
			survive: []string{"    return list(dict.fromkeys(sorted(xs)))"}, neither: []string{"    return []"},
		},
		"so does an example": {
			files:   map[string]string{"candidate.py": "def sort(xs):\n    return sorted(xs)\n", "spec.py": onlyOrdered + "sort.example([2, 1], returns=[1, 2])\n"},
			survive: []string{"    return list(dict.fromkeys(sorted(xs)))"}, neither: []string{"    return []"},
		},
		"a mutant that differs on one input in all the integers is found": {
			files:   map[string]string{"candidate.py": "def fee(n):\n    return 5 if 3 * n + 7 > 900_007 else 9\n", "spec.py": positive},
			survive: []string{"    return 5 if 3 * n + 7 >= 900_007 else 9"},
		},
		"bugs are planted in helpers and constants of other files, with any line ends": {
			files: map[string]string{
				"candidate.py": "from rates import base as least\n\ndef fee(n):\n    return least()\n\ndef unrelated():\n    return 40\n",
				"rates.py":     "\uFEFFNAME = 'é'; BASE = 7\r\n\r\ndef base():\r\n    return BASE\r\n", "spec.py": positive,
			},
			survive: []string{"\uFEFFNAME = 'é'; BASE = 8\r"}, neither: []string{"    return 41"},
		},
		"swapped operands keep their brackets": {
			files:   map[string]string{"candidate.py": "def fee(n):\n    m = abs(n) + 1\n    return 1 + (m + 1) // 2 + m * 3 % 7\n", "spec.py": positive},
			survive: []string{"    return 1 + 2 // (m + 1) + m * 3 % 7", "    return 1 + (m + 1) // 2 + 7 % (m * 3)"},
		},
		"a bound that a product must meet exactly is found": {
			files: map[string]string{
				"candidate.py": "def fee(rows):\n    net = sum(min(max(a, 0), 1000) * min(max(b, 0), 10) for a, b in rows)\n    return 5 if net > 100 else 9\n",
				"spec.py":      strings.Replace(positive, "n: int", "rows: list[tuple[int, int]]", 1),
			},
			survive: []string{"    return 5 if net > 101 else 9"},
		},
		"slow is not caught": {
			files: map[string]string{
				"candidate.py": "def fee(n):\n    if n < 0 or n > 20:\n        return 1\n    for _ in range(n):\n        pass\n    return 1\n",
				"spec.py":      positive,
			},
			setApart: []string{"    if n < 0 and n > 20:"},
		},
		"chance is no difference": {
			files:    map[string]string{"candidate.py": "import random\n\ndef fee(n):\n    unused = 3\n    return random.randrange(5, 10**9)\n", "spec.py": positive},
			setApart: []string{"    unused = 4"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			survivors, setApart := diffsOf(check(t, strengthRequest(t, c.files), verdict.Verified).Strength)
			for _, line := range slices.Concat(c.survive, c.setApart, c.neither) {
				if hasMutant(survivors, line) != slices.Contains(c.survive, line) || hasMutant(setApart, line) != slices.Contains(c.setApart, line) {
					t.Errorf("%q is in the wrong place. The survivors are\n%s\nand these are set apart:\n%s", line, survivors, setApart)
				}
			}
		})
	}
}

func TestMinStrengthRefusesAWeakSpecWithoutBlamingTheCode(t *testing.T) {
	t.Parallel()
	request := strengthRequest(t, map[string]string{"candidate.py": "def sort(xs):\n    return sorted(xs)\n", "spec.py": onlyOrdered})
	request.Settings.MinStrength = 0.9
	report := check(t, request, verdict.Unresolved)
	if last := report.Claims[len(report.Claims)-1]; report.Accepted || last.Kind != verdict.KindStrength || report.Subjects[0].Status != verdict.Verified {
		t.Error(listClaims(report))
	}
}

func TestNoMutantCountsAsCaughtIfTheCandidateCannotBeImportedTwice(t *testing.T) {
	t.Parallel()
	const once = "import sys\nassert not hasattr(sys, 'was_here')\nsys.was_here = True\n"
	request := strengthRequest(t, map[string]string{"candidate.py": once + insertionSort, "spec.py": onlyOrdered})
	request.Settings.MinStrength = 0.1
	if strength := check(t, request, verdict.Unresolved).Strength; strength.Caught > 0 || strength.Untried == 0 {
		t.Errorf("got %+v", strength)
	}
}

func TestBugsAreNotPlantedInARefusedCandidate(t *testing.T) {
	t.Parallel()
	report := check(t, strengthRequest(t, map[string]string{"candidate.py": wrongNegation, "spec.py": negation}), verdict.Failed)
	if report.Strength != nil || len(report.Notes) != 1 {
		t.Errorf("got %+v and the notes %q", report.Strength, report.Notes)
	}
}

// The needle is one that no search finds by itself: a hash hides it.
func TestEarlierCounterexamplesAreTriedFirst(t *testing.T) {
	t.Parallel()
	const spec = `from typing import Annotated
from proofmark import Built, spec

def _tag(n: int) -> str:
    return f"#{n}"

@spec
def echo(tag: Annotated[str, Built(_tag)]):
    return tag
`
	request := newRequest(t, map[string]string{"spec.py": spec, "candidate.py": "def echo(tag):\n    return '' if int(tag[1:]) == 987654321 else tag\n"})
	found := check(t, request, verdict.Failed).Recipe.Found
	digest := runPython(t, "-c", "import hashlib; print(hashlib.sha256(b'#987654321').hexdigest())")
	testneed.Write(t, filepath.Join(request.Root, "candidate.py"),
		"import hashlib\ndef echo(tag):\n    return '' if hashlib.sha256(tag.encode()).hexdigest() == '"+digest+"' else tag\n")
	check(t, request, verdict.Verified)
	request.Earlier = append([]verdict.Witness{{Statement: "echo", Arguments: []byte("not a value")}}, found...)
	if report := check(t, request, verdict.Failed); report.Claims[0].InputsChecked != 1 || len(report.Recipe.Earlier) != 2 {
		t.Errorf("it took %d inputs, and the run keeps %d to start from", report.Claims[0].InputsChecked, len(report.Recipe.Earlier))
	}
}

func TestSlowEarlierInputsDoNotCrowdOutTheOthers(t *testing.T) {
	t.Parallel()
	request := newRequest(t, map[string]string{
		"candidate.py": "import time\ndef f(x):\n    if x >= 10**6:\n        time.sleep(0.05)\n    return 1 if x == 0 else len(hex(x))\n",
		"spec.py":      "def f(x: int):\n    return len(hex(x))\n",
	})
	for n := range 100 {
		request.Earlier = append(request.Earlier, verdict.Witness{Statement: "f", Arguments: []byte(value.Of(value.Tuple, value.OfInt(1e6+n)).Encode())})
	}
	if checked := check(t, request, verdict.Failed).Claims[0].InputsChecked; checked < 2 || checked > 16 {
		t.Errorf("it took %d inputs, want a few earlier ones and then the smallest", checked)
	}
}

func TestNoBugIsCountedAsCaughtInAFileThatTheSpecShares(t *testing.T) {
	t.Parallel()
	request := strengthRequest(t, map[string]string{
		"candidate.py": "from rates import tax\ndef total(n):\n    return n + tax(n)\n",
		"spec.py":      "from rates import tax\ndef total(n: int):\n    return tax(n) + n\n",
		"rates.py":     "def tax(n):\n    return n * 20 // 100\n",
	})
	request.Settings.MinStrength = 0.9
	report := check(t, request, verdict.Unresolved)
	if s := report.Strength; s.Shared < 5 || s.Caught != s.Total || len(report.Notes) != 1 || !strings.Contains(report.Notes[0], "rates.py") {
		t.Errorf("got %+v and the notes %q", s, report.Notes)
	}
}

func TestAMutantThatNoInputReachesIsMarked(t *testing.T) {
	t.Parallel()
	setApart := check(t, strengthRequest(t, map[string]string{
		"candidate.py": "import zlib\ndef f(n):\n    unused = 3\n    if hex(zlib.crc32(hex(n).encode())).endswith('3c20d2e5'):\n        return 7\n    return n\n",
		"spec.py":      "def f(n: int):\n    return n\n",
	}), verdict.Verified).Strength.SetApart
	lines := map[int]bool{}
	for _, mutant := range setApart {
		if lines[mutant.Line] = true; mutant.Unreached != (mutant.Line == 5) {
			t.Errorf("got %+v", mutant)
		}
	}
	if !lines[3] || !lines[5] {
		t.Errorf("want mutants of lines 3 and 5 in %+v", setApart)
	}
}

func TestADiffAppliesToAnOddFile(t *testing.T) {
	t.Parallel()
	for name, text := range map[string]string{
		"my mod.py": "\uFEFFdef sort(xs):\r\n    return sorted(xs)\r\n", `a"é.py`: "def sort(xs):\r\n    return sorted(xs)",
	} {
		request := strengthRequest(t, map[string]string{name: text, "spec.py": onlyOrdered})
		request.Candidate = filepath.Join(request.Root, name)
		survivors, _ := diffsOf(check(t, request, verdict.Verified).Strength)
		apply := exec.CommandContext(t.Context(), "git", "apply", "-p0", "--check")
		apply.Dir, apply.Stdin = request.Root, strings.NewReader(strings.ReplaceAll(survivors[0], request.Root+"/", ""))
		if output, err := apply.CombinedOutput(); err != nil {
			t.Errorf("%q does not apply: %s", survivors[0], output)
		}
	}
}
