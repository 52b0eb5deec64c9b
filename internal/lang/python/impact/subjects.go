package impact

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"proofmark/internal/lang"
	"proofmark/internal/lang/python"
)

// subject is a pair of definitions that some public names lead to. One may be nil.
type subject struct {
	*lang.Affected
	old, new *node
	bindings []*node // of its names, on both sides
	edits    map[*edit]int
}

// publicPath is one way to import something.
type publicPath struct {
	module, name string
	old, new     *node // what binds it
}

func isPrivate(name string) bool { return strings.HasPrefix(name, "_") }

// isPublic reports whether a binding in a public module is offered to callers.
func (n *node) isPublic() bool {
	switch m := n.module; {
	case !n.isTopLevel() || n.definition() == nil:
		return false
	case m.lists(n.name):
		return true
	case n.kind == imported:
		return !isPrivate(n.name) && m.isPackage() && n.definition().kind != imported
	default:
		return !isPrivate(n.name)
	}
}

// publicPaths lists the affected names, the shortest first.
func (a *analysis) publicPaths() (paths []publicPath) {
	names, seen := map[*module]string{}, map[[2]string]bool{}
	for _, n := range slices.Concat(a.old.affected, a.new.affected) {
		m := n.module
		if _, known := names[m]; !known {
			names[m] = a.publicName(m)
		}
		if key := [2]string{names[m], n.name}; names[m] != "" && !seen[key] && n.isPublic() {
			seen[key] = true
			paths = append(paths, publicPath{names[m], n.name, a.old.binding(names[m], m.stem, n.name), a.new.binding(names[m], m.stem, n.name)})
		}
	}
	slices.SortFunc(paths, func(x, y publicPath) int {
		return cmp.Or(strings.Count(x.module, ".")-strings.Count(y.module, "."), x.renames()-y.renames(),
			len(x.module)-len(y.module), cmp.Compare(x.module, y.module), cmp.Compare(x.name, y.name))
	})
	return paths
}

// renames is 1 for an alias, so that a definition goes by its own name where it can.
func (p publicPath) renames() int {
	if d := cmp.Or(p.old.definition(), p.new.definition()); d.name != p.name {
		return 1
	}
	return 0
}

func (a *analysis) publicName(m *module) string {
	name := a.layout.nameOf(m.source.path)
	if a.Skip(m.source.path) || slices.ContainsFunc(strings.Split(name, "."), isPrivate) {
		return ""
	}
	return name
}

// binding looks a name up where a module was or is, else wherever this side has a module of that name.
func (s *side) binding(moduleName, stem, name string) *node {
	for _, m := range append([]*module{s.moduleAt(stem)}, s.imported("", moduleName)...) {
		if m != nil && m.source.text != "" {
			return m.lookup(name)
		}
	}
	return nil
}

func (a *analysis) findSubjects() (found []*lang.Affected) {
	var subjects []*subject
	byPair, isKept := map[[2]*node]*subject{}, map[*node]bool{}
	paths := a.publicPaths()
	for _, n := range slices.Concat(a.old.affected, a.new.affected) {
		if n.isTopLevel() {
			a.result.Names = append(a.result.Names, n.name)
		}
		if n.name == "__all__" { // a test may get any of them by a star import
			a.result.Names = append(a.result.Names, n.module.outline().exports...)
		}
	}
	for _, p := range paths {
		isKept[p.new.definition()] = isKept[p.new.definition()] || p.old.definition() != nil
	}
	for _, p := range paths {
		before, after := p.old.definition(), p.new.definition()
		if before == nil && (isKept[after] || a.wasPublic(after)) || !p.isWorthJudging(before, after) {
			continue
		}
		s := byPair[[2]*node{before, after}]
		if s == nil {
			s = &subject{Affected: &lang.Affected{Module: p.module, Name: p.name, Old: before.place(), New: after.place()}, old: before, new: after}
			s.Import, s.ImportFailure = python.Import(p.module, p.name), "ImportError"
			byPair[[2]*node{before, after}], subjects = s, append(subjects, s)
		}
		s.bindings = append(s.bindings, p.old, p.new)
	}
	subjects = slices.DeleteFunc(subjects, func(s *subject) bool { return !s.gatherEdits() })
	owners := map[*node][]*subject{}
	for _, s := range subjects {
		owners[s.old], owners[s.new] = append(owners[s.old], s), append(owners[s.new], s)
	}
	distances := map[*subject]int{}
	for _, s := range subjects {
		s.trace(owners)
		s.findSharers()
		distances[s] = math.MaxInt
		for _, steps := range s.edits {
			distances[s] = min(distances[s], steps)
		}
	}
	slices.SortStableFunc(subjects, func(x, y *subject) int {
		if x.IsEdited != y.IsEdited {
			return map[bool]int{true: -1, false: 1}[x.IsEdited]
		}
		return distances[x] - distances[y]
	})
	for _, s := range subjects {
		found = append(found, s.Affected)
	}
	return found
}

