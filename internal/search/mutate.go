package search

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"proofmark/internal/core/value"
)

// mutate returns a small change of an input. donor, another input, lends it parts.
func (g *generator) mutate(root *shape, parent, donor *Input) choice {
	g.begin(parent.style)
	if g.oneIn(4) {
		g.begin(donor.style)
	}
	child := parent.choice.clone()
	g.allowance -= parent.weight
	for {
		all := nodes(g.scratch[:0], root, &child)
		g.scratch = all
		g.remember(all)
		switch target := oneOf(g, all); g.IntN(12) {
		case 0:
			g.graft(target, all)
		case 1:
			g.graft(target, nodes(nil, root, &donor.choice))
		case 2:
			g.mutateTogether(all)
		case 3:
			*target.choice = g.draw(target.shape, g.IntN(2), 2)
		default:
			g.mutateNode(g.favourContainer(target, all))
		}
		if !g.oneIn(3) || g.allowance <= 0 {
			return child
		}
	}
}

// shorten cuts one of an input's lists or strings to at most two items, and with it all others of that
// length, as a table's columns must stay as long as its index. Random edits seldom get there from real data.
func (g *generator) shorten(root *shape, parent *Input) choice {
	child := parent.choice.clone()
	byLength := map[int][]node{}
	for _, n := range nodes(nil, root, &child) {
		if length := n.length(); length > 0 && (n.kind == seq || n.kind == text) {
			byLength[length] = append(byLength[length], n)
		}
	}
	if len(byLength) == 0 {
		return child
	}
	length := oneOf(g, slices.Sorted(maps.Keys(byLength)))
	kept := min(oneOf(g, []int{0, 0, 1, 2}), length-1)
	for _, n := range slices.Backward(byLength[length]) {
		n.cut(kept, length)
	}
	return child
}

// favourContainer keeps a long list's items from crowding out the list itself.
func (g *generator) favourContainer(target node, all []node) node {
	if g.oneIn(3) {
		if other := all[g.IntN(min(len(all), 4))]; other.kind == seq {
			return other
		}
	}
	return target
}

func (g *generator) remember(all []node) {
	for _, n := range all[:min(len(all), maxRemembered)] {
		switch n.kind {
		case integer:
			g.integers = append(g.integers, n.integer)
		case float:
			g.floats = append(g.floats, n.float)
		case text:
			g.texts = append(g.texts, n.text)
		default:
		}
	}
}

// alike reports whether choices of one shape can stand for the other, bounds aside.
func alike(a, b *shape, depth int) bool {
	if a == b {
		return true
	}
	return depth < 4 && a.kind == b.kind && slices.EqualFunc(a.parts, b.parts, func(x, y *shape) bool { return alike(x, y, depth+1) })
}

// graft copies a like part over the target, or joins the two.
func (g *generator) graft(target node, sources []node) {
	start := g.IntN(len(sources))
	for i := range sources {
		source := sources[(start+i)%len(sources)]
		if source.choice == target.choice || !alike(source.shape, target.shape, 0) {
			continue
		}
		copied := g.copyOf(source.shape, source.choice)
		if g.oneIn(2) && (target.kind == seq || target.kind == text) {
			copied.kids, copied.text = slices.Concat(target.kids, copied.kids), target.text+copied.text
		}
		*target.choice = copied
		return
	}
	g.mutateNode(target)
}

// mutateTogether changes every number, or every list, in the same way, which keeps their relations.
func (g *generator) mutateTogether(all []node) {
	amount, how, at := g.freshInteger(&shape{extent: never}), g.IntN(4), g.Float64()
	for _, n := range slices.Backward(all) {
		switch {
		case how == 0 && n.kind == integer:
			n.integer = n.integer.Add(amount)
		case how == 0 && n.kind == float:
			n.float = n.foldFloat(n.float + amount.Float())
		case how == 1 && n.kind == integer && n.integer.BitLen()+amount.BitLen() < maxIntegerBits:
			n.integer = n.integer.Mul(amount)
		case how == 1 && n.kind == float:
			n.float = n.foldFloat(n.float * amount.Float())
		case how == 2 && n.kind == seq && len(n.kids) > 0:
			i := int(at * float64(len(n.kids)))
			n.kids = slices.Delete(n.kids, i, i+1)
		case how == 3 && n.kind == seq && len(n.kids) < 50 && g.allowance > 0 && n.parts[0].depth != never:
			n.kids = slices.Insert(n.kids, int(at*float64(len(n.kids)+1)), g.draw(n.parts[0], 1, 2))
		case how == 3 && n.kind == text:
			n.text += string(g.rune())
		}
	}
}

