package search

import (
	"iter"

	"proofmark/internal/core/value"
)

// Tester runs inputs in order and returns the position of the first that fails in the same way as the
// one being shrunk, or -1. It returns more as false to end the shrinking.
type Tester func(inputs []*Input) (failing int, more bool)

const (
	shrinkBatch      = 24
	maxShrinkTries   = 20_000
	maxShrinkWork    = 3_000_000 // the sum of the weights of the inputs tried
	maxShrinkBatches = 1500      // each is a round trip to the workers
)

// pass yields changed copies of the best input, likeliest and boldest first. Each copy is filtered by
// the one ordering and by the domain, so a pass need not check either. A pass over nodes gets the
// node's position, and is run again on it for as long as it succeeds.
type pass func(best *choice, all []node, at int) iter.Seq[choice]

type shrinker struct {
	search   *Search
	test     Tester
	best     *Input
	tried    map[value.Encoded]bool
	scratch  []node
	work     int
	batches  int
	finished bool
}

// Shrink returns the simplest input it can find that still fails. With wary set it also combs small
// numbers, for a failure such as a time-out, where stopping at a large input would give a false verdict.
// complete is false if it gave up before it ran out of things to try.
func (s *Search) Shrink(failing *Input, wary bool, test Tester) (best *Input, complete bool) {
	k := &shrinker{search: s, test: test, best: failing, tried: map[value.Encoded]bool{}}
	passes := []pass{k.simplify, k.hoist, k.drop, k.dropTogether, k.sumUp, k.lowerTogether, k.lower, k.reorder, k.dropAndLower, k.trade}
	if wary {
		passes = append(passes, k.comb)
	}
	// A pass over every node of a heavy input could use up the work, so its outermost containers go first.
	for before := (*Input)(nil); before != k.best && k.best.weight > heavyInput && !k.finished; {
		before = k.best
		for _, p := range []pass{k.simplify, k.hoist, k.drop, k.dropTogether} {
			k.run(p, outermost)
		}
	}
	for before := (*Input)(nil); before != k.best && !k.finished; {
		before = k.best
		for _, p := range passes {
			k.run(p, func([]node, int) bool { return true })
		}
	}
	return k.best, !k.finished
}

// outermost reports whether a node is one of the first few, or a parameter.
func outermost(all []node, at int) bool {
	for i := range all[0].kids {
		if all[at].choice == &all[0].kids[i] {
			return true
		}
	}
	return at < 4
}

func (k *shrinker) run(p pass, covers func(all []node, at int) bool) {
	all := nodes(nil, k.search.root, &k.best.choice)
	for at := 0; at < len(all) && !k.finished; at++ {
		for at < len(all) && covers(all, at) && k.attempt(p(&k.best.choice, all, at)) {
			all = nodes(nil, k.search.root, &k.best.choice)
		}
	}
}

// attempt is the only place where the best input changes.
func (k *shrinker) attempt(candidates iter.Seq[choice]) bool {
	var batch []*Input
	for c := range candidates {
		if k.finished {
			return false
		}
		k.work += k.best.weight
		k.finished = len(k.tried) >= maxShrinkTries || k.work >= maxShrinkWork
		if !simpler(k.search.root, &c, &k.best.choice) {
			continue
		}
		if input := k.search.input(c, k.best.style); input != nil && !k.tried[input.Arguments] {
			if batch = append(batch, input); len(batch) == shrinkBatch {
				if k.flush(batch) {
					return true
				}
				batch = nil
			}
		}
	}
	return len(batch) > 0 && k.flush(batch)
}

func (k *shrinker) flush(batch []*Input) bool {
	failing, more := k.test(batch)
	k.batches++
	k.finished = k.finished || !more || k.batches >= maxShrinkBatches
	if failing >= 0 {
		k.best, batch = batch[failing], batch[:failing]
	}
	for _, input := range batch {
		k.tried[input.Arguments] = true
	}
	return failing >= 0
}
