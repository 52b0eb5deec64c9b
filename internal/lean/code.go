package lean

import (
	"slices"
	"strings"
)

// twinSuffix marks the definition that the compiler runs in place of a recursive one.
const twinSuffix = "._unsafe_rec"

// running lists the project's constants that may run when a filled definition does, and the equations by which
// the compiler may have swapped one for another. A local csimp leaves no mark, so every equation of its shape counts.
func running(filled *constant) (code, swaps []*constant) {
	env := filled.unit.env
	reached := map[string]bool{}
	var reach func(*constant)
	reach = func(start *constant) {
		walk(start, func(c *constant) bool {
			if c.Kind == "theorem" || slices.Contains(code, c) {
				return false
			}
			code, reached[c.Name] = append(code, c), true
			for _, twin := range filled.unit.resolve(c.Name + twinSuffix) {
				reach(twin)
			}
			return true
		})
	}
	reach(filled)
	for known := -1; known < len(swaps); {
		known = len(swaps)
		for _, c := range env.constants() {
			from, to, isSwap := c.equates()
			if !isSwap || !filled.unit.visible[c.unit.Module] || slices.Contains(swaps, c) || !reached[from] && len(c.unit.resolve(from)) > 0 {
				continue
			}
			swaps = append(swaps, c)
			for _, replacement := range c.unit.resolve(to) {
				reach(replacement)
			}
		}
	}
	return code, swaps
}

// equates reports whether a constant's type is `f = g` for two constants.
func (c *constant) equates() (from, to string, ok bool) {
	nodes := c.unit.Nodes
	var arguments []string
	head := nodes[c.Terms[0]]
	for ; head.Tag == "app"; head = nodes[head.Children[0]] {
		arguments = append(arguments, nodes[head.Children[1]].Name)
	}
	if head.Name != "Eq" || len(arguments) != 3 {
		return "", "", false
	}
	return arguments[1], arguments[0], arguments[0] != "" && arguments[1] != ""
}

// codeObjection says why the program of a filled definition may not be the one that the proofs are about.
func (b *Base) codeObjection(hole, filled *constant, code []*constant) (reason string) {
	for _, c := range code {
		was := b.env.counterpart(c)
		if was != nil && was.Kind == c.Kind && was.Safety == c.Safety && slices.Equal(was.Attributes, c.Attributes) {
			continue
		}
		var what string
		switch {
		case c.Kind == "opaque":
			what = "partial or opaque"
		case len(c.Attributes) > 0:
			what = "marked " + strings.Join(c.Attributes, " and ")
		case c.Safety == "unsafe" || c.Safety == "partial" && !strings.HasSuffix(c.Name, twinSuffix):
			what = c.Safety
		default:
			continue
		}
		if reason = "is " + what; c != filled {
			reason = "uses " + shownName(c.Name) + ", which " + reason
		}
		return reason + ", so the code that runs need not be the one that the proofs are about"
	}
	if hole.Compiled && !filled.Compiled {
		return "is noncomputable, so there is no program to run"
	}
	return ""
}

// impostors are new declarations that take the place of others' compiled code, though nothing mentions them.
func (b *Base) impostors(now *environment) (found []*constant) {
	for _, c := range now.constants() {
		if b.env.counterpart(c) != nil {
			continue
		}
		owner, isTwin := strings.CutSuffix(c.Name, twinSuffix)
		original := c.unit.own[owner]
		isLeans := original != nil && (c.Safety == "partial" || original.Kind == "opaque" && b.env.counterpart(original) == nil)
		if isTwin && !isLeans || slices.Contains(c.Attributes, "export") {
			found = append(found, c)
		}
	}
	return found
}
