#!/bin/sh
# Makes sure that the tests have Lean 4. Safe to run again.
#
# It keeps the lake on PATH or elan's, and otherwise has bin/proofmark install conda-forge's build.
# With none to be had it says what is missing, and fails when CI=true.
set -eu

cd "$(dirname "$0")/.."

say() { echo "Lean tests: $1" >&2; }

if [ "$(uname -s)" != Linux ]; then
	say "Lean is sandboxed only on Linux, so they will be skipped"
elif ! bin/proofmark setup lean; then
	[ "${CI:-}" != true ] || exit 1
	say "those that need Lean will be skipped"
fi
