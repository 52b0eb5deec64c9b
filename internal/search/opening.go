package search

import (
	"iter"
	"slices"

	"proofmark/internal/core/domain"
	"proofmark/internal/core/value"
)

const (
	maxSmallInputs   = 400     // enumerated before anything is drawn at random
	enumerationSteps = 200_000 // visits that the small inputs may take to find

	// stageWork is what a stage of the opening may cost before it keeps to its essentials.
	stageWork = ordinaryWork / 2
	// essentialSmallInputs are tried whatever they cost.
	essentialSmallInputs = 100
	// A helper that proposes calls is tried on all its arguments, if there are no more than this.
	maxListedProposals = 2000
)

var (
	boundaryLengths = []int{9, 11, 17, 21, 33, 51, 65, 101, 129, 257, 513, 1001, 1025, 1500, 2049, 4097}
	chainLengths    = []int{6, 40, 300, 1200}
	spineLevels     = []int{6, 12, 22, 34, 66, 104, 132}
)

// opening yields the inputs that every search tries: the smallest ones, then each number at each of
// its boundaries and constants, then long ones. Sizes rise, so the governor learns before the worst come.
func (s *Search) opening() iter.Seq[*Input] {
	return func(yield func(*Input) bool) {
		run := func(stages ...iter.Seq[choice]) bool {
			for _, stage := range stages {
				s.progress.stageStart = s.progress.work
				for c := range stage {
					if input := s.novel(c, s.generator.style); input != nil {
						if input.standing = planned; !yield(input) {
							return false
						}
					}
				}
			}
			return true
		}
		if !run(s.firstSmallInputs, s.ordinaryInputs, s.gridInputs, s.formattedInputs, s.calendarInputs, s.integerInputs, s.floatInputs, s.trapInputs) {
			return
		}
		s.progress.pastBoundaries = true
		s.progress.opened = run(s.listedProposals, s.phraseInputs, s.respeltInputs, s.measureInputs, s.splicedInputs, s.twinInputs,
			s.runInputs, s.longInputs, s.chainInputs, s.deepInputs)
	}
}

// hurried reports whether this stage has had its share, so that costly inputs cannot keep the search from the next.
func (s *Search) hurried() bool { return s.progress.work-s.progress.stageStart > stageWork }

func (s *Search) drawIn(st *style) choice {
	s.generator.begin(st)
	return s.generator.draw(s.root, 0, 0)
}

// plainStyle draws values that a person might use.
func (s *Search) plainStyle() *style {
	st := s.generator.newStyle()
	st.numbers, st.strayOdds, st.exactLength = oneOf(s.generator, []numberMode{tiny, small}), rarely, min(st.exactLength, 8)
	return st
}

func (s *Search) smallInputs(yield func(choice) bool) {
	e := enumerator{visitsLeft: enumerationSteps, alphabet: s.dictionary.smallAlphabet()}
	left := maxSmallInputs
	for c := range e.ascending(s.root) {
		if left%8 == 0 {
			s.generator.newStyle()
		}
		if left--; !yield(c.clone()) || left == 0 {
			return
		}
	}
}

func (s *Search) firstSmallInputs(yield func(choice) bool) {
	offered := 0
	for c := range s.smallInputs {
		if offered++; offered > essentialSmallInputs && s.hurried() {
			s.progress.smallInputsCut = true
			return
		}
		if !yield(c) {
			return
		}
	}
}

// ordinaryInputs come before the extreme ones, so that a bug is first met on an input a person might use.
func (s *Search) ordinaryInputs(yield func(choice) bool) {
	for i := 0; i < 200 && !s.hurried(); i++ {
		if !yield(s.drawIn(s.plainStyle())) {
			return
		}
	}
}

// gridInputs are containers of containers whose two lengths are constants of the sources.
func (s *Search) gridInputs(yield func(choice) bool) {
	if !s.uses(func(s *shape) bool { return s.kind == seq && (s.parts[0].kind == seq || s.parts[0].kind == text) }) {
		return
	}
	sides := s.dictionary.sides[:min(len(s.dictionary.sides), 6)]
	for _, rows := range sides {
		for _, columns := range sides {
			st := s.plainStyle()
			st.exactLength, st.innerLength, st.arrangement, st.chain = rows, columns, asDrawn, unchained
			if (rows == columns || !s.hurried()) && !yield(s.drawIn(st)) {
				return
			}
		}
	}
}

// formattedInputs try each format whole, and then spoilt or among other text.
func (s *Search) formattedInputs(yield func(choice) bool) {
	if !s.uses(isFreeText) {
		return
	}
	own := s.dictionary.formats
	for round := range 16 {
		formats := own
		if round < 3 {
			formats = slices.Concat(own, knownFormats)
		}
		for _, f := range formats {
			st := s.plainStyle()
			st.format, st.chain, st.relateOdds, st.exactLength = f, unchained, rarely, 1+round%3
			st.spoilOdds = []int{rarely, 1}[round%2]
			if round > 0 && s.hurried() || !yield(s.drawIn(st)) {
				return
			}
		}
	}
}

// listedProposals leaves nothing to chance in a spec's table of near misses.
func (s *Search) listedProposals(yield func(choice) bool) {
	if s.root.kind != pick {
		return
	}
	for i, part := range s.root.parts {
		if part.domain.Form != domain.Built || part.census().choices > maxListedProposals {
			continue
		}
		for c := range part.everyChoice() {
			if !yield(choice{integer: value.Small(i), kids: []choice{c.clone()}}) {
				return
			}
		}
	}
}

// longLengths are just past the usual thresholds, and at and past those that the sources may set. They ascend.
func (s *Search) longLengths() []int {
	lengths := slices.Clone(boundaryLengths)
	for _, n := range s.dictionary.lengths {
		if n > 8 && len(lengths) < 60 {
			lengths = append(lengths, n, n+1)
		}
	}
	slices.Sort(lengths)
	return slices.Compact(lengths)
}

func (s *Search) longInputs(yield func(choice) bool) {
	if !s.uses(isKind(seq)) && !s.uses(isKind(text)) {
		return
	}
	for _, length := range s.longLengths() {
		for _, arrangement := range []arrangement{asDrawn, ascending, uniform} {
			if arrangement != asDrawn && s.hurried() {
				break
			}
			st := s.generator.newStyle()
			// An input that met the preconditions knows which values they want.
			if accepted := s.corpus.choose(s.generator); accepted != nil && arrangement != asDrawn {
				*st = *accepted.style
			}
			st.numbers, st.strayOdds, st.relateOdds = oneOf(s.generator, []numberMode{small, medium}), rarely, rarely
			st.exactLength, st.arrangement, st.format, st.records = length, arrangement, nil, false
			st.chain, st.sparseness = unchained, 0
			if !yield(s.drawIn(st)) {
				return
			}
		}
	}
}

func (s *Search) chainInputs(yield func(choice) bool) {
	if !s.uses(isKind(seq)) {
		return
	}
	for _, length := range chainLengths {
		for _, how := range chains {
			if how != chains[0] && s.hurried() {
				break
			}
			st := s.plainStyle()
			st.chain, st.exactLength = how, length
			if !yield(s.drawIn(st.chained())) {
				return
			}
		}
	}
}

func (s *Search) deepInputs(yield func(choice) bool) {
	if s.root.height != never {
		return
	}
	for _, levels := range spineLevels {
		for i := 0; i == 0 || i < 4 && !s.hurried(); i++ {
			s.generator.begin(s.plainStyle())
			if !yield(s.generator.spine(s.root, levels, 0)) {
				return
			}
		}
	}
}
