package reach

import (
	"cmp"
	"fmt"
	"slices"

	"proofmark/internal/lang"
)

func (g *graph) isPublic(unit *Unit) bool { return unit != nil && unit.IsPublic && !g.Skip(unit.File) }

// subjectOf returns nil for a private node.
func (g *graph) subjectOf(n *node) *lang.Affected {
	if n.subject == nil && (g.isPublic(n.old) || g.isPublic(n.new)) {
		n.subject = g.describe(n)
	}
	return n.subject
}

func (g *graph) describe(n *node) *lang.Affected {
	unit := n.latest()
	subject := &lang.Affected{Module: unit.Module, Name: unit.Name, Sort: unit.Sort, Old: placeOf(n.old), New: placeOf(n.new), Obstacle: unit.Obstacle}
	subject.Files = []string{unit.File}
	if unit.Alias != "" && cmp.Or(n.old, n.new).Alias == unit.Alias {
		subject.Name = unit.Alias
	}
	if n.old == nil || n.new == nil {
		return subject
	}
	subject.Difference, subject.IsSame = difference(n.old, n.new), n.hasSameValue()
	if n.old.Manner != n.new.Manner && n.old.Manner != "" && n.new.Manner != "" {
		subject.Doubt = fmt.Sprintf("was %s, and is now %s, which a caller that does not await it would notice", n.old.Manner, n.new.Manner)
	}
	if subject.Obstacle == "" {
		subject.Obstacle = n.old.Obstacle
	}
	isReshaped := func(t *node) bool { return t.old == nil || t.new == nil || t.old.Shape != t.new.Shape }
	if t := g.findType(slices.Concat(n.old.Takes, n.old.Gives), isReshaped, map[*node]bool{}); t != nil && subject.Obstacle == "" {
		subject.Obstacle = "the change alters the fields of " + t.latest().Name + ", which it takes or gives"
	}
	subject.TakesPrivate = g.findType(n.old.Takes, func(t *node) bool { return t.latest().HasPrivate }, map[*node]bool{}) != nil
	return subject
}

// findType searches some types, and those of their parts.
func (g *graph) findType(names []string, meets func(*node) bool, seen map[*node]bool) *node {
	for _, name := range names {
		for _, t := range g.named[name] {
			if seen[t] || t.latest().Sort != lang.Class {
				continue
			}
			if seen[t] = true; meets(t) {
				return t
			}
			if part := g.findType(t.latest().Takes, meets, seen); part != nil {
				return part
			}
		}
	}
	return nil
}

func difference(before, after *Unit) string {
	if before.Signature != after.Signature && before.Signature != "" && after.Signature != "" {
		return fmt.Sprintf("was `%s`, and is now `%s`", before.Signature, after.Signature)
	}
	if before.Value != after.Value && before.Value != "" && after.Value != "" {
		return fmt.Sprintf("was `%.200s`, and is now `%.200s`", before.Value, after.Value)
	}
	for _, trait := range before.Traits {
		if after.Traits != nil && !slices.Contains(after.Traits, trait) {
			return fmt.Sprintf("no longer has `%s`", trait)
		}
	}
	return ""
}

// doubtValue is for public data whose definition has changed. Callers read it without running any line, so tests show nothing.
func doubtValue(n *node) {
	if s := n.subject; n.old != nil && n.new != nil && s.Sort == lang.Constant && len(n.new.Steps) == 0 && s.Difference == "" && (n.old.Value == "" || n.new.Value == "") {
		s.Doubt = "its definition has changed, and its two values cannot be compared"
	}
}

func reachedBy(subject *lang.Affected, edit *lang.Edit, isOwn bool, via []*lang.Affected) {
	if slices.Contains(subject.Edits, edit) {
		return
	}
	subject.Edits = append(subject.Edits, edit)
	if isOwn {
		subject.IsEdited, subject.Own = true, append(subject.Own, edit)
	}
	for _, used := range via {
		if !slices.Contains(subject.Uses, used) {
			subject.Uses = append(subject.Uses, used)
		}
	}
	for _, place := range []*lang.Place{edit.Old, edit.New, {File: edit.Data}} {
		if place != nil && place.File != "" && !slices.Contains(subject.Files, place.File) {
			subject.Files = append(subject.Files, place.File)
		}
	}
}

// onlyPassesOn reports whether a node is still a name for another subject's function, whose verdict is then its own.
func (g *graph) onlyPassesOn(n *node) bool {
	if n.old == nil || n.new == nil || n.subject.IsEdited || n.new.Sort != lang.Function || n.old.SameAs != n.new.SameAs {
		return false
	}
	return slices.ContainsFunc(g.named[n.new.SameAs], func(other *node) bool {
		return other != n && other.subject != nil && g.isPublic(other.old) && g.isPublic(other.new)
	})
}

func (g *graph) gatherSubjects() {
	var public []*node
	for _, n := range g.nodes {
		if n.subject != nil {
			n.subject.IsSame = n.subject.IsSame || g.onlyPassesOn(n)
			public = append(public, n)
		} else if n.edit != nil && n.old != nil && n.new != nil && n.new.Sort == lang.Function && n.old.Name == n.new.Name && !n.new.Runs {
			if helper := g.describe(n); helper.Difference == "" && helper.Obstacle == "" {
				reachedBy(helper, n.edit, true, nil)
				g.result.Helpers = append(g.result.Helpers, helper)
			}
		}
	}
	slices.SortStableFunc(public, func(x, y *node) int {
		if x.subject.IsEdited != y.subject.IsEdited {
			return map[bool]int{true: -1, false: 1}[x.subject.IsEdited]
		}
		return x.distance - y.distance
	})
	for _, n := range public {
		g.result.Subjects = append(g.result.Subjects, n.subject)
	}
}
