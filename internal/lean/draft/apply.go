package draft

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lean"
)

// A tactic is taken to hang when a build and the gate take leastPatience longer than paces times the usual.
const (
	leastPatience = time.Minute
	paces         = 4
)

// A sifting takes refused pieces out of an edit until the rest passes.
type sifting struct {
	*Draft
	pieces  []*piece
	added   []Added
	removed map[string]bool // added declarations that a swap breaks, or that move
	isMurky bool            // something broke, and nothing says which piece broke it
}

// A complaint is something that Lean or the gate said against a rendering.
type complaint struct {
	file    string
	line    int
	text    string
	isTests bool
	piece   *piece // if it is known
}

// Apply keeps the parts of an edit that build and pass the gate, and writes them out. After an error the draft is still whole.
func (d *Draft) Apply(ctx context.Context, edit Edit) (Outcome, error) {
	s := &sifting{Draft: d, pieces: d.piecesOf(edit), added: d.Added(), removed: map[string]bool{}}
	for {
		standing := s.standing()
		r := d.render(standing, s.added, s.removed)
		if maps.Equal(r.files, d.files) {
			return s.outcome(d.survey), nil
		}
		removals := len(s.removed)
		build, survey, err := s.try(ctx, r)
		if err != nil {
			return Outcome{}, err
		}
		switch {
		case survey != nil:
			return s.keep(r.files, build, survey)
		case s.isMurky:
			return s.inHalves(ctx)
		case len(s.standing()) < len(standing):
			clear(s.removed) // what broke them may be gone
		case len(s.removed) == removals:
			return Outcome{}, errors.New("an edit was refused, and no part of it is to blame")
		}
	}
}

// inHalves finds a culprit by applying the pieces in two edits.
func (s *sifting) inHalves(ctx context.Context) (Outcome, error) {
	standing := s.standing()
	whole := Outcome{Refusals: s.outcome(s.survey).Refusals}
	for _, half := range [][]*piece{standing[:len(standing)/2], standing[len(standing)/2:]} {
		var edit Edit
		for _, p := range half {
			edit.Lemmas, edit.Fills = append(edit.Lemmas, p.alone.Lemmas...), append(edit.Fills, p.alone.Fills...)
		}
		part, err := s.Apply(ctx, edit)
		whole.Settled, whole.Lemmas = append(whole.Settled, part.Settled...), append(whole.Lemmas, part.Lemmas...)
		if whole.Refusals = append(whole.Refusals, part.Refusals...); err != nil {
			return whole, err
		}
	}
	return whole, nil
}

// standing also refuses the users of a lemma that was refused, which saves a build for each link of a chain.
func (s *sifting) standing() (standing []*piece) {
	var fallen []string
	for _, p := range s.pieces {
		for _, name := range fallen {
			if !p.isRefused() && !slices.Contains(p.declares, name) && mentions(p.text, name) {
				p.refuse("it uses " + name + ", which was refused")
			}
		}
		if fallen = slices.DeleteFunc(fallen, func(name string) bool { return slices.Contains(p.declares, name) }); !p.isRefused() {
			standing = append(standing, p)
		} else if p.isLemma && !slices.ContainsFunc(standing, func(twin *piece) bool { return twin.name == p.name }) {
			fallen = append(fallen, p.declares...)
		}
	}
	return standing
}

// try returns no survey if it refused a piece or removed a declaration.
func (s *sifting) try(ctx context.Context, r rendering) (*lean.Build, *lean.Survey, error) {
	began, patience := time.Now(), (leastPatience + paces*s.pace).Round(time.Second)
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	build, survey, err := s.examine(limited, r)
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		s.blame(r, []complaint{{text: fmt.Sprintf("the check, which did not end within %s; take smaller steps", patience)}})
		return nil, nil, nil
	}
	if survey != nil {
		s.pace = max(s.pace, time.Since(began))
	}
	return build, survey, err
}

func (s *sifting) examine(ctx context.Context, r rendering) (*lean.Build, *lean.Survey, error) {
	build, err := s.base.Build(ctx, r.files)
	if err != nil {
		return nil, nil, err
	}
	if !s.blame(r, complaintsOf(build, r)) {
		var survey *lean.Survey
		if survey, err = s.base.Survey(ctx, r.files); err == nil && !s.blame(r, s.objections(r, survey)) && !s.refuseIdle(survey) {
			return build, survey, nil
		}
	}
	build.Close()
	return nil, nil, err
}

func complaintsOf(build *lean.Build, r rendering) (complaints []complaint) {
	for _, m := range build.Messages {
		at := r.at(m.File, m.Line)
		isNewSorry := m.Severity == "warning" && strings.Contains(m.Text, "declaration uses") && at != nil && at.isOwn
		if m.IsError() || isNewSorry {
			complaints = append(complaints, complaint{file: m.File, line: m.Line, text: m.Text})
		}
	}
	return complaints
}

func (s *sifting) objections(r rendering, survey *lean.Survey) (complaints []complaint) {
	for _, fault := range survey.Faults() {
		complaints = append(complaints, complaint{file: fault.File, line: fault.Line, text: fault.Reason, isTests: lean.IsOfTests(fault)})
	}
	for _, p := range s.standing() {
		if p.hole == nil {
			continue
		}
		if now := survey.Obligations[p.hole.obligation]; now.Status == verdict.Failed && !now.Settled {
			complaints = append(complaints, complaint{piece: p, text: "it " + now.Reason})
		}
	}
	if len(complaints) > 0 { // after one of these, the gate judges nothing else
		return complaints
	}
	for _, c := range survey.Added {
		isUnsound := c.Status == verdict.Failed || c.HasSorry || c.IsTheorem && c.Status != verdict.Proven
		if at := r.at(c.File, c.StartLine); isUnsound && at != nil && at.piece != nil {
			complaints = append(complaints, complaint{file: c.File, line: c.StartLine, text: c.Name + " " + c.Reason})
		}
	}
	for _, hole := range s.holes {
		if now := survey.Obligations[hole.obligation]; !isDone(hole.Kind, now) && hole.Done || !now.Settled && s.survey.Obligations[hole.obligation].Settled {
			complaints = append(complaints, complaint{file: now.File, line: now.StartLine, text: now.Name + " was done, and now " + unsettled(now)})
		}
	}
	return complaints
}

