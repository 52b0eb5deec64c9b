package z3_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"proofmark/internal/prove/z3"
	"proofmark/internal/prove/z3/z3test"
)

const (
	integers = "(declare-const a Int)(declare-const b Int)(declare-const q Int)(declare-fun f (Int) Int)"
	easy     = integers + "(assert (= a b))(assert (distinct (f a) (f b)))"
	// The smallest known solution has sixteen digits.
	hopeless = integers + "(assert (= (+ (* a a a) (* b b b) (* q q q)) 33))"
)

var modest = z3.Limits{Resources: 200_000}

func expect(t testing.TB, solver *z3.Solver, script string, limits z3.Limits, want z3.Answer) {
	t.Helper()
	if got, err := solver.Check(script, limits); got != want || err != nil {
		t.Fatalf("%s: got %v, %v; want %v", script, got, err, want)
	}
}

func TestNonlinearIdentitiesAreCheap(t *testing.T) {
	solver := z3test.Start(t)
	const ceiling = integers + "(assert (> b 0))(assert (= q (div (+ a b (- 1)) b)))"
	for _, goal := range []string{"(and (>= (* q b) a) (< (* (- q 1) b) a))", "(= q (- (div (- a) b)))"} {
		expect(t, solver, ceiling+"(assert (not "+goal+"))", modest, z3.Unsat)
	}
}

func TestEachCheckStartsClean(t *testing.T) {
	solver := z3test.Start(t)
	for range 250 {
		expect(t, solver, easy, modest, z3.Unsat)
		expect(t, solver, "(declare-const a Bool)(assert a) ; a comment ends the script", modest, z3.Sat)
	}
}

func TestValues(t *testing.T) {
	solver := z3test.Start(t)
	expect(t, solver, integers+"(declare-const |odd) name| Bool)(assert |odd) name|)(assert (= a (- 5)))(assert (= (f a) 123456789012345678901234567890))", modest, z3.Sat)
	values, err := solver.Values([]string{"a", "(f (+ a 0))", "(* 0 q)", "|odd) name|", "(> a 0)"})
	if err != nil {
		t.Fatal(err)
	}
	got := values[0].Int.String() + " " + values[1].Int.String() + " " + values[2].Int.String()
	if got != "-5 123456789012345678901234567890 0" || !values[3].True() || values[4].True() {
		t.Errorf("got %v", values)
	}
	for _, term := range []string{"undeclared", "1.5", "a b"} {
		expect(t, solver, integers, modest, z3.Sat)
		if values, err := solver.Values([]string{term}); err == nil {
			t.Errorf("%s has the values %v", term, values)
		}
	}
	expect(t, solver, easy, modest, z3.Unsat)
	if values, err := solver.Values([]string{"a"}); err == nil {
		t.Errorf("there is no model, yet a is %v", values)
	}
}

func TestABadScriptHasNoAnswer(t *testing.T) {
	solver := z3test.Start(t)
	for name, script := range map[string]string{
		"an unknown name":  "(assert false)(assert missing)",
		"a second check":   "(assert false)(check-sat)",
		"stray output":     `(assert false)(echo "unsat")`,
		"an exit":          "(exit)",
		"a pipe of errors": strings.Repeat("(assert missing)\n", 20_000),
	} {
		if answer, err := solver.Check(script, modest); answer != z3.Unknown || err == nil || errors.Is(err, z3.ErrHung) {
			t.Errorf("%s: got %v, %v", name, answer, err)
		}
		expect(t, solver, integers, modest, z3.Sat)
	}
}

func TestLimitsGiveUnknownAndWorkRepeats(t *testing.T) {
	var spent [2]int
	for i := range spent {
		solver := z3test.Start(t)
		expect(t, solver, hopeless, z3.Limits{Resources: 5000}, z3.Unknown)
		first := solver.Spent()
		expect(t, solver, easy, z3.Limits{Resources: 5000}, z3.Unsat)
		if spent[i] = solver.Spent(); first < 5000 || spent[i] <= first {
			t.Errorf("spent %d and then %d", first, spent[i])
		}
		expect(t, solver, hopeless, z3.Limits{Time: 20 * time.Millisecond}, z3.Unknown)
	}
	if spent[0] != spent[1] {
		t.Errorf("the same checks spent %v", spent)
	}
}

func TestCancellationEndsACheck(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	solver, err := z3.Start(ctx, z3test.Path(t))
	if err != nil {
		t.Fatal(err)
	}
	defer solver.Close()
	time.AfterFunc(20*time.Millisecond, cancel)
	for range 2 {
		if answer, err := solver.Check(hopeless, z3.Limits{}); answer != z3.Unknown || !errors.Is(err, context.Canceled) {
			t.Errorf("got %v, %v", answer, err)
		}
	}
}

func BenchmarkSmallCheck(b *testing.B) {
	solver := z3test.Start(b)
	for b.Loop() {
		expect(b, solver, easy, modest, z3.Unsat)
	}
}
