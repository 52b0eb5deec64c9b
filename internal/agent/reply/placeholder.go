package reply

import (
	"regexp"
	"strings"
	"sync"
)

var placeholderComment = sync.OnceValue(func() *regexp.Regexp {
	const (
		dots  = `(\.\.\.|…)`
		code  = `(code|file|module|class|functions?|methods?|imports|implementation)`
		same  = `((remains?|stays?|is|are|goes|go) )?(unchanged|the same|as before|omitted|here)`
		other = `(existing|previous|original|other|remaining)`
	)
	return regexp.MustCompile(`(?i)^\s*(\.\.\.\s*)?(?:#|//|/\*)\s*(` +
		dots + `\s*[(\[]?(the )?(rest\b|unchanged|same\b|keep\b|` + other + ` (\w+ )?` + code + `)` +
		`|[(\[]?(the )?rest of (the |your )?(\w+ )?` + code + `( ` + same + `.*|\W*)$` +
		`|[(\[]?(the |all |your )?` + other + ` (\w+ )?` + code + `( ` + same + `\W*$|\s*` + dots + `)` +
		`|[(\[]?(the )?(rest|everything else) ` + same + `\W*$)`)
})

// placeholder returns a comment that stands for code which the model did not repeat, or "".
func placeholder(f *file) string {
	if !f.rewritten {
		return ""
	}
	mark := dialectOf(f.path).comment
	var known map[string]bool
	for _, line := range f.lines {
		if !strings.Contains(line, mark) && (mark == "#" || !strings.Contains(line, "/*")) || !placeholderComment().MatchString(line) {
			continue
		}
		if known == nil {
			known = map[string]bool{}
			for _, old := range splitLines(strings.TrimPrefix(f.original, byteOrderMark)) {
				known[strings.TrimSpace(old)] = true
			}
		}
		if line = strings.TrimSpace(line); !known[line] {
			return line
		}
	}
	return ""
}
