package lean

import (
	"slices"
	"strings"

	"proofmark/internal/core/verdict"
)

// addLemmas draws the graph of the theorems that the submission added, from the proof terms.
func (t *trial) addLemmas(l *verdict.Lean, results []result) {
	if t.now == nil {
		return
	}
	lines := lineCounter{t.submission.files, map[string][]string{}}
	lemmas := map[*constant]*verdict.LeanLemma{}
	var order []*constant
	for _, c := range t.now.constants() {
		if c.Kind == "theorem" && c.isWritten() && t.env.counterpart(c) == nil && (t.joint == nil || c.Name != jointTheorem(t.joint)) {
			order, lemmas[c] = append(order, c), &verdict.LeanLemma{
				Name: shownName(c.Name), Module: c.unit.Module, File: c.unit.file, Line: c.line(), Lines: lines.of(c),
				UsedBy: []string{}, Obligations: []string{},
			}
		}
	}
	noteCitations := func(user string, proof *constant) {
		walk(proof, func(c *constant) bool {
			if lemma := lemmas[c]; lemma != nil && c != proof {
				lemma.UsedBy = appendNew(lemma.UsedBy, user)
			}
			return c == proof || !c.isWritten()
		})
	}
	counted := map[*constant]bool{}
	for _, r := range results {
		for _, proof := range r.evidence {
			if proof.Kind == "theorem" && !counted[proof] {
				counted[proof], l.ProofLines = true, l.ProofLines+lines.of(proof)
			}
			noteCitations(r.Name, proof)
			walk(proof, func(c *constant) bool {
				if lemma := lemmas[c]; lemma != nil {
					lemma.Obligations = appendNew(lemma.Obligations, r.Name)
				}
				return true
			})
		}
	}
	for _, c := range order {
		noteCitations(shownName(c.Name), c)
	}
	for _, c := range order {
		lemma := lemmas[c]
		l.ProofLines += lemma.Lines
		if lemma.Reuse = len(lemma.Obligations); lemma.Reuse > 1 {
			l.SharedLines += lemma.Lines
		}
		l.Lemmas = append(l.Lemmas, *lemma)
	}
	if l.ProofLines > 0 {
		l.SharedShare = float64(l.SharedLines) / float64(l.ProofLines)
	}
}

func appendNew(names []string, name string) []string {
	if slices.Contains(names, name) {
		return names
	}
	return append(names, name)
}

// A lineCounter counts the lines of a declaration that hold more than a comment.
type lineCounter struct {
	files Files
	code  map[string][]string
}

func (lc lineCounter) of(c *constant) (count int) {
	file := c.unit.file
	if lc.code[file] == nil {
		lc.code[file] = strings.Split(WithoutComments(lc.files[file]), "\n")
	}
	for i, line := range lc.code[file] {
		if len(c.Place) > 0 && c.Place[0] <= i+1 && i+1 <= c.Place[2] && strings.TrimSpace(line) != "" {
			count++
		}
	}
	return count
}
