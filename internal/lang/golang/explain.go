package golang

import (
	"strings"

	"proofmark/internal/sandbox"
)

const maxCause = 300

// fatalities are the runtime's words for why it gave up, and ours.
var fatalities = [][2]string{
	{"all goroutines are asleep", "it deadlocks: every goroutine waits for another"},
	{"stack overflow", "its stack overflows"},
	{"out of memory", "it runs out of memory"},
	{"cannot allocate memory", "it runs out of memory"},
	{"it called runtime.Goexit", "it calls runtime.Goexit"},
}

// explain reads what the runtime wrote as a worker died.
func explain(exit sandbox.Exit) string {
	const runtimeStatus = 2
	if exit.Code != runtimeStatus {
		return ""
	}
	for line := range strings.Lines(exit.Stderr) {
		line = strings.ToValidUTF8(strings.TrimSpace(line[:min(len(line), maxCause)]), "")
		if cause, isPanic := strings.CutPrefix(line, "panic: "); isPanic {
			if strings.Contains(exit.Stderr, "\ncreated by ") {
				return "a goroutine that it started panics: " + cause
			}
			return "it panics: " + cause
		}
		if cause, isFatal := strings.CutPrefix(line, "fatal error: "); isFatal {
			for _, known := range fatalities {
				if strings.Contains(cause, known[0]) {
					return known[1]
				}
			}
			return "Go's runtime ends it: " + cause
		}
	}
	return ""
}
