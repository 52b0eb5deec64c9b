#!/bin/sh
# Shows a refusal, its repair with no model, two proofs and the evidence that they leave, and fails unless all happen.
# Usage: scripts/demo.sh PROOFMARK LEVEL [FLAG...], where LEVEL is what the last step requires
set -eu

proofmark=$(cd "$(dirname "$1")" && pwd)/$(basename "$1")
level=$2
shift 2

# The demo works on copies, with a ledger of its own, so it neither changes the project nor depends on its runs.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export PROOFMARK_DATABASE="$scratch/ledger.db"
cp examples/deviation/*.py examples/proofs/*.py "$scratch"
cd "$scratch"

expect() {
	want=$1
	shift
	printf '\n$ proofmark %s\n' "$*"
	got=0
	"$proofmark" "$@" || got=$?
	if [ "$got" -ne "$want" ]; then
		echo "demo: the exit code was $got, not $want; run '$proofmark doctor'" >&2
		exit 1
	fi
}

expect 1 check spread.py "$@"
expect 0 fix spread.py --no-model --write "$@"
expect 0 check spread.py "$@"
expect 0 check totals.py --require "$level" --output run.intoto.json "$@"
expect 0 replay run.intoto.json --key "$("$proofmark" ledger key)" "$@"
expect 0 ledger list
expect 0 ledger verify
