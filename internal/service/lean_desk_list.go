package service

import (
	"context"
	"errors"
	"maps"
	"os"
	"path"
	"slices"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lean"
)

const (
	obligationsOnAPage = 50
	maxNotes           = 10
	maxFilesNamed      = 100
)

// LeanPage asks for some of the open obligations.
type LeanPage struct {
	LeanWork
	File   string `json:"file"` // only this one's
	Offset int    `json:"offset"`
}

// LeanListing is what is left to do. It is no verdict, and is not recorded.
type LeanListing struct {
	Mode   string `json:"mode"`
	Format string `json:"format"`
	verdict.LeanCounts
	Problems     []LeanProblem    `json:"problems"`
	MoreProblems int              `json:"more_problems,omitempty"`
	Open         []LeanObligation `json:"open"`
	MoreOpen     int              `json:"more_open,omitempty"`
	Notes        []string         `json:"notes,omitempty"`
}

// LeanObligation is a hole of the base that is not settled, at its present place.
type LeanObligation struct {
	Name   string         `json:"name"`
	Kind   lean.Kind      `json:"kind"`
	Status verdict.Status `json:"status"`
	Reason string         `json:"reason,omitempty"`
	File   string         `json:"file"`
	Line   int            `json:"line,omitempty"` // is unknown while the file does not build
	// Theorems are those of a Vero spec, of which one is to be proved.
	Theorems []string `json:"theorems,omitempty"`
}

// Obligations lists those that are open, each after those of its imports.
func (l *LeanDesk) Obligations(ctx context.Context, page LeanPage) (answer LeanListing, err error) {
	if page.Offset < 0 {
		return answer, fieldError("offset", "it counts the obligations to skip; give 0 or more")
	}
	err = l.withFiles(ctx, page.LeanWork, func(ctx context.Context, warm *warmProject, files lean.Files) error {
		file := path.Clean(page.File)
		if page.File != "" && !slices.ContainsFunc(warm.base.Obligations(), func(o lean.Obligation) bool { return o.File == file }) {
			return fieldError("file", "the base has no obligation in %.200q; give a path from dir, or leave it out", page.File)
		}
		if warm.listing == nil || !maps.Equal(warm.listedFiles, files) {
			survey, err := warm.base.Survey(ctx, files)
			if err != nil {
				return err
			}
			warm.listing, warm.listedFiles = listingOf(warm.base, survey), files
		}
		answer = *warm.listing
		open := slices.DeleteFunc(slices.Clone(answer.Open), func(o LeanObligation) bool { return page.File != "" && o.File != file })
		answer.Open, answer.MoreOpen = firstOf(obligationsOnAPage, open[min(page.Offset, len(open)):])
		return nil
	})
	return answer, err
}

func listingOf(base *lean.Base, survey *lean.Survey) *LeanListing {
	l := survey.Report.Lean
	listing := &LeanListing{Mode: l.Mode, Format: l.Format, LeanCounts: l.LeanCounts, Problems: []LeanProblem{}, Open: []LeanObligation{}}
	listing.Notes, _ = firstOf(maxNotes, survey.Report.Notes)
	faults, more := firstOf(maxErrors, survey.Faults())
	for _, fault := range faults {
		problem := LeanProblem{File: fault.File, Line: fault.Line, Message: shorten(fault.Reason, answerRoom/2/len(faults))}
		if fault.Obstacle != nil {
			problem.Column = fault.Obstacle.Column
		}
		if fault.Cure != "" {
			problem.Message += "; " + fault.Cure
		}
		listing.Problems = append(listing.Problems, problem)
	}
	listing.MoreProblems = more
	for i, obligation := range base.Obligations() {
		now := survey.Obligations[i]
		if now.Settled {
			continue
		}
		open := LeanObligation{Name: now.Name, Kind: obligation.Kind, Status: now.Status, Reason: shorten(now.Reason, 400), File: now.File, Line: now.StartLine}
		for _, goal := range obligation.Routes {
			open.Theorems = append(open.Theorems, goal.Theorem)
		}
		listing.Open = append(listing.Open, open)
	}
	return listing
}

// LeanStart is a folder that was made for an agent to work in.
type LeanStart struct {
	Dir    string `json:"dir"`
	Mode   string `json:"mode"`
	Format string `json:"format"`
	// Edit are the files with holes, from Dir.
	Edit     []string `json:"edit"`
	MoreEdit int      `json:"more_edit,omitempty"`
}

// Start writes the tree from which a prover starts, with a Vero project's proof files, to a folder that is new or empty.
func (l *LeanDesk) Start(ctx context.Context, work LeanWork) (answer LeanStart, err error) {
	folders, err := l.foldersOf(work)
	if err != nil {
		return answer, err
	}
	taken := fieldError("dir", "%.200s is not empty, and nothing is overwritten; name a new folder, or go on with lean_obligations", folders.inside)
	if entries, _ := os.ReadDir(folders.dir); len(entries) > 0 { // before the base is built for nothing
		return answer, taken
	}
	err = l.withBase(ctx, work, func(_ context.Context, warm *warmProject, folders leanFolders) error {
		answer = LeanStart{Dir: folders.inside, Mode: string(warm.base.Mode()), Format: "lake"}
		if warm.base.IsVero() {
			answer.Format = "vero"
		}
		for _, obligation := range warm.base.Obligations() {
			answer.Edit = append(answer.Edit, obligation.File)
		}
		if joint := warm.base.Joint(); joint != nil {
			answer.Edit = append(answer.Edit, joint.Proof.File)
		}
		answer.Edit, answer.MoreEdit = firstOf(maxFilesNamed, slices.Compact(answer.Edit))
		switch err := writeAnew(l.desk.Root, folders.inside, warm.base.Files()); {
		case errors.Is(err, os.ErrExist):
			return taken
		case err != nil:
			return fieldError("dir", "%.300v; name another folder", err)
		default:
			return nil
		}
	})
	return answer, err
}

// writeAnew makes the folder itself, so that two calls never fill the same one, and leaves none if it fails.
func writeAnew(project, folder string, files lean.Files) error {
	root, err := os.OpenRoot(project)
	if err != nil {
		return err
	}
	defer root.Close()
	if info, err := root.Lstat(folder); err == nil && info.IsDir() {
		_ = root.Remove(folder) // which only an empty one allows
	}
	if err := root.MkdirAll(path.Dir(folder), 0o755); err != nil {
		return err
	}
	if err := root.Mkdir(folder, 0o755); err != nil {
		return err
	}
	for name, content := range files {
		name = path.Join(folder, name)
		if err := errors.Join(root.MkdirAll(path.Dir(name), 0o755), root.WriteFile(name, []byte(content), 0o644)); err != nil {
			return errors.Join(err, root.RemoveAll(folder))
		}
	}
	return nil
}
