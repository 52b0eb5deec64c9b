// Package testneed has what tests share: their files, and what they do when the machine lacks a component.
package testneed

import (
	"os"
	"testing"
)

// Missing skips the test, or fails it in CI, which must have every component.
func Missing(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf(format, args...)
	}
	t.Skipf(format, args...)
}
