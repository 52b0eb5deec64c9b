package reach

import (
	"slices"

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
	for _, n := range g.nodes {
		if makers[n] == nil || g.Skip(n.new.File) || len(g.result.Tables) == maxTables {
			continue
		}
		table := &lang.Table{
			Name: n.new.Name, Edits: makers[n], OldPeek: n.old.Peek, NewPeek: n.new.Peek, IsAlone: true,
			Peek: &lang.Affected{Module: n.new.Module, Name: PeekAt(n.new.Name), Sort: lang.Function, Old: &n.old.Place, New: &n.new.Place, Files: []string{n.new.File}},
		}
		readers, others := usersOf([]*node{n}, nil), usersOf(edited, n)
		for _, reader := range g.nodes {
			if reader.subject != nil && readers[reader] && reader != n {
				table.Readers, table.IsAlone = append(table.Readers, reader.subject), table.IsAlone && !others[reader]
			}
		}
		g.result.Tables = append(g.result.Tables, table)
	}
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
