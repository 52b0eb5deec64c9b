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
	options = append(options, '\n')
	for code := range towards(value.Integer{}, value.Small(r)) {
		if lower := rune(code.Int()); lower < r && utf8.ValidRune(lower) {
			options = append(options, lower)
		}
	}
	return options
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
		for _, other := range integersAmong(all, 0, len(all)) {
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
