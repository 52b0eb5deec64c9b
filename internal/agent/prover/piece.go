package prover

import (
	"regexp"
	"slices"
	"strings"

	"proofmark/internal/lean"
	"proofmark/internal/lean/draft"
)

const (
	jointName = "the joint claim" // as the draft calls it
	// gapFiller takes the place of a sorry. Where it fails, Lean's error is the goal that is left there.
	gapFiller = "(first | grind | done)"
)

// A piece is one declaration of a reply, in the form that the draft takes.
type piece struct {
	name          string
	names         []string    // by which others cite it
	hole          *draft.Hole // nil for a lemma, a helper or the joint claim
	specs         []string    // of the joint claim
	text, helpers string
	statement     string
	words         []string

	isTheorem, hasGaps bool
	isEcho             bool     // the project has it as it is
	reasons            []string // why it was last refused
}

func (p *piece) isLemma() bool { return p.hole == nil && p.name != jointName }

func (p *piece) isCode() bool { return p.hole != nil && isCode(*p.hole) }

func (p *piece) cites(other *piece) bool {
	if other.name == jointName {
		return p.hole != nil && p.hole.Route == lean.Sat
	}
	return p != other && slices.ContainsFunc(other.names, func(name string) bool { return mayCite(p.words, name) })
}

// rivals reports whether only one of two pieces can stand. Vero counts a spec only if one route is filled.
func (p *piece) rivals(other *piece) bool {
	return p.name == other.name || p.hole != nil && other.hole != nil && p.hole.Obligation == other.hole.Obligation
}

// pieceOf returns nil for what can change nothing.
func (r reader) pieceOf(w written, all []written) *piece {
	p := &piece{isTheorem: w.isTheorem(), words: wordsOf(w.text[w.nameEnd:])}
	hole := r.holeOf(w)
	_, body := w.parts()
	if isBlank := slices.Contains([]string{":= sorry", ":= by sorry"}, bare(body)); isBlank && (hole != nil || !w.isTheorem()) {
		return nil
	}
	if w.isTheorem() {
		w.text, w.keyword, p.hasGaps = strings.TrimSuffix(w.text, body)+withGapsFilled(body), "theorem", lean.HasWord(body, "sorry")
	}
	switch {
	case hole != nil:
		w.opens = appendNew(slices.Clone(w.opens), r.opensFor(w, *hole, all)...)
		p.name, p.names, p.hole, p.statement = hole.Name, []string{hole.Name}, hole, w.statement(hole.Name)
		p.text, p.helpers = fillOf(w, *hole)
		p.isEcho = bare(p.text) == bare(hole.Text)
	case strings.HasPrefix(w.name(), "joint_unsat") && w.isTheorem():
		p.name, p.statement = jointName, w.statement("joint_unsat")
		p.specs, p.text = r.jointOf(w)
	default:
		return r.lemmaOf(w, p)
	}
	return p
}

// opensFor lets a hole's text cite names as it could where it was written: in the reply's namespace, or the prompt's.
func (r reader) opensFor(w written, hole draft.Hole, all []written) (opens []string) {
	for _, namespace := range []string{r.site, w.namespace} {
		exists := r.hasNamespace(namespace) || slices.ContainsFunc(all, func(other written) bool { return other.namespace == namespace && r.holeOf(other) == nil })
		if exists && !isInside(r.namespaceAt(hole.File, hole.Line), namespace) {
			opens = append(opens, "open "+namespace)
		}
	}
	return opens
}

// holeOf prefers the name in full, then a goal that was asked for. A theorem named after a spec is taken to prove it.
func (r reader) holeOf(w written) *draft.Hole {
	name := qualified(w.namespace, w.name())
	var holes []*draft.Hole
	for _, g := range r.goals {
		for i, hole := range g.routes {
			isNamed := w.name() != "" && (endsWith(hole.Name, qualified(w.name())) || endsWith(name, hole.Name) && (hole.Kind == lean.Spec || w.name() == hole.Name))
			isUnnamed := w.name() == "" && g.entry.name() == "" && bare(w.statement("")) == g.entry.full
			if isNamed || isUnnamed || w.isTheorem() && hole.Route == lean.Prove && lastPart(name) == hole.Obligation {
				holes = append(holes, &g.routes[i])
			}
		}
	}
	holes = preferring(holes, func(hole *draft.Hole) bool { return hole.Name == name || hole.Name == qualified(r.site, name) })
	holes = preferring(holes, func(hole *draft.Hole) bool { return slices.Contains(namesOf(r.asked), hole.Name) })
	if len(holes) == 0 {
		return nil
	}
	return holes[0]
}

func (r reader) lemmaOf(w written, p *piece) *piece {
	p.name, p.names = w.name(), w.names
	if w.keyword != "mutual" && w.name() != "" && !isInside(r.site, w.namespace) {
		p.name = qualified(w.namespace, w.name())
	}
	if r.site != "" && w.keyword != "mutual" {
		p.name = strings.TrimPrefix(p.name, r.site+".")
	}
	p.text, p.statement = w.text, w.statement(p.name)
	if w.keyword != "mutual" {
		p.text = w.with(w.keyword, p.name)
	}
	old := r.find(p.name, r.site)
	if old == nil { // it may have been copied without its namespace
		namesakes := filter(r.byName[lastPart(p.name)], func(e *entry) bool { return bare(e.text[e.nameEnd:]) == bare(w.text[w.nameEnd:]) })
		if len(namesakes) > 0 {
			old = namesakes[0]
		}
	}
	if old != nil && !old.isAdded { // the base's is frozen, so a copy of it can only be a quotation
		return nil
	}
	p.isEcho = old != nil && bare(old.text[old.nameEnd:]) == bare(w.text[w.nameEnd:])
	if p.name == "" {
		p.name = bare(p.statement)
	}
	p.text = scoped(w.opens, p.text)
	return p
}

// scoped puts commands such as `open List` before one declaration, or before some tactics or a term.
func scoped(opens []string, text string) string {
	margin := strings.Repeat(" ", marginOf(strings.Split(text, "\n")))
	for _, open := range slices.Backward(opens) {
		if margin == "" || !strings.HasPrefix(open, "variable") {
			text = margin + open + " in\n" + text
		}
	}
	return text
}

// withGapsFilled leaves alone a sorry that stands for a part of a term, which the draft then refuses.
func withGapsFilled(body string) string {
	gap := regexp.MustCompile(`(?m)(:=\s*|\bexact[ ]+)\b(sorry)\b|(?:\bby[ ]+|·[ ]*|;>?[ ]*|^[ ]*\|.*=>[ ]*|\ball_goals[ ]+|^[ ]+)\b(sorry|admit)[ ]*$`)
	code := lean.WithoutComments(body)
	for _, m := range slices.Backward(gap.FindAllStringSubmatchIndex(code, -1)) {
		if m[4] >= 0 {
			body = body[:m[4]] + "by " + gapFiller + body[m[5]:]
		} else if lean.HasWord(code[:m[6]], "by") {
			body = body[:m[6]] + gapFiller + body[m[7]:]
		}
	}
	return body
}
