#!/bin/sh
# Runs schemathesis, with all its checks, against a server of its own on loopback.
# Usage: scripts/fuzz-api.sh PROOFMARK [SCHEMATHESIS_FLAG...]
# SCHEMATHESIS names the program if it is not on the path, and SERVE_FLAGS adds flags to serve.
set -eu

proofmark=$(cd "$(dirname "$1")" && pwd)/$(basename "$1")
shift
if ! schemathesis=$(command -v "${SCHEMATHESIS:-schemathesis}"); then
	echo "schemathesis is missing; install it in a virtualenv with pip, and set SCHEMATHESIS to its path" >&2
	exit 2
fi
schemathesis=$(cd "$(dirname "$schemathesis")" && pwd)/$(basename "$schemathesis")

scratch=$(mktemp -d)
server=
# shellcheck disable=SC2329 # the trap calls it
clean_up() {
	if [ -n "$server" ]; then
		kill "$server" 2>/dev/null && wait "$server" || true
	fi
	rm -rf "$scratch"
}
trap clean_up EXIT
trap 'exit 130' INT TERM
cd "$scratch"

# The server gets a key and a ledger of its own, and no model, so that no generated task costs money.
: >address
# shellcheck disable=SC2086 # the flags are words
env -i PATH="$PATH" HOME="$HOME" XDG_CONFIG_HOME="$scratch/config" PROOFMARK_DATABASE="$scratch/ledger.db" \
	"$proofmark" serve --addr 127.0.0.1:0 --grace 0 --max-queue 16 ${SERVE_FLAGS:-} >address 2>log &
server=$!
until grep -q token= address; do
	kill -0 "$server" 2>/dev/null || { cat log >&2; exit 2; }
	sleep 0.1
done
url=$(sed -n 's/^listening on //p' address)
token=$(sed -n 's/.*token=//p' address)

# No schema can say what these three routes refuse for its meaning. So they may answer 422 to a request
# that fits the schema, and the check below allows that only for the listed reasons.
cat >schemathesis.toml <<'END'
hooks = "reasons.py"

[[operations]]
include-operation-id = ["check", "startRun", "verifyCheckpoint"]
checks.positive_data_acceptance.expected-statuses = ["2xx", "404", "409", "422", "429"]

# A field that is too long is 413, which schemathesis does not count as a refusal.
[[operations]]
include-operation-id = ["check", "startRun"]
checks.negative_data_rejection.expected-statuses = ["400", "413", "422"]
END
cat >reasons.py <<'END'
import re

import schemathesis

REASONS = re.compile(
    "spec: it does not parse|(spec|task): it is empty"
    "|budget: .* is (more than the limit|not a positive duration)"
    "|Idempotency-Key: it was used for another request"
    "|note: it is not a checkpoint"
)


@schemathesis.check
def refused_only_for_its_meaning(ctx, response, case):
    if response.status_code == 422 and case.meta and case.meta.generation.mode.is_positive:
        detail = response.json()["detail"]
        assert REASONS.match(detail), detail
END

# A check waits behind the runs that were started before it.
status=0
"$schemathesis" run "$url/openapi.json" --header "Authorization: Bearer $token" --checks all --request-timeout 120 --max-response-time 120 "$@" || status=$?
if grep '"level":"ERROR"' log >&2; then
	status=1
fi
exit "$status"
