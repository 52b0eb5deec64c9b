package mcp

import (
	"context"

	"proofmark/internal/core/verdict"
	"proofmark/internal/project/git"
	"proofmark/internal/service"
)

type diffArguments struct {
	choices
	Base     string   `json:"base"`
	Refactor bool     `json:"refactor"`
	Allow    []string `json:"allow"`
}

func (s *server) addDiff() {
	add(s, tool{
		name: "diff", title: "Judge the project's change", output: reportSchema(), usesNetwork: true,
		parameters: append([]parameter{{name: "base"}, {name: "refactor", kind: flag}, {name: "allow", kind: texts}}, judgingParameters()...),
	}, s.diff)
}

func (s *server) diff(ctx context.Context, arguments diffArguments, progress *progress) (any, error) {
	if err := s.validateAllowances(arguments.Allow); err != nil {
		return nil, err
	}
	if _, err := s.judging(arguments.choices, s.Settings, verdict.Supported); err != nil { // before it waits for its turn
		return nil, err
	}
	if _, err := git.Resolve(ctx, s.Desk.Root, arguments.Base); err != nil {
		return nil, faultOf("base", "%v", err)
	}
	return s.turns.take(ctx, progress, func() (*verdict.Report, error) {
		diff := service.Diff{Base: arguments.Base, Refactor: arguments.Refactor, Allow: arguments.Allow}
		settings, err := s.currentSettings()
		if err != nil {
			return nil, err
		}
		if settings, err = s.Desk.SettingsFor(ctx, diff, settings); err != nil {
			return nil, err
		}
		if diff.Settings, err = s.judging(arguments.choices, settings, verdict.Supported); err != nil {
			return nil, err
		}
		if diff.Options, err = s.options(settings, progress); err != nil {
			return nil, err
		}
		return s.Desk.Diff(ctx, diff)
	})
}
