#!/bin/sh
# Builds an archive for each platform into dist/, with their checksums.
# Usage: scripts/dist.sh VERSION [GO_BUILD_FLAG...]
set -eu

version=$1
shift

# The binary is static, so the licences of all that it links must travel with it.
notices() {
	printf '== Go\n\n'
	cat "$(go env GOROOT)/LICENSE" 2>/dev/null || echo "See https://go.dev/LICENSE"
	go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/proofmark | sort -u |
		while read -r module folder; do
			printf '\n== %s\n\n' "$module"
			find "$folder" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) -exec cat {} +
		done
}

rm -rf dist
for GOOS in linux darwin windows; do
	for GOARCH in amd64 arm64; do
		export GOOS GOARCH
		name=proofmark-$version-$GOOS-$GOARCH
		echo "building $name"
		mkdir -p "dist/$name"
		CGO_ENABLED=0 go build "$@" -o "dist/$name/" ./cmd/proofmark
		cp -R LICENSE README.md docs examples "dist/$name/"
		notices >"dist/$name/THIRD_PARTY_NOTICES"
		if [ "$GOOS" = windows ]; then
			(cd dist && "${PYTHON:-python3}" -m zipfile -c "$name.zip" "$name")
		else
			tar -C dist -czf "dist/$name.tar.gz" "$name"
		fi
		rm -r "dist/${name:?}"
	done
done

cd dist
if command -v sha256sum >/dev/null; then
	sha256sum proofmark-* >SHA256SUMS
else
	shasum -a 256 proofmark-* >SHA256SUMS
fi
cat SHA256SUMS
