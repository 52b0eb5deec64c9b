package search

import (
	"slices"
	"testing"
)

func TestTokensAreWordsAndSingleMarks(t *testing.T) {
	if got, want := tokensOf("v1.20--é9\xff"), []string{"v1", ".", "20", "-", "-", "é9", "\xff"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
