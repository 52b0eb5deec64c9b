#!/bin/sh
# Shows a refusal and an acceptance, and fails unless both happen.
# Usage: scripts/demo.sh PROOFMARK [FLAG...]
set -eu

proofmark=$1
shift

expect() {
	want=$1
	shift
	printf '\n$ %s check %s\n' "$proofmark" "$*"
	got=0
	"$proofmark" check "$@" || got=$?
	if [ "$got" -ne "$want" ]; then
		echo "demo: the exit code was $got, not $want; run '$proofmark doctor'" >&2
		exit 1
	fi
}

expect 1 examples/median/stats.py --spec examples/median/stats_spec.py "$@"
expect 0 examples/median/stats_mended.py --spec examples/median/stats_spec.py "$@"
