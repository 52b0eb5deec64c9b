package reply

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
)

// rank is how likely a block is to be the whole of the default file.
type rank int

const (
	unrelated rank = iota // an example, a test, a command or its output
	anyCode
	quotation // of the file as it is
	definesOthers
	bindsAll // by import or assignment, as an example might too
	definesSome
	named
	definesAll
)

// changes keeps every named block and edit, and the one block that best stands for the default file.
func (c Context) changes(blocks []block) ([]change, error) {
	var current []string
	if c.Default != "" {
		if f, err := c.open(c.Default); err == nil { // the error matters only if the file is changed
			current = f.lines
		}
	}
	perBlock := make([][]change, len(blocks))
	var candidates []int
	edited, lastNamed := "", ""
	for i, b := range blocks {
		if b.heading != "" && len(current) > 0 && b.heading == current[0] {
			b.name, blocks[i].name = c.Default, c.Default // the file's own heading, which may be out of date
		}
		switch {
		case b.unclosed && c.mattersIfCut(b, len(blocks) == 1):
			return nil, errors.New("a fenced block is never closed, so the reply may be cut short; send the whole file, and less prose")
		case b.unclosed:
		case b.hasEdits():
			var err error
			if perBlock[i], err = b.edits(cmp.Or(b.name, edited, c.Default, lastNamed)); err != nil {
				return nil, err
			}
			for _, change := range perBlock[i] {
				edited = change.path
			}
		case b.name == "" || c.isDefault(b.name):
			candidates = append(candidates, i)
		default:
			perBlock[i], lastNamed = []change{{path: b.name, whole: b.lines, comment: b.heading}}, b.name
		}
	}

	others := slices.Concat(perBlock...)
	at, best := c.best(blocks, candidates, current)
	switch {
	case best == unrelated:
		return others, nil
	case c.Default == "" && len(others) == 0:
		return nil, errors.New("the code has no file name; put each file's path on the line before its fence")
	case c.Default == "" || blocks[at].name == "" && c.isIllustration(blocks[at], best, others, current):
		return others, nil
	}
	whole := change{path: c.Default, whole: blocks[at].lines, comment: blocks[at].heading}
	if best == definesSome {
		whole.whole = c.gather(blocks, candidates, at)
	}
	perBlock[at] = []change{whole}
	return slices.Concat(perBlock...), nil
}

// mattersIfCut spares a stray fence, and an example that the reply ends in.
func (c Context) mattersIfCut(b block, alone bool) bool {
	return alone || b.name != "" || b.hasEdits() || c.rank(b, nil) > anyCode
}

// best prefers the last of equals, since a draft comes before its final version, and a fence to none.
func (c Context) best(blocks []block, candidates []int, current []string) (at int, best rank) {
	for _, i := range candidates {
		r := c.rank(blocks[i], current)
		if r > best || r == best && (!blocks[i].bare || blocks[at].bare) {
			at, best = i, r
		}
	}
	return at, best
}

func (c Context) rank(b block, current []string) rank {
	lines := trimBlank(b.lines)
	o := b.outlineOf(lines)
	defined, bound := c.count(o.defined), c.count(o.bound)
	module := stemOf(c.Default)
	isExample := len(lines) > 0 && (o.imported[module] || strings.HasPrefix(lines[0], ">>>") || strings.HasPrefix(lines[0], "$ "))
	isCode := b.hasCode(lines)
	switch {
	case b.name == "" && len(lines) == 0:
		return unrelated
	case b.name == "" && b.dialect != python && python.isOwn(b.language) && defined == 0:
		return unrelated // a port's reply may quote its spec
	case b.name == "" && isCode && isStub(lines):
		return anyCode
	case b.name == "" && isCode && len(find(current, lines, trimEnd)) > 0:
		return quotation
	case defined > 0 && bound == len(c.Defines):
		return definesAll
	case b.name != "":
		return named
	case defined > 0:
		return definesSome
	case isExample || isTranscript(b.language) && len(o.defined) == 0:
		return unrelated
	case bound > 0 && bound == len(c.Defines):
		return bindsAll
	case slices.ContainsFunc(slices.Collect(maps.Keys(o.defined)), isOwnName):
		return definesOthers
	case b.bare || b.language == "" && !isCode:
		return unrelated
	case isCode || b.isOwn(b.language) || !b.owns(c.Default):
		return anyCode
	default:
		return unrelated
	}
}

// count says how many of Defines are among names. A method counts as its class.
func (c Context) count(names map[string]bool) (n int) {
	for _, name := range c.Defines {
		if top, _, _ := strings.Cut(name, "."); dialectOf(c.Default).has(names, top) {
			n++
		}
	}
	return n
}

func isOwnName(name string) bool {
	return name != "main" && !strings.HasPrefix(strings.ToLower(name), "test")
}

// isStub knows a lone signature with no body.
func isStub(lines []string) bool {
	last := strings.TrimSpace(lines[len(lines)-1])
	return len(lines) <= 2 && (strings.HasSuffix(last, ":") || strings.HasSuffix(last, "...") || last == "pass")
}

// isIllustration says whether an unnamed block only explains the reply's other changes.
func (c Context) isIllustration(b block, r rank, others []change, current []string) bool {
	if slices.ContainsFunc(others, func(other change) bool { return c.isDefault(other.path) }) {
		return r <= quotation || !b.covers(b.lines, current)
	}
	return len(others) > 0 && (r <= quotation || r == definesOthers && len(c.Defines) > 0)
}

// gather joins the blocks of a reply that gives each required name its own.
func (c Context) gather(blocks []block, candidates []int, last int) []string {
	lines, have := blocks[last].lines, blocks[last].outlineOf(blocks[last].lines).defined
	for _, i := range slices.Backward(candidates) {
		before, more := c.count(have), maps.Clone(have)
		if maps.Copy(more, blocks[i].outlineOf(blocks[i].lines).defined); i < last && c.count(more) > before {
			lines, have = slices.Concat(trimBlank(blocks[i].lines), []string{"", ""}, lines), more
		}
	}
	return lines
}
