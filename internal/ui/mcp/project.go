package mcp

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"proofmark/internal/core/verdict"
	"proofmark/internal/project"
	"proofmark/internal/project/patch"
	"proofmark/internal/sandbox"
	"proofmark/internal/service"
	"proofmark/internal/verify"
)

const autoSandbox = "auto"

// choices are what a call sets in place of the project's settings, as the command line's flags do.
type choices struct {
	Require string           `json:"require"`
	Budget  service.Duration `json:"budget"`
	Seed    *uint64          `json:"seed"`
}

// folder is where the server was started, from the project's root.
func (s *server) folder() string { return filepath.FromSlash(s.Desk.ProjectPath(".")) }

// currentSettings reads them for each call, since the agent edits the project while the server runs.
func (s *server) currentSettings() (project.Settings, error) {
	here, err := project.Open(filepath.Join(s.Desk.Root, s.folder()))
	if err != nil {
		return project.Settings{}, err
	}
	return here.Settings, nil
}

func (s *server) judging(chosen choices, settings project.Settings, require verdict.Status) (verdict.Settings, error) {
	budget := cmp.Or(settings.Budget, verify.DefaultBudget)
	judging := verdict.Settings{
		Require: cmp.Or(settings.Require, require), Seed: *cmp.Or(chosen.Seed, settings.Seed, new(verify.DefaultSeed)), RelTol: verify.DefaultRelTol,
	}
	var err error
	if chosen.Require != "" {
		if judging.Require, err = verdict.ParseRequirement(chosen.Require); err != nil {
			return judging, faultOf("require", "%v", err)
		}
	}
	if chosen.Budget != "" {
		if budget, err = project.ParseBudget(string(chosen.Budget)); err != nil {
			return judging, faultOf("budget", "%v", err)
		}
		if limit := cmp.Or(s.Desk.MaxBudget, service.DefaultMaxBudget); budget > limit {
			return judging, faultOf("budget", "%s is more than the limit of %s; ask for less", budget, limit)
		}
	}
	judging.BudgetSeconds = budget.Seconds()
	return judging, nil
}

// options follows the settings, except where the operator overrode those that the server began with.
func (s *server) options(settings project.Settings, progress *progress) (service.Options, error) {
	options := s.Desk.Options
	options.Image, options.Env, options.Progress, options.Say = settings.Image, settings.Env, progress.follow, progress.say
	if options.Python == s.Settings.Python {
		options.Python = settings.Python
	}
	if cmp.Or(options.Sandbox, autoSandbox) == cmp.Or(s.Settings.Sandbox, autoSandbox) {
		options.Sandbox = cmp.Or(settings.Sandbox, autoSandbox)
	}
	if known := append([]string{autoSandbox}, sandbox.Names()...); !slices.Contains(known, cmp.Or(options.Sandbox, autoSandbox)) {
		return options, fmt.Errorf("%s: sandbox: %q is not a sandbox; use one of %s", settings.File, options.Sandbox, strings.Join(known, ", "))
	}
	return options, nil
}

// confine returns a file's path from the project's root.
func (s *server) confine(field, name string) (string, error) {
	inside, err := patch.Confine(s.Desk.Root, name)
	if err != nil {
		return "", faultOf(field, "%v", err)
	}
	return inside, nil
}

func (s *server) validateAllowances(names []string) error {
	for _, name := range names {
		if strings.Trim(name, "./ ") == "" {
			return faultOf("allow", "%q names nothing; give a function, a class, a path or a test's id", name)
		}
		if path, _, _ := strings.Cut(name, "::"); filepath.IsAbs(path) || !filepath.IsLocal(filepath.Join(s.folder(), path)) {
			return faultOf("allow", "%q is absolute or leaves the project; give the path from the project's root", name)
		}
	}
	return nil
}
