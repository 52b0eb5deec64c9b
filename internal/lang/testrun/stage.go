package testrun

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"proofmark/internal/sandbox"
	"proofmark/internal/scratch"
)

// Stage makes the tree that a plan describes, in a folder that the caller must remove. Files are linked where they can be,
// which is safe since a sandbox never writes to its Tree.
func Stage(plan Plan) (*scratch.Folder, error) {
	folder, err := scratch.New()
	if err != nil {
		return nil, err
	}
	if err := stage(plan, folder.Path); err != nil {
		folder.Remove()
		return nil, fmt.Errorf("the project cannot be copied for its tests (%w); check the temporary folder's space and rights", err)
	}
	return folder, nil
}

func stage(plan Plan, target string) error {
	root, err := os.OpenRoot(target)
	if err != nil {
		return err
	}
	defer root.Close()
	// What is restored goes first, so that no link of the change's lies on its way.
	for _, file := range plan.Restore {
		if err = root.MkdirAll(path.Dir(file.Path), 0o755); err == nil && file.Link != "" {
			err = root.Symlink(file.Link, file.Path)
		} else if err == nil {
			err = root.WriteFile(file.Path, file.Content, file.Mode|0o600)
		}
		if err != nil {
			return err
		}
	}
	return fs.WalkDir(os.DirFS(plan.Tree), ".", func(name string, entry fs.DirEntry, err error) error {
		there, _ := root.Lstat(name)
		isLeftOut := slices.Contains(plan.Remove, name) || slices.Contains(plan.Ignore, name) || there != nil && !there.IsDir()
		switch from, to := filepath.Join(plan.Tree, name), filepath.Join(target, name); {
		case err != nil:
			return err
		case entry.IsDir() && isLeftOut:
			return fs.SkipDir
		case isLeftOut || there != nil:
			return nil
		case entry.IsDir():
			return os.Mkdir(to, 0o755)
		default:
			return place(from, to, entry)
		}
	})
}

func place(from, to string, entry fs.DirEntry) error {
	if entry.Type()&fs.ModeSymlink != 0 {
		link, err := os.Readlink(from)
		return errors.Join(err, os.Symlink(link, to))
	}
	if os.Link(from, to) == nil {
		return nil
	}
	info, err := entry.Info()
	if err != nil {
		return err
	}
	content, err := os.ReadFile(from)
	return errors.Join(err, os.WriteFile(to, content, info.Mode().Perm()))
}

// EndedEarly gives a run the reason why its sandbox, which was started under a context with the plan's time, is gone.
func (r *Run) EndedEarly(limited context.Context, plan Plan, exit sandbox.Exit) {
	switch r.Output = FromRoot(r.Output + exit.Stderr); {
	case errors.Is(limited.Err(), context.DeadlineExceeded):
		r.Trouble, r.TimedOut = fmt.Sprintf("it took longer than %s", plan.Timeout), true
	case exit.Limit != "":
		r.Trouble = exit.Limit
	case exit.Signal != "":
		r.Trouble = "it was ended by " + exit.Signal
	default:
		r.Trouble = fmt.Sprintf("it exited with status %d", exit.Code)
	}
}
