package web

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"proofmark/internal/report"
)

// The graph is drawn in pixels, so that its text keeps its size. A narrow screen scrolls it.
const (
	boxHeight    = 38
	boxGap       = 8
	boxPadding   = 10
	laneHeight   = 2 // of an edge that passes a column
	columnGap    = 56
	letterWidth  = 7 // of the labels' font, rounded up
	labelLength  = 24
	leastLength  = 16 // so that a box's second line fits
	graphMargin  = 2
	widestShrunk = 1050
	sweeps       = 4
)

// layOut is the layered method: columns by depth, lanes for the edges that pass one, and an order with few crossings.
func (g *lemmaGraph) layOut() {
	columns := g.fillColumns()
	routes := g.route(columns)
	order(columns)
	g.position(columns)
	for i, route := range routes {
		g.Edges[i].Path = pathThrough(route)
	}
}

// fillColumns puts each lemma as near as it can be to what cites it.
func (g *lemmaGraph) fillColumns() [][]*graphNode {
	depths := map[*graphNode]int{}
	var depthOf func(*graphNode) int
	depthOf = func(node *graphNode) int {
		if _, isKnown := depths[node]; !isKnown && node.Kind != "target" {
			depths[node] = 1
			for _, e := range g.Edges {
				if e.From == node {
					depths[node] = max(depths[node], depthOf(e.To)+1)
				}
			}
		}
		return depths[node]
	}
	deepest := 0
	for _, node := range g.Nodes {
		deepest = max(deepest, depthOf(node))
	}
	columns := make([][]*graphNode, deepest+1)
	for _, node := range g.Nodes {
		node.column, node.Height, node.Label = deepest-depths[node], boxHeight, labelOf(node.Name)
		columns[node.column] = append(columns[node.column], node)
	}
	return columns
}

// labelOf shortens a long name by its folders or namespaces first, and then in the middle.
func labelOf(name string) string {
	label, extension := report.Printable(name), ""
	if stem, isFile := strings.CutSuffix(label, ".lean"); isFile {
		label, extension = stem, ".lean"
	}
	for utf8.RuneCountInString(label+extension) > labelLength && strings.ContainsAny(label, "./") {
		label = label[strings.IndexAny(label, "./")+1:]
	}
	letters := []rune(label + extension)
	if len(letters) <= labelLength {
		return string(letters)
	}
	return string(letters[:labelLength/2]) + "…" + string(letters[len(letters)-labelLength/2+1:])
}

// IsShrinkable says that the text would still be legible if the drawing were made to fit a wide card.
func (g *lemmaGraph) IsShrinkable() bool { return g.Width <= widestShrunk }

// route lists the stops of each edge. The long edges of one lemma share its lanes.
func (g *lemmaGraph) route(columns [][]*graphNode) (routes [][]*graphNode) {
	lanes := map[*graphNode]*graphNode{} // each stop's lane in the next column
	link := func(from, to *graphNode) { from.after, to.before = append(from.after, to), append(to.before, from) }
	for _, e := range g.Edges {
		at, stops := e.From, []*graphNode{e.From}
		for at.column+1 < e.To.column {
			if lanes[at] == nil {
				lanes[at] = &graphNode{column: at.column + 1, Height: laneHeight}
				columns[at.column+1] = append(columns[at.column+1], lanes[at])
				link(at, lanes[at])
			}
			at = lanes[at]
			stops = append(stops, at)
		}
		link(at, e.To)
		routes = append(routes, append(stops, e.To))
	}
	return routes
}

// order moves each node to the mean place of its neighbours, from each side in turn.
func order(columns [][]*graphNode) {
	arrange := func(column []*graphNode, neighbours func(*graphNode) []*graphNode) {
		for _, node := range column {
			if near := neighbours(node); len(near) > 0 {
				node.place = 0
				for _, other := range near {
					node.place += other.place / float64(len(near))
				}
			}
		}
		slices.SortStableFunc(column, func(a, b *graphNode) int { return cmp.Compare(a.place, b.place) })
		for i, node := range column {
			node.place = (float64(i) + 0.5) / float64(len(column))
		}
	}
	for _, column := range columns {
		arrange(column, func(*graphNode) []*graphNode { return nil })
	}
	for range sweeps {
		for _, column := range columns {
			arrange(column, func(n *graphNode) []*graphNode { return n.before })
		}
		for _, column := range slices.Backward(columns) {
			arrange(column, func(n *graphNode) []*graphNode { return n.after })
		}
	}
}

// position spreads each column over the height of the tallest.
func (g *lemmaGraph) position(columns [][]*graphNode) {
	heightOf := func(column []*graphNode) (height int) {
		for _, node := range column {
			height += node.Height + boxGap
		}
		return height - boxGap
	}
	columns = slices.DeleteFunc(columns, func(column []*graphNode) bool { return len(column) == 0 })
	tallest := 0
	for _, column := range columns {
		tallest = max(tallest, heightOf(column))
	}
	x := graphMargin
	for _, column := range columns {
		letters, spare := leastLength, (tallest-heightOf(column))/len(column)
		for _, node := range column {
			letters = max(letters, utf8.RuneCountInString(node.Label))
		}
		y, width := graphMargin+spare/2, letters*letterWidth+2*boxPadding
		for _, node := range column {
			node.X, node.Y, node.Width = x, y, width
			y += node.Height + boxGap + spare
		}
		x += width + columnGap
	}
	g.Width, g.Height = x-columnGap+graphMargin, tallest+2*graphMargin
}

func pathThrough(stops []*graphNode) string {
	middle := func(node *graphNode) int { return node.Y + node.Height/2 }
	path := fmt.Appendf(nil, "M%d %d", stops[0].X+stops[0].Width, middle(stops[0]))
	for i, stop := range stops[1:] {
		bend := stop.X - columnGap/2
		path = fmt.Appendf(path, "H%dC%d %d %d %d %d %d", stop.X-columnGap, bend, middle(stops[i]), bend, middle(stop), stop.X, middle(stop))
	}
	return string(path)
}
