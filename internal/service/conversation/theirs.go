package conversation

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"proofmark/internal/project"
	"proofmark/internal/project/gate"
)

// maxKeptBytes bounds each file in the record of a conversation.
const maxKeptBytes = 1 << 20

// version is a file as the user left it.
type version struct {
	Digest  string `json:"digest"`
	Content []byte `json:"content,omitempty"` // none if it was removed, or is too large
}

func (w *watched) isPartOfTheJudge(file string) bool {
	return strings.HasSuffix(file, project.SpecSuffix) || len(project.FilesJudgedBy(file, w.Root)) > 0 ||
		gate.IsTestFile(file) || project.MayHoldSettings(file) || strings.HasSuffix(file, "ruff.toml")
}

// credit notes the specs, tests and settings that changed while only the user could have changed them.
func (w *watched) credit(before, now map[string]string) {
	if w.Theirs == nil {
		w.Theirs = map[string]version{}
	}
	for _, file := range differing(before, now) {
		if delete(w.Theirs, file); now[file] == "" || !w.isPartOfTheJudge(file) {
			continue
		}
		theirs, path := version{Digest: now[file]}, filepath.Join(w.Root, file)
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() && info.Size() <= maxKeptBytes {
			theirs.Content, _ = os.ReadFile(path) // it has just been read for its digest
		}
		w.Theirs[file] = theirs
	}
}

// stillTheirs returns those that the agent has left alone. It must not be told to put them back.
func (w *watched) stillTheirs(now map[string]string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(w.Theirs)), func(file string) bool { return now[file] != w.Theirs[file].Digest })
}

// overwritten returns the user's content of the others, which judges the agent as if it had been committed.
func (w *watched) overwritten(now map[string]string) map[string]string {
	contents := map[string]string{}
	for file, theirs := range w.Theirs {
		if now[file] != theirs.Digest && len(theirs.Content) > 0 {
			contents[file] = string(theirs.Content)
		}
	}
	return contents
}
