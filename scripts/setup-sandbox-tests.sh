#!/bin/sh
# Prepares a Linux machine for the tests of internal/sandbox. Safe to run again.
#
# As root it installs what is missing with apt, and adds the account under which
# the tests run a second time. Otherwise it only says what is missing, and fails
# when CI=true. It touches no Podman configuration: the tests bring their own.
set -eu

test_user=proofmark-test
PATH=$PATH:/usr/sbin:/sbin

[ "$(uname -s)" = Linux ] || exit 0

have() { command -v "$1" >/dev/null 2>&1; }

missing_packages() {
	have podman || printf ' podman'
	have runc || printf ' runc'
	have newuidmap || printf ' uidmap'
	[ -x /usr/bin/python3 ] || printf ' python3'
	/usr/bin/python3 -c 'import numpy' 2>/dev/null || printf ' python3-numpy'
}

has_id_ranges() { grep -qs "^$1:" /etc/subuid && grep -qs "^$1:" /etc/subgid; }

# Prints 65,536 subordinate IDs above all that are given out.
free_id_range() {
	cat /etc/subuid /etc/subgid 2>/dev/null |
		awk -F: 'BEGIN { top = 100000 } $2 + $3 > top { top = $2 + $3 } END { printf "%.0f-%.0f", top, top + 65535 }'
}

lacking=false
lack() {
	echo "sandbox tests: $1" >&2
	lacking=true
}

packages=$(missing_packages)
if [ "$(id -u)" = 0 ]; then
	if [ -n "$packages" ] && have apt-get; then
		echo "sandbox tests: installing$packages"
		# shellcheck disable=SC2086 # one word a package
		{ apt-get update -qq && DEBIAN_FRONTEND=noninteractive \
			apt-get install -qq -y -o DPkg::Lock::Timeout=120 --no-install-recommends $packages; } >/dev/null || true
		packages=$(missing_packages)
	fi
	if ! id "$test_user" >/dev/null 2>&1; then
		echo "sandbox tests: adding the user $test_user"
		useradd --system --no-create-home --home-dir /nonexistent --shell /usr/sbin/nologin "$test_user"
	fi
	if ! has_id_ranges "$test_user"; then
		touch /etc/subuid /etc/subgid
		range=$(free_id_range)
		usermod --add-subuids "$range" --add-subgids "$range" "$test_user"
	fi
elif ! has_id_ranges "$(id -un)"; then
	range=$(free_id_range)
	lack "rootless Podman needs subordinate IDs: sudo usermod --add-subuids $range --add-subgids $range $(id -un)"
fi
[ -z "$packages" ] || lack "packages are missing; on Debian or Ubuntu: sudo apt-get install$packages"

if $lacking; then
	[ "${CI:-}" != true ] || exit 1
	echo "sandbox tests: those that need the above will be skipped" >&2
fi
