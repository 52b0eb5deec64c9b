# Readies the sandbox for the go command. Its argument is the project, for a sandbox that could not overlay it.
[ -d "$HOME/tree" ] || cp -R "$1" "$HOME/tree"
export GOCACHE="$HOME/go-cache" GOPATH="$HOME/go-path"
timeout=$(command -v timeout)
mkdir -p "$GOCACHE" "$HOME/covered" "$HOME/.config/go/telemetry"
echo off >"$HOME/.config/go/telemetry/mode"
date +%s >"$GOCACHE/trim.txt" # or it would drop the entries that it cannot mark as used

# Runs a package's tests, and keeps their coverage only if all passed.
cat >"$HOME/run-tests" <<'END'
#!/bin/sh
"$@" || exit
for word; do
  case $word in -test.coverprofile=*) grep -v ' 0$' "${word#*=}" >"$HOME/covered/$$" ;; esac
done
exit 0
END
chmod +x "$HOME/run-tests"
