// Package search proposes inputs: it enumerates, draws, mutates, solves comparisons and shrinks.
// It never runs code or judges a result, and its decisions depend on counts and a seed, never on a clock.
package search

import (
	"hash/maphash"
	"iter"
	"slices"

	"proofmark/internal/core/domain"
	"proofmark/internal/core/value"
)

const (
	maxQueue       = 2000
	maxRemembering = 1_500_000 // distinct inputs; later ones are run but not counted
	traceOdds      = 64
	styleReuse     = 6
	shortenOdds    = 5
)

// standing says how the governor treats an input.
type standing uint8

const (
	drawn    standing = iota // throttled by its cost
	planned                  // run unless its size is hopeless
	required                 // always run
)

// Input is the arguments of one call.
type Input struct {
	Arguments value.Encoded
	Traced    bool // its comparisons are wanted
	Repeat    bool // it may have been proposed before, so it is no new evidence

	hash       uint64
	choice     choice
	style      *style
	weight     int
	size       Size
	standing   standing
	ticket     float64 // drawn once, so that asking the governor again is no second lottery
	followUp   bool    // found something new, and runs again for its comparisons
	probe      *probe
	probePoint int
}

// Size says how large the input is.
func (i *Input) Size() Size { return i.size }

// Feedback is what running an input showed.
type Feedback struct {
	InDomain    bool
	Overran     bool // out of steps, time or memory
	Work        int  // in steps, each about one pass of a loop
	Features    []Feature
	Comparisons []Comparison
}

// Search is the state of one hunt through a domain. It can be paused between any two calls.
type Search struct {
	root       *shape
	shapes     []*shape // the root and all its parts
	generator  *generator
	dictionary *dictionary
	corpus     corpus
	governor   governor
	closest    map[uint32]float64 // for each comparison, how near to equal it has come
	seen       map[uint64]struct{}
	hashSeed   maphash.Seed
	arena      arena
	buffer     []byte

	seeds, hinted  queue
	models         []*Input // seeds that go on being mutated
	opener, sweeps source
	finite, swept  bool
	clipped        bool // part of the domain is too large to be generated
	stretch        int  // see stretch.go
	fresh          *style
	progress       progress
}

// source is an iterator that is read a little at a time.
type source struct {
	next func() (*Input, bool)
	stop func()
}

func pull(inputs iter.Seq[*Input]) source {
	next, stop := iter.Pull(inputs)
	return source{next, stop}
}

// New starts a search of a domain. constants are the literals of the code under test and of its spec;
// a Dict among them is a row for domain.Decode, whose pattern is a regular expression that they use.
// It returns nil if the domain is empty.
func New(d *domain.Domain, constants []value.Value, seed uint64) *Search {
	s := &Search{
		dictionary: newDictionary(constants), corpus: corpus{niches: map[Feature]*niche{}},
		closest: map[uint32]float64{}, seen: map[uint64]struct{}{}, hashSeed: maphash.MakeSeed(), stretch: stretchFor(constants),
	}
	s.shapes, s.clipped = compile(d)
	if s.root = s.shapes[0]; s.root.depth == never && !s.clipped {
		return nil
	}
	s.generator = newGenerator(seed, s.dictionary)
	s.fresh = s.generator.newStyle()
	s.finite = s.Finite()
	s.opener, s.sweeps = pull(s.opening()), pull(s.sweep())
	return s
}

func (s *Search) uses(matches func(*shape) bool) bool { return slices.ContainsFunc(s.shapes, matches) }

// Close releases the search.
func (s *Search) Close() {
	s.opener.stop()
	s.sweeps.stop()
}

// SkipOpening is for a search whose seeds stand in for the small inputs and the boundaries.
func (s *Search) SkipOpening() {
	s.Close()
	s.progress.attempts += maxSmallInputs
}

// Seed has arguments from outside tried next, and mutated like any others. It reports whether they are in the domain.
func (s *Search) Seed(arguments value.Value) bool {
	c, ok := s.root.lower(arguments)
	if !ok {
		return false
	}
	if input := s.novel(c, s.fresh); input != nil {
		input.standing = planned
		s.seeds.push(input)
	}
	return true
}

