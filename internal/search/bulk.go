package search

import (
	"strings"

	"proofmark/internal/core/value"
)

// Whatever a domain or a hint asks for, what the search builds and keeps stays within these limits.
const (
	maxInputWeight = 50_000
	maxCorpusBytes = 24 << 20
	maxQueueBytes  = 16 << 20
	maxHintBytes   = 400
	maxHintBits    = 2048
	maxHints       = 1024 // from one call

	choiceBytes = 64
	// slightBytes is so little that the limits on counts are enough.
	slightBytes = 1024
)

// weigh sets the weight of the shape's simplest choice, or a number past the limit if it is too heavy to build.
func (s *shape) weigh() int {
	if s.leastWeight > 0 || s.depth == never {
		return s.leastWeight
	}
	weight := 1
	switch {
	case s.kind == text:
		weight += s.minLength
	case s.kind == pick:
		weight += s.parts[s.simplestIndex()].weigh()
	case s.kind == seq && s.minLength > 0:
		weight += min(s.minLength, maxInputWeight) * s.parts[0].weigh()
	case s.kind == fixed:
		for _, part := range s.parts {
			weight += part.weigh()
		}
	}
	s.leastWeight = min(weight, maxInputWeight+1)
	return s.leastWeight
}

// dropHeavy takes out of the search every shape whose simplest choice is too heavy, innermost first,
// so that a union falls back on its other options.
func (c *compiler) dropHeavy() (dropped bool) {
	for {
		var heavy *shape
		for _, s := range c.all {
			if s.weigh() > maxInputWeight && (heavy == nil || s.depth < heavy.depth) {
				heavy = s
			}
		}
		if heavy == nil {
			return dropped
		}
		heavy.tooHeavy, dropped = true, true
		for _, s := range c.all {
			s.depth, s.leastWeight = never, 0
		}
		c.settleDepths()
	}
}

// spend charges the input being drawn for some choices.
func (g *generator) spend(weight int) { g.room, g.allowance = g.room-weight, g.allowance-weight }

// copyOf is the only way that the generator repeats a choice, since copies of copies grow exponentially.
func (g *generator) copyOf(s *shape, c *choice) choice {
	weight := c.weight()
	if weight > g.allowance {
		g.spend(s.leastWeight)
		return s.simplest()
	}
	g.spend(weight)
	return c.clone()
}

func (i *Input) footprint() int {
	if bytes := choiceBytes*i.weight + 2*len(i.Arguments); bytes > slightBytes {
		return bytes
	}
	return 0
}

// queue holds the inputs that hints led to.
type queue struct {
	inputs []*Input
	bytes  int
}

func (q *queue) full() bool { return len(q.inputs) >= maxQueue || q.bytes >= maxQueueBytes }

func (q *queue) push(input *Input) {
	q.inputs, q.bytes = append(q.inputs, input), q.bytes+input.footprint()
}

func (q *queue) pop() *Input {
	input := q.inputs[0]
	q.inputs[0] = nil
	q.inputs, q.bytes = q.inputs[1:], q.bytes-input.footprint()
	return input
}

func isModest(v *value.Value) bool {
	return len(v.Text) <= maxHintBytes && v.Int.BitLen() <= maxHintBits && len(v.Items) == 0
}

// modestHints leaves out the comparisons that are too large to be worth following.
func modestHints(all []Comparison) []Comparison {
	all = all[:min(len(all), maxHints)]
	modest := make([]Comparison, 0, len(all))
	for _, c := range all {
		if isModest(&c.Left) && isModest(&c.Right) {
			// A short text may be a slice of a long message, which it would keep alive.
			c.Left.Text, c.Right.Text = strings.Clone(c.Left.Text), strings.Clone(c.Right.Text)
			modest = append(modest, c)
		}
	}
	return modest
}
