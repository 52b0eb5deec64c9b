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
	oversized                    int // choices too large to be built
	stageStart                   int // the work when this stage of the opening began

	withdrawn, smallInputsCut bool
	pastBoundaries, opened    bool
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

// affordableBatch keeps a batch of costly inputs short, so that their cost is known before more are planned.
func (p *progress) affordableBatch() int {
	const least = 16
	return max(least, stageWork/(1+p.work/(1+p.observed)))
}

// Exhausted reports whether every input of the domain has been proposed.
func (s *Search) Exhausted() bool { return s.swept && !s.progress.withdrawn }

// TooLarge reports whether even the smallest value of the domain is too large to be generated.
// Such a search is Done from the start.
func (s *Search) TooLarge() bool { return s.root.depth == never }

// Done reports whether the search has gone dry: more of it is unlikely to find anything.
// However costly the inputs are, that is never so before it has Opened.
func (s *Search) Done(wantedInputs int) bool {
	p := s.progress
	wantsMore := p.inDomain < wantedInputs || p.lastNovelty > p.work/2
	return s.Exhausted() || s.TooLarge() || p.opened && (p.work >= patience*ordinaryWork || p.work >= ordinaryWork && !wantsMore)
}

// Resume allows a search that is Done as much work again as an ordinary one, and forgets which sizes were costly.
func (s *Search) Resume() {
	s.governor = governor{}
	s.progress.work = min(s.progress.work, (patience-1)*ordinaryWork)
}

// PastBoundaries reports whether the small inputs and the boundary values have all been proposed.
func (s *Search) PastBoundaries() bool { return s.progress.pastBoundaries }

// Opened reports whether the long and the deep inputs have been proposed as well.
func (s *Search) Opened() bool { return s.progress.opened || s.Exhausted() }

// Effort is the work so far, as a fraction of what an ordinary search does.
func (s *Search) Effort() float64 { return float64(s.progress.work) / ordinaryWork }
