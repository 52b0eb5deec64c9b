package portfolio

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"proofmark/internal/lean/session"
)

// A lemma is a theorem that proofs may cite: the project's, or one that was guessed and proved here.
type lemma struct {
	name, cite string
	about      []string // the definitions that it reaches
	usage

	statement, script string // are empty for the project's
	key               string // as a goal has
	replaces          string // the definition that it equates with an earlier one
	home              *task  // before which it stands
	inNamespace       bool
	isWritten         bool // to the draft, or to the edit that waits for it
}

// A usage says how to hand a lemma to each tactic. It is empty for one that cannot use it.
type usage struct{ Simp, Grind string }

// statementsOf lists the lemmas that the loaded file may not have.
func statementsOf(lemmas []*lemma) [][2]string {
	statements := [][2]string{}
	for _, l := range lemmas {
		if l.statement != "" {
			statements = append(statements, [2]string{l.name, l.statement})
		}
	}
	return statements
}

func (l *lemma) text() string {
	name := l.name
	if l.inNamespace {
		name = "_root_." + name
	}
	return fmt.Sprintf("theorem %s :\n    %s := by\n  %s", name, l.statement, indent(l.script, 2))
}

// admit lets this attempt cite a lemma, if Lean can read it at the hole.
func (a *attempt) admit(l *lemma) {
	fields := session.Fields{"Cite": l.cite, "Lemmas": statementsOf([]*lemma{l})}
	if _, isKnown := a.usages[l.cite]; !isKnown {
		var found *usage
		a.ask(a.hole, "usage", fields, inspectionLimit, &found)
		a.usages[l.cite] = found
	}
	if found := a.usages[l.cite]; found != nil && !slices.Contains(a.citable, l) {
		l.usage, a.citable = *found, append(a.citable, l)
	}
}

// A conjecture is a statement that passed the tests.
type conjecture struct {
	Statement string
	About     []string

	stem, replaces string
}

// establish proves a conjecture, or finds it proved, and reports whether the attempt gained a lemma.
func (a *attempt) establish(c conjecture, e effort) bool {
	if a.spent >= e.until {
		return false
	}
	g := a.state(a.hole, c.Statement)
	if g == nil {
		return false
	}
	if i := slices.IndexFunc(a.pool, func(l *lemma) bool { return l.key == g.Key && a.sees(l) }); i >= 0 {
		before := len(a.citable)
		a.admit(a.pool[i])
		return len(a.citable) > before
	}
	// A statement is tried again only with more effort, or with more lemmas.
	key := fmt.Sprint(g.Key, e.total, e.nesting > 0, len(a.relevant(c.About)))
	if a.examined[key] || slices.Contains(a.proving, g.Key) {
		return false
	}
	a.examined[key], a.proving = true, append(a.proving, g.Key)
	script, _ := a.prove(g, skip, e)
	if a.proving = a.proving[:len(a.proving)-1]; script == "" {
		return false
	}
	name := a.freshName(c.stem)
	l := &lemma{name: name, cite: name, about: c.About, key: g.Key, statement: c.Statement, script: script, replaces: c.replaces, home: a.task, inNamespace: a.InNamespace}
	a.pool = append(a.pool, l)
	a.admit(l)
	return slices.Contains(a.citable, l)
}

func (a *attempt) relevant(about []string) []*lemma {
	return slices.DeleteFunc(slices.Clone(a.citable), func(l *lemma) bool { return len(l.about) > 0 && overlap(l.about, about) == 0 })
}

func (r *run) freshName(stem string) string {
	stem = strings.Map(func(c rune) rune {
		if c == '_' || c <= unicode.MaxASCII && (unicode.IsLetter(c) || unicode.IsDigit(c)) {
			return c
		}
		return -1
	}, stem[strings.LastIndex(stem, ".")+1:])
	if stem == "" || !unicode.IsLetter(rune(stem[0])) { // the name must need no quotes
		stem = "law" + stem
	}
	for name, i := stem, 2; ; name, i = fmt.Sprint(stem, "_", i), i+1 {
		if !slices.ContainsFunc(r.pool, func(l *lemma) bool { return l.name == name }) && !strings.Contains(r.sources, name) {
			return name
		}
	}
}

// equateTwins proves that definitions which agree on small values are equal, so that one stands for both.
func (a *attempt) equateTwins(g *goal, e effort) {
	var pairs []struct {
		Name     string
		Function function
		Others   []string
	}
	a.ask(g, "lookalikes", nil, inspectionLimit, &pairs)
	for _, pair := range pairs {
		f := pair.Function
		if slices.ContainsFunc(a.citable, func(l *lemma) bool { return l.replaces == pair.Name }) || len(f.Parameters) == 0 {
			continue
		}
		var claims []string
		for _, other := range pair.Others {
			claims = append(claims, f.call(-1, "")+" = "+function{Head: other, Parameters: f.Parameters}.call(-1, ""))
		}
		if passed := a.screen(f, a.About, claims); len(passed) > 0 {
			other := pair.Others[slices.Index(claims, passed[0])]
			statement := fmt.Sprintf("%s = %s", f.Head, other)
			if strings.ContainsAny(f.Binders, "{[") {
				statement = fmt.Sprintf("@%s = @%s", f.Head, other)
			}
			a.establish(conjecture{statement, f.About, f.Stem + "_eq", pair.Name}, e.forLemma(a.spent))
		}
	}
}

// guessLaws tries the usual laws on the recursive functions of a stuck goal.
func (a *attempt) guessLaws(g *goal, e effort) bool {
	const mostFunctions, mostLaws = 3, 5
	var functions []function
	a.ask(g, "functions", nil, inspectionLimit, &functions)
	for _, f := range functions[:min(len(functions), mostFunctions)] {
		laws := lawsOf(f, functions, g.Text)
		var claims []string
		for _, l := range laws {
			claims = append(claims, l.claim)
		}
		laws = likeliest(laws, a.screen(f, f.About, claims))
		for _, l := range laws[:min(len(laws), mostLaws)] {
			c := conjecture{Statement: "∀ " + f.Binders + ", " + l.claim, About: f.reachedBy(l, functions), stem: f.Stem + "_" + l.kind()}
			smaller := e.forLemma(a.spent)
			if slices.ContainsFunc(g.view.Definitions, func(d definition) bool { return d.Name == f.Head && d.WrapsFold }) {
				smaller.nesting, smaller.fuel = e.nesting, guessFuel // it only passes the question on to its fold
			}
			if !a.establish(c, smaller) {
				continue
			}
			// grind cannot match a fold's step, so it is given the instances.
			for _, use := range f.Uses {
				a.instances[g.Text] = append(a.instances[g.Text], "have := @"+a.citable[len(a.citable)-1].name+" "+use)
			}
			return true
		}
	}
	return false
}

// generalise tries statements of which a stuck goal is a special case, and which an induction may find easier.
func (a *attempt) generalise(g *goal, e effort) bool {
	found, isKnown := a.generalisations[g.Text]
	if !isKnown {
		a.evaluate(g, a.viewOf(g).about(), "generalise", nil, &found)
		a.generalisations[g.Text] = found
	}
	return slices.ContainsFunc(found, func(c conjecture) bool {
		if c.stem = "helper"; len(c.About) > 0 {
			c.stem = c.About[len(c.About)-1] + "_helper"
		}
		return a.establish(c, e.forLemma(a.spent))
	})
}
