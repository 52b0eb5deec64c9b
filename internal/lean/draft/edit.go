package draft

import (
	"fmt"
	"slices"
	"strings"

	"proofmark/internal/lean"
)

// Edit is what a prover proposes. Its parts stand or fall one by one.
type Edit struct {
	Lemmas []Lemma // each after those that it uses
	Fills  []Fill
	Joint  *Joint
}

// Lemma is one theorem or helper. It takes the place of an added one of its name, but only beside a swap may it
// change what a theorem states.
type Lemma struct {
	Text string
	For  []string // the holes that must see it; none means all the open theorems
}

// Fill is a new Text for a hole. For a definition that is done it is a swap, which stays only if the same Edit
// leaves settled all that was.
type Fill struct {
	Hole, Text string
	Helpers    string // declarations that go before it, and stand or fall with it
}

// Joint claims that no implementation meets some specs together. Their sat routes belong in the same Edit.
type Joint struct {
	Specs   []string
	Tactics string
}

// Outcome is what became of an Edit.
type Outcome struct {
	Settled         []string // obligations other than definitions
	Filled, Swapped []string // definitions
	Lemmas          []string // the names of those that were kept
	Refusals        []Refusal
}

// Refusal is a part of an Edit that was left out. In its Reasons, "line N" is a line of its Text.
type Refusal struct {
	Name, Text string
	Reasons    []string
}

// A piece is one part of an Edit, as changes to the draft's text.
type piece struct {
	name, text string
	declares   []string
	splices    []splice
	hole       *Hole // of a Fill
	isLemma    bool
	reasons    []string // why it is refused
	alone      Edit
}

func (p *piece) refuse(reason string) {
	if !slices.Contains(p.reasons, reason) {
		p.reasons = append(p.reasons, reason)
	}
}

func (p *piece) isRefused() bool { return len(p.reasons) > 0 }

func (p *piece) isCode() bool { return p.hole != nil && p.hole.Kind == lean.Definition }

func (p *piece) isSwap() bool { return p.isCode() && p.hole.Done }

func (p *piece) put(at region, text string) {
	p.splices = append(p.splices, splice{region: at, text: text})
}

// screen spares a build. The gate would refuse most of these words too, and Vero's grader refuses the others.
func (d *Draft) screen(p *piece, text string) {
	if d.base.IsVero() { // its grader reads strings too
		text = strings.ReplaceAll(text, `"`, " ")
	}
	for _, word := range []string{"sorry", "sorryAx", "admit", "axiom", "unsafe", "native_decide", "bv_decide", "implemented_by", "extern"} {
		if lean.HasWord(text, word) {
			p.refuse(fmt.Sprintf("it uses `%s`, which is not allowed", word))
		}
	}
	if strings.Contains(text, "!benchmark") || strings.Contains(text, "!solution") {
		p.refuse("it holds the marker of a slot")
	}
	if strings.TrimSpace(lean.WithoutComments(p.text)) == "" {
		p.refuse("it is empty")
	}
}

func (d *Draft) piecesOf(edit Edit) (pieces []*piece) {
	added := d.Added()
	hasSwap := slices.ContainsFunc(edit.Fills, func(fill Fill) bool { return (&piece{hole: d.hole(fill.Hole)}).isSwap() })
	for _, lemma := range edit.Lemmas {
		pieces = append(pieces, d.placeLemma(lemma, added, hasSwap))
	}
	for _, fill := range edit.Fills {
		pieces = append(pieces, d.placeFill(fill, added))
	}
	if edit.Joint != nil {
		pieces = append(pieces, d.placeJoint(*edit.Joint))
	}
	var taken []splice
	for _, p := range pieces {
		for _, s := range p.splices {
			if slices.ContainsFunc(taken, func(other splice) bool { return other.overlaps(s.region) && (other.text != "" || s.text != "") }) {
				p.refuse("an earlier part of the same edit replaces that text")
			}
		}
		if !p.isRefused() {
			d.importCited(p, added)
			taken = append(taken, p.splices...)
		}
	}
	return pieces
}

