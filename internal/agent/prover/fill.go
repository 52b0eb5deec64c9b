package prover

import (
	"regexp"
	"slices"
	"strings"

	"proofmark/internal/lean"
	"proofmark/internal/lean/draft"
)

// fillOf turns a whole declaration into what a hole takes: itself under the hole's name, or in a Vero project the text of a slot.
func fillOf(w written, hole draft.Hole) (text, helpers string) {
	signature, body := w.parts()
	given := commandsOf(hole.Header + hole.Text)
	if len(given) == 0 {
		return w.text, ""
	}
	stated, _ := given[0].parts()
	isAsStated := bare(signature) == bare(stated)
	switch {
	case hole.Header == "":
		if tactics, isPlain := tacticsOf(body); isPlain && len(w.opens) > 0 && w.isTheorem() {
			body = ":= by\n" + scoped(w.opens, tactics)
		}
		return strings.TrimSpace(given[0].text[given[0].keywordAt:given[0].nameEnd]) + signature + body, ""
	case isCode(hole):
		return scoped(w.opens, codeOf(signature, body, stated)), ""
	}
	if tactics, isPlain := tacticsOf(body); isPlain && isAsStated {
		return scoped(slices.Concat(w.opens, w.prefixes()), tactics), ""
	}
	// It was stated in other words, such as with the spec unfolded. Lean decides whether they mean the same.
	helper := hole.Name + "_restated"
	return "  first | exact " + helper + " | (unfold " + hole.Obligation + "; intros; apply " + helper + " <;> assumption)", scoped(w.opens, w.with("theorem", helper))
}

// prefixes are the commands that `in` joins to a declaration.
func (w written) prefixes() (opens []string) {
	for _, found := range regexp.MustCompile(`(?m)^((?:open|set_option) .*?) in\b`).FindAllStringSubmatch(lean.WithoutComments(w.text[:w.keywordAt]), -1) {
		opens = append(opens, found[1])
	}
	return opens
}

// tacticsOf takes a body from its `:=`. Equations and recursion are not plain: only a whole declaration can hold them.
func tacticsOf(body string) (tactics string, isPlain bool) {
	proof, isAssigned := strings.CutPrefix(body, ":=")
	if !isAssigned || lean.HasWord(proof, "termination_by") || lean.HasWord(proof, "where") {
		return "", false
	}
	code := lean.WithoutComments(proof)
	if words := strings.Fields(code); len(words) > 0 && words[0] == "by" {
		return laidOut(proof[strings.Index(code, "by")+len("by"):], 2), true
	}
	return "  exact\n" + laidOut(proof, 4), true
}

// laidOut gives a margin to text that may start in the middle of a line. Later lines that are far in continue the first.
func laidOut(text string, margin int) string {
	first, rest, _ := strings.Cut(text, "\n")
	if strings.TrimSpace(lean.WithoutComments(first)) == "" && !strings.Contains(first, "/-") {
		return atMargin(rest, margin)
	}
	const usual = 2
	lead := min(marginOf(strings.Split(rest, "\n")), usual)
	return atMargin(strings.Repeat(" ", lead)+strings.TrimSpace(first)+"\n"+rest, margin)
}

// codeOf moves parameters into the body, where the frozen header names none.
func codeOf(signature, body, stated string) string {
	code, isAssigned := strings.CutPrefix(body, ":=")
	if fields, isStructure := strings.CutPrefix(body, "where"); isStructure {
		code = "\n  {\n" + atMargin(fields, 4) + "\n  }"
	} else if !isAssigned {
		code = "\n  fun\n" + laidOut(body, 2)
	}
	// Clauses in the first column are no part of the term, and must not set its margin.
	term, clauses := code, ""
	if at := regexp.MustCompile(`(?m)^(termination_by|decreasing_by|where)\b`).FindStringIndex(lean.WithoutComments(code)); at != nil {
		term, clauses = code[:at[0]], "\n"+code[at[0]:]
	}
	binders := bindersOf(signature)
	if binders == "" || bindersOf(stated) != "" {
		return laidOut(term, 2) + clauses
	}
	if measure := regexp.MustCompile(`termination_by (structural )?`).FindStringIndex(clauses); measure != nil && !strings.Contains(strings.SplitN(clauses[measure[1]:], "\n", 2)[0], "=>") {
		clauses = clauses[:measure[1]] + strings.Join(boundNames(binders), " ") + " => " + clauses[measure[1]:]
	}
	return "  fun " + binders + " =>\n" + laidOut(term, 4) + clauses
}

// bindersOf returns what comes before a signature's own colon.
func bindersOf(signature string) string {
	depth := 0
	signature = bare(signature)
	for i, r := range signature {
		switch {
		case strings.ContainsRune("([{⦃", r):
			depth++
		case strings.ContainsRune(")]}⦄", r):
			depth--
		case r == ':' && depth == 0:
			return strings.TrimSpace(signature[:i])
		}
	}
	return signature
}

func boundNames(binders string) (names []string) {
	for _, found := range regexp.MustCompile(`[({]([^:(){}]+):|\[[^\]]*\]`).FindAllStringSubmatch(binders, -1) {
		if found[1] == "" {
			found[1] = "_"
		}
		names = append(names, strings.Fields(found[1])...)
	}
	return names
}

// jointOf reads the specs from the statement, whose conjunctions may nest either way.
func (r reader) jointOf(w written) (specs []string, tactics string) {
	signature, body := w.parts()
	for _, word := range wordsOf(signature) {
		if slices.ContainsFunc(r.goals, func(g *goal) bool { return g.Kind == lean.Spec && g.Obligation == word }) {
			specs = append(specs, word)
		}
	}
	tactics, _ = tacticsOf(body)
	if tactics = scoped(w.opens, tactics); len(specs) < 2 {
		return specs, tactics
	}
	if len(specs) > 2 {
		tactics = "  suffices stated " + bare(signature) + " by simpa only [and_assoc] using stated\n" + tactics
	}
	// There the last spec's name means the theorem itself.
	last := regexp.MustCompile(`(^|[^\pL\pN_.'])(` + regexp.QuoteMeta(specs[len(specs)-1]) + `)($|[^\pL\pN_'])`)
	return specs, last.ReplaceAllString(tactics, "${1}_root_.${2}${3}")
}
