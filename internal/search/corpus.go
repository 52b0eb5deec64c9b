package search

// Feature is something that an input was seen to do: reach a branch, give a kind of result, or bring
// a comparison out one way.
type Feature struct {
	Source uint8 // who numbers it; the search keeps 0 for itself
	Detail uint8
	ID     uint32
}

const (
	nicheSize  = 8
	maxNiches  = 4000
	heavyInput = 64 // weight above which an input is mutated less often, in proportion
)

// corpus keeps a few inputs for each feature, so that a rare behaviour is mutated as often as a common one.
type corpus struct {
	niches map[Feature]*niche
	inside []*niche // of inputs in the domain
	all    []*niche
	bytes  int
	// lightest is the least weight of an input in the domain. Where all are heavy, none is held back for it.
	lightest int
}

type niche struct {
	inputs []*Input
	seen   int
}

// add files an input under a feature and reports whether the feature is new.
func (c *corpus) add(g *generator, feature Feature, input *Input, inDomain bool) bool {
	if inDomain {
		feature.Detail |= 0x80
		if c.lightest == 0 || input.weight < c.lightest {
			c.lightest = input.weight
		}
	}
	n := c.niches[feature]
	fits := input.footprint() == 0 || c.bytes+input.footprint() <= maxCorpusBytes
	if n == nil {
		if len(c.all) >= maxNiches {
			return false
		}
		n = &niche{}
		c.niches[feature], c.all = n, append(c.all, n)
		if inDomain {
			c.inside = append(c.inside, n)
		}
	}
	switch n.seen++; {
	case !fits, input.weight > max(heavyInput, 2*c.lightest) && n.seen > 1:
	case len(n.inputs) < nicheSize:
		n.inputs, c.bytes = append(n.inputs, input), c.bytes+input.footprint()
	case n.seen < 4*nicheSize || g.oneIn(nicheSize):
		// The first stays. The rest drift, which lets mutations add up, but more readily down in size than up.
		if at := 1 + g.IntN(nicheSize-1); input.weight <= n.inputs[at].weight || g.oneIn(4) {
			n.inputs[at], c.bytes = input, c.bytes+input.footprint()-n.inputs[at].footprint()
		}
	}
	return n.seen == 1
}

// choose returns an input to mutate, or nil.
func (c *corpus) choose(g *generator) *Input {
	niches := c.inside
	if len(niches) == 0 || g.oneIn(8) {
		niches = c.all
	}
	if len(niches) == 0 {
		return nil
	}
	inputs := oneOf(g, niches).inputs
	if len(inputs) == 0 {
		return nil
	}
	input := oneOf(g, inputs)
	if light := max(heavyInput/4, c.lightest); input.weight > light && g.IntN(input.weight) >= light {
		return nil
	}
	return input
}
