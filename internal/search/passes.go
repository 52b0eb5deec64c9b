package search

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"proofmark/internal/core/value"
)

// maxPairs bounds the passes that work on two nodes at once.
const maxPairs = 12

// edited returns a copy of best after change has worked on its nodes.
func (k *shrinker) edited(best *choice, change func(all []node)) choice {
	twin := best.clone()
	k.scratch = nodes(k.scratch[:0], k.search.root, &twin)
	change(k.scratch)
	return twin
}

// replacing yields best with the node at a position replaced by each of the options.
func (k *shrinker) replacing(best *choice, at int, options iter.Seq[choice]) iter.Seq[choice] {
	return func(yield func(choice) bool) {
		for option := range options {
			if !yield(withNode(best, at, option)) {
				return
			}
		}
	}
}

func (n node) length() int { return len(n.kids) + utf8.RuneCountInString(n.text) }

func (n node) isSimplest() bool {
	simplest := n.simplest()
	return compareChoices(n.shape, n.choice, &simplest) == 0
}

// simplify tries the simplest choices outright: for the node, for its options, and for runs of its items.
func (k *shrinker) simplify(best *choice, all []node, at int) iter.Seq[choice] {
	n := all[at]
	return k.replacing(best, at, func(yield func(choice) bool) {
		if n.isSimplest() || !yield(n.simplest()) {
			return
		}
		for i := 0; n.kind == pick && i < len(n.parts); i++ {
			if n.parts[i].depth != never && !yield(n.simplestOption(i)) {
				return
			}
		}
		for from, to := range runs(n.length(), 2) {
			c := choice{kids: slices.Clone(n.kids)}
			switch n.kind {
			case text:
				runes := []rune(n.text)
				c.text = string(runes[:from]) + strings.Repeat(simplestRunes[:1], to-from) + string(runes[to:])
			case seq:
				for i := from; i < to; i++ {
					c.kids[i] = n.parts[0].simplest()
				}
			default:
				return
			}
			if compareChoices(n.shape, &c, n.choice) != 0 && !yield(c) {
				return
			}
		}
	})
}

// runs yields parts of n items, longest first and none shorter than least. A short list gets every
// part; a long one gets a few of each length, since the pass repeats after each success.
func runs(n, least int) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		// Most often it is an end that can go, and the strides below may miss the first item.
		for length := n / 2; n > 24 && length >= least; length /= 2 {
			if !yield(n-length, n) || !yield(0, length) {
				return
			}
		}
		for length := n; length >= least; {
			stride := max(length, (n+15)/16)
			if n <= 24 || length == 1 && n <= 100 {
				stride = 1
			}
			for to := n; to >= length; to -= stride {
				if !yield(to-length, to) {
					return
				}
			}
			if length > 4 {
				length = (length + 1) / 2
			} else {
				length--
			}
		}
	}
}

// hoist replaces a recursive value by a part of itself.
func (k *shrinker) hoist(best *choice, all []node, at int) iter.Seq[choice] {
	n := all[at]
	return k.replacing(best, at, func(yield func(choice) bool) {
		if len(n.kids) == 0 {
			return
		}
		for _, inner := range nodes(nil, n.shape, n.choice)[1:] {
			if inner.shape == n.shape && !yield(inner.clone()) {
				return
			}
		}
	})
}

func (n node) cut(from, to int) {
	if n.kind == text {
		n.text = string(slices.Delete([]rune(n.text), from, to))
	} else {
		n.kids = slices.Delete(n.kids, from, to)
	}
}

func (n node) cutSimplest() {
	simplest := n.parts[0].simplest()
	n.kids = slices.DeleteFunc(n.kids, func(kid choice) bool { return compareChoices(n.parts[0], &kid, &simplest) == 0 })
}

func (n node) isSummable() bool {
	return n.kind == seq && n.parts[0].kind != pick && n.parts[0].kind != fixed
}

