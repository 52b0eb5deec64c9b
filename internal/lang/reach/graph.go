package reach

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"proofmark/internal/lang"
)

// node is the two versions of a unit. One may be nil.
type node struct {
	old, new  *Unit
	users     []*node
	readers   []reader // on the new side
	edit      *lang.Edit
	subject   *lang.Affected
	isWritten bool // by something other than its definition
	isSeen    bool // its edit reaches a public name
	distance  int  // to the nearest edit, counted from 1; 0 if it reaches none
}

type reader struct {
	*node
	line int
}

func (r reader) place() lang.Line { return lang.Line{File: r.new.File, Number: r.line} }

func (n *node) latest() *Unit { return cmp.Or(n.new, n.old) }

type graph struct {
	Request
	old, new *Side
	nodes    []*node
	named    map[string][]*node
	result   lang.Impact

	changes    map[*node][]*node // remembers changedBy
	lastWrites map[*node]int
}

// Follow finds the edits that lie between two sides, and the public names that reach them.
func Follow(ctx context.Context, request Request, before, after *Side) (*lang.Impact, error) {
	// Skip may read files, and is asked of every unit.
	skip, skipped := request.Skip, map[string]bool{}
	request.Skip = func(file string) bool {
		if _, isKnown := skipped[file]; !isKnown {
			skipped[file] = skip(file)
		}
		return skipped[file]
	}
	g := &graph{Request: request, old: before, new: after, named: map[string][]*node{}, result: lang.Impact{Modules: map[string]string{}}}
	g.changes, g.lastWrites = map[*node][]*node{}, map[*node]int{}
	g.pair()
	g.link()
	g.admitServants()
	edited := g.findEdits()
	g.describeEdits(edited)
	g.linkThroughCalls(edited)
	for _, n := range edited {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		g.spread(n)
	}
	g.ownLines(edited)
	g.gatherSubjects()
	g.gatherTables(edited)
	g.describeFiles()
	return &g.result, nil
}

func (g *graph) pair() {
	byKey := map[string]*node{}
	for _, side := range []*Side{g.new, g.old} {
		for _, unit := range side.Units {
			n := byKey[unit.Key]
			if n == nil {
				if _, isBroken := g.new.Broken[unit.File]; isBroken {
					continue // nothing is known to be gone from it
				}
				n = &node{}
				byKey[unit.Key], g.nodes = n, append(g.nodes, n)
			}
			if side == g.old {
				n.old = unit
			} else {
				n.new = unit
			}
			for _, name := range unit.Names {
				if !slices.Contains(g.named[name], n) {
					g.named[name] = append(g.named[name], n)
				}
			}
		}
	}
}

// link also has a variable depend on whatever may change it.
func (g *graph) link() {
	isLinked := map[[2]*node]bool{}
	join := func(user, used *node) {
		if pair := [2]*node{user, used}; user != used && !isLinked[pair] {
			isLinked[pair], used.users = true, append(used.users, user)
		}
	}
	for _, n := range g.nodes {
		for _, unit := range []*Unit{n.old, n.new} {
			if unit == nil {
				continue
			}
			for _, use := range unit.Uses {
				for _, used := range g.named[use.Name] {
					if join(n, used); unit == n.new {
						used.readers = append(used.readers, reader{n, use.Line})
					}
				}
			}
			for _, name := range g.writesOf(unit, map[*Unit]bool{}) {
				for _, variable := range g.named[name] {
					if !g.Skip(unit.File) {
						join(variable, n)
						variable.isWritten = variable.isWritten || variable != n
					}
				}
			}
		}
	}
}

// admitServants stops a file that is only named like a test from passing unjudged.
func (g *graph) admitServants() {
	skip, serves := g.Skip, map[string]bool{}
	g.Skip = func(file string) bool { return !serves[file] && skip(file) }
	for hasGrown := g.MayServe != nil; hasGrown; {
		hasGrown = false
		for _, n := range g.nodes {
			if file := n.latest().File; g.Skip(file) && g.MayServe(file) && slices.ContainsFunc(n.users, func(user *node) bool { return !g.Skip(user.latest().File) }) {
				serves[file], hasGrown = true, true
			}
		}
	}
}

// writesOf has code that runs by itself answer for what its callees change, since it chooses their arguments.
func (g *graph) writesOf(unit *Unit, seen map[*Unit]bool) []string {
	if len(seen) == 0 && (!unit.Runs || unit.Name == "main") {
		return unit.Writes
	}
	seen[unit] = true
	names := slices.Clone(unit.Writes)
	for _, use := range unit.Uses {
		for _, used := range g.named[use.Name] {
			if !seen[used.latest()] {
				names = append(names, g.writesOf(used.latest(), seen)...)
			}
		}
	}
	return names
}