func (g *generator) mutateNode(n node) {
	switch n.kind {
	case integer:
		if g.oneIn(3) {
			n.integer = g.integer(n.shape)
		} else {
			n.integer = n.span.fold(g.relatedInteger(n.integer).Add(value.Small(g.IntN(2) * (g.IntN(3) - 1))))
		}
	case float:
		n.float = n.foldFloat(g.relatedFloat(n.float))
	case text:
		n.text = g.mutateText(n.text)
		g.allowance -= len(n.text)
	case seq:
		if n.parts[0].depth == never {
			return
		}
		if g.oneIn(8) {
			n.kids = g.arrange(n.shape, n.kids, oneOf(g, arrangements))
			return
		}
		fresh := func() []choice { return []choice{g.draw(n.parts[0], 1, 2)} }
		n.kids = edit(g, n.kids, fresh, func(c choice) choice { return g.copyOf(n.parts[0], &c) })
	case pick:
		*n.choice = g.draw(n.shape, 1, 2)
	default:
		if len(n.kids) > 0 {
			i := g.IntN(len(n.kids))
			g.mutateNode(node{n.parts[i], &n.kids[i]})
		}
	}
}

func (g *generator) mutateText(original string) string {
	if strings.ContainsAny(original, digits) && g.oneIn(6) {
		return g.respelt(original, oneOf(g, oddNumerals))
	}
	runes := []rune(original)
	if len(runes) > 0 && g.oneIn(6) {
		i := g.IntN(len(runes))
		runes[i] = oneOf(g, []rune{unicode.SimpleFold(runes[i]), runes[i] + 1, max(runes[i]-1, 0), g.rareRune(), fullWidth(runes[i])})
		return string(runes)
	}
	fresh := func() []rune {
		switch roll := g.IntN(8); {
		case roll == 0:
			return []rune(g.word())
		case roll == 1:
			return []rune(g.separator())
		case roll < 4 && len(runes) > 0:
			return []rune{oneOf(g, runes)}
		default:
			return []rune{g.rune()}
		}
	}
	return string(edit(g, slices.Clone(runes), fresh, func(r rune) rune { return r }))
}

// fullWidth keeps a digit a digit and a letter a letter, so a text still passes every check but one for ASCII.
func fullWidth(r rune) rune {
	if '!' <= r && r <= '~' {
		return r - '!' + '\uFF01'
	}
	return r
}

// edit makes one change to the items of a list or the characters of a string.
func edit[T any](g *generator, items []T, fresh func() []T, clone func(T) T) []T {
	copyOf := func(part []T) []T {
		copied := make([]T, len(part))
		for i, item := range part {
			copied[i] = clone(item)
		}
		return copied
	}
	if len(items) == 0 {
		return fresh()
	}
	at, gap := g.IntN(len(items)), g.IntN(len(items)+1)
	from, to := g.slice(len(items))
	switch g.IntN(13) {
	case 0:
		return slices.Delete(items, at, at+1)
	case 1:
		return slices.Delete(items, from, to)
	case 2:
		return slices.Insert(items, gap, clone(items[at]))
	case 3:
		return slices.Insert(items, gap, copyOf(items[from:to])...)
	case 4:
		other := g.IntN(len(items))
		items[at], items[other] = items[other], items[at]
	case 5:
		slices.Reverse(items[from:to])
	case 6: // nests what is already balanced
		return slices.Concat(items[:from], copyOf(items[:1]), items[from:to], copyOf(items[len(items)-1:]), items[to:])
	case 7:
		mirror := copyOf(items[:len(items)-g.IntN(2)])
		slices.Reverse(mirror)
		return append(items, mirror...)
	case 8:
		return slices.Replace(items, at, at+1, fresh()...)
	case 9:
		return append(items, fresh()...)
	case 10:
		for range 1 + g.IntN(12) {
			items = slices.Insert(items, at, clone(items[at]))
		}
	default:
		return slices.Insert(items, gap, fresh()...)
	}
	return items
}
