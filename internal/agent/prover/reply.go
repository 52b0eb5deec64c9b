package prover

import (
	"errors"
	"regexp"
	"slices"
	"strings"
)

// maxPieces is far more than a group of goals needs. It stops a model that repeats itself under new names.
const maxPieces = 100

var errNoLean = errors.New("the reply holds no whole Lean declaration; write them in one fenced lean block")

// A reader finds the pieces in a reply. It mends what it can, and leaves to the draft whatever breaks a rule.
type reader struct {
	*view
	asked []*goal
	site  string // the namespace that the prompt named
}

// A written is a declaration of a reply, with the scope that the reply gave it.
type written struct {
	command
	namespace string
	opens     []string // commands such as `open List`
}

// read returns each piece once, in its last whole version.
func (r reader) read(reply string) ([]*piece, error) {
	blocks := blocksOf(reply)
	var declarations []written
	for _, block := range blocks {
		declarations = append(declarations, r.ungrouped(declarationsOf(block))...)
	}
	if len(declarations) == 0 && len(blocks) > 0 && len(r.asked) == 1 {
		declarations = r.completed(blocks[len(blocks)-1])
	}
	if len(declarations) == 0 {
		return nil, errNoLean
	}
	var pieces []*piece
	for _, w := range declarations {
		p := r.pieceOf(w, declarations)
		if p == nil {
			continue
		}
		if at := slices.IndexFunc(pieces, p.rivals); at < 0 {
			pieces = append(pieces, p)
		} else if !p.hasGaps || pieces[at].hasGaps {
			pieces[at] = p
		}
	}
	if pieces = withoutEchoes(pieces); len(pieces) == 0 {
		return nil, errors.New("the reply only repeats what the project has, or leaves its goals as sorry")
	}
	return pieces[:min(len(pieces), maxPieces)], nil
}

// blocksOf returns what the fences for Lean hold. With no fence, it returns the lines that look like declarations.
func blocksOf(reply string) (blocks []string) {
	reply = withoutMarkers(strings.NewReplacer("\r\n", "\n", "\t", "  ", "\uFEFF", "").Replace(strings.ToValidUTF8(reply, "")))
	var body strings.Builder
	marks, isLean, isFenced := "", false, false
	end := func() {
		if isLean && strings.TrimSpace(body.String()) != "" {
			blocks = append(blocks, atMargin(body.String(), 0))
		}
		marks = ""
		body.Reset()
	}
	opening := regexp.MustCompile("(?:^ *|[^`] ?)(```+|~~~+) *([\\w+-]*)[^`]*$")
	for line := range strings.Lines(reply) {
		text := strings.TrimRight(line, " \n")
		switch found := opening.FindStringSubmatch(text); {
		case marks != "" && strings.HasSuffix(text, marks):
			body.WriteString(strings.TrimRight(text, marks[:1]))
			end()
		case found != nil && (marks == "" || strings.HasPrefix(strings.TrimSpace(text), marks)): // the last may have been left open
			end()
			marks, isLean, isFenced = found[1], found[2] == "" || strings.HasPrefix(strings.ToLower(found[2]), "lean"), true
		case marks != "":
			body.WriteString(line)
		}
	}
	if end(); !isFenced {
		return unfenced(reply)
	}
	return blocks
}

// unfenced takes any line in the first column that starts no command for prose, and leaves out all until the next that does.
func unfenced(reply string) []string {
	var code strings.Builder
	continues := regexp.MustCompile(`^(\s|\||--|/-|-/|@\[|termination_by|decreasing_by|where\b|deriving\b|by\b)`)
	inCode := false
	for line := range strings.Lines(reply) {
		if inCode = commandPattern().MatchString(line) || strings.HasPrefix(line, "@[") || inCode && continues.MatchString(line); inCode {
			code.WriteString(line)
		}
	}
	if code.Len() == 0 {
		return nil
	}
	return []string{code.String()}
}

// declarationsOf drops imports, examples, evaluations, notation, and statements that are only quoted.
func declarationsOf(block string) (declarations []written) {
	var in scope
	var opens []string
	for _, c := range commandsOf(block) {
		if _, body := c.parts(); c.isDeclaration() && (body != "" || c.keyword == "mutual" || c.keyword == "axiom") {
			if flush := commandsOf(atMargin(c.text, 0)); len(flush) == 1 {
				c = flush[0]
			}
			declarations = append(declarations, written{c, in.namespace(), opens})
		} else if (c.keyword == "open" || c.keyword == "set_option" || c.keyword == "variable") && !strings.HasSuffix(c.text, " in") {
			opens = appendNew(slices.Clone(opens), bare(c.text))
		}
		in = in.after(c)
	}
	return declarations
}

// ungrouped takes apart a mutual block that fills holes, since the project's own block is still around them.
func (r reader) ungrouped(declarations []written) (single []written) {
	for _, w := range declarations {
		var members []written
		for _, c := range w.members {
			for _, member := range declarationsOf(c.text) {
				members = append(members, written{member.command, w.namespace, w.opens})
			}
		}
		if !slices.ContainsFunc(members, func(member written) bool { return r.holeOf(member) != nil }) {
			members = []written{w}
		}
		single = append(single, members...)
	}
	return single
}

// completed takes a block with no declaration for the proof or the body of the one goal.
func (r reader) completed(block string) []written {
	g := r.asked[0]
	if len(commandsOf(block)) > 0 || strings.Contains(block, "⊢") {
		return nil
	}
	block = strings.TrimPrefix(block, ":=")
	if words := strings.Fields(block); !g.isCode() && len(words) > 0 && words[0] != "by" {
		block = "by\n" + atMargin(block, 2)
	} else {
		block = "\n" + atMargin(block, 2)
	}
	return declarationsOf(g.entry.statement(g.entry.name()) + " := " + block)
}

// withoutEchoes drops what the project already has, unless it uses something that changes.
func withoutEchoes(pieces []*piece) []*piece {
	changed := filter(pieces, func(p *piece) bool { return !p.isEcho })
	for i := 0; i < len(changed); i++ {
		for _, p := range pieces {
			if p.isEcho && !p.isTheorem && !changed[i].isTheorem && p.cites(changed[i]) {
				changed = appendNew(changed, p)
			}
		}
	}
	return common(pieces, changed)
}
