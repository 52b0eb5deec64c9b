# shellcheck shell=sh
# Runs the go command in a folder, with a cache that begins as links to a warm one, if that is named.
set -e
folder=$1 warm=$2
shift 2
export GOCACHE="$HOME/cache" GOPATH="$HOME/go"
mkdir -p "$GOCACHE" "$HOME/.config/go/telemetry"
echo off >"$HOME/.config/go/telemetry/mode"
[ -z "$warm" ] || cp -Rs "$warm/." "$GOCACHE"
cd "$folder"
go "$@"
[ -n "$warm" ] || tar -C "$GOCACHE" -cf - .
