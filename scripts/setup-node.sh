#!/bin/sh
# Makes sure that the tests have Node and npm. Safe to run again.
#
# It keeps those on PATH, and otherwise installs conda-forge's into .tools/, or as root Debian's.
# With none to be had it says what is missing, and fails when CI=true.
set -eu

cd "$(dirname "$0")/.."
own=$PWD/.tools/node
PATH=$PATH:$own/bin

have() { command -v "$1" >/dev/null 2>&1; }
say() { echo "JavaScript tests: $1" >&2; }
found() { have npm && node -e 'process.exit(parseInt(process.versions.node) < 18 ? 1 : 0)' 2>/dev/null; }

if ! have node && have micromamba; then
	say "installing conda-forge's nodejs into .tools/node"
	micromamba create --quiet --yes --prefix "$own" -c conda-forge nodejs || true
fi
if ! found && [ "$(id -u)" = 0 ] && have apt-get; then
	say "installing the packages nodejs and npm"
	export DEBIAN_FRONTEND=noninteractive
	{ apt-get update -qq && apt-get install -qq -y -o DPkg::Lock::Timeout=120 --no-install-recommends nodejs npm; } >/dev/null || true
fi
if ! found; then
	say "Node 18 or later and npm are missing; install them from https://nodejs.org/"
	[ "${CI:-}" != true ] || exit 1
	say "those that need them will be skipped"
fi
