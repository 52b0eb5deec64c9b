package lang

import (
	"fmt"
	"os"
	"regexp"
	"sync"
)

// LazyPattern compiles on first use, so that a run in another language does not pay for it.
func LazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// Stamp changes when a file is replaced.
func Stamp(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return path
	}
	return fmt.Sprint(path, " ", info.Size(), " ", info.ModTime().UnixNano())
}
