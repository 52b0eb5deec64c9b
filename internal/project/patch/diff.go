package patch

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/diff"
)

// Diff returns a unified diff for `git apply` or `patch -p1`. Files that do not change are left out.
func (p Patch) Diff() string {
	var text strings.Builder
	for _, f := range p {
		if f.changes() {
			f.writeDiff(&text)
		}
	}
	return text.String()
}

// writeDiff uses git's header, since a plain diff cannot create an empty file.
func (f File) writeDiff(text *strings.Builder) {
	from, to, old := quote("a/"+f.Path), quote("b/"+f.Path), ""
	fmt.Fprintf(text, "diff --git %s %s\n", from, to)
	if f.Old == nil {
		from = "/dev/null"
		text.WriteString("new file mode 100644\n")
	} else {
		old = *f.Old
	}
	if _, hunks, differ := strings.Cut(string(diff.Diff("a", []byte(old), "b", []byte(f.New))), "+++ b\n"); differ {
		fmt.Fprintf(text, "--- %s\n+++ %s\n%s", from, to, hunks)
	}
}

// quote spells a name as git does. It also quotes one with a space, where patch would take it to end.
func quote(name string) string {
	isSpecial := func(r rune) bool { return !unicode.IsPrint(r) || r == utf8.RuneError || r == '"' || r == '\\' }
	if !strings.ContainsFunc(name, isSpecial) && !strings.Contains(name, " ") {
		return name
	}
	var quoted []byte
	for _, b := range []byte(name) {
		if b >= utf8.RuneSelf || isSpecial(rune(b)) {
			quoted = fmt.Appendf(quoted, `\%03o`, b)
		} else {
			quoted = append(quoted, b)
		}
	}
	return `"` + string(quoted) + `"`
}
