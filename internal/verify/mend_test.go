package verify_test

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"proofmark/internal/core/value"
	"proofmark/internal/core/verdict"
	"proofmark/internal/verify"
)

const (
	doubling       = "def double(n):\n    return n * 3\n"
	doublingOracle = "def double(n: int):\n    return n + n\n"
)

// mend returns what is offered to a judge that accepts everything, so the search's own filter is what is tested.
func mend(t *testing.T, m verify.Mending) (offered []verify.Repair, mended verify.Mended) {
	t.Helper()
	judge := m.Judge
	m.Within, m.Judge = ampleBudget*time.Second, func(repair verify.Repair) (bool, []verdict.Witness, error) {
		if offered = append(offered, repair); judge != nil {
			return judge(repair)
		}
		return true, nil, nil
	}
	mended, err := verify.Mend(t.Context(), m)
	if err != nil || mended.Judged != len(offered) {
		t.Fatalf("got %+v and %v, after %d offers", mended, err, len(offered))
	}
	return offered, mended
}

func mending(t *testing.T, candidate, spec string) verify.Mending {
	t.Helper()
	return verify.Mending{Request: newRequest(t, map[string]string{"candidate.py": candidate, "spec.py": spec})}
}

func TestSlipsAreMendedByTheEditThatUndoesThem(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, kind, candidate, spec string
		line                        int
		changes                     []string // old and new
	}{
		{
			name: "a bound", kind: "comparison", line: 6, changes: []string{"j > 0", "j >= 0"},
			candidate: strings.Replace(insertionSort, "j >= 0", "j > 0", 1), spec: sortOracle,
		},
		{
			name: "an endless loop", kind: "missing statement", line: 8, changes: []string{"out[j]\n", "out[j]\n            j -= 1\n"},
			candidate: strings.Replace(insertionSort, "            j -= 1\n", "", 1), spec: sortOracle,
		},
		{
			name: "a return inside its loop", kind: "indentation", line: 5, changes: []string{"        return", "    return"},
			candidate: "def total(xs):\n    s = 0\n    for x in xs:\n        s += x  # so far\n        return s\n",
			spec:      "def total(xs: list[int]):\n    return sum(xs)\n",
		},
		{
			name: "no return", kind: "missing return", line: 5, changes: []string{"x)\n", "x)\n    return out\n"},
			candidate: "def negated(xs):\n    out = []\n    for x in xs:\n        out.append(-x)\n",
			spec:      "def negated(xs: list[int]):\n    return [-x for x in xs]\n",
		},
		{
			name: "a variable", kind: "wrong variable", line: 2, changes: []string{"- w", "- h"},
			candidate: "def excess(w, h):\n    return 2 * w - w\n", spec: "def excess(w: int, h: int):\n    return w - h + w\n",
		},
		{
			name: "brackets", kind: "brackets", line: 2, changes: []string{"a + b // 2", "(a + b) // 2"},
			candidate: "def middle(a, b):\n    return a + b // 2\n", spec: "def middle(a: int, b: int):\n    return a + (b - a) // 2\n",
		},
		{
			name: "a constant of the module", kind: "constant", line: 1, changes: []string{"59", "60"},
			candidate: "MINUTE = 59\n\ndef seconds(m):\n    return m * MINUTE\n", spec: "def seconds(m: int):\n    return m * 60\n",
		},
		{
			name: "an ensures", kind: "missing call", line: 2, changes: []string{"a - b", "abs(a - b)"},
			candidate: "def gap(a, b):\n    return a - b\n",
			spec: "from proofmark import spec\n@spec\ndef gap(a: int, b: int) -> int: ...\n" +
				"@gap.ensures\ndef spans(a, b, result):\n    return min(a, b) + result == max(a, b)\n",
		},
		{
			name: "a raises", kind: "exception class", line: 3, changes: []string{"TypeError", "ValueError"},
			candidate: "def half(n):\n    if n < 0:\n        raise TypeError('negative')\n    return n // 2\n",
			spec: "from proofmark import spec\n@spec\ndef half(n: int) -> int:\n    return n >> 1\n" +
				"@half.raises(ValueError)\ndef negative(n):\n    return n < 0\n",
		},
		{
			name: "a law", kind: "operator", line: 2, changes: []string{"n + 7\n\n", "n - 7\n\n"},
			candidate: "def down(n):\n    return n + 7\n\ndef up(n):\n    return n + 7\n",
			spec: "from proofmark import law, spec\n@spec\ndef up(n: int) -> int:\n    return n + 7\n@spec\ndef down(n: int) -> int: ...\n" +
				"@law\ndef undoes(impl, n: int):\n    return impl.down(impl.up(n)) == n\n",
		},
		{
			name: "an example", kind: "wrong function", line: 2, changes: []string{"lower", "upper"},
			candidate: "def shout(s):\n    return s.lower()\n",
			spec:      "from proofmark import spec\n@spec\ndef shout(s: str) -> str: ...\nshout.example('Hey', returns='HEY')\n",
		},
		{
			name: "two slips", kind: "comparison and constant", line: 2, changes: []string{"n > 9", "n >= 9", "return -2", "return -1"},
			candidate: "def band(n):\n    if n > 9:\n        return 1\n    if n < 0:\n        return -2\n    return 0\n",
			spec:      "def band(n: int):\n    return (n > 8) - (n < 0)\n",
		},
		{
			name: "three wrong functions", kind: "operator and wrong function and constant", line: 2,
			changes:   []string{"n - 5", "n + 5", "min(", "max(", "* 3", "* 2"},
			candidate: "def later(n):\n    return n - 5\n\ndef larger(a, b):\n    return min(a, b)\n\n" + doubling,
			spec:      "def later(n: int):\n    return 5 + n\ndef larger(a: int, b: int):\n    return a if a > b else b\n" + doublingOracle,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			m := mending(t, c.candidate, c.spec)
			offered, _ := mend(t, m)
			want := verify.Repair{File: m.Candidate, Content: strings.NewReplacer(c.changes...).Replace(c.candidate), Line: c.line, Kind: c.kind}
			// Which of several edits is found first depends on the inputs.
			sameWords := func(a, b string) bool {
				return slices.Equal(slices.Sorted(strings.SplitSeq(a, " and ")), slices.Sorted(strings.SplitSeq(b, " and ")))
			}
			if len(offered) == 1 && sameWords(offered[0].Kind, want.Kind) {
				want.Kind = offered[0].Kind
			}
			if !slices.Equal(offered, []verify.Repair{want}) {
				t.Fatalf("got  %#v\nwant %#v", offered, want)
			}
		})
	}
}

