// Package session keeps one warm, sandboxed Lean process that elaborates a file and works at its holes.
// The file's code runs in that process, so nothing that it says is evidence: only the gate judges.
package session

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"proofmark/internal/lean"
)

//go:embed ProofmarkSession.lean
var driverSource string

const (
	loadLimit  = 30 * time.Minute
	queryLimit = 5 * time.Minute
)

var errNothingLoaded = errors.New("no Lean file is loaded; load one first")

// Session is for one goroutine at a time.
type Session struct {
	base    *lean.Base
	job     lean.Job
	process *process // nil until a file is loaded, and after a kill
	loaded  *file
}

type file struct {
	module lean.Module
	source string
	holes  int
}

// Program is a Lean module of proofmark's own. It may import the driver, and the programs before it.
// The last one of a session defines `Proofmark.handlers`, the further verbs that Call can send.
type Program struct{ Module, Source string }

// Open prepares a session whose files import the modules of build, which must stay open as long. A nil build means
// the base's. The caller must call Close.
func Open(ctx context.Context, base *lean.Base, build *lean.Build, programs ...Program) (*Session, error) {
	job, handlers := lean.Job{Args: []string{"--run", "Main.lean"}, Build: build}, "[]"
	if len(programs) > 0 {
		handlers = "Proofmark.handlers"
	}
	for _, p := range append([]Program{{"ProofmarkSession", driverSource}}, programs...) {
		folder, err := base.Compile(ctx, p.Module, p.Source, job.Libraries...)
		if err != nil {
			return nil, err
		}
		job.Libraries = append(job.Libraries, folder)
		job.Files = lean.Files{"Main.lean": fmt.Sprintf("import %s\nunsafe def main := Proofmark.serve %s\n", p.Module, handlers)}
	}
	return &Session{base: base, job: job}, nil
}

// Close ends the process.
func (s *Session) Close() { s.stop() }

// Hole is a sorry of the loaded file. Lines count from 1, and columns count characters from 0.
// A sorry that stands for several goals, as after `<;>`, gives one Hole for each.
type Hole struct {
	ID                               int
	Declaration                      string // in full, as written
	Line, Column, EndLine, EndColumn int
	IsTactic                         bool // else it is a term, and tactics replace it after a `by`
	IsCode                           bool // it stands for a value, and no proof
	Goal                             string
}

// Loaded is what Lean made of a file.
type Loaded struct {
	Messages []lean.Message
	Holes    []Hole // in the order of the text
}

// Load elaborates source as that module, with its own imports and the lakefile's options. It replaces the file
// that was loaded before, and is quickest if the imports are the same.
func (s *Session) Load(ctx context.Context, module lean.Module, source string) (Loaded, error) {
	if s.loaded != nil && !slices.Equal(lean.Imports(s.loaded.source), lean.Imports(source)) {
		s.stop() // Lean never frees imports
	}
	if s.process == nil {
		if err := s.start(ctx); err != nil {
			return Loaded{}, err
		}
	}
	fields := Fields{"Module": module.Name, "File": module.File, "Source": source, "Options": options(module.Flags)}
	reply, err := s.exchange(ctx, "load", fields, loadLimit)
	if err != nil {
		return Loaded{}, err
	}
	var result struct {
		Messages []json.RawMessage
		Holes    []Hole
	}
	if reply.Failure != "" || json.Unmarshal(reply.result, &result) != nil {
		s.stop()
		return Loaded{}, fmt.Errorf("%s cannot be elaborated: %s", module.File, reply.Failure)
	}
	loaded := Loaded{Holes: result.Holes}
	for _, message := range result.Messages {
		loaded.Messages = append(loaded.Messages, lean.ParseMessages(string(message))...)
	}
	for i := range loaded.Holes {
		loaded.Holes[i].ID = i
	}
	s.loaded = &file{module, source, len(loaded.Holes)}
	return loaded, nil
}

// options picks the names and values out of -Dname=value and -D name=value.
func options(flags []string) [][2]string {
	found := [][2]string{}
	for i, flag := range flags {
		setting, isOption := strings.CutPrefix(flag, "-D")
		if name, value, ok := strings.Cut(setting, "="); ok && (isOption || i > 0 && flags[i-1] == "-D") {
			found = append(found, [2]string{name, value})
		}
	}
	return found
}

// GoalsAt returns the goals at a tactic or a sorry of the loaded file, as an editor would show them.
func (s *Session) GoalsAt(ctx context.Context, line, column int) (goals []string, err error) {
	if s.loaded != nil && (line < 1 || column < 0 || line > strings.Count(s.loaded.source, "\n")+1) {
		return nil, fmt.Errorf("%s has no position %d:%d; lines count from 1 and columns from 0", s.loaded.module.File, line, column)
	}
	err = s.query(ctx, "goals", Fields{"Line": line, "Column": column}, &goals)
	return goals, err
}

func (s *Session) query(ctx context.Context, verb string, fields Fields, result any) error {
	reply, err := s.Call(ctx, verb, fields, queryLimit, result)
	if err == nil && reply.Failure != "" {
		return errors.New(reply.Failure)
	}
	return err
}

// Attempt is what some tactics did to a hole.
type Attempt struct {
	Closed bool     // Lean's kernel took the proof, and it rests on no sorry and no axiom that the base refuses
	Goals  []string // that are left
	Error  string
}

// Try runs each script on the hole's own goal, for at most limit, or longer on a machine that is short of cores.
// One that hangs or eats memory costs that attempt.
func (s *Session) Try(ctx context.Context, hole int, tactics []string, limit time.Duration) ([]Attempt, error) {
	if s.loaded != nil && (hole < 0 || hole >= s.loaded.holes) {
		return nil, fmt.Errorf("%s has no hole %d; it has %d, counted from 0", s.loaded.module.File, hole, s.loaded.holes)
	}
	var attempts []Attempt
	for _, script := range tactics {
		var result struct{ Goals, Axioms []string }
		reply, err := s.Call(ctx, "try", Fields{"Spot": hole, "Tactics": script}, max(limit, 0), &result)
		if err != nil {
			return attempts, err
		}
		attempt := Attempt{Goals: result.Goals, Error: reply.Failure}
		if slices.Contains(result.Axioms, "sorryAx") {
			attempt.Error = "the proof rests on a sorry: its own, or that of a theorem or definition that it uses"
		} else if i := slices.IndexFunc(result.Axioms, func(name string) bool { return !s.base.Allows(name) }); i >= 0 {
			attempt.Error = "the proof rests on the axiom " + result.Axioms[i] + ", which is not allowed"
		}
		attempt.Closed = attempt.Error == "" && len(attempt.Goals) == 0
		attempts = append(attempts, attempt)
	}
	return attempts, nil
}

// Lemma is a theorem that the loaded file can cite.
type Lemma struct{ Name, Type, Module string }

// Search finds the theorems that have every word of the query in their name, or in a constant that they mention.
// Case is ignored. The project's own come first, and then those whose names match best.
func (s *Session) Search(ctx context.Context, query string, most int) (lemmas []Lemma, err error) {
	words := strings.FieldsFunc(strings.ToLower(query), func(r rune) bool { return strings.ContainsRune(" \t\n,()", r) })
	if len(words) == 0 {
		return nil, errors.New("the query is empty; give parts of names, such as `List.reverse append`")
	}
	var project []string
	for _, module := range s.base.Modules() {
		project = append(project, module.Name)
	}
	err = s.query(ctx, "search", Fields{"Words": words, "Project": project, "Most": max(most, 0)}, &lemmas)
	return lemmas, err
}
