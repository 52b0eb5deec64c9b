#!/bin/sh
# Shows a refusal, an acceptance and two proofs, and fails unless all happen.
# Usage: scripts/demo.sh PROOFMARK LEVEL [FLAG...], where LEVEL is what the last step requires
set -eu

proofmark=$1
level=$2
shift 2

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
expect 0 examples/proofs/totals.py --require "$level" "$@"
