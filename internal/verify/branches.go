package verify

import (
	"slices"
	"strconv"
	"strings"

	"proofmark/internal/core/value"
)

const (
	maxBranches    = 100_000
	maxLinesListed = 8
)

// branches is what the candidate says of its own coverage. That can ask for a closer look or add a
// remark, and never raises a verdict.
type branches struct {
	places  value.Value // for each function, a list of (branch, line)
	covered map[uint32]bool
}

// cover notes the branches that a completed call ran.
func (b *branches) cover(reached []uint32) {
	for _, branch := range reached {
		if b.covered == nil {
			b.covered = map[uint32]bool{}
		}
		if len(b.covered) < maxBranches {
			b.covered[branch] = true
		}
	}
}

// uncovered returns those of some branches that no completed call has run.
func (b *branches) uncovered(reached []uint32) []uint32 {
	return slices.DeleteFunc(slices.Clone(reached), func(branch uint32) bool { return b.covered[branch] })
}

// note says, for a scope, which lines of a function no completed call has run.
func (b *branches) note(function string) string {
	var lines []int
	for _, place := range b.places.Get(function).Items {
		if !b.covered[uint32(place.At(0).Int.Int())] {
			lines = append(lines, place.At(1).Int.Int())
		}
	}
	slices.Sort(lines)
	var listed []string
	for _, line := range slices.Compact(lines) {
		listed = append(listed, strconv.Itoa(line))
	}
	switch {
	case len(listed) == 0:
		return ""
	case len(listed) == 1:
		return "; never reached line " + listed[0]
	case len(listed) > maxLinesListed:
		listed = append(listed[:maxLinesListed], "and more")
	}
	return "; never reached lines " + strings.Join(listed, ", ")
}
