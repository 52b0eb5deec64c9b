package service

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"proofmark/internal/lang/languages"
	"proofmark/internal/lang/python"
	"proofmark/internal/project"
	"proofmark/internal/project/gate"
	"proofmark/internal/project/git"
)

// Starter is the text that a spec's file should have, with a function added to it.
type Starter struct {
	Function, File, Spec string // the paths are absolute
	Text                 string // empty if the spec has the function already
}

// StartSpec writes nothing. A function is named as median, stats.median, stats.py:median or stats.py::median.
func (s *Service) StartSpec(ctx context.Context, name string, options Options) (*Starter, error) {
	starter, err := s.findFunction(ctx, name)
	if err != nil {
		return nil, err
	}
	starter.Spec = strings.TrimSuffix(starter.File, ".py") + project.SpecSuffix
	existing, err := os.ReadFile(starter.Spec)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	box, err := s.OpenSandbox(ctx, options)
	if err != nil {
		return nil, err
	}
	interpreter, err := python.FindFor(ctx, box, options.Python, s.Root)
	if err != nil {
		return nil, err
	}
	workspace := python.NewWorkspace(ctx, interpreter, box, s.Root, s.secrets())
	defer workspace.Close()
	workspace.FromRoot = true
	starter.Text, err = workspace.StarterSpec(starter.File, starter.Function, string(existing))
	return starter, err
}

func notPython(file string) error {
	names := project.SpecNames(file)
	return fmt.Errorf("init starts specs only for Python, and %s is %s; write a plain reference in %s, or a Python spec in %s",
		file, languages.Of(file).Title, names[0], names[len(names)-1])
}

func (s *Service) findFunction(ctx context.Context, name string) (*Starter, error) {
	if file := strings.TrimRight(name[:max(strings.LastIndex(name, ":"), 0)], ":"); languages.Known(file) != nil && !project.IsPython(file) {
		return nil, notPython(file)
	} else if _, err := os.Stat(name); err == nil && languages.Known(name) != nil && !project.IsPython(name) {
		return nil, notPython(name)
	}
	if file, function, isPath := strings.Cut(name, ".py:"); isPath {
		file, err := filepath.Abs(file + ".py")
		return &Starter{Function: strings.TrimPrefix(function, ":"), File: file}, err
	}
	if strings.HasSuffix(name, ".py") {
		return nil, fmt.Errorf("%s is a file; name a function in it, as in %[1]s:NAME", name)
	}
	dot := strings.LastIndexAny(name, ".:")
	module, function := strings.ReplaceAll(name[:max(dot, 0)], ".", "/"), name[dot+1:]
	listing, err := git.List(ctx, s.Root)
	if err != nil {
		return nil, err
	}
	definition, err := regexp.Compile(`(?m)^\x{FEFF}?(async[ \t]+)?def[ \t]+` + regexp.QuoteMeta(function) + `[ \t]*[(\[]`)
	if err != nil {
		return nil, fmt.Errorf("%q cannot name a function", name)
	}
	files := slices.DeleteFunc(listing.Files, func(file string) bool {
		stem := "/" + strings.TrimSuffix(strings.TrimSuffix(file, ".py"), "/__init__")
		if path.Ext(file) != ".py" || strings.HasSuffix(file, project.SpecSuffix) || gate.IsTestFile(file) || module != "" && !strings.HasSuffix(stem, "/"+module) {
			return true
		}
		source, _ := os.ReadFile(filepath.Join(s.Root, file))
		return !definition.Match(source)
	})
	switch len(files) {
	case 0:
		return nil, fmt.Errorf("no Python file of the project defines a top-level function %s; name one as FILE.py:NAME", name)
	case 1:
		return &Starter{Function: function, File: filepath.Join(s.Root, files[0])}, nil
	default:
		return nil, fmt.Errorf("both %s and %s define %s; name one as FILE.py:%[3]s", files[0], files[1], function)
	}
}
