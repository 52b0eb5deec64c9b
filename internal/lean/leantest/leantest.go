// Package leantest gives tests a real Lean and a sandbox for it.
package leantest

import (
	"testing"

	"proofmark/internal/lean"
	"proofmark/internal/sandbox"
	"proofmark/internal/testneed"
)

// Toolchain skips the test, or fails it in CI, if there is no Lean.
func Toolchain(t testing.TB) *lean.Toolchain {
	t.Helper()
	toolchain, err := lean.Find(t.Context())
	if err != nil {
		testneed.Missing(t, "%v, or scripts/setup-lean.sh", err)
	}
	return toolchain
}

// Sandbox does likewise if Lean cannot be confined here.
func Sandbox(t testing.TB) *sandbox.Sandbox {
	t.Helper()
	Toolchain(t)
	box, err := sandbox.Open(t.Context(), "namespaces")
	if err != nil {
		box, err = sandbox.Open(t.Context(), "landlock")
	}
	if err != nil {
		testneed.Missing(t, "%v", err)
	}
	return box
}
