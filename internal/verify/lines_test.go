package verify_test

import (
	"reflect"
	"slices"
	"testing"

	"proofmark/internal/core/verdict"
)

func TestLines(t *testing.T) {
	t.Parallel()
	const identity = "def f(n: int): return n\n"
	for name, c := range map[string]struct {
		code                 string
		status               verdict.Status
		reached, missed, ran []int
	}{
		"loops, helpers and prose": {code: `LIMIT = 0
def _unused():
    return 1
def _same(n):
    """Is no statement."""
    global LIMIT
    for _ in range(LIMIT):
        n += 1
    try:
        return (n +
                0)
    except KeyError:
        raise
def f(n):
    if n is None: return 0
    return _same(n)
`, status: verdict.Verified, reached: []int{7, 9, 10, 15, 16}, missed: []int{3, 8, 13}},
		"only the failing call's path": {
			code:   "def f(n):\n    if n < 5:\n        return n\n    n += 1\n    return n\n",
			status: verdict.Failed, reached: []int{2, 3, 4, 5}, missed: []int{}, ran: []int{2, 4, 5},
		},
		"a raise": {
			code:   "def f(n):\n    m = n * n // n\n    return m\n",
			status: verdict.Failed, reached: []int{2}, missed: []int{3}, ran: []int{2},
		},
		"a cache that the search has filled": {
			code:   "seen = {}\ndef f(n):\n    if n not in seen:\n        seen[n] = abs(n)\n    return seen[n]\n",
			status: verdict.Failed, reached: []int{3, 4, 5}, missed: []int{}, ran: []int{3, 4, 5},
		},
		"earlier calls": {
			code:   "calls = []\ndef f(n):\n    if len(calls) < 2:\n        calls.append(n)\n        return n\n    return None\n",
			status: verdict.Failed, reached: []int{3, 4, 5, 6}, missed: []int{}, ran: []int{3, 4, 5, 6},
		},
		"a class": {
			code:   "class Box:\n    size = 1\n    def __init__(self):\n        self.n = 1\n    def get(self):\n        return self.n\ndef f(n):\n    return n + Box().get()\n",
			status: verdict.Failed, reached: []int{4, 6, 8}, missed: []int{}, ran: []int{4, 6, 8},
		},
		"forged lines": {
			code:   "import sys\ndef f(n):\n    sys.modules['meter'].ran += [-1, 0, 1, 99, 2**70, 'x', None] * 900\n    return n + 1\n",
			status: verdict.Failed, reached: []int{3}, missed: []int{4}, ran: []int{3},
		},
		"code that knows it is watched has no path": {
			code:   "import builtins\ndef f(n):\n    if hasattr(builtins, '_pm_fuel_'):\n        return n + 1\n    return n + 2\n",
			status: verdict.Failed, reached: []int{3, 4}, missed: []int{5},
		},
		"code that does not load": {code: "def f(n):\n    return n\n1 / 0\n", status: verdict.Failed},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			report := check(t, newRequest(t, map[string]string{"candidate.py": c.code, "spec.py": identity}), c.status)
			var want *verdict.Lines
			if c.reached != nil {
				want = &verdict.Lines{Reached: c.reached, Missed: c.missed}
			}
			if got := report.Sources[0].Lines; !reflect.DeepEqual(got, want) || report.Sources[1].Lines != nil {
				t.Errorf("the candidate has the lines %+v and the spec %+v, want %+v and none", got, report.Sources[1].Lines, want)
			}
			if example := report.Claims[0].Counterexample; example != nil {
				if !slices.Equal(example.Ran, c.ran) {
					t.Errorf("%s ran %v, want %v", example.Call, example.Ran, c.ran)
				}
				example.Ran = nil
			}
			with := report.Fingerprint
			report.Sources[0].Lines = nil
			if report.Conclude(); report.Fingerprint != with {
				t.Error("the fingerprint covers the lines")
			}
		})
	}
}