// InputOf returns the Input that has these arguments, or nil if they are outside the domain.
func (s *Search) InputOf(arguments value.Value) *Input {
	c, ok := s.root.lower(arguments)
	if !ok {
		return nil
	}
	return s.input(c, s.fresh)
}

// Model is Seed for the arguments of a real call. Real inputs have a structure that no type shows, so
// half of all later ones are small changes of such models, whether or not those did anything new.
func (s *Search) Model(arguments value.Value) {
	queued := len(s.seeds.inputs)
	if s.Seed(arguments) && len(s.seeds.inputs) > queued {
		s.seeds.inputs[queued].standing = required
		s.models = append(s.models, s.seeds.inputs[queued])
		arguments.Any(func(leaf *value.Value) bool {
			if len(s.dictionary.known) < maxDictionary/2 && leaf.Kind <= value.Bytes {
				s.dictionary.add(*leaf)
			}
			return false
		})
	}
}

// input builds the Input for some choices, or returns nil if they are outside the domain.
func (s *Search) input(c choice, st *style) *Input { return s.makeInput(&c, st, false) }

// novel is input, but also returns nil for arguments that were tried before.
func (s *Search) novel(c choice, st *style) *Input { return s.makeInput(&c, st, true) }

func (s *Search) makeInput(c *choice, st *style, onlyNovel bool) *Input {
	var arguments value.Value
	weight := c.weight()
	s.progress.built += weight
	if weight > maxInputWeight || weight > maxLevels/2 && s.root.height > maxLevels/2 && levelsOf(s.root, c) > maxLevels {
		s.progress.oversized++
		return nil
	}
	if s.arena.reset(); !s.root.build(c, &arguments, &s.arena) {
		return nil
	}
	if s.buffer = arguments.Append(s.buffer[:0]); len(s.buffer) > value.MaxBytes/4 {
		s.progress.oversized++
		return nil
	}
	hash := maphash.Bytes(s.hashSeed, s.buffer)
	if onlyNovel {
		if _, seen := s.seen[hash]; seen {
			return nil
		}
	}
	return &Input{
		Arguments: value.Encoded(s.buffer), hash: hash, choice: *c, style: st,
		weight: weight, size: measure(s.root, c), ticket: s.generator.Float64(),
	}
}

// Next returns up to n inputs to run. It may return fewer, or none, before the search is Done.
func (s *Search) Next(n int) []*Input {
	n = min(n, s.progress.affordableBatch())
	batch := make([]*Input, 0, n)
	limit := s.progress.built + 2*maxInputWeight
	weight := 0
	for attempts := 0; len(batch) < n && attempts < 8*n && weight < maxInputWeight && s.progress.built < limit && !s.Exhausted() && !s.TooLarge(); attempts++ {
		s.progress.attempts++
		before := s.progress.built
		input := s.candidate(attempts)
		if input == nil || !s.Affordable(input) {
			s.progress.work += wastedDrawWork + s.progress.built - before
			continue
		}
		// Inserting first costs one look into a large table, not two.
		known := len(s.seen)
		if known < maxRemembering {
			s.seen[input.hash] = struct{}{}
		}
		seen := len(s.seen) == known && known < maxRemembering
		if seen && input.probe == nil && !input.followUp {
			s.progress.work += wastedDrawWork
			continue
		}
		input.Repeat = len(s.seen) == known
		input.Traced = input.Traced || input.weight <= heavyInput && s.generator.oneIn(traceOdds)
		if s.finite && !input.Repeat {
			input.standing = required // the sweep passes over whatever has been proposed
		}
		batch, weight = append(batch, input), weight+input.weight
	}
	return batch
}

const modelsFirst = 48

