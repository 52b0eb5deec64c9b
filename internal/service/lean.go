package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"time"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lean"
	"proofmark/internal/sandbox"
)

// LeanCheck is one Lean repository to judge.
type LeanCheck struct {
	Submission, Base string // folders
	Mode             lean.Mode
	MaxTime          time.Duration // 0 means lean.DefaultMaxTime
	MaxMemory        int64         // of each Lean process; 0 means lean.DefaultMemory
	Options
}

// CheckLean judges a Lean repository against its base, and records the run. An error means that an input could not be used.
func (s *Service) CheckLean(ctx context.Context, check LeanCheck) (*verdict.Report, error) {
	submitted, err := lean.ReadFiles(check.Submission)
	if err != nil {
		return nil, err
	}
	request := lean.Request{Base: check.Base, Mode: check.Mode, Memory: check.MaxMemory}
	report, err := s.judgeLean(ctx, request, submitted, cmp.Or(check.MaxTime, lean.DefaultMaxTime), check.Options)
	if err != nil {
		return nil, err
	}
	return report, s.RecordLean(ctx, report, check.Submission, check.Base, check.Options)
}

// RecordLean places the sources of a gate's report in the project, and records it.
func (s *Service) RecordLean(ctx context.Context, report *verdict.Report, submission, base string, options Options) error {
	folders := map[verdict.Role]string{verdict.RoleCandidate: submission, verdict.RoleSpec: base}
	for role, folder := range folders {
		folders[role] = ""
		if inside, err := filepath.Rel(RealPath(s.Root), RealPath(folder)); err == nil && filepath.IsLocal(inside) {
			folders[role] = filepath.ToSlash(inside)
		}
	}
	for i, source := range report.Sources {
		if folder := folders[source.Role]; folder != "" {
			report.Sources[i].ProjectPath = path.Join(folder, source.Path)
		}
	}
	report.Tools["proofmark"] = s.Version
	return s.record(ctx, report, options)
}

// OpenLeanSandbox returns a back end that can run the host's Lean. A project's image is for Python, and plays no part.
func OpenLeanSandbox(ctx context.Context, name string) (*sandbox.Sandbox, error) {
	if name != "" && name != "auto" {
		if name != "namespaces" && name != "landlock" {
			return nil, fmt.Errorf("the %s sandbox cannot run Lean; use --sandbox namespaces or landlock, on Linux", name)
		}
		return sandbox.Open(ctx, name)
	}
	box, first := sandbox.Open(ctx, "namespaces")
	if first == nil {
		return box, nil
	}
	box, second := sandbox.Open(ctx, "landlock")
	if second != nil {
		return nil, errors.Join(first, second)
	}
	return box, nil
}

func (s *Service) judgeLean(ctx context.Context, request lean.Request, submitted lean.Files, maxTime time.Duration, options Options) (*verdict.Report, error) {
	box, unready := OpenLeanSandbox(ctx, options.Sandbox)
	request.Sandbox, request.Say = box, options.Say
	report, err := lean.Judge(ctx, request, submitted, maxTime)
	if err != nil {
		return nil, err
	}
	if unready != nil {
		report.Notes = append(report.Notes, strings.Split(unready.Error(), "\n")...)
	}
	report.Tools["proofmark"] = s.Version
	return report, nil
}

// repeatLean judges the stored sources again. Dependencies are not stored, so they come from where the base was.
func (s *Service) repeatLean(ctx context.Context, first *verdict.Report, options Options) (*verdict.Report, error) {
	base, submitted := lean.Stored(first)
	request := lean.Request{Files: base}
	if first.Lean.Mode != "" {
		var err error
		if request.Mode, err = lean.ParseMode(first.Lean.Mode); err != nil {
			return nil, err
		}
	}
	if needed := first.Lean.Dependencies; len(needed) > 0 {
		source := first.Named(verdict.RoleSpec)
		if source == nil || !filepath.IsLocal(source.ProjectPath) {
			return nil, fmt.Errorf("run %.8s used %s from a base outside the project, and the ledger stores no dependencies; run its check again",
				first.ID, strings.Join(needed, ", "))
		}
		request.Base = filepath.Join(s.Root, strings.TrimSuffix(source.ProjectPath, source.Path))
	}
	options.Say = nil
	again, err := s.judgeLean(ctx, request, submitted, time.Duration(first.Settings.BudgetSeconds*float64(time.Second)), options)
	if err != nil {
		return nil, err
	}
	places := map[verdict.Source]string{}
	for _, source := range first.Sources {
		places[verdict.Source{Role: source.Role, Path: source.Path}] = source.ProjectPath
	}
	for i, source := range again.Sources {
		again.Sources[i].ProjectPath = places[verdict.Source{Role: source.Role, Path: source.Path}]
	}
	return again, nil
}
