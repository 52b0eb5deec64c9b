package prover

import (
	"slices"
	"strings"

	"proofmark/internal/lean/draft"
)

// A plan is the pieces that a model has proposed for some goals and that the draft does not have yet, each after those
// that it cites. A proof that only lacks a lemma waits here, so that nobody pays for it twice.
type plan []*piece

// with puts new pieces in the place of their rivals. The batch is those, and all that is tied to them by citation:
// even a lemma that will fail again lets Lean check its users. Code goes together, as the tests judge it together.
func (p plan) with(pieces []*piece) (whole plan, batch []*piece) {
	whole = inOrder(slices.Concat(filter(p.withoutSwaps(), func(old *piece) bool { return !slices.ContainsFunc(pieces, old.rivals) }), pieces))
	batch = slices.Clone(pieces)
	for i := 0; i < len(batch); i++ {
		batch = appendNew(batch, filter(whole, func(other *piece) bool {
			return other.cites(batch[i]) || batch[i].cites(other) || other.isCode() && batch[i].isCode()
		})...)
	}
	return whole, common(whole, batch)
}

// withoutSwaps forgets refused swaps and their helpers. If they waited, later proofs would be checked against the wrong code.
func (p plan) withoutSwaps() plan {
	var gone []*piece
	for _, swap := range filter(p, func(each *piece) bool { return each.isCode() && each.hole.Done }) {
		gone = slices.Concat(gone, []*piece{swap}, lemmasUnder(swap, p))
	}
	return filter(p, func(each *piece) bool { return !slices.Contains(gone, each) })
}

// inOrder keeps the given order wherever citations allow it. A cycle is left to Lean.
func inOrder(pieces []*piece) (ordered []*piece) {
	seen := map[*piece]bool{}
	var visit func(*piece)
	visit = func(p *piece) {
		if seen[p] {
			return
		}
		seen[p] = true
		for _, cited := range filter(pieces, p.cites) {
			visit(cited)
		}
		ordered = append(ordered, p)
	}
	for _, p := range pieces {
		visit(p)
	}
	return ordered
}

// awaited names the pieces that one cites and that are not accepted, if Lean has nothing else against it.
func (p plan) awaited(user *piece) (names []string) {
	for _, cited := range filter(p, user.cites) {
		names = append(names, cited.name)
	}
	for _, reason := range user.reasons {
		if strings.HasPrefix(reason, "line ") && !slices.ContainsFunc(names, func(name string) bool { return isAboutMissing(reason, name) }) {
			return nil
		}
	}
	return names
}

func isAboutMissing(reason, name string) bool {
	first, _, _ := strings.Cut(reason, "\n")
	return strings.Contains(strings.ToLower(first), "unknown") && strings.Contains(first, lastPart(name))
}

// A submission is a batch as the draft takes it.
type submission struct {
	draft.Edit
	carriers map[*piece]*piece // the code that a helper stands or falls with
	users    []string          // the open holes that its lemmas may help
}

// submissionOf leaves out proofs of what is settled, unless a swap needs them.
func (v *view) submissionOf(batch []*piece, site string, siteOf func(holes []string) string) submission {
	s := submission{carriers: v.carriersOf(batch)}
	hasCode := slices.ContainsFunc(batch, (*piece).isCode)
	for _, p := range batch {
		switch {
		case p.name == jointName:
			s.Joint = &draft.Joint{Specs: p.specs, Tactics: p.text}
		case p.hole != nil && (hasCode || !v.isDone(p.hole.Obligation)):
			var helpers []string
			for _, helper := range filter(batch, func(helper *piece) bool { return s.carriers[helper] == p }) {
				helpers = append(helpers, helper.text)
			}
			s.Fills = append(s.Fills, draft.Fill{Hole: p.name, Text: p.text, Helpers: strings.TrimSpace(strings.Join(append(helpers, p.helpers), "\n\n"))})
		case p.isLemma() && s.carriers[p] == nil:
			lemma := draft.Lemma{Text: p.text, For: v.usersOf(p, batch, site)}
			if !isInside(siteOf(lemma.For), site) {
				lemma.Text = scoped([]string{"open " + site}, lemma.Text)
			}
			s.Lemmas, s.users = append(s.Lemmas, lemma), appendNew(s.users, lemma.For...)
		}
	}
	return s
}

func (v *view) isDone(obligation string) bool {
	return slices.ContainsFunc(v.goals, func(g *goal) bool { return g.Obligation == obligation && g.Done })
}

// carriersOf gives each helper of some code to the first definition in the project that needs it.
func (v *view) carriersOf(batch []*piece) map[*piece]*piece {
	carriers := map[*piece]*piece{}
	for _, g := range v.goals {
		for _, code := range filter(batch, func(p *piece) bool { return p.isCode() && p.name == g.Name }) {
			for _, helper := range lemmasUnder(code, batch) {
				if carriers[helper] == nil {
					carriers[helper] = code
				}
			}
		}
	}
	return carriers
}

// lemmasUnder lists the lemmas of a batch that a piece cites, directly or not.
func lemmasUnder(p *piece, batch []*piece) []*piece {
	under := []*piece{p}
	for i := 0; i < len(under); i++ {
		under = appendNew(under, filter(batch, func(lemma *piece) bool { return lemma.isLemma() && under[i].cites(lemma) })...)
	}
	return under[1:]
}

// usersOf names the holes that cite a lemma, and every open one that speaks of all that it speaks of. So later goals
// can use it too, and its place comes after all that it needs.
func (v *view) usersOf(lemma *piece, batch []*piece, site string) (holes []string) {
	var needs []*entry
	for _, part := range append(lemmasUnder(lemma, batch), lemma) {
		for _, e := range v.resolve(strings.Join(part.words, " "), qualified(site, part.name)) {
			if e.isTheorem() || e.isAdded {
				needs = appendNew(needs, filter(v.reach(e), func(e *entry) bool { return !e.isAdded })...)
			} else {
				needs = appendNew(needs, e)
			}
		}
	}
	needs = filter(needs, func(e *entry) bool { return !e.isWiring })
	theorems := filter(v.goals, func(g *goal) bool { return !g.isCode() && !g.Done })
	holes = namesOf(filter(theorems, func(g *goal) bool { return len(common(needs, g.reach)) == len(needs) }))
	for _, user := range batch {
		if user.hole != nil && slices.Contains(lemmasUnder(user, batch), lemma) {
			holes = appendNew(holes, user.name)
		}
	}
	if len(holes) == 0 && len(theorems) > 0 { // it relates what no one goal does
		related := preferring(theorems, func(g *goal) bool { return len(common(needs, g.reach)) > 0 })
		return namesOf(related[len(related)-1:])
	}
	return holes
}

// after returns what is left of a plan once the draft has answered, with the reasons.
func (p plan) after(batch []*piece, s submission, outcome draft.Outcome) (left plan) {
	refusalOf := func(each *piece) []string {
		for _, refusal := range outcome.Refusals {
			if refusal.Name == each.name || each.isLemma() && strings.HasSuffix(refusal.Text, each.text) {
				return refusal.Reasons
			}
		}
		return nil
	}
	for _, each := range p {
		if carrier := s.carriers[each]; carrier != nil && refusalOf(carrier) != nil {
			each.reasons = []string{"it stands or falls with " + carrier.name}
		} else if slices.Contains(batch, each) {
			each.reasons = refusalOf(each)
		}
		if len(each.reasons) > 0 {
			left = append(left, each)
		}
	}
	return left
}
