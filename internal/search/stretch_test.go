package search_test

import (
	"strings"
	"testing"

	"proofmark/internal/core/domain"
	"proofmark/internal/core/value"
)

func TestOnlyAnUnboundedTextIsStretchedAndOnlyPastAConstant(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		text             *domain.Domain
		constant, length int
	}{
		"a buffer's size":   {of(domain.Str), 1 << 16, 1<<16 + 1},
		"bytes":             {of(domain.Bytes), 100_000, 100_001},
		"a small constant":  {of(domain.Str), 4096, 0},
		"a huge constant":   {of(domain.Str), 1 << 20, 0},
		"a bounded length":  {sized(of(domain.Str), 0, 60_000), 1 << 16, 0},
		"a text of a shape": {matching(characters('a', 'z', 0, 9)), 1 << 16, 0},
	} {
		s := start(t, parameters(c.text), 1, value.OfInt(c.constant))
		stretched := s.Stretched(s.Next(100))
		if (len(stretched) > 0) != (c.length > 0) || len(stretched) > 24 {
			t.Errorf("%s: %d inputs were stretched", name, len(stretched))
		}
		for _, each := range stretched {
			arguments, _ := each.Arguments.Decode()
			text := arguments.At(0).Text
			if middle := text[len(text)/2:][:1]; !strings.Contains(text, strings.Repeat(middle, c.length)) {
				t.Errorf("%s: a text of %d bytes has no run of %d", name, len(text), c.length)
			}
		}
	}
}
