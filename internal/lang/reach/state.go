package reach

import (
	"regexp"
	"slices"
	"strconv"

	"proofmark/internal/lang"
)

// A comparison sees a call's results, and not what it leaves in variables for other calls to read.

// linkThroughCalls has a variable depend on the edits that could alter what is written to it by way of other functions.
func (g *graph) linkThroughCalls(edited []*node) {
	for _, n := range edited {
		for _, unit := range []*Unit{n.old, n.new} {
			for i := 0; n.edit != nil && len(n.edit.Outside) > 0 && unit != nil && i < len(unit.Steps); i++ {
				for _, variable := range g.sharedWrites(n, unit, unit.Steps[i]) {
					if variable != n && !slices.Contains(n.users, variable) {
						n.users = append(n.users, variable)
					}
				}
			}
		}
	}
}

// sharedWrites returns the variables that a step changes, itself or by what it calls, and that can be seen by another way than its unit's results.
func (g *graph) sharedWrites(n *node, unit *Unit, step Step) (variables []*node) {
	if unit.Runs && unit.Sort != lang.Constant { // whatever reads them is compared after it has run
		return nil
	}
	for _, variable := range g.variables(step.Writes) {
		if variable.latest().IsPublic || slices.ContainsFunc(variable.readers, func(r reader) bool { return r.node != n && !g.Skip(r.new.File) }) {
			variables = append(variables, variable)
		}
	}
	for _, use := range unit.Uses {
		if use.Line != step.Line || use.Line == 0 {
			continue
		}
		for _, callee := range g.named[use.Name] {
			for _, variable := range g.changedBy(callee) {
				if !slices.Contains(variables, variable) && g.isReadPast(variable, n, map[*node]bool{}) {
					variables = append(variables, variable)
				}
			}
		}
	}
	return variables
}

func (g *graph) variables(names []string) (found []*node) {
	for _, name := range names {
		for _, n := range g.named[name] {
			if n.latest().Sort == lang.Constant {
				found = append(found, n)
			}
		}
	}
	return found
}

// changedBy returns the variables that calling something may change, however indirectly.
func (g *graph) changedBy(callee *node) []*node {
	variables, isKnown := g.changes[callee]
	if isKnown {
		return variables
	}
	seen := map[*node]bool{callee: true}
	for queue := []*node{callee}; len(queue) > 0; queue = queue[1:] {
		unit := queue[0].latest()
		if g.Skip(unit.File) || unit.Sort == "" || unit.Sort == lang.Class && len(unit.Steps) == 0 || unit.Runs && unit.Sort == lang.Constant && len(unit.Steps) == 0 {
			continue // naming it runs nothing
		}
		for _, step := range unit.Steps {
			for _, variable := range g.variables(step.Writes) {
				if !slices.Contains(variables, variable) {
					variables = append(variables, variable)
				}
			}
		}
		for _, use := range unit.Uses {
			for _, used := range g.named[use.Name] {
				if !seen[used] {
					seen[used], queue = true, append(queue, used)
				}
			}
		}
	}
	g.changes[callee] = variables
	return variables
}

// isReadPast reports whether some public name gets at a node without going through a writer.
func (g *graph) isReadPast(n, writer *node, seen map[*node]bool) bool {
	if n == writer || seen[n] || g.Skip(n.latest().File) {
		return false
	}
	seen[n] = true
	return n.latest().IsPublic || slices.ContainsFunc(n.readers, func(r reader) bool { return g.isReadPast(r.node, writer, seen) })
}

// feedsState reports whether what a line works out or decides could end in a shared variable: later in its unit or, if that is private, in a caller.
func (g *graph) feedsState(n *node, line int, seen map[*node]bool) bool {
	if line <= g.lastWrite(n) {
		return true
	}
	if seen[n] || n.new.IsPublic || n.new.IsOffered {
		return false
	}
	seen[n] = true
	return slices.ContainsFunc(n.readers, func(r reader) bool { return r.line != 0 && !g.Skip(r.new.File) && g.feedsState(r.node, r.line, seen) })
}

// lastWrite returns the line that ends the last outermost statement with a shared write, since that may be a loop; or -1.
func (g *graph) lastWrite(n *node) int {
	last, isKnown := g.lastWrites[n]
	if isKnown {
		return last
	}
	last = -1
	isWithin := false
	for _, step := range n.new.Steps {
		isWithin = isWithin && len(step.Block) > 1+n.new.HeadDepth || len(g.sharedWrites(n, n.new, step)) > 0
		if isWithin {
			last = max(last, step.Line)
		}
	}
	g.lastWrites[n] = last
	return last
}

const maxLiterals = 200

var numeral = regexp.MustCompile(`-?\b\d+\b`)

// addLiterals gives an edit those of some code that runs by itself, and of the writers that it calls.
func (g *graph) addLiterals(edit *lang.Edit, n *node, hasGiven map[*node]bool) {
	if hasGiven[n] || g.Skip(n.latest().File) || len(edit.Texts)+len(edit.Numbers) >= maxLiterals {
		return
	}
	hasGiven[n] = true
	for _, unit := range []*Unit{n.old, n.new} {
		if unit == nil {
			continue
		}
		edit.Texts = append(edit.Texts, unit.Texts[:min(len(unit.Texts), maxLiterals)]...)
		for _, digits := range numeral.FindAllString(unit.Source, maxLiterals) {
			if number, err := strconv.ParseInt(digits, 10, 64); err == nil {
				edit.Numbers = append(edit.Numbers, number)
			}
		}
		for _, use := range unit.Uses {
			for _, callee := range g.named[use.Name] {
				if callee.latest().Sort == lang.Function && len(g.changedBy(callee)) > 0 {
					g.addLiterals(edit, callee, hasGiven)
				}
			}
		}
	}
}