func (s *Search) candidate(turn int) *Input {
	g := s.generator
	// Where calls are slow, hundreds of real ones would leave no time for any other.
	if len(s.seeds.inputs) > 0 && (len(s.models) == 0 || s.progress.attempts <= modelsFirst || turn%2 == 0) {
		return s.seeds.pop()
	}
	// Hints get only a share, since following them can go on for ever.
	if len(s.hinted.inputs) > 0 && turn%4 == 0 && s.progress.attempts > maxSmallInputs {
		return s.hinted.pop()
	}
	if len(s.models) > 0 && g.oneIn(2) {
		model := oneOf(g, s.models)
		if g.oneIn(shortenOdds) {
			return s.novel(g.shorten(s.root, model), model.style)
		}
		if g.oneIn(2) {
			model.style = s.plainStyle()
		}
		return s.novel(g.mutate(s.root, model, oneOf(g, s.models)), model.style)
	}
	if input, more := s.opener.next(); more {
		return input
	}
	if turn%2 == 1 {
		if input, more := s.sweeps.next(); more {
			return input
		}
	}
	if parent := s.corpus.choose(g); parent != nil && s.wantsMutation() {
		if g.oneIn(5) {
			return s.novel(s.drawIn(parent.style), parent.style)
		}
		donor := s.corpus.choose(g)
		if donor == nil {
			donor = parent
		}
		if s.wantsTokens() {
			return s.novel(g.retoken(s.root, parent, donor), parent.style)
		}
		return s.novel(g.mutate(s.root, parent, donor), parent.style)
	}
	if g.oneIn(styleReuse) || s.fresh.exactLength > heavyInput {
		s.fresh = g.newStyle()
	}
	input := s.novel(s.drawIn(s.fresh), s.fresh)
	if input == nil {
		s.fresh = s.fresh.widened()
	}
	return input
}

// wantsMutation leans on accepted inputs the more, the more inputs the preconditions reject.
func (s *Search) wantsMutation() bool {
	if p := s.progress; p.inDomain < p.observed/2 && p.inDomain > 0 {
		return !s.generator.oneIn(5)
	}
	return s.generator.oneIn(3)
}

// Affordable reports whether an input is still worth its likely cost, given all that has been observed.
func (s *Search) Affordable(input *Input) bool {
	switch input.standing {
	case required:
		return true
	case planned:
		return !s.governor.hopeless(input.size)
	default:
		return input.ticket < s.governor.odds(input.size)
	}
}

// Withdraw takes back an input from Next that will not be run.
func (s *Search) Withdraw(input *Input) {
	if !input.Repeat {
		delete(s.seen, input.hash)
		s.progress.withdrawn = true
	}
}

// Observe learns from running an input, and reports whether the input did something new.
func (s *Search) Observe(input *Input, feedback Feedback) bool {
	work := inputWork + len(input.Arguments)/bytesPerStep + feedback.Work + comparisonWork*len(feedback.Comparisons)
	s.progress.record(input, feedback.InDomain && !feedback.Overran, work)
	if feedback.InDomain || feedback.Overran || work > fairWork {
		s.governor.record(input.size, work, feedback.Overran)
	}
	if feedback.Overran {
		return false
	}
	novel := false
	for _, feature := range feedback.Features {
		novel = s.corpus.add(s.generator, feature, input, feedback.InDomain) || novel
	}
	if !feedback.InDomain {
		s.corpus.add(s.generator, Feature{Detail: wasRejected}, input, false)
	}
	if input.Traced {
		novel = s.followComparisons(input, feedback) || novel
	} else if novel && input.weight <= heavyInput && !s.hinted.full() {
		again := *input
		again.Traced, again.followUp, again.standing = true, true, drawn
		s.hinted.push(&again)
	}
	if novel {
		s.progress.lastNovelty = s.progress.work
	}
	return novel
}

func (s *Search) followComparisons(input *Input, feedback Feedback) bool {
	s.generator.begin(input.style)
	feedback.Comparisons = modestHints(feedback.Comparisons)
	novel := s.learn(input, feedback.Comparisons, feedback.InDomain)
	if p := input.probe; p != nil {
		input.probe = nil
		s.advance(p, input.probePoint, feedback.Comparisons)
		if !novel {
			return false
		}
	}
	switch {
	case len(feedback.Comparisons) == 0:
	case novel || input.followUp:
		s.substitute(input, feedback.Comparisons, 4*maxProposals)
		s.probeAll(input, 6)
	case len(s.hinted.inputs) < maxQueue/100:
		s.substitute(input, feedback.Comparisons, 4)
		if s.anyUnsolved(feedback.Comparisons) || s.generator.oneIn(8) {
			s.probeAll(input, 1)
		}
	}
	return novel
}

func (s *Search) anyUnsolved(comparisons []Comparison) bool {
	for i := range comparisons {
		if comparisons[i].numeric() && s.closest[comparisons[i].Site] != 0 {
			return true
		}
	}
	return false
}
