package service

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"proofmark/internal/lean"
	"proofmark/internal/lean/session"
)

// What one answer holds at most.
const (
	answerRoom = 24_000 // characters of goals and errors
	maxGoals   = 8
	maxHoles   = 20
	maxErrors  = 10
)

// LeanPlace is a part of one file. Lines and columns count from 1, and 0 leaves one out.
type LeanPlace struct {
	LeanWork
	File        string `json:"file"` // from Dir
	Declaration string `json:"declaration"`
	Line        int    `json:"line"`
	Column      int    `json:"column"`
}

// LeanHole is a sorry.
type LeanHole struct {
	Declaration string `json:"declaration"`
	Line        int    `json:"line"`
	Column      int    `json:"column"`
	IsTactic    bool   `json:"is_tactic"`
	Goal        string `json:"goal"`
}

// LeanProblem is an error of Lean's, or a rule of the gate that is broken.
type LeanProblem struct {
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	Column  int    `json:"column,omitempty"`
	Message string `json:"message"`
}

// LeanGoals is the state of a file.
type LeanGoals struct {
	Goals      []string      `json:"goals,omitzero"` // only at a line
	Holes      []LeanHole    `json:"holes"`
	MoreHoles  int           `json:"more_holes,omitempty"`
	Errors     []LeanProblem `json:"errors"`
	MoreErrors int           `json:"more_errors,omitempty"`
}

// Goals returns a file's errors, its holes in a place, and the goals at a line.
func (l *LeanDesk) Goals(ctx context.Context, place LeanPlace) (answer LeanGoals, err error) {
	err = l.withPlace(ctx, place, func(ctx context.Context, s *session.Session, file *loadedFile) error {
		holes := file.holesAt(place)
		if place.Declaration != "" && len(holes) == 0 && len(file.errors()) == 0 {
			return file.noHoleAt(place)
		}
		answer.Holes, answer.Errors = []LeanHole{}, []LeanProblem{}
		holes, answer.MoreHoles = firstOf(maxHoles, holes)
		for _, hole := range holes {
			answer.Holes = append(answer.Holes, shownHole(hole, answerRoom/2/len(holes)))
		}
		var errs []lean.Message
		errs, answer.MoreErrors = firstOf(maxErrors, file.errors())
		for _, m := range errs {
			answer.Errors = append(answer.Errors, LeanProblem{Line: m.Line, Column: m.Column, Message: shorten(m.Text, answerRoom/2/len(errs))})
		}
		if place.Line == 0 {
			return nil
		}
		goals, err := s.GoalsAt(ctx, place.Line, file.columnAt(place, holes))
		switch {
		case err == nil:
			answer.Goals = shortenGoals(goals, answerRoom/2)
		case ctx.Err() != nil:
			return err
		case len(errs) == 0: // else those are the likely cause, and the answer has them
			return fieldError("line", "%.300v; give a line of a proof's tactics, or leave it out to list the holes", err)
		}
		return nil
	})
	return answer, err
}

func (l *LeanDesk) withPlace(ctx context.Context, place LeanPlace, job func(context.Context, *session.Session, *loadedFile) error) error {
	switch {
	case place.Line < 0:
		return fieldError("line", "lines count from 1; give one of the file's")
	case place.Column < 0 || place.Column > 0 && place.Line == 0:
		return fieldError("column", "it counts from 1, and goes only with line")
	}
	return l.withFiles(ctx, place.LeanWork, func(ctx context.Context, warm *warmProject, files lean.Files) error {
		file, err := warm.load(ctx, files, place.File)
		if err != nil {
			return err
		}
		if last := strings.Count(file.source, "\n") + 1; place.Line > last {
			return fieldError("line", "%s ends at line %d; give an earlier one", file.name, last)
		}
		return job(ctx, warm.session, file)
	})
}

func (f *loadedFile) errors() []lean.Message {
	return slices.DeleteFunc(slices.Clone(f.Messages), func(m lean.Message) bool { return !m.IsError() })
}

// holesAt takes a declaration by its whole name or, if there is none such, by the end of it.
func (f *loadedFile) holesAt(place LeanPlace) (holes []session.Hole) {
	isWhole := slices.ContainsFunc(f.Holes, func(h session.Hole) bool { return h.Declaration == place.Declaration })
	for _, h := range f.Holes {
		isNamed := place.Declaration == "" || h.Declaration == place.Declaration || !isWhole && strings.HasSuffix(h.Declaration, "."+place.Declaration)
		isUnder := place.Column == 0 || h.Column < place.Column && place.Column <= h.EndColumn+1
		if isNamed && (place.Line == 0 || h.Line == place.Line) && isUnder {
			holes = append(holes, h)
		}
	}
	return holes
}

// columnAt counts from 0. By default it is that of the line's first sorry, or else of its first word.
func (f *loadedFile) columnAt(place LeanPlace, holes []session.Hole) int {
	switch {
	case place.Column > 0:
		return place.Column - 1
	case len(holes) > 0:
		return holes[0].Column
	default:
		return max(0, strings.IndexFunc(strings.Split(f.source, "\n")[place.Line-1], func(r rune) bool { return !unicode.IsSpace(r) }))
	}
}

// noHoleAt names the holes that the caller may have meant.
func (f *loadedFile) noHoleAt(place LeanPlace) error {
	field, distance := "declaration", func(h session.Hole) int { return max(h.Line-place.Line, place.Line-h.Line) }
	if place.Line > 0 {
		field = "line"
	}
	nearest, _ := firstOf(5, slices.SortedStableFunc(slices.Values(f.Holes), func(a, b session.Hole) int { return distance(a) - distance(b) }))
	var others []string
	for _, h := range nearest {
		others = append(others, fmt.Sprintf("%d:%d in %.100s", h.Line, h.Column+1, h.Declaration))
	}
	problem := f.name + " has no sorry there; write one where the tactics are to go"
	if len(others) > 0 {
		problem += ", or choose one such as " + strings.Join(others, ", ")
	}
	if errs := f.errors(); len(errs) > 0 {
		problem += fmt.Sprintf(". An error may hide it: %.300s", errs[0])
	}
	return fieldError(field, "%s", problem)
}

func shownHole(h session.Hole, room int) LeanHole {
	return LeanHole{h.Declaration, h.Line, h.Column + 1, h.IsTactic, shorten(h.Goal, room)}
}

func firstOf[T any](limit int, all []T) (first []T, more int) {
	return all[:min(limit, len(all))], max(0, len(all)-limit)
}

func shortenGoals(goals []string, room int) []string {
	goals, more := firstOf(maxGoals, goals)
	shown := []string{}
	for _, goal := range goals {
		shown = append(shown, shorten(goal, room/len(goals)))
	}
	if more > 0 {
		shown = append(shown, fmt.Sprintf("(and %d more)", more))
	}
	return shown
}

// shorten cuts out the middle, since a goal ends with what is to be proved.
func shorten(text string, room int) string {
	if utf8.RuneCountInString(text) <= room {
		return text
	}
	letters := []rune(text)
	return fmt.Sprintf("%s\n(%d characters left out)\n%s", string(letters[:room/2]), len(letters)-room/2*2, string(letters[len(letters)-room/2:]))
}
