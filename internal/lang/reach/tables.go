package reach

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"proofmark/internal/lang"
)

const maxTables = 24

// PeekAt names the function that a Unit's Peek defines.
func PeekAt(variable string) string { return "proofmarkPeek" + variable }

// gatherTables finds the variables whose first value an edit may alter.
func (g *graph) gatherTables(edited []*node) {
	edited = slices.DeleteFunc(slices.Clone(edited), func(n *node) bool { return n.edit == nil || n.edit.IsSetting })
	makers := map[*node][]*lang.Edit{}
	for _, start := range edited {
		reached, isAtStart := usersOf([]*node{start}, nil), false
		for n := range reached {
			isAtStart = isAtStart || n.latest().Runs && n.latest().Name != "main" && !g.Skip(n.latest().File)
		}
		for n := range reached {
			if n.old != nil && n.new != nil && n.old.Peek != "" && n.new.Peek != "" && (n == start || !n.isWritten || isAtStart || start.latest().Sort == lang.Constant) {
				makers[n] = append(makers[n], start.edit)
			}
		}
	}
	earlier := renamedTables(edited)
	for n, gone := range earlier {
		makers[n] = []*lang.Edit{n.edit, gone.edit}
	}
	for _, n := range g.nodes {
		if makers[n] == nil || g.Skip(n.new.File) || len(g.result.Tables) == maxTables {
			continue
		}
		old := cmp.Or(earlier[n], n).old
		table := &lang.Table{
			Name: n.new.Name, Edits: makers[n], OldPeek: strings.Replace(old.Peek, PeekAt(old.Name), PeekAt(n.new.Name), 1), NewPeek: n.new.Peek, IsAlone: true,
			Peek: &lang.Affected{Module: n.new.Module, Name: PeekAt(n.new.Name), Sort: lang.Function, Old: &old.Place, New: &n.new.Place, Files: []string{n.new.File}},
		}
		rest := slices.DeleteFunc(slices.Clone(edited), func(other *node) bool {
			return earlier[n] != nil && (other == earlier[n] || onlyRenames(other.old, other.new, old.Name, n.new.Name))
		})
		readers, others := usersOf([]*node{n}, nil), usersOf(rest, n)
		for _, reader := range g.nodes {
			if reader.subject != nil && readers[reader] && reader != n {
				table.Readers, table.IsAlone = append(table.Readers, reader.subject), table.IsAlone && !others[reader]
			}
		}
		g.result.Tables = append(g.result.Tables, table)
	}
}

// renamedTables pairs each new variable with one that is gone and had a user in common with it: its exact twin, or else the first.
func renamedTables(edited []*node) map[*node]*node {
	gone := slices.DeleteFunc(slices.Clone(edited), func(n *node) bool { return n.new != nil || n.old.Peek == "" })
	earlier := map[*node]*node{}
	for _, mustBeTwin := range []bool{true, false} {
		for _, n := range edited {
			if n.old != nil || n.new.Peek == "" || earlier[n] != nil {
				continue
			}
			isUser := func(user *node) bool { return slices.Contains(n.users, user) }
			at := slices.IndexFunc(gone, func(other *node) bool {
				return slices.ContainsFunc(other.users, isUser) && (!mustBeTwin || onlyRenames(other.old, n.new, other.old.Name, n.new.Name))
			})
			if at >= 0 {
				earlier[n] = gone[at]
				gone = slices.Delete(gone, at, at+1)
			}
		}
	}
	return earlier
}

// onlyRenames reports whether all that sets two units apart is one name for another.
func onlyRenames(before, after *Unit, from, to string) bool {
	name := regexp.MustCompile(`\b` + regexp.QuoteMeta(from) + `\b`)
	return before != nil && after != nil && before.Source != after.Source && name.ReplaceAllLiteralString(before.Source, to) == after.Source
}

// usersOf returns some nodes and all that use them, by any way that does not pass a barrier.
func usersOf(starts []*node, barrier *node) map[*node]bool {
	seen := map[*node]bool{}
	for queue := slices.Clone(starts); len(queue) > 0; queue = queue[1:] {
		if n := queue[0]; n != barrier && !seen[n] {
			seen[n], queue = true, append(queue, n.users...)
		}
	}
	return seen
}
