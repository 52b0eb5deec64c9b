package lean

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Kind says what an obligation asks for.
type Kind string

// The kinds of obligation.
const (
	Theorem    Kind = "theorem"    // a proof
	Definition Kind = "definition" // a value
	Spec       Kind = "spec"       // of a Vero project: a proof by one of its Routes
)

// Obligation is a hole of the base. Its place is in Base.Files; lines count from 1, and columns count characters from 0.
type Obligation struct {
	Name               string // in full, as written; of a Spec, its definition's
	Kind               Kind
	Module, File       string
	Line               int // of its name; of a Spec, that of its first route
	StartLine, EndLine int // of the whole declaration, with its doc comment
	EndColumn          int
	Routes             []Goal // of a Spec; Prove comes first
	Slot               Slot   // of a Definition in a Vero project: its code

	constant *constant
}

// Goal is one of the theorems that would settle a spec.
type Goal struct {
	Route              Route
	Theorem, Statement string
	Line               int
	Proof, Aux         Slot // tactics after `:= by`, and declarations before the theorem
}

// Obligations lists the base's holes, those of each module after those of its imports.
func (b *Base) Obligations() []Obligation { return slices.Clone(b.obligations) }

func obligationAt(c *constant, kind Kind) Obligation {
	return Obligation{
		Name: shownName(c.Name), Kind: kind, Module: c.unit.Module, File: c.unit.file,
		Line: c.line(), StartLine: c.Place[0], EndLine: c.Place[2], EndColumn: c.Place[3], constant: c,
	}
}

func (b *Base) findObligations(asked Mode) error {
	if b.mode = Proof; asked == CodeProof || b.vero != nil && b.vero.mode == CodeProof {
		b.mode = CodeProof
	}
	for _, s := range b.build.steps {
		u := b.env.byModule[s.name]
		if b.vero != nil {
			if err := b.addSlots(u); err != nil {
				return err
			}
			continue
		}
		for _, c := range u.Constants {
			switch {
			case !c.isWritten() || !c.hasHole():
			case c.Kind == "theorem":
				b.obligations = append(b.obligations, obligationAt(c, Theorem))
			case asked == Proof && c.Compiled && c.isAllHole():
				return fmt.Errorf("%s:%d: the definition %s is a hole, which mode proof cannot fill; use --mode codeproof", u.file, c.line(), shownName(c.Name))
			default:
				b.obligations, b.mode = append(b.obligations, obligationAt(c, Definition)), CodeProof
			}
		}
	}
	if b.vero != nil && !slices.ContainsFunc(b.obligations, func(o Obligation) bool { return o.Kind == Spec }) {
		return errors.New("the base has no obligations: its manifest lists no spec")
	} else if len(b.obligations) == 0 {
		return errors.New("the base has no obligations: no theorem or definition in it has a sorry; name the project as it was before the proofs")
	}
	return nil
}

func (b *Base) addSlots(u *unit) error {
	_, spans, _ := b.files.spans(u.file)
	for _, c := range u.Constants {
		if b.mode != CodeProof || !c.isWritten() || !c.hasHole() {
			continue
		}
		isInside := func(s span) bool { return s.Key == "code" && c.Place[0] <= s.end && s.end <= c.Place[2] }
		if i := slices.IndexFunc(spans, isInside); i >= 0 {
			o := obligationAt(c, Definition)
			o.Slot = spans[i].Slot
			b.obligations = append(b.obligations, o)
		}
	}
	for _, m := range b.vero.modules {
		if m.proof != u.file {
			continue
		}
		for _, spec := range m.Specs {
			var goals []Goal
			for _, route := range b.vero.routes() {
				name := route.theorem(spec.Name)
				c := u.own[name]
				if c == nil || !c.isWritten() {
					return fmt.Errorf("the base's manifest lists the spec %q, which is not a plain name; mend it", spec.Name)
				}
				goals = append(goals, Goal{route, name, route.statement(spec.Name), c.line(), Slot{u.file, "proof", name}, Slot{u.file, "proof_aux", name}})
			}
			o := obligationAt(u.own[goals[0].Theorem], Spec)
			o.Name, o.Routes = spec.Name, goals
			b.obligations = append(b.obligations, o)
		}
	}
	return nil
}

// isAllHole reports whether a definition's body, under its parameters, is one sorry.
func (c *constant) isAllHole() bool {
	if len(c.Terms) != 2 {
		return false
	}
	body := c.Terms[1]
	for c.unit.Nodes[body].Tag == "fun" {
		body = c.unit.Nodes[body].Children[1]
	}
	return c.unit.isSorry(body)
}

func (u *unit) isSorry(term int) bool {
	head, _ := u.applied(term)
	return head == sorryAxiom
}

func (a axiom) isStandard() bool {
	return a.module == "" && (a.name == "propext" || a.name == "Classical.choice" || a.name == "Quot.sound")
}

// findTrusted takes the axioms that the base declares or rests on. Of those, a Vero project trusts only the ones
// that its manifest lists. Lean's axioms about compiled code would prove anything, and are never trusted.
func (b *Base) findTrusted() {
	b.trusted = map[axiom]bool{}
	consider := func(a axiom) {
		isListed := b.vero == nil || slices.ContainsFunc(b.vero.Trusted, func(name string) bool { return a.name == name || strings.HasSuffix(a.name, "."+name) })
		isLeans := a.module == "" && (a.name == sorryAxiom || strings.HasPrefix(a.name, "Lean.") || strings.HasPrefix(a.name, "lc"))
		if isListed && !isLeans && !a.isStandard() {
			b.trusted[a] = true
		}
	}
	for _, c := range b.env.constants() {
		if c.Kind == "axiom" && (b.vero != nil || !c.speaksOfHole()) {
			consider(axiom{c.Name, c.unit.Module})
		}
	}
	for _, c := range b.env.library {
		for _, name := range c.Axioms {
			consider(axiom{name: name})
		}
	}
}

// speaksOfHole reports whether an axiom's meaning rests on a definition that the submission fills, and so can make false.
func (c *constant) speaksOfHole() (found bool) {
	walk(c, func(part *constant) bool {
		found = found || part.Kind != "theorem" && slices.Contains(part.Uses, sorryAxiom)
		return !found && part.Kind != "theorem"
	})
	return found
}

// Allows reports whether a proof may rest on the axiom of this name.
func (b *Base) Allows(name string) bool {
	for a := range b.trusted {
		if a.name == name {
			return true
		}
	}
	return axiom{name: name}.isStandard()
}
