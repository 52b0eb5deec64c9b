package search

// Work is counted in steps. One is a pass of a short loop, about 60 ns in CPython.
const (
	inputWork      = 100 // to draw an input, send it to both sides and compare
	bytesPerStep   = 2
	comparisonWork = 15
	wastedDrawWork = 25

	// ordinaryWork is spent on every domain that lasts that long. It takes about half a second.
	ordinaryWork = 6_000_000
	// A search goes on to this multiple of it while it finds new behaviour or is short of inputs.
	patience = 3
)

type progress struct {
	attempts, observed, inDomain int
	work, lastNovelty            int
	built                        int // the weight of all that was drawn, kept or not
	withdrawn, pastBoundaries    bool
}

func (p *progress) record(input *Input, usable bool, work int) {
	p.work += work
	if !input.Repeat {
		p.observed++
		if usable {
			p.inDomain++
		}
	}
}

// Exhausted reports whether every input of the domain has been proposed.
func (s *Search) Exhausted() bool { return s.swept && !s.progress.withdrawn }

// TooLarge reports whether even the smallest value of the domain is too large to be generated.
// Such a search is Done from the start.
func (s *Search) TooLarge() bool { return s.root.depth == never }

// Done reports whether the search has gone dry: more of it is unlikely to find anything.
func (s *Search) Done(wantedInputs int) bool {
	p := s.progress
	wantsMore := p.inDomain < wantedInputs || p.lastNovelty > p.work/2
	return s.Exhausted() || s.TooLarge() || p.work >= patience*ordinaryWork || p.work >= ordinaryWork && !wantsMore
}

// PastBoundaries reports whether the small inputs and the boundary values have all been proposed.
func (s *Search) PastBoundaries() bool { return s.progress.pastBoundaries }

// Effort is the work so far, as a fraction of what an ordinary search does.
func (s *Search) Effort() float64 { return float64(s.progress.work) / ordinaryWork }
