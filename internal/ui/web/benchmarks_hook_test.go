package web

import (
	"testing"

	"proofmark/internal/bench"
)

// UseBenchCorpus gives the button other cases, until the test ends.
func UseBenchCorpus(t *testing.T, cases func() []bench.Case) {
	benchCorpus = func() ([]bench.Case, error) { return cases(), nil }
	t.Cleanup(func() { benchCorpus = bench.Corpus })
}
