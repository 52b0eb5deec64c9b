package lang

import (
	"os"

	"proofmark/internal/core/verdict"
)

// KindAt says what an import would find at a path.
func KindAt(path string) verdict.PathKind {
	switch info, err := os.Stat(path); {
	case err == nil && info.IsDir():
		return verdict.PathFolder
	case err == nil && info.Mode().IsRegular():
		return verdict.PathFile
	default:
		return verdict.PathAbsent
	}
}