func (d *Draft) placeLemma(lemma Lemma, added []Added, hasSwap bool) *piece {
	p := &piece{name: "a lemma", text: strings.TrimSpace(lemma.Text), declares: declaredNames(lemma.Text), isLemma: true, alone: Edit{Lemmas: []Lemma{lemma}}}
	if len(p.declares) > 0 {
		p.name = p.declares[0]
	}
	d.screen(p, p.text)
	site, err := d.siteFor(lemma.For)
	if err != nil {
		p.refuse(err.Error())
		return p
	}
	p.splices = site.imports
	for _, old := range added {
		isVisible := d.isVisible(old, site.region)
		switch {
		case !slices.Contains(declaredNames(old.Text), p.name):
		case old.IsTheorem && !hasSwap && statementOf(old.Text) != statementOf(p.text) && (isVisible || d.sees(old.File, site.file)):
			p.refuse("another statement is already proved under that name; use that one, or give this one a new name")
			p.declares = nil
			return p
		case isVisible:
			p.declares = nil // its users do not fall with it
			p.splices = append(p.splices, splice{region: old.at, text: p.text, isOwn: true})
			return p
		}
	}
	p.splices = append(p.splices, splice{region: site.region, text: site.lead + paragraph(p.text), isOwn: true, lead: strings.Count(site.lead, "\n")})
	return p
}

func (d *Draft) placeFill(fill Fill, added []Added) *piece {
	p := &piece{name: fill.Hole, text: fill.Text, hole: d.hole(fill.Hole), declares: declaredNames(fill.Helpers), alone: Edit{Fills: []Fill{fill}}}
	if d.screen(p, fill.Helpers+"\n"+fill.Text); p.hole == nil {
		p.refuse("there is no such hole")
		return p
	}
	if strings.TrimSpace(fill.Helpers) != "" {
		for _, old := range added {
			if old.File == p.hole.File && slices.ContainsFunc(declaredNames(old.Text), func(name string) bool { return slices.Contains(p.declares, name) }) {
				p.put(d.withGap(old.at), "")
			}
		}
		if site, err := d.siteBefore(p.hole); err != nil {
			p.refuse(err.Error())
		} else {
			p.put(site, paragraph(fill.Helpers))
		}
	}
	own := splice{region: p.hole.at, isOwn: true}
	if d.base.IsVero() {
		own.text, own.header = indented(fill.Text), strings.Count(p.hole.Header, "\n")+2
	} else if own.text = strings.TrimSpace(fill.Text); keywordAt(own.text) >= 0 && keywordAt(p.hole.Text) >= 0 {
		// The doc comment, attributes and modifiers stay the base's.
		theirs, ours := own.text[:keywordAt(own.text)], p.hole.Text[:keywordAt(p.hole.Text)]
		own.text, own.lead = ours+own.text[len(theirs):], strings.Count(ours, "\n")-strings.Count(theirs, "\n")
	}
	p.splices = append(p.splices, own)
	for _, other := range d.holes { // Vero counts a spec only if one route is filled
		if other.obligation == p.hole.obligation && other.Name != p.hole.Name && !lean.HasWord(other.Text, "sorry") {
			p.put(other.at, "  sorry\n")
		}
	}
	return p
}

func (d *Draft) placeJoint(claim Joint) *piece {
	p := &piece{name: "the joint claim", text: claim.Tactics}
	joint := d.base.Joint()
	d.screen(p, claim.Tactics+"\n"+strings.Join(claim.Specs, " "))
	switch {
	case joint == nil:
		p.refuse("only a Vero project in mode codeproof has one")
	case len(claim.Specs) < 2:
		p.refuse("it needs two specs or more")
	default:
		solution, _ := d.slot(joint.Solution)
		statement, _ := d.slot(joint.Claim)
		proof, _ := d.slot(joint.Proof)
		p.put(solution, "-- specs=["+strings.Join(claim.Specs, ", ")+"]\n")
		p.put(statement, lean.JointHeader(claim.Specs)+"\n")
		p.splices = append(p.splices, splice{region: proof, text: indented(claim.Tactics), isOwn: true})
	}
	return p
}

// withGap adds the blank lines after a declaration.
func (d *Draft) withGap(r region) region {
	rest := d.files[r.file][r.to:]
	r.to += len(rest) - len(strings.TrimLeft(rest, "\r\n"))
	return r
}
