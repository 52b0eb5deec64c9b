package javascript

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
)

// packageFolders returns where Node would look for packages from a folder, the nearest first.
func packageFolders(folder string) (found []string) {
	for ; filepath.IsAbs(folder); folder = filepath.Dir(folder) {
		if packages := filepath.Join(folder, "node_modules"); lang.KindAt(packages) == verdict.PathFolder {
			found = append(found, packages)
		}
		if folder == filepath.Dir(folder) {
			break
		}
	}
	return found
}

// splitPackage divides "@scope/name/part" into "@scope/name" and "./part".
func splitPackage(specifier string) (name, subpath string) {
	parts := strings.Split(specifier, "/")
	length := 1
	if strings.HasPrefix(specifier, "@") {
		length = min(2, len(parts))
	}
	return strings.Join(parts[:length], "/"), strings.Join(append([]string{"."}, parts[length:]...), "/")
}

func versionIn(folder string) string {
	var manifest struct{ Version string }
	content, _ := os.ReadFile(filepath.Join(folder, "package.json"))
	_ = json.Unmarshal(content, &manifest)
	return manifest.Version
}

func isRelative(specifier string) bool {
	return specifier == "." || specifier == ".." || strings.HasPrefix(specifier, "./") || strings.HasPrefix(specifier, "../")
}
