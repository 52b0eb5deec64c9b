package agent

import (
	"strings"

	"proofmark/internal/core/verdict"
	"proofmark/internal/project/draft"
	"proofmark/internal/project/patch"
)

// keyOf is the same for patches that differ only in blank lines and lines of comment.
func (c *coding) keyOf(p patch.Patch) (key string) {
	for _, file := range p {
		if file.Old == nil || keyOf(file.Path, file.New) != keyOf(file.Path, *file.Old) {
			key += keyOf(file.Path, file.New)
		}
	}
	return key
}

func keyOf(file, content string) string {
	kept, isQuoted, isPython := []string{file}, false, draft.IsPython(file)
	for line := range strings.Lines(content) {
		bare := strings.TrimSpace(line)
		// Directives such as //go:build have no space, and JSDoc is in block comments.
		isComment, quotes := strings.HasPrefix(bare, "// "), strings.Count(line, "`")
		if isPython {
			isComment, quotes = strings.HasPrefix(bare, "#") && !strings.Contains(bare, "coding"), strings.Count(line, `"""`)+strings.Count(line, "'''")
		}
		if isQuoted || bare != "" && !isComment {
			kept = append(kept, strings.TrimRight(line, "\r\n"))
		}
		isQuoted = isQuoted != (quotes%2 == 1)
	}
	return verdict.Digest(strings.Join(kept, "\n"))
}