func TestARepairKeepsEveryOtherByte(t *testing.T) {
	t.Parallel()
	for name, c := range map[string][3]string{
		"a mark, CRLF and tabs": {"\uFEFFdef double(n):\r\n\t# é  \r\n\tm = len('é') * n * 3  # é\r\n\treturn m", "* 3", "* 2"},
		"Latin-1":               {"# coding: latin-1\ndef double(n):\r    return len('\xe9') * n * 3 # \xe9\r\n\x0c\n", "* 3", "* 2"},
		"a new last line":       {"def double(n):\r\n\tm = n * 2  # twice", "twice", "twice\r\n\treturn m"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			offered, _ := mend(t, mending(t, c[0], doublingOracle))
			if want := strings.Replace(c[0], c[1], c[2], 1); len(offered) != 1 || offered[0].Content != want {
				t.Fatalf("got %#v, want %q", offered, want)
			}
		})
	}
}

func TestNothingIsOfferedWithoutASmallRepair(t *testing.T) {
	t.Parallel()
	for name, c := range map[string][2]string{
		"a constant that only the spec has": {"def scale(n):\n    return n * 3\n", "def scale(n: int):\n    return n * 7919\n"},
		"right code":                        {"def double(n):\n    return n * 2\n", doublingOracle},
		"code that does not parse":          {"def double(n:\n", doublingOracle},
		"code that does not load":           {doubling + "1 / 0\n", doublingOracle},
		"a missing function":                {"def other(n):\n    return n\n", doublingOracle},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if offered, _ := mend(t, mending(t, c[0], c[1])); len(offered) > 0 {
				t.Fatalf("got %#v", offered)
			}
		})
	}
}

func TestTheLineThatOnlyFailingInputsRunIsTheFirstSuspect(t *testing.T) {
	t.Parallel()
	m := mending(t, "def fee(n):\n    if n < 0:\n        return 3\n    return 0\n", "def fee(n: int):\n    return 7919 if n < 0 else 0\n")
	offered, mended := mend(t, m)
	if want := []verdict.Position{{File: m.Candidate, Line: 3}, {File: m.Candidate, Line: 2}}; len(offered) > 0 || mended.Tried == 0 || !slices.Equal(mended.Suspects, want) {
		t.Fatalf("got %#v and %+v", offered, mended)
	}
}

func TestOnlyTheCandidatesOwnModulesAreEdited(t *testing.T) {
	t.Parallel()
	const entry = "from helper import double\n"
	for name, c := range map[string]struct {
		spec           string
		mayEdit, wants bool
	}{
		"its own":    {doublingOracle, true, true},
		"forbidden":  {doublingOracle, false, false},
		"the spec's": {"import helper\n" + doublingOracle, true, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			request := newRequest(t, map[string]string{"candidate.py": entry, "helper.py": doubling, "spec.py": c.spec})
			offered, _ := mend(t, verify.Mending{Request: request, MayEdit: func(file string) bool { return c.mayEdit || file == request.Candidate }})
			if c.wants != (len(offered) == 1) || c.wants && filepath.Base(offered[0].File) != "helper.py" {
				t.Fatalf("got %#v", offered)
			}
		})
	}
}

func TestTheJudgesCounterexamplesFilterLaterEdits(t *testing.T) {
	t.Parallel()
	// The search does not come upon the one input that the guard gets wrong, so only the judge can tell it.
	const guard = "    if n * 7919 % 1000003 == 12345:\n        return None\n"
	m := mending(t, "def double(n):\n"+guard+"    return n * 3\n", doublingOracle)
	rare := verdict.Witness{Statement: "double", Arguments: []byte(value.OfArguments([]value.Value{value.OfInt(269102)}, nil).Encode())}
	m.Judge = func(repair verify.Repair) (bool, []verdict.Witness, error) {
		return !strings.Contains(repair.Content, guard), []verdict.Witness{rare}, nil
	}
	// `n * 3 - n` would be next, were it not known to fail in the same way.
	if offered, _ := mend(t, m); len(offered) != 2 || !strings.Contains(offered[0].Content, guard) || strings.Contains(offered[1].Content, guard) {
		t.Fatalf("got %#v", offered)
	}
}

func TestAnErrorOfTheJudgeEndsTheSearch(t *testing.T) {
	t.Parallel()
	m, failure := mending(t, doubling, doublingOracle), errors.New("no disk")
	m.Within, m.Judge = ampleBudget*time.Second, func(verify.Repair) (bool, []verdict.Witness, error) { return false, nil, failure }
	if mended, err := verify.Mend(t.Context(), m); !errors.Is(err, failure) || mended.Judged != 1 {
		t.Fatalf("got %+v and %v", mended, err)
	}
	m.Within = time.Nanosecond
	if mended, err := verify.Mend(t.Context(), m); err != nil || mended.Judged != 0 {
		t.Fatalf("with no time, got %+v and %v", mended, err)
	}
}
