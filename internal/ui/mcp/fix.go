package mcp

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"proofmark/internal/agent"
	"proofmark/internal/core/verdict"
	"proofmark/internal/lang/languages"
	"proofmark/internal/project"
	"proofmark/internal/service"
)

type fixArguments struct {
	choices
	Code         *string  `json:"code"`
	Spec         string   `json:"spec"`
	Language     string   `json:"language"`
	SpecLanguage string   `json:"spec_language"`
	File         string   `json:"file"`
	SpecFile     string   `json:"spec_file"`
	Allow        []string `json:"allow"`
	Attempts     int      `json:"attempts"`
	MaxCost      *float64 `json:"max_cost"`
	NoModel      bool     `json:"no_model"`
	ApproveSpec  bool     `json:"approve_spec"`
}

func (s *server) addFix() {
	add(s, tool{
		name: "fix", title: "Propose a repair", output: reportSchema(), usesNetwork: true,
		parameters: slices.Concat([]parameter{
			{name: "code"}, {name: "spec"}, {name: "file"}, {name: "spec_file"}, {name: "allow", kind: texts},
			{name: "attempts", kind: count}, {name: "max_cost", kind: amount}, {name: "no_model", kind: flag}, {name: "approve_spec", kind: flag},
		}, languageParameters(), judgingParameters()),
	}, s.fix)
}

// fix never lets a submitted text meet the project's files, which a spec could import and show.
func (s *server) fix(ctx context.Context, a fixArguments, progress *progress) (any, error) {
	switch inProject := a.File != ""; {
	case inProject && a.Code != nil && *a.Code != "":
		return nil, faultOf("code", "it cannot go with file; send code and spec, or name file and spec_file")
	case inProject && a.Spec != "":
		return nil, faultOf("spec", "a text cannot judge a file of the project; save it there and name it as spec_file, or send the code as a text too")
	case inProject && a.Language != "":
		return nil, faultOf("language", "it goes only with code; a file's extension gives its language")
	case inProject && a.SpecLanguage != "":
		return nil, faultOf("spec_language", "it goes only with spec; a file's extension gives its language")
	case inProject:
		return s.fixFile(ctx, a, progress)
	case a.SpecFile != "":
		return nil, faultOf("spec_file", "it goes only with file; name that too, or send the spec as a text")
	case a.Code == nil:
		return nil, faultOf("code", "it is missing; send code and spec, or name a file of the project")
	case len(a.Allow) > 0:
		return nil, faultOf("allow", "it goes only with file; leave it out")
	default:
		return s.fill(ctx, a.order(*a.Code, a.Spec), progress)
	}
}

func (a fixArguments) order(code, spec string) service.Order {
	order := service.Order{
		Kind: service.KindFix, Attempts: a.Attempts, MaxCost: a.MaxCost, NoModel: a.NoModel,
		Submission: service.Submission{Code: code, Spec: spec, Language: a.Language, SpecLanguage: a.SpecLanguage, Require: a.Require, Budget: a.Budget, Seed: a.Seed},
	}
	if a.ApproveSpec {
		order.Approval = service.ApprovalGiven
	}
	return order
}

func (s *server) fixFile(ctx context.Context, a fixArguments, progress *progress) (*verdict.Report, error) {
	target, err := s.target(a)
	if err != nil {
		return nil, err
	}
	// An order's limits hold here too. The paths stand in for its texts.
	if err := cmp.Or(s.Desk.Validate(a.order(target.File, target.Spec)), s.validateAllowances(a.Allow)); err != nil {
		return nil, err
	}
	return s.turns.take(ctx, progress, func() (*verdict.Report, error) {
		job, err := s.Desk.JobFor(a.order("", ""), service.Listener{Events: progress.hear})
		if err != nil {
			return nil, err
		}
		job.Targets = []agent.Target{target}
		solve := service.Solve{Job: job, Allow: a.Allow}
		settings, err := s.currentSettings()
		if err != nil {
			return nil, err
		}
		if solve.Settings, err = s.judging(a.choices, settings, verdict.Verified); err != nil {
			return nil, err
		}
		if solve.Options, err = s.options(settings, progress); err != nil {
			return nil, err
		}
		return s.Desk.Solve(ctx, solve)
	})
}

// target finds the spec itself, since the command line would follow a link to one outside the project.
func (s *server) target(a fixArguments) (target agent.Target, err error) {
	if target.File, err = s.source("file", a.File); err != nil {
		return target, err
	}
	spec := a.SpecFile
	if spec == "" {
		beside := project.SpecBeside(filepath.Join(s.Desk.Root, target.File))
		if beside == "" {
			return target, faultOf("spec_file", "%s has no NAME_spec%s beside it; name its spec", target.File, path.Ext(target.File))
		}
		if spec, err = filepath.Rel(s.Desk.Root, beside); err != nil {
			return target, err
		}
	}
	if target.Spec, err = s.source("spec_file", spec); err == nil && target.Spec == target.File {
		err = faultOf("spec_file", "%s cannot be its own spec; name another file", target.File)
	}
	return target, err
}

// source takes only source files, since the error from running a file such as .env would quote it.
func (s *server) source(field, name string) (string, error) {
	inside, err := s.confine(field, name)
	if err != nil {
		return "", err
	}
	if languages.Known(inside) == nil {
		return "", faultOf(field, "%s is not a source file; name one that ends in .%s", inside, strings.Join(languages.Extensions(), ", ."))
	}
	if _, err := os.Stat(filepath.Join(s.Desk.Root, inside)); err != nil {
		return "", faultOf(field, "there is no file %s; give its path from the project's root", inside)
	}
	return inside, nil
}