// wasPublic reports whether a definition could be imported before, from where it stands.
func (a *analysis) wasPublic(n *node) bool {
	twin := a.old.moduleIn(n.module.source.path).lookup(n.name)
	return twin != nil && twin.kind == n.kind && a.publicName(twin.module) != "" && twin.isPublic()
}

func (p publicPath) isWorthJudging(before, after *node) bool {
	isMinorOne := func(n *node) bool {
		return n == nil || n.kind != function && n.kind != class && (n.has(isMinor) || strings.HasPrefix(p.name, "__") || p.name == "TYPE_CHECKING")
	}
	return !isMinorOne(before) || !isMinorOne(after) || after == nil && p.old.module.lists(p.name)
}

// gatherEdits reports whether any edit reaches the subject.
func (s *subject) gatherEdits() bool {
	s.bindings = slices.DeleteFunc(append(s.bindings, s.old, s.new), func(n *node) bool { return n == nil })
	s.edits = map[*edit]int{}
	for _, n := range s.bindings {
		for e, steps := range n.reach {
			if known, ok := s.edits[e]; e.public != nil && (!ok || steps < known) {
				s.edits[e] = steps
			}
		}
	}
	s.Sort = lang.Constant
	for _, n := range []*node{s.new, s.old} {
		if n != nil && n.kind == class {
			s.Sort = lang.Class
		} else if n != nil && (n.kind == function || n.has(isCallable)) {
			s.Sort = lang.Function
		}
	}
	if s.Sort == lang.Class {
		s.findMembers()
	}
	s.Edits = publicEdits(s.edits)
	return len(s.Edits) > 0
}

func publicEdits[T any](edits map[*edit]T) (found []*lang.Edit) {
	for _, e := range slices.SortedFunc(maps.Keys(edits), func(x, y *edit) int { return x.order - y.order }) {
		if e.public != nil {
			found = append(found, e.public)
		}
	}
	return found
}

// trace walks from a subject towards its edits: first by private names alone, and then past other subjects.
func (s *subject) trace(owners map[*node][]*subject) {
	seen, isUsed, files := map[*node]bool{}, map[*subject]bool{s: true}, map[string]bool{}
	var near, far []*node
	visit := func(n *node, queue *[]*node) {
		if !seen[n] {
			seen[n], *queue = true, append(*queue, n)
		}
	}
	for _, n := range s.bindings {
		visit(n, &near)
	}
	for _, queue := range []*[]*node{&near, &far} {
		for ; len(*queue) > 0; *queue = (*queue)[1:] {
			n := (*queue)[0]
			files[n.module.source.path] = true
			for _, e := range n.edits {
				_, reaches := s.edits[e]
				s.IsEdited = s.IsEdited || reaches && queue == &near
				if reaches && queue == &near && !slices.Contains(s.Own, e.public) {
					s.Own = append(s.Own, e.public)
				}
				if reaches && e.data != "" {
					files[e.data] = true
				}
			}
			for _, other := range owners[n] {
				if !isUsed[other] && queue == &far {
					isUsed[other], s.Uses = true, append(s.Uses, other.Affected)
				}
			}
			for _, next := range n.needs {
				if owners[next] != nil {
					visit(next, &far)
				} else {
					visit(next, queue)
				}
			}
		}
	}
	s.Files = slices.Sorted(maps.Keys(files))
}
