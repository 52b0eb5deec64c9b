package search

import (
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"proofmark/internal/core/value"
)

// maxPairs bounds the passes that work on two nodes at once.
const maxPairs = 12

// edited returns a copy of best after change has worked on its nodes.
func (k *shrinker) edited(best *choice, change func(all []node)) choice {
	twin := best.clone()
	change(nodes(nil, k.search.root, &twin))
	return twin
}

// replacing yields best with the node at a position replaced by each of the options.
func (k *shrinker) replacing(best *choice, at int, options iter.Seq[choice]) iter.Seq[choice] {
	return func(yield func(choice) bool) {
		for option := range options {
			if !yield(withNode(k.search.root, best, at, option)) {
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
			c := n.clone()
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

func (n node) cuttable() bool { return (n.kind == seq || n.kind == text) && n.length() > n.minLength }

// drop removes runs of items, and pairs of them, which keeps brackets balanced and mirrors whole.
func (k *shrinker) drop(best *choice, all []node, at int) iter.Seq[choice] {
	return func(yield func(choice) bool) {
		if !all[at].cuttable() {
			return
		}
		length := all[at].length()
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

// dropTogether removes the same run from every container of about this one's length.
func (k *shrinker) dropTogether(best *choice, all []node, at int) iter.Seq[choice] {
	return func(yield func(choice) bool) {
		if !all[at].cuttable() || len(all) > 50*maxPairs && at > maxPairs {
			return
		}
		length := all[at].length()
		var peers []int
		for i, n := range all {
			if n.cuttable() && n.length() >= length && n.length() <= length+1 {
				peers = append(peers, i)
			}
		}
		for from, to := range runs(length, 1) {
			cutAll := func(all []node) {
				for _, i := range slices.Backward(peers) {
					all[i].cut(from, to)
				}
			}
			if len(peers) < 2 || !yield(k.edited(best, cutAll)) {
				return
			}
		}
	}
}

// dropAndLower removes an item while a number makes up for it: an index falls, or a neighbour takes it in.
func (k *shrinker) dropAndLower(best *choice, all []node, at int) iter.Seq[choice] {
	return func(yield func(choice) bool) {
		n := all[at]
		if !n.cuttable() || n.length() > 2*maxPairs {
			return
		}
		for i := range n.length() {
			for _, other := range integersAmong(all) {
				if !yield(k.edited(best, func(all []node) { all[other].integer = all[other].integer.Sub(one); all[at].cut(i, i+1) })) {
					return
				}
			}
			merge := func(all []node) {
				kids := all[at].kids
				kids[i-1].integer = kids[i-1].integer.Add(kids[i].integer)
				all[at].cut(i, i+1)
			}
			if i > 0 && n.kind == seq && n.parts[0].kind == integer && !yield(k.edited(best, merge)) {
				return
			}
		}
	}
}

func integersAmong(all []node) []int {
	var positions []int
	for i, n := range all {
		if n.kind == integer && len(positions) < maxPairs {
			positions = append(positions, i)
		}
	}
	return positions
}

// lower moves one leaf towards its origin.
func (k *shrinker) lower(best *choice, all []node, at int) iter.Seq[choice] {
	return k.replacing(best, at, func(yield func(choice) bool) {
		switch n := all[at]; n.kind {
		case integer:
			for x := range towards(n.origin, n.integer) {
				if !yield(choice{integer: x}) {
					return
				}
			}
		case float:
			for _, f := range simplerFloats(n.float) {
				if !yield(choice{float: f}) {
					return
				}
			}
		case text:
			runes := []rune(n.text)
			for i := 0; i < len(runes) && len(runes) <= 100; i++ {
				for _, r := range simplerRunes(runes[i]) {
					if !yield(choice{text: string(runes[:i]) + string(r) + string(runes[i+1:])}) {
						return
					}
				}
			}
		default:
		}
	})
}

// towards yields numbers nearer to origin than n: very near ones, round ones, then a bisection.
func towards(origin, n value.Integer) iter.Seq[value.Integer] {
	return func(yield func(value.Integer) bool) {
		distance, sign := n.Sub(origin).Abs(), value.Small(n.Sub(origin).Sign())
		options := []value.Integer{distance.Mul(sign)}
		for i := range 11 {
			options = append(options, value.Small(i).Mul(sign))
		}
		for bits := 4; bits < distance.BitLen(); bits += 1 + bits/64*(bits/8) {
			options = append(options, value.Power(2, bits), value.Power(2, bits).Add(one))
		}
		if distance.BitLen() <= 200 {
			digits := len(distance.String())
			for i := 1; i < digits; i++ {
				options = append(options, value.Power(10, i), distance.Mod(value.Power(10, i)))
			}
		}
		for cut, left := distance.Quo(value.Small(2)), 70; cut.Sign() > 0 && left > 0; cut, left = cut.Quo(value.Small(2)), left-1 {
			options = append(options, distance.Sub(cut))
		}
		for i := 1; i <= 4; i++ {
			options = append(options, distance.Sub(value.Small(i)), distance.Quo(value.Small(2*i+1)))
		}
		for _, option := range options {
			if distance.Sign() != 0 && option.Abs().Cmp(distance) <= 0 && !yield(origin.Add(option.Mul(sign))) {
				return
			}
		}
	}
}

func simplerFloats(f float64) []float64 {
	if f == 0 {
		return []float64{0}
	}
	options := append(slices.Clone(smallFloats), -f, math.Inf(1), math.Copysign(1e308, f), math.Trunc(f), math.Ceil(f))
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return options
	}
	exponent := int(math.Floor(math.Log10(math.Abs(f))))
	for power := range towards(value.Integer{}, value.Small(exponent)) {
		mantissa, _, _ := strings.Cut(strconv.FormatFloat(f, 'e', -1, 64), "e")
		for _, digits := range []string{"1", "-1", mantissa} {
			scaled, _ := strconv.ParseFloat(digits+"e"+power.String(), 64)
			options = append(options, scaled)
		}
	}
	for digits := range 16 {
		options = append(options, rounded(f, digits))
	}
	for whole := range towards(value.Integer{}, truncate(min(max(f, -1e15), 1e15))) {
		options = append(options, whole.Float(), whole.Float()+(f-math.Trunc(f)))
	}
	return options
}

func rounded(f float64, digits int) float64 {
	short, _ := strconv.ParseFloat(strconv.FormatFloat(f, 'e', digits, 64), 64)
	return short
}

func simplerRunes(r rune) []rune {
	options := []rune("ab01AB ")
	if rank := runeRank(r); rank < len(simplestRunes) {
		return append(options, rune(simplestRunes[rank/2]), rune(simplestRunes[max(rank-1, 0)]))
	}
	return append(options, '\n', '\u00e9', r/2, r-1)
}

// lowerTogether changes values that may have to stay equal, in proportion or the same distance apart.
func (k *shrinker) lowerTogether(best *choice, all []node, at int) iter.Seq[choice] {
	return func(yield func(choice) bool) {
		n := all[at]
		if at > 4*maxPairs || len(n.kids) > 0 || n.isSimplest() {
			return
		}
		everywhere := func(change func(node)) bool {
			return yield(k.edited(best, func(all []node) {
				for _, other := range all {
					if other.kind == n.kind {
						change(other)
					}
				}
			}))
		}
		switch n.kind {
		case integer:
			lowerIntegers(n, all, everywhere)
		case float:
			lowerFloats(n, everywhere)
		case text:
			lowerTexts(n, everywhere)
		default:
		}
	}
}

func lowerIntegers(n node, all []node, everywhere func(func(node)) bool) {
	if !slices.ContainsFunc(all, func(other node) bool { return other.kind == integer && other.choice != n.choice && !other.isSimplest() }) {
		return
	}
	for x := range towards(n.origin, n.integer) {
		equal := func(other node) {
			if other.integer.Abs().Cmp(n.integer.Abs()) == 0 {
				other.integer = x.Mul(value.Small(other.integer.Sign() * n.integer.Sign()))
			}
		}
		shifted := func(other node) {
			if other.integer.Sub(n.integer).BitLen() < n.integer.BitLen() {
				other.integer = other.integer.Add(x.Sub(n.integer))
			}
		}
		scaled := func(other node) {
			if n.integer.Sign() != 0 {
				other.integer = other.integer.Mul(x).Quo(n.integer)
			}
		}
		if !everywhere(equal) || !everywhere(shifted) || !everywhere(scaled) {
			return
		}
	}
}

func lowerFloats(n node, everywhere func(func(node)) bool) {
	for _, f := range simplerFloats(n.float) {
		equal := func(other node) {
			if other.float == n.float {
				other.float = f
			}
		}
		if !everywhere(equal) || !everywhere(func(other node) { other.float = other.foldFloat(rounded(other.float/n.float*f, 14)) }) {
			return
		}
	}
}

func lowerTexts(n node, everywhere func(func(node)) bool) {
	distinct := []rune(n.text)
	slices.Sort(distinct)
	distinct = slices.Compact(distinct)
	for _, r := range distinct[:min(len(distinct), maxPairs)] {
		replacements := []string{""}
		for _, option := range simplerRunes(r) {
			replacements = append(replacements, string(option))
		}
		for _, replacement := range replacements {
			if !everywhere(func(other node) { other.text = strings.ReplaceAll(other.text, string(r), replacement) }) {
				return
			}
		}
	}
}

// reorder puts simpler items first.
func (k *shrinker) reorder(best *choice, all []node, at int) iter.Seq[choice] {
	n := all[at]
	return k.replacing(best, at, func(yield func(choice) bool) {
		if n.kind == seq && len(n.kids) > 2 {
			sorted := n.clone()
			slices.SortStableFunc(sorted.kids, func(a, b choice) int { return compareChoices(n.parts[0], &a, &b) })
			if !yield(sorted) {
				return
			}
		}
		for i := 1; i < n.length() && n.length() <= 2*maxPairs; i++ {
			c := n.clone()
			if runes := []rune(c.text); n.kind == text {
				runes[i-1], runes[i] = runes[i], runes[i-1]
				c.text = string(runes)
			} else if alike(n.part(&c, i-1), n.part(&c, i), 0) {
				c.kids[i-1], c.kids[i] = c.kids[i], c.kids[i-1]
			}
			if !yield(c) {
				return
			}
		}
	})
}

// trade lowers one number and lets a later one keep their sum or their difference.
func (k *shrinker) trade(best *choice, all []node, at int) iter.Seq[choice] {
	return func(yield func(choice) bool) {
		n := all[at]
		if n.kind != integer || at > 2*maxPairs {
			return
		}
		for _, other := range integersAmong(all) {
			whole := n.integer.Sub(n.origin)
			unit := value.Small(whole.Sign())
			for _, amount := range []value.Integer{whole, whole.Quo(value.Small(2)), unit} {
				for _, passed := range []value.Integer{amount, amount.Neg()} {
					move := func(all []node) {
						all[at].integer, all[other].integer = n.integer.Sub(amount), all[other].integer.Add(passed)
					}
					if other > at && amount.Sign() != 0 && !yield(k.edited(best, move)) {
						return
					}
				}
			}
		}
	}
}

// comb tries runs of consecutive numbers at each smaller magnitude. It finds a smaller failure where
// failures are scattered, as the primes are, and bisection passes over them.
func (k *shrinker) comb(best *choice, all []node, at int) iter.Seq[choice] {
	n := all[at]
	return k.replacing(best, at, func(yield func(choice) bool) {
		distance := n.integer.Sub(n.origin)
		for bits := 4; n.kind == integer && bits < min(distance.BitLen()-1, 48); bits++ {
			for offset := range 64 {
				if !yield(choice{integer: n.origin.Add(value.Power(2, bits).Add(value.Small(offset)).Mul(value.Small(distance.Sign())))}) {
					return
				}
			}
		}
	})
}
