#!/bin/sh
# Makes sure that the workbench's tests have Chromium and axe-core. Safe to run again.
#
# As root it installs Debian's Chromium. axe-core is published only on npm, so without npm it gets conda-forge's or
# Debian's. With either not to be had it says what is missing, and fails when CI=true.
set -eu

cd "$(dirname "$0")/.."
axe_version=4.14.1
axe=$PWD/.tools/axe-core
PATH=$PATH:$PWD/.tools/node/bin

have() { command -v "$1" >/dev/null 2>&1; }
say() { echo "browser tests: $1" >&2; }
has_chromium() { have "${PROOFMARK_TEST_CHROMIUM:-chromium}" || have chromium-browser || have google-chrome; }
has_axe() { grep -qs "axe v$axe_version" "$axe/axe.min.js"; }

apt_install() {
	[ "$(id -u)" = 0 ] && have apt-get || return 1
	say "installing $*"
	apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq -y -o DPkg::Lock::Timeout=120 --no-install-recommends "$@" >/dev/null
}

fetch_axe() {
	have npm || { have micromamba && micromamba create --quiet --yes --prefix "$PWD/.tools/node" -c conda-forge nodejs; } || apt_install npm || return 1
	mkdir -p "$axe"
	(cd "$axe" && npm pack --silent "axe-core@$axe_version" >/dev/null && tar -xzf "axe-core-$axe_version.tgz" --strip-components 1 package/axe.min.js)
}

missing() {
	say "$1"
	[ "${CI:-}" != true ] || exit 1
	say "those that need it will be skipped"
}

has_chromium || apt_install chromium fonts-dejavu-core || true
has_chromium || missing "Chromium is missing; run 'sudo apt-get install chromium', or name it or Chrome in PROOFMARK_TEST_CHROMIUM"
has_axe || fetch_axe || true
has_axe || missing "axe-core could not be fetched; install npm, and run this again"