// merge replaces a run of items by its first, which takes in the others if it can.
func (n node) merge(from, to int) {
	for i := from + 1; i < to && n.isSummable(); i++ {
		// A choice uses only the field of its own kind, so this is a sum or a join.
		first, other := &n.kids[from], &n.kids[i]
		first.integer, first.float = first.integer.Add(other.integer), first.float+other.float
		first.text, first.kids = first.text+other.text, append(first.kids, other.kids...)
	}
	n.cut(from+1, to)
}

func (n node) cuttable() bool { return (n.kind == seq || n.kind == text) && n.length() > n.minLength }

// drop removes runs of items, and pairs of them, which keeps brackets balanced and mirrors whole.
func (k *shrinker) drop(best *choice, all []node, at int) iter.Seq[choice] {
	return func(yield func(choice) bool) {
		if !all[at].cuttable() {
			return
		}
		length := all[at].length()
		if all[at].kind == seq && !yield(k.edited(best, func(all []node) { all[at].cutSimplest() })) {
			return
		}
		for from, to := range runs(length, 1) {
			if !yield(k.edited(best, func(all []node) { all[at].cut(from, to) })) {
				return
			}
		}
		for i := 0; i < length && length <= 2*maxPairs; i++ {
			for j := length - 1; j > i+1; j-- {
				if !yield(k.edited(best, func(all []node) { all[at].cut(j, j+1); all[at].cut(i, i+1) })) {
					return
				}
			}
		}
	}
}

// peers returns the containers of about the length of the one at a position, which is among them.
func peers(all []node, at int) (positions []int) {
	length := all[at].length()
	for i, n := range all {
		if n.cuttable() && n.length() >= length && n.length() <= length+1 {
			positions = append(positions, i)
		}
	}
	return positions
}

func (k *shrinker) editedAt(best *choice, positions []int, change func(node)) choice {
	return k.edited(best, func(all []node) {
		for _, i := range slices.Backward(positions) {
			change(all[i])
		}
	})
}

// dropTogether removes the same run from every container of about this one's length.
func (k *shrinker) dropTogether(best *choice, all []node, at int) iter.Seq[choice] {
	return func(yield func(choice) bool) {
		if !all[at].cuttable() || len(all) > 50*maxPairs && at > maxPairs {
			return
		}
		together := peers(all, at)
		for from, to := range runs(all[at].length(), 1) {
			if len(together) < 2 || !yield(k.editedAt(best, together, func(n node) { n.cut(from, to) })) {
				return
			}
		}
	}
}

// sumUp replaces a run of items by their sum, in one list and then in all of its length.
func (k *shrinker) sumUp(best *choice, all []node, at int) iter.Seq[choice] {
	return func(yield func(choice) bool) {
		if n := all[at]; !n.isSummable() || !n.cuttable() {
			return
		}
		together := peers(all, at)
		for from, to := range runs(all[at].length(), 2) {
			merge := func(n node) { n.merge(from, to) }
			if !yield(k.editedAt(best, []int{at}, merge)) || len(together) > 1 && !yield(k.editedAt(best, together, merge)) {
				return
			}
		}
	}
}

// dropAndLower removes items while an index or a count falls to make up for them.
func (k *shrinker) dropAndLower(best *choice, all []node, at int) iter.Seq[choice] {
	return func(yield func(choice) bool) {
		n := all[at]
		if !n.cuttable() {
			return
		}
		end := at + n.nodeCount()
		numbers := slices.Concat(integersAmong(all, 0, at), integersAmong(all, end, len(all)))
		if n.length() <= 2*maxPairs {
			numbers = append(numbers, integersAmong(all, at, end)...)
		}
		for from, to := range runs(n.length(), 1) {
			for _, other := range numbers {
				if all[other].isSimplest() || at < other && other < end && to-from > 1 {
					continue
				}
				lowered := all[other].integer.Sub(value.Small(to - from))
				if !yield(k.edited(best, func(all []node) { all[other].integer = lowered; all[at].cut(from, to) })) {
					return
				}
			}
		}
	}
}

// integersAmong returns the positions of the first few integers in a range of nodes.
func integersAmong(all []node, from, to int) []int {
	var positions []int
	for i := from; i < to && len(positions) < maxPairs; i++ {
		if all[i].kind == integer {
			positions = append(positions, i)
		}
	}
	return positions
}
