package web

import (
	"slices"

	"proofmark/internal/core/verdict"
)

// A drawing of more than these cannot be followed. The table has every lemma.
const (
	maxLemmasDrawn  = 24
	maxTargetsDrawn = 20
)

// lemmaGraph runs from the most basic lemmas, on the left, to the obligations that rest on them.
type lemmaGraph struct {
	Nodes         []*graphNode
	Edges         []graphEdge
	Width, Height int

	Drawn, Total int  // lemmas
	IsByFile     bool // one box stands for all the obligations of a file
}

type graphNode struct {
	ID                        int
	Name, Label, Detail, Kind string // Kind is shared, single, unused or target
	X, Y, Width, Height       int

	column int
	place  float64 // its order within the column
	// before and after are its neighbours in the next columns.
	before, after []*graphNode
}

type graphEdge struct {
	From, To   *graphNode
	IsIndirect bool // it passes through lemmas that are not drawn
	Path       string
}

// citations says who cites each lemma. A lemma is known by its index, and an obligation by its name.
type citations struct {
	lemmas      [][]int
	obligations [][]string
}

// citationsOf takes the user in the same module, where private lemmas share a name.
func citationsOf(all []verdict.LeanLemma) citations {
	c := citations{make([][]int, len(all)), make([][]string, len(all))}
	named := map[string][]int{}
	for i, lemma := range all {
		named[lemma.Name] = append(named[lemma.Name], i)
	}
	for i, lemma := range all {
		for _, user := range lemma.UsedBy {
			namesakes := named[user]
			if len(namesakes) == 0 || slices.Contains(lemma.Obligations, user) {
				c.obligations[i] = append(c.obligations[i], user)
				continue
			}
			near := slices.IndexFunc(namesakes, func(j int) bool { return all[j].Module == lemma.Module })
			c.lemmas[i] = append(c.lemmas[i], namesakes[max(near, 0)])
		}
	}
	return c
}

// reach visits what cites a lemma, directly first and then by way of lemmas that are not drawn.
func (c citations) reach(from int, drawn map[int]*graphNode, visit func(lemma *graphNode, obligation string, isIndirect bool)) {
	seen := map[int]bool{from: true}
	for queue := []int{from}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		for _, name := range c.obligations[at] {
			visit(nil, name, at != from)
		}
		for _, user := range c.lemmas[at] {
			switch {
			case seen[user]:
			case drawn[user] != nil:
				visit(drawn[user], "", at != from)
			default:
				queue = append(queue, user)
			}
			seen[user] = true
		}
	}
}

func graphOf(r *verdict.Report) *lemmaGraph {
	all := r.Lean.Lemmas
	if len(all) == 0 {
		return nil
	}
	chosen := make([]int, len(all))
	for i := range chosen {
		chosen[i] = i
	}
	slices.SortStableFunc(chosen, func(a, b int) int { return moreReused(all[a], all[b]) })
	chosen = capAt(maxLemmasDrawn, chosen).Shown

	g, drawn, cited := &lemmaGraph{Drawn: len(chosen), Total: len(all)}, map[int]*graphNode{}, citationsOf(all)
	resting := map[string]bool{}
	for _, i := range chosen {
		drawn[i] = g.add(lemmaNode(all[i]))
		for _, name := range all[i].Obligations {
			resting[name] = true
		}
	}
	targets := g.addTargets(r.Claims, resting)
	for _, i := range chosen {
		cited.reach(i, drawn, func(lemma *graphNode, obligation string, isIndirect bool) {
			if lemma == nil {
				lemma = targets[obligation]
			}
			g.connect(drawn[i], lemma, isIndirect)
		})
	}
	g.dropImplied()
	g.layOut()
	return g
}

func lemmaNode(lemma verdict.LeanLemma) *graphNode {
	node := &graphNode{Name: lemma.Name, Kind: "single", Detail: "under " + count(lemma.Reuse, "obligation")}
	if isShared(lemma) {
		node.Kind = "shared"
	} else if lemma.Reuse == 0 {
		node.Kind, node.Detail = "unused", "under no obligation"
	}
	return node
}

func (g *lemmaGraph) add(node *graphNode) *graphNode {
	node.ID, g.Nodes = len(g.Nodes), append(g.Nodes, node)
	return node
}

// addTargets returns the box of each obligation that rests on a drawn lemma.
func (g *lemmaGraph) addTargets(claims []verdict.Claim, resting map[string]bool) map[string]*graphNode {
	g.IsByFile = len(resting) > maxTargetsDrawn
	targets, boxes, held := map[string]*graphNode{}, map[string]*graphNode{}, map[*graphNode]int{}
	for _, claim := range claims {
		if !isObligation(claim) || !resting[claim.Subject] {
			continue
		}
		name := claim.Subject
		if g.IsByFile {
			name = claim.File
		}
		if boxes[name] == nil && len(boxes) >= maxTargetsDrawn {
			name = "other files"
		}
		if boxes[name] == nil {
			boxes[name] = g.add(&graphNode{Name: name, Kind: "target", Detail: "closed"})
		}
		box := boxes[name]
		if targets[claim.Subject], held[box] = box, held[box]+1; g.IsByFile {
			box.Detail = count(held[box], "obligation")
		} else if claim.Status != verdict.Proven {
			box.Detail = "settled as a defect"
		}
	}
	return targets
}

// connect leaves out an edge that would close a cycle, as mutual theorems do.
func (g *lemmaGraph) connect(from, to *graphNode, isIndirect bool) {
	isKnown := func(e graphEdge) bool { return e.From == from && e.To == to }
	if to != nil && !slices.ContainsFunc(g.Edges, isKnown) && !g.leads(to, from, map[*graphNode]bool{}) {
		g.Edges = append(g.Edges, graphEdge{From: from, To: to, IsIndirect: isIndirect})
	}
}

func (g *lemmaGraph) leads(from, to *graphNode, seen map[*graphNode]bool) bool {
	seen[from] = true
	return from == to || slices.ContainsFunc(g.Edges, func(e graphEdge) bool { return e.From == from && !seen[e.To] && g.leads(e.To, to, seen) })
}

// dropImplied takes out the indirect edges that say nothing new.
func (g *lemmaGraph) dropImplied() {
	for i, e := range slices.Backward(slices.Clone(g.Edges)) {
		isWayRound := func(other graphEdge) bool {
			return other.From == e.From && other.To != e.To && g.leads(other.To, e.To, map[*graphNode]bool{})
		}
		if e.IsIndirect && slices.ContainsFunc(g.Edges, isWayRound) {
			g.Edges = slices.Delete(g.Edges, i, i+1)
		}
	}
}

// Has reports whether the key needs an entry for a kind of box, or for an indirect edge.
func (g *lemmaGraph) Has(kind string) bool {
	return slices.ContainsFunc(g.Nodes, func(n *graphNode) bool { return n.Kind == kind }) ||
		kind == "indirect" && slices.ContainsFunc(g.Edges, func(e graphEdge) bool { return e.IsIndirect })
}
