// Package z3test gives tests a real Z3.
package z3test

import (
	"testing"

	"proofmark/internal/prove/z3"
	"proofmark/internal/testneed"
)

// Path finds Z3. Without one the test is skipped, or in CI fails.
func Path(t testing.TB) string {
	t.Helper()
	path, err := z3.Find()
	if err != nil {
		testneed.Missing(t, "%v", err)
	}
	return path
}

// Start returns a solver that lasts as long as the test.
func Start(t testing.TB) *z3.Solver {
	t.Helper()
	solver, err := z3.Start(t.Context(), Path(t))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(solver.Close)
	return solver
}
