package impact

import (
	"slices"

	"proofmark/internal/lang/reach"
)

// callDepth is how far calls at import are followed in search of what they change.
const callDepth = 4

// writes returns edges to what a node changes. An entry in a registry has the role registers.
func (n *node) writes() (edges []edge) {
	add := func(r role, targets ...*node) {
		for _, target := range targets {
			if target != n && target != n.owner {
				edges = append(edges, edge{to: target.heading(), role: r})
			}
		}
	}
	links, byCall := n.links, changes
	if n.kind == class {
		links = slices.Concat(links, n.heading().links)
	}
	if n.kind == class || n.kind == function || n.owner != nil {
		byCall = registers
	}
	for _, l := range links {
		switch l.role {
		case rebinds, changes:
			add(changes, l.written()...)
		case registers:
			add(registers, l.definitions()...)
		case passes, offers:
			for _, given := range l.definitions() {
				if given.has(isMutable) || given.kind == class && l.role == passes && n.edits != nil {
					add(byCall, given)
				}
			}
		case calls:
			for _, callee := range l.definitions() {
				add(byCall, callee.writtenByCall(callDepth, map[*node]bool{})...)
				if callee.kind == variable && l.isWhole && (n.kind == effect || byCall == registers) {
					add(byCall, callee.heldValues()...)
				}
			}
		}
	}
	if n.kind == class {
		add(registers, n.subclassWatchers()...)
	}
	add(changes, n.writtenByEditedCalls()...)
	for _, loaded := range n.loadsAlone() {
		add(registers, loaded.writtenByImport()...)
	}
	return edges
}

func (l *link) written() []*node {
	if l.resolve(); l.role == rebinds && l.isWhole {
		return l.ends
	}
	return l.definitions()
}

// writtenByEditedCalls returns what is changed by the functions that a function's edited statements call.
func (n *node) writtenByEditedCalls() (found []*node) {
	for _, e := range n.edits {
		if n.kind != function || e.old == nil || e.new == nil {
			continue
		}
		twin := map[*node]*node{e.old: e.new, e.new: e.old}[n]
		lines := reach.ChangedLines(alignable(twin.steps), alignable(n.steps))
		for _, l := range n.links {
			if l.role != reads || !slices.Contains(lines, l.line) {
				continue
			}
			for _, callee := range l.definitions() {
				if callee.kind == function {
					found = append(found, callee.writtenByCall(1, map[*node]bool{})...)
				}
			}
		}
	}
	return found
}

// writtenByCall returns what a call of something may change.
func (n *node) writtenByCall(depth int, seen map[*node]bool) (found []*node) {
	if seen[n] || depth == 0 {
		return nil
	}
	seen[n] = true
	for _, member := range n.members {
		found = append(found, member.writtenByCall(1, seen)...)
	}
	for _, l := range n.links {
		switch {
		case l.role == rebinds || l.role == changes:
			found = append(found, l.written()...)
		case depth > 1 && (l.role == reads || l.role == is):
			for _, next := range l.definitions() {
				found = append(found, next.writtenByCall(depth-1, seen)...)
				if next.kind == class && !l.isWhole && next.keepsIn(l.names[len(l.names)-1]) {
					found = append(found, next)
				}
			}
		}
	}
	return found
}

func (n *node) keepsIn(method string) bool {
	member := n.module.named[n.name+"."+method]
	return member != nil && member.has(keeps)
}

// heldValues returns a variable that is called, and those that it was made from, as in `register = TABLE.append`.
func (n *node) heldValues() []*node {
	found := []*node{n}
	for _, l := range n.links {
		if l.role == reads || l.role == is {
			found = append(found, slices.DeleteFunc(l.definitions(), func(d *node) bool { return !d.has(isMutable) })...)
		}
	}
	return found
}

// subclassWatchers returns what learns of a class through its ancestors.
func (n *node) subclassWatchers() (found []*node) {
	ancestors := n.lineage()[1:]
	for _, ancestor := range ancestors {
		hooks := []*node{ancestor.module.named[ancestor.name+".__init_subclass__"]}
		for _, l := range ancestor.heading().links {
			if l.role == calls {
				for _, maker := range l.definitions() {
					hooks = append(hooks, maker.members...)
				}
			}
		}
		for _, hook := range hooks {
			if hook == nil {
				continue
			}
			if found = append(found, hook.writtenByCall(2, map[*node]bool{})...); hook.has(keeps) {
				found = append(found, ancestor)
			}
		}
	}
	if len(ancestors) == 0 {
		return nil
	}
	namesAncestor := func(l *link) bool {
		return l.role == reads && slices.ContainsFunc(l.definitions(), func(d *node) bool { return slices.Contains(ancestors, d) })
	}
	for _, m := range n.module.side.mentioning("__subclasses__") {
		for _, other := range m.load().nodes {
			asks := slices.ContainsFunc(other.uses, func(u *use) bool { return slices.Contains(u.names, "__subclasses__") })
			if asks && (slices.Contains(ancestors, other.owner) || slices.ContainsFunc(other.links, namesAncestor)) {
				found = append(found, other)
			}
		}
	}
	return found
}

// loadsAlone returns the modules that an edited import runs, and that the other side's file does not import.
func (n *node) loadsAlone() []*module {
	if n.edits == nil || n.kind != imported && n.kind != star {
		return nil
	}
	others := n.module.side.other.moduleIn(n.module.source.path).imports()
	return slices.DeleteFunc(n.loads(), func(m *module) bool {
		return isUnder(n.module.source.path, m.stem) || slices.ContainsFunc(others, func(other *module) bool { return other.stem == m.stem })
	})
}

// writtenByImport returns what importing a module changes in others.
func (m *module) writtenByImport() (found []*node) {
	for _, n := range m.load().nodes {
		if n.kind == imported || n.kind == star {
			continue
		}
		for _, out := range n.writes() {
			if out.to.module != m && (n.kind != function || out.role == registers) {
				found = append(found, out.to)
			}
		}
	}
	return found
}

// upsetsModule reports whether there is no telling which of its module's names a node affects.
func (n *node) upsetsModule() bool {
	if n.kind == effect {
		isTold := slices.ContainsFunc(n.writes(), func(out edge) bool { return !n.onlyPasses(out.to) })
		return !isTold || n.has(reflects)
	}
	if n.kind != imported && n.kind != star {
		return false
	}
	twin := n.module.side.other.moduleIn(n.module.source.path).load().named[n.name]
	isBroken := n.spans != nil && (n.isBrokenImport() || twin != nil && twin.isBrokenImport())
	return isBroken || slices.ContainsFunc(n.loadsAlone(), (*module).isOnlyEffects)
}

// onlyPasses reports whether a statement gives a value to code outside the project, which may do anything with it.
func (n *node) onlyPasses(target *node) bool {
	isPassed := false
	for _, l := range n.links {
		named := slices.ContainsFunc(l.definitions(), func(d *node) bool { return d.heading() == target })
		if named && (l.role == changes || l.role == rebinds) {
			return false
		}
		isPassed = isPassed || named && l.role == passes
	}
	return isPassed
}
