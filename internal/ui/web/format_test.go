package web

import (
	"fmt"
	"testing"
)

func TestTextShowsWhatCouldMislead(t *testing.T) {
	if got, want := text("a\r\n\tb\r\u202ec\x1b\xff"), "a\n\tb"+`\r\u202ec\x1b\xff`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLinesOfADiffThatLookLikeItsHeader(t *testing.T) {
	var kinds []string
	for _, line := range diffLines("--- a/x\n+++ b/x\n@@ -1,2 +1,2 @@\n--- y\n+++ z\n same\n--- a/w\n+++ b/w\n@@ -1 +1 @@\n-v\n") {
		kinds = append(kinds, line.Kind)
	}
	if got := fmt.Sprint(kinds); got != "[file file hunk removed added same file file hunk removed]" {
		t.Error(got)
	}
}

func TestSeconds(t *testing.T) {
	for amount, want := range map[float64]string{0: "0 ms", 0.0734: "73 ms", 0.9999: "1.0 s", 59.99: "1 min 0 s", 3725: "62 min 5 s"} {
		if got := seconds(amount); got != want {
			t.Errorf("%v is %q, want %q", amount, got, want)
		}
	}
}
