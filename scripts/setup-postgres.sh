#!/bin/sh
# Makes sure that the tests have a PostgreSQL server's programs. Safe to run again.
#
# It looks where internal/ledger/pgtest does. Failing that it installs conda-forge's
# build into .tools/, or as root Debian's. It starts no server and makes no cluster.
# With none to be had it says what is missing, and fails when CI=true.
set -eu

cd "$(dirname "$0")/.."
own=$PWD/.tools/postgres

have() { command -v "$1" >/dev/null 2>&1; }
say() { echo "PostgreSQL tests: $1" >&2; }

# Root's tests run the server as nobody, who may not reach this folder.
runs() {
	[ -x "$1/initdb" ] && [ -x "$1/pg_ctl" ] || return 1
	if [ "$(id -u)" = 0 ] && have setpriv; then
		setpriv --reuid 65534 --regid 65534 --clear-groups env "$1/postgres" --version
	else
		"$1/postgres" --version
	fi >/dev/null 2>&1
}

found() (
	IFS=:
	for folder in $PATH /usr/lib/postgresql/*/bin "$own/bin"; do
		! runs "$folder" || return 0
	done
	return 1
)

# The package postgresql would also make a cluster and start it, unless told not to.
install_with_apt() {
	export DEBIAN_FRONTEND=noninteractive
	set -- apt-get install -qq -y -o DPkg::Lock::Timeout=120 --no-install-recommends
	settings=/etc/postgresql-common/createcluster.d
	apt-get update -qq && "$@" postgresql-common && mkdir -p $settings || return 1
	echo 'create_main_cluster = false' >$settings/proofmark-tests.conf
	"$@" postgresql || true
	rm $settings/proofmark-tests.conf
}

if [ -n "${PROOFMARK_TEST_POSTGRES:-}" ]; then
	! runs "$PROOFMARK_TEST_POSTGRES" || exit 0
	say "initdb, pg_ctl or postgres does not run from $PROOFMARK_TEST_POSTGRES; set PROOFMARK_TEST_POSTGRES to PostgreSQL's bin folder, or unset it"
	exit 1
fi

if ! found && have micromamba && [ ! -x "$own/bin/postgres" ]; then
	say "installing conda-forge's postgresql into .tools/postgres"
	micromamba create --quiet --yes --prefix "$own" -c conda-forge postgresql || true
fi
if ! found && [ "$(id -u)" = 0 ] && have apt-get; then
	say "installing the package postgresql"
	install_with_apt >/dev/null || true
fi
if ! found; then
	say "initdb, pg_ctl and postgres (13 or later) are missing; run 'sudo apt-get install postgresql' or 'brew install postgresql', or name their folder in PROOFMARK_TEST_POSTGRES"
	[ "${CI:-}" != true ] || exit 1
	say "those that need them will be skipped"
fi
