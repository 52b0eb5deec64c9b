package service

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"proofmark/internal/core/verdict"
	"proofmark/internal/ledger"
	"proofmark/internal/project/change"
	"proofmark/internal/verify"
)

// Load returns the run that a user means: the ledger's if the text starts an id there, else a bundle's.
func (s *Service) Load(ctx context.Context, idOrFile string, keys []ledger.PublicKey) (*ledger.Run, error) {
	if ledger.IsIDPrefix(idOrFile) {
		run, err := s.Find(ctx, idOrFile, keys)
		if info, statErr := os.Stat(idOrFile); statErr != nil || info.IsDir() || !errors.As(err, &ledger.NoSuchRunError{}) {
			return run, err
		}
	}
	file, err := os.Open(idOrFile)
	if err != nil {
		return nil, fmt.Errorf("%s is neither a run's id nor a readable file (%w); check the path, or see `proofmark ledger list`", idOrFile, ledger.Cause(err))
	}
	defer file.Close()
	run, err := ledger.ReadBundle(file, keys)
	if err != nil {
		return nil, fmt.Errorf("%s %w", idOrFile, err)
	}
	return run, nil
}

// Replay judges a run's stored sources again, and records that as a run of its own.
func (s *Service) Replay(ctx context.Context, run *ledger.Run, options Options) (*verdict.Report, error) {
	again, err := compare(run, func(earlier []verdict.Witness) (*verdict.Report, error) {
		return s.repeat(ctx, run.Report, earlier, options)
	})
	if err != nil {
		return nil, err
	}
	if again.Recipe.Sealed = run.Report.Recipe.Sealed; !again.Recipe.Sealed {
		again.Notes = append(again.Notes, s.editsSince(run.Report)...)
	}
	return again, s.record(ctx, again, options)
}

// compare has a run repeated, and says in the new report how the two differ.
func compare(run *ledger.Run, repeat func(earlier []verdict.Witness) (*verdict.Report, error)) (*verdict.Report, error) {
	first := run.Report
	again, err := repeat(first.Recipe.Earlier)
	if err == nil && again.Fingerprint != first.Fingerprint && len(first.Recipe.Found) > 0 {
		// A search that the clock cut short may not reach a counterexample that still holds.
		again, err = repeat(ledger.Bounded(slices.Concat(first.Recipe.Found, first.Recipe.Earlier)))
	}
	if err != nil {
		return nil, err
	}
	again.Replay = &verdict.Replay{
		Of: first.ID, Reproduced: again.Fingerprint == first.Fingerprint,
		Signer: string(run.Signer), Authenticated: run.Authenticated,
		Statuses:    differences(statusesOf(first), statusesOf(again)),
		Environment: differences(environmentOf(first), environmentOf(again)),
		Evidence:    differences(evidenceOf(first), evidenceOf(again)),
	}
	if first.IsOfStranger() { // whoever recorded that replay did not vouch for what it ran
		again.Replay.Signer, again.Replay.Authenticated, again.Replay.Secondhand = first.Replay.Signer, false, true
	}
	return again, nil
}

func (s *Service) repeat(ctx context.Context, first *verdict.Report, earlier []verdict.Witness, options Options) (*verdict.Report, error) {
	if first.Lean != nil {
		return s.repeatLean(ctx, first, options)
	}
	if first.Project != nil {
		return s.repeatProject(ctx, first, options)
	}
	if c := first.Change; c != nil && len(first.Recipe.Checks) == 0 {
		if !filepath.IsLocal(c.Folder) {
			return nil, fmt.Errorf("run %.8s names a working directory outside the project, so it cannot be replayed", first.ID)
		}
		return s.judgeChange(ctx, change.Request{Request: storedRequest(first, earlier), Folder: c.Folder, Refactor: c.Refactor, Haste: c.Haste}, options)
	}
	return repeatStored(first, earlier, func(request verify.Request) (*verdict.Report, error) { return s.judge(ctx, request, options) })
}

// checker judges one file. Where, and in sight of what, is up to it.
type checker func(verify.Request) (*verdict.Report, error)

func storedRequest(first *verdict.Report, earlier []verdict.Witness) verify.Request {
	return verify.Request{Stored: first, Settings: first.Settings, Earlier: earlier, Sealed: first.Recipe.Sealed}
}

// repeatStored repeats a run that needs nothing but its stored sources: that of a file or of a patch.
func repeatStored(first *verdict.Report, earlier []verdict.Witness, check checker) (*verdict.Report, error) {
	if len(first.Recipe.Checks) > 0 {
		return repeatPatch(first, earlier, check)
	}
	request := storedRequest(first, earlier)
	candidate := first.Named(verdict.RoleCandidate)
	if candidate == nil {
		return nil, fmt.Errorf("run %.8s read no source, so there is nothing to replay; run its check again", first.ID)
	}
	if request.Candidate = candidate.Path; first.Named(verdict.RoleSpec) != nil {
		request.Spec = first.Named(verdict.RoleSpec).Path
	}
	if first.Recipe.Tests {
		request.TestsPath = "test_replay.py" // nothing is saved there
	}
	return check(request)
}

// editsSince warns that a replay says nothing of a file as it is now.
func (s *Service) editsSince(first *verdict.Report) (notes []string) {
	root, err := os.OpenRoot(s.Root) // a bundle chooses the paths, so none may lead out
	if err != nil {
		return nil
	}
	defer root.Close()
	for _, source := range first.Sources {
		note := source.ProjectPath + " differs in the work tree; the replay judged the stored version"
		if differs(root, source) && !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	return notes
}

func differs(root *os.Root, source verdict.Source) bool {
	path := filepath.FromSlash(source.ProjectPath)
	if info, err := root.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := root.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	now, err := io.ReadAll(io.LimitReader(file, int64(len(source.Content))+1))
	return err == nil && string(now) != source.Content
}