// findEdits also returns the nodes that differ in a file that is skipped, which have no edit but do reach others.
func (g *graph) findEdits() (edited []*node) {
	data := slices.DeleteFunc(slices.Clone(g.Changed), func(file string) bool { return g.old.Sources[file] || g.new.Sources[file] })
	latest := map[string]int{} // the highest old rank so far in each file
	for _, n := range g.nodes {
		differs, file := n.old == nil || n.new == nil || n.old.Digest != n.new.Digest, n.latest().File
		if n.old != nil && n.new != nil && n.old.Rank > 0 && n.old.File == file {
			differs = differs || n.old.Rank < latest[file]
			latest[file] = max(latest[file], n.old.Rank)
		}
		at := slices.IndexFunc(data, func(file string) bool { return g.reads(n.old, file) || g.reads(n.new, file) })
		if !differs && at < 0 {
			continue
		}
		if edited = append(edited, n); g.Skip(file) && (n.old == nil || g.Skip(n.old.File)) {
			continue
		}
		n.edit = &lang.Edit{Old: placeOf(n.old), New: placeOf(n.new), IsSetting: n.latest().IsSetting}
		if !differs {
			n.edit.Data = data[at]
		}
	}
	slices.SortStableFunc(edited, func(x, y *node) int {
		return cmp.Or(cmp.Compare(x.latest().File, y.latest().File), x.latest().Line-y.latest().Line)
	})
	return edited
}

func (g *graph) reads(unit *Unit, file string) bool {
	if unit == nil || unit.Embeds != nil {
		return unit != nil && unit.Embeds(file)
	}
	name := path.Base(file)
	return (!g.Skip(file) || g.Skip(unit.File)) && slices.ContainsFunc(unit.Texts, func(text string) bool {
		return strings.HasSuffix(text, name) && (text == file || strings.HasSuffix(text, "/"+file) || path.Join(path.Dir(unit.File), text) == file ||
			text == name && strings.HasPrefix(file, path.Dir(unit.File)+"/") || text == name && path.Dir(unit.File) == ".")
	})
}

func placeOf(unit *Unit) *lang.Place {
	if unit == nil {
		return nil
	}
	return &unit.Place
}

// spread walks from an edit to all that uses it: first by private names alone, and then past public ones.
func (g *graph) spread(start *node) {
	type visit struct {
		*node
		distance int
		via      []*lang.Affected
	}
	seen, hasGiven := map[*node]bool{start: true}, map[*node]bool{}
	near, far := []visit{{start, 1, nil}}, []visit(nil)
	for _, queue := range []*[]visit{&near, &far} {
		for ; len(*queue) > 0; *queue = (*queue)[1:] {
			v, next := (*queue)[0], queue
			if v.node.distance == 0 || v.distance < v.node.distance {
				v.node.distance = v.distance
			}
			if edit := start.edit; edit != nil {
				edit.MayRun = edit.MayRun || v.latest().Runs && !g.Skip(v.latest().File) && queue == &near && (start.new != nil || v.node == start)
				if queue == &near && v.latest().Runs && v.latest().Name != "main" {
					g.addLiterals(edit, v.node, hasGiven)
				}
				if subject := g.subjectOf(v.node); subject != nil {
					if start.isSeen = true; queue == &near && start.latest().Sort == lang.Constant {
						doubtValue(v.node)
					}
					reachedBy(subject, edit, queue == &near && !edit.IsSetting, v.via)
					next, v.via = &far, append(slices.Clip(v.via), subject)
				}
			}
			for _, user := range v.users {
				// One that is first met past a public name may yet be met by private ones alone.
				if isNear, known := seen[user]; !known || !isNear && next == &near {
					seen[user], *next = next == &near, append(*next, visit{user, v.distance + 1, v.via})
				}
			}
		}
	}
}

// describeFiles accounts for the changed files, and lists those that are reached.
func (g *graph) describeFiles() {
	explained, reached := map[string]bool{}, map[string]bool{}
	for _, n := range g.nodes {
		for _, unit := range []*Unit{n.old, n.new} {
			if unit != nil && n.distance > 0 {
				reached[unit.File], g.result.Names = true, append(g.result.Names, unit.Name)
				explained[unit.File] = explained[unit.File] || n.edit != nil
			}
		}
		if n.edit != nil && n.edit.Data != "" {
			reached[n.edit.Data] = true
		}
	}
	for _, file := range g.Changed {
		problem, isBroken := g.new.Broken[file]
		_, wasBroken := g.old.Broken[file]
		if wasBroken {
			g.result.Mended = append(g.result.Mended, file)
		}
		switch {
		case g.Skip(file):
		case isBroken && !wasBroken:
			g.result.Broken = append(g.result.Broken, problem)
		case isBroken: // it may be in a dialect that we cannot read, so the whole of it is one edit
			place := &lang.Place{File: file, Line: 1}
			g.result.Edits = append(g.result.Edits, &lang.Edit{Old: place, New: place, MayRun: true})
		case !explained[file] && g.old.Sources[file] && g.new.Sources[file]:
			g.result.Reworded = append(g.result.Reworded, file)
		case g.new.Modules[file] != "":
			g.result.Modules[file] = g.new.Modules[file]
		}
	}
	slices.Sort(g.result.Names)
	g.result.Names, g.result.Reached = slices.Compact(g.result.Names), slices.Sorted(maps.Keys(reached))
}
