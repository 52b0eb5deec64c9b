package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"proofmark/internal/core/verdict"
	"proofmark/internal/report"
	"proofmark/internal/service"
)

// A Lean report past maxLeanReport bytes is cut down to its counts and its first findings.
const (
	maxLeanReport   = 48 << 10
	maxLeanFindings = 20
	maxLeanModules  = 50
	maxLeanReason   = 1500
)

type leanCheckArguments struct {
	service.LeanWork
	MaxTime service.Duration `json:"max_time"`
}

func (s *server) addLean() {
	desk := s.Tools.Lean
	file, place := parameter{name: "file", required: true}, []parameter{{name: "declaration"}, {name: "line", kind: count}, {name: "column", kind: count}}
	addLeanTool(s, tool{name: "lean_start", title: "Make a folder to prove a Lean project in", adds: true}, desk.Start)
	addLeanTool(s, tool{
		name: "lean_obligations", title: "List a Lean project's open obligations", parameters: []parameter{{name: "file"}, {name: "offset", kind: count}},
	}, desk.Obligations)
	addLeanTool(s, tool{name: "lean_goal", title: "Show a Lean file's goals and errors", parameters: append([]parameter{file}, place...)}, desk.Goals)
	addLeanTool(s, tool{
		name: "lean_try", title: "Try tactics at a sorry",
		parameters: append([]parameter{file, {name: "tactics", kind: texts, required: true}, {name: "timeout"}}, place...),
	}, desk.Try)
	addLeanTool(s, tool{
		name: "lean_search", title: "Search the lemmas that a Lean file can cite",
		parameters: []parameter{file, {name: "query", required: true}, {name: "limit", kind: count}},
	}, desk.Search)
	addLeanTool(s, tool{
		name: "lean_check", title: "Judge a Lean project against its base", output: reportSchema(), parameters: []parameter{{name: "max_time"}},
	}, func(ctx context.Context, arguments leanCheckArguments) (*verdict.Report, error) {
		judged, err := desk.Check(ctx, arguments.LeanWork, arguments.MaxTime)
		if err != nil {
			return nil, err
		}
		return abridged(judged), nil
	})
}

// leanArguments is a pointer to arguments that have a service.LeanWork in them.
type leanArguments[Arguments any] interface {
	*Arguments
	SetOptions(service.Options)
}

// addLeanTool adds what all of them share: the two folders, the project's settings, and a turn.
func addLeanTool[Arguments any, Pointer leanArguments[Arguments], Answer any](s *server, t tool, run func(context.Context, Arguments) (Answer, error)) {
	t.parameters = append([]parameter{
		{name: "dir", required: true}, {name: "base", required: true}, {name: "mode", choices: []string{"proof", "codeproof"}},
	}, t.parameters...)
	if t.family = "lean"; t.output == nil {
		t.output = json.RawMessage(embedded(t.name + ".json"))
	}
	add(s, t, func(ctx context.Context, arguments Arguments, progress *progress) (answer any, err error) {
		err = s.turns.hold(ctx, progress, func() error {
			settings, err := s.currentSettings()
			if err != nil {
				return err
			}
			options, err := s.options(settings, progress)
			if err != nil {
				return err
			}
			Pointer(&arguments).SetOptions(options)
			answer, err = run(ctx, arguments)
			return err
		})
		return answer, err
	})
}

// abridged leaves a small report as it is. The ledger has all of a large one.
func abridged(whole *verdict.Report) *verdict.Report {
	if text, err := json.Marshal(whole); err != nil || len(text) <= maxLeanReport {
		return whole
	}
	r, l := *whole, *whole.Lean
	r.Lean, r.Subjects, r.Sources, r.Claims = &l, []verdict.Subject{}, []verdict.Source{}, []verdict.Claim{}
	l.Lemmas, l.Modules = []verdict.LeanLemma{}, l.Modules[:min(len(l.Modules), maxLeanModules)]
	for _, status := range []verdict.Status{verdict.Failed, verdict.Unresolved, verdict.NotRun} {
		for _, claim := range whole.Claims {
			if claim.Status == status && len(r.Claims) < maxLeanFindings {
				claim.Reason = report.Clip(claim.Reason, maxLeanReason)
				r.Claims = append(r.Claims, claim)
			}
		}
	}
	r.Notes = append(slices.Clone(r.Notes[:min(len(r.Notes), maxLeanFindings)]), fmt.Sprintf(
		"this report is abridged to the first %d claims that did not hold, and has no subjects, lemmas or sources; "+
			"lean_obligations lists all that is open, and evidence has the whole report", len(r.Claims)))
	return &r
}
