package prover

import (
	"context"
	"embed"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"text/template"

	"proofmark/internal/agent/loop"
	"proofmark/internal/agent/model"
	"proofmark/internal/lean"
)

// The most bytes for each part of a prompt. With the rules they come to under 90 KB, however big the project is.
const (
	definitionsRoom = 24 << 10
	lemmasRoom      = 6 << 10
	settledRoom     = 4 << 10
	testsRoom       = 3 << 10
	planRoom        = 16 << 10
	goalRoom        = 2 << 10 // for each of a group, and as much again for what is known of it
	pieceRoom       = 4 << 10
	reasonRoom      = 1200
	maxReasons      = 3
)

//go:embed prompts/*.md
var promptFiles embed.FS

var prompts = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{"fenced": fenced, "listed": listed}).ParseFS(promptFiles, "prompts/*.md"))
})

// A brief is what the templates are given.
type brief struct {
	Version, Namespace  string
	IsVero, IsCodeProof bool
	IsCode, IsAfresh    bool
	Libraries           []string

	Definitions, Lemmas, Settled, Tests string
	Goals                               []shownGoal
	Swappable                           []string
	Shared                              []sharing
	Alike                               *sharing
	Refused                             []shownPiece
	Waiting                             []shownPiece
	Mishap                              string
}

type shownGoal struct{ Name, Text, Stuck, Suspect string }

type shownPiece struct {
	Name, Text string
	Reasons    []string // or the names that it waits for
}

// Ask always starts a new conversation: a failed reply in the history would anchor the next.
func (p *proving) Ask(_ context.Context, turn loop.Turn[[]*piece]) ([]model.Message, error) {
	v := p.view()
	open := v.open(p.goals)
	if turn.Afresh {
		p.plan = nil
	}
	if p.isUnread { // it may have been too long
		p.most = max(min(p.most, len(open))/2, 1)
	}
	open, p.isUnread = open[:min(len(open), p.most)], true
	p.reader = reader{view: v, asked: open, site: v.namespaceAt(p.draft.Site(namesOf(open)))}
	base := p.draft.Base()
	b := p.briefOf(v, open)
	b.Version, b.Libraries, b.IsVero, b.IsCodeProof = base.Toolchain().Version, p.draft.Report().Lean.Dependencies, base.IsVero(), base.Mode() == lean.CodeProof
	b.IsAfresh, b.Mishap = turn.Afresh, clipped(turn.Mishap, reasonRoom)
	if b.IsCode && b.IsVero {
		b.Tests = testsOf(p.draft.Files(), open)
	}
	return b.messages(p.Redact)
}

func (b brief) messages(redact func(string) string) (messages []model.Message, err error) {
	for _, role := range []string{"system", "user"} {
		var text strings.Builder
		if err := prompts().ExecuteTemplate(&text, role+".md", b); err != nil {
			return nil, err
		}
		messages = append(messages, model.Message{Role: role, Content: redact(strings.TrimSpace(text.String()))})
	}
	return messages, nil
}

func (p *proving) briefOf(v *view, open []*goal) brief {
	b := brief{IsCode: open[0].isCode(), Namespace: p.reader.site}
	var starts []*entry
	for _, g := range open {
		starts = append(starts, g.entry)
		b.Goals = append(b.Goals, shownGoal{
			Name: g.Name, Text: clipped(withoutMarkers(g.entry.text), goalRoom),
			Stuck: clipped(strings.Join(p.stuck[g.Obligation], "\n\n"), reasonRoom), Suspect: clipped(p.suspect[g.Obligation], goalRoom-reasonRoom),
		})
	}
	if b.IsCode {
		// A test that fails may be about code that was written before.
		blamed := filter(v.resolve(p.plan.reasons(), ""), func(e *entry) bool { return e.isSubject() && !slices.Contains(starts, e) })
		b.Definitions = v.listing(appendNew(blamed, v.demandsOn(starts)...))
	} else {
		reach := v.reach(starts...)
		usable := filter(v.lemmasAbout(reach), func(e *entry) bool {
			return slices.ContainsFunc(open, func(g *goal) bool { return p.draft.CanCite(g.Hole, e.file, e.line) })
		})
		b.Definitions, b.Lemmas = v.listing(reach), statements(usable)
		b.Swappable, b.Settled = v.swappable(reach)
		b.Shared = sharedBy(open, func(g *goal) []*entry { return g.subjects })
		b.Alike = p.stalledAlike(open)
	}
	b.Refused, b.Waiting = p.plan.shown()
	return b
}

// stalledAlike finds the definition at which most proofs came to a stop, once a reply has settled nothing.
func (p *proving) stalledAlike(open []*goal) *sharing {
	alike := sharedBy(open, func(g *goal) []*entry {
		words := wordsOf(strings.Join(slices.Concat(p.stuck[g.Obligation], p.objections[g.Obligation]), "\n"))
		return preferring(g.subjects, func(e *entry) bool { return mayCite(words, e.full) })
	})
	if !p.isStalled || len(alike) == 0 {
		return nil
	}
	return &alike[0]
}

func (p plan) reasons() string {
	var reasons []string
	for _, each := range p {
		reasons = append(reasons, each.reasons...)
	}
	return strings.Join(reasons, "\n")
}

// shown gives the first refusals, since the later ones may rest on them.
func (p plan) shown() (refused, waiting []shownPiece) {
	room := planRoom
	for _, each := range p {
		shown := shownPiece{Name: each.name, Text: clipped(each.statement, goalRoom), Reasons: p.awaited(each)}
		list := &waiting
		if shown.Reasons == nil {
			list, shown.Text = &refused, clipped(each.whole(), pieceRoom)
			for _, reason := range each.reasons[:min(len(each.reasons), maxReasons)] {
				shown.Reasons = append(shown.Reasons, clipped(each.located(reason), reasonRoom))
			}
		}
		if room -= len(shown.Name) + len(shown.Text) + len(strings.Join(shown.Reasons, "")); room < 0 {
			break
		}
		*list = append(*list, shown)
	}
	return refused, waiting
}

// whole is a piece as a reply would write it.
func (p *piece) whole() string {
	switch {
	case p.helpers != "":
		return p.helpers
	case p.name == jointName:
		return p.statement + " := by\n" + p.text
	case p.hole != nil && p.hole.Header != "":
		return p.hole.Header + "\n" + p.text
	default:
		return p.text
	}
}

// located quotes the line that a reason gives by number, since models count badly.
func (p *piece) located(reason string) string {
	found := regexp.MustCompile(`^line (\d+): `).FindStringSubmatch(reason)
	if found == nil {
		return reason
	}
	lines := strings.Split(p.text, "\n")
	number, _ := strconv.Atoi(found[1])
	if number < 1 || number > len(lines) {
		return reason[len(found[0]):]
	}
	return fmt.Sprintf("at `%s`: %s", clipped(strings.TrimSpace(lines[number-1]), 160), reason[len(found[0]):])
}

// fenced puts text in a block that nothing in it can close.
func fenced(language, text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + language + "\n" + strings.Trim(text, "\n") + "\n" + fence
}

// clipped keeps both ends, since a goal state ends with what is to be shown.
func clipped(text string, room int) string {
	const cut = " [...] "
	if len(text) <= room {
		return text
	}
	half := (room - len(cut)) / 2
	return strings.ToValidUTF8(text[:half], "") + cut + strings.ToValidUTF8(text[len(text)-half:], "")
}