func unsettled(now lean.Progress) string {
	if now.Reason == "" {
		return "is not settled"
	}
	return now.Reason
}

// refuseIdle refuses the fills that build and yet achieve nothing.
func (s *sifting) refuseIdle(survey *lean.Survey) (found bool) {
	for _, p := range s.standing() {
		if p.hole != nil && !isDone(p.hole.Kind, survey.Obligations[p.hole.obligation]) {
			p.refuse("it " + unsettled(survey.Obligations[p.hole.obligation]))
			found = true
		}
	}
	return found
}

// blame acts on the surest kind of complaint only, since the others often follow from it.
func (s *sifting) blame(r rendering, complaints []complaint) (found bool) {
	standing := s.standing()
	for _, c := range complaints {
		if c.piece != nil {
			c.piece.refuse(c.text)
			found = true
		} else if at := r.at(c.file, c.line); at != nil && at.piece != nil {
			at.piece.refuse(at.quote(c.line, c.text))
			found = true
		} else if p := r.under(c.file, c.line); p != nil {
			p.refuse("it breaks " + describe(c.file, c.line, c.text))
			found = true
		} else if p, isAdjacent := r.before(c.file, c.line); isAdjacent && isSyntaxError(c.text) {
			p.refuse("at its end: " + c.text)
			found = true
		}
	}
	if found || len(complaints) == 0 {
		return found
	}
	for _, c := range complaints {
		if at := r.at(c.file, c.line); at != nil && at.old != nil && !s.removed[at.old.Name] && mayRemove(standing, at.old) {
			s.removed[at.old.Name], found = true, true
		}
	}
	if found {
		return true
	}
	// Code and a joint claim pass only together with what goes with them.
	if s.isMurky = len(standing) > 1 && !slices.ContainsFunc(standing, func(p *piece) bool { return p.isCode() || p.hole == nil && !p.isLemma }); s.isMurky {
		return true
	}
	const shown = 5
	for _, p := range suspects(standing, r, complaints[0]) {
		for _, c := range complaints[:min(len(complaints), shown)] {
			p.refuse("it breaks " + describe(c.file, c.line, c.text))
		}
	}
	return true
}

func mayRemove(standing []*piece, old *Added) bool {
	return slices.ContainsFunc(standing, func(p *piece) bool {
		return p.isSwap() || p.isLemma && slices.Contains(declaredNames(old.Text), p.name)
	})
}

func isSyntaxError(text string) bool {
	return strings.HasPrefix(text, "unexpected") || strings.HasPrefix(text, "expected") || strings.HasPrefix(text, "unterminated")
}

// suspects are the pieces likeliest to have broken something elsewhere.
func suspects(standing []*piece, r rendering, c complaint) []*piece {
	nearest, _ := r.before(c.file, c.line)
	for _, isSuspect := range []func(*piece) bool{
		func(p *piece) bool { return c.isTests && p.isCode() },
		(*piece).isSwap,
		func(p *piece) bool { return p.isLemma && !isPlain(p) },
		func(p *piece) bool { return p == nearest },
	} {
		if found := slices.DeleteFunc(slices.Clone(standing), func(p *piece) bool { return !isSuspect(p) }); len(found) > 0 {
			return found
		}
	}
	return standing[max(len(standing)-1, 0):]
}

// isPlain reports whether a lemma is one new theorem with no attribute, which changes nothing that does not name it.
func isPlain(p *piece) bool {
	return len(p.declares) == 1 && strings.HasPrefix(strings.TrimSpace(lean.WithoutComments(p.text)), "theorem")
}

func (s *sifting) keep(files lean.Files, build *lean.Build, survey *lean.Survey) (Outcome, error) {
	outcome := s.outcome(survey)
	if err := s.folder.write(s.files, files, build.Modules(), outcome.Swapped); err != nil {
		build.Close()
		return Outcome{}, err
	}
	s.adopt(files, build, survey)
	return outcome, nil
}

func (d *Draft) isChange(s splice) bool {
	return withLineEndsOf("", s.text) != withLineEndsOf("", d.textOf(s.region))
}

func (s *sifting) outcome(survey *lean.Survey) (o Outcome) {
	for i, obligation := range s.base.Obligations() {
		if obligation.Kind != lean.Definition && survey.Obligations[i].Settled && !s.survey.Obligations[i].Settled {
			o.Settled = append(o.Settled, obligation.Name)
		}
	}
	for _, p := range s.pieces {
		switch {
		case p.isRefused():
			o.Refusals = append(o.Refusals, Refusal{p.name, p.text, p.reasons})
		case p.isLemma:
			o.Lemmas = append(o.Lemmas, p.name)
		case p.isSwap() && slices.ContainsFunc(p.splices, s.isChange):
			o.Swapped = append(o.Swapped, p.name)
		case p.isCode() && !p.isSwap():
			o.Filled = append(o.Filled, p.name)
		}
	}
	return o
}
