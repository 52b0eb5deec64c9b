package verify_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"proofmark/internal/core/verdict"
	"proofmark/internal/verify"
)

func survey(t *testing.T, spec string) (*verify.Survey, string) {
	t.Helper()
	found, err := verify.SurveySpec(t.Context(), newRequest(t, map[string]string{"candidate.py": "", "spec.py": spec}))
	if err != nil {
		t.Fatal(err)
	}
	if len(found.Report.Claims) > 0 {
		t.Fatalf("the spec is at fault:\n%s", listClaims(found.Report))
	}
	return found, fmt.Sprintln(found.Brief.Signatures, found.Brief.Rules, found.Brief.Definitions)
}

// Each of these specs marks with SECRET all that tells how its oracle works.
func TestABriefKeepsTheOracleBack(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		spec  string
		shows []string
	}{
		"a reference with helpers and tables": {`
import math as SECRET_math
SECRET_TABLE = {1: 2}
def _SECRET_helper(n): return SECRET_math.isqrt(abs(n))
def f(n: int) -> int:
    """Told."""
    # SECRET remark
    return SECRET_TABLE.get(n, _SECRET_helper(n))
`, []string{"def f(n: int) -> int:\n    \"\"\"Told.\"\"\"\n    ..."}},
		"a helper that a predicate shares": {`
from proofmark import spec
LIMIT = 9
shared = lambda n: len("SECRET") + n
def also_shared(n): return len("SECRET") + n
def own(n): return n % 2 == 0
@spec
def f(n: int) -> int:
    return shared(n) + also_shared(n)
f.requires(lambda n: n < LIMIT)
@f.ensures
def is_even(n, result):
    return own(result) and result == shared(n) + also_shared(n)
`, []string{"only called where n < LIMIT", "LIMIT = 9", "n % 2 == 0", "def also_shared(n):\n    ..."}},
		"a class with the work in a method": {`
from dataclasses import dataclass
@dataclass
class Box:
    side: int
    def area(self): return self.side ** 2 * len("SECRET")
def f(box: Box) -> int: return box.area()
`, []string{"@dataclass\nclass Box:\n    side: int"}},
		"constraints, raises, laws and examples": {`
from typing import Annotated
from proofmark import Between, Length, law, spec
TOP = 50
Small = Annotated[int, Between(0, TOP)]
@spec
def f(xs: Annotated[list[Small], Length(0, 3)]) -> Small:
    return xs[len("SECRET") - 6]
@f.raises(IndexError)
def empty(xs): return not xs
@law
def repeats(impl, x: Small) -> bool: return impl.f([x, x]) == x
f.example([4], returns=4)
`, []string{
			"def f(xs: list[int]) -> int:", "list[int (from 0 to TOP)] (of length from 0 to 3)", "TOP = 50",
			"f must raise IndexError exactly where not xs", "def repeats(impl, x: int)", "f([4]) returns 4",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, brief := survey(t, c.spec)
			if strings.Contains(brief, "SECRET") || strings.Contains(brief, "proofmark") {
				t.Errorf("the brief tells too much:\n%s", brief)
			}
			for _, wanted := range c.shows {
				if !strings.Contains(brief, wanted) {
					t.Errorf("the brief lacks %q:\n%s", wanted, brief)
				}
			}
		})
	}
}

func TestExamplesAreComputedByTheOracle(t *testing.T) {
	t.Parallel()
	found, _ := survey(t, "def f(n: int) -> int:\n    return 12 // n\n")
	for _, wanted := range []verdict.Illustration{{Call: "f(1)", Gives: "12"}, {Call: "f(0)", Gives: "raises ZeroDivisionError"}} {
		if !slices.Contains(found.Examples, wanted) {
			t.Errorf("%v lacks %v", found.Examples, wanted)
		}
	}
}

func TestAGradeRanksFailedCandidates(t *testing.T) {
	t.Parallel()
	var grades []float64
	for _, result := range []string{"None", "n", "abs(n) + (n == 3)"} {
		request := newRequest(t, map[string]string{"candidate.py": "def f(n): return " + result, "spec.py": "def f(n: int) -> int: return abs(n)"})
		request.Grades = true
		grades = append(grades, check(t, request, verdict.Failed).Grade)
	}
	if grades[0] != 0 || grades[1] < 0.3 || grades[1] > 0.7 || grades[2] < 0.98 || grades[2] == 1 {
		t.Errorf("got the grades %v, want none, about half and nearly all", grades)
	}
}
