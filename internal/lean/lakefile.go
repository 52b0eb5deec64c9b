package lean

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// lakefile is what decides how a project's modules are found and compiled.
type lakefile struct {
	Package     target
	Libraries   []target `toml:"lean_lib"`
	Executables []target `toml:"lean_exe"`
	Require     []struct{ Name, Path string }
	PackagesDir string
}

type target struct {
	Name, SrcDir, Root         string
	Roots                      []string
	Globs                      any // one, or a list
	LeanOptions                any // a table, or a list of names and values
	MoreLeanArgs, WeakLeanArgs []string
}

// A module is one source file of the project.
type module struct {
	name, file string
	root       string   // the folder from which its name is counted
	flags      []string // for lean
	isTarget   bool     // Lake builds it even if nothing imports it
}

func (b *Base) readLakefile(ctx context.Context) (*lakefile, error) {
	text, found := b.given[tomlLakefile]
	if _, isProgram := b.given[leanLakefile]; isProgram {
		var err error
		if text, err = b.translateLakefile(ctx); err != nil {
			return nil, err
		}
	} else if !found {
		return nil, errors.New("the base has no lakefile.toml or lakefile.lean; name the root of a Lake project")
	}
	return parseLakefile(text)
}

func parseLakefile(text string) (*lakefile, error) {
	var l lakefile
	if err := cmp.Or(toml.Unmarshal([]byte(text), &l), toml.Unmarshal([]byte(text), &l.Package)); err != nil {
		return nil, fmt.Errorf("the base's lakefile cannot be read (%w); mend it until `lake build` works", err)
	}
	return &l, nil
}

// translateLakefile has Lake run the base's lakefile.lean, and say the same in TOML.
func (b *Base) translateLakefile(ctx context.Context) (string, error) {
	const translation = "translation.toml"
	job := Job{program: "lake", Args: []string{"translate-config", "toml", translation}, Files: Files{leanLakefile: b.given[leanLakefile]}}
	result, err := b.complete(ctx, job)
	if err != nil {
		return "", err
	}
	defer result.close()
	if !result.succeeded() {
		return "", fmt.Errorf("the base's lakefile.lean does not load: %s", result.complaint())
	}
	return result.read(translation, filepath.Join(b.folder.Path, translation))
}

// modules finds the files that belong to a library or an executable. As in Lake, the last one to claim a module has it.
func (l *lakefile) modules(files Files) map[string]*module {
	found := map[string]*module{}
	for _, t := range slices.Concat(l.Executables, l.Libraries) {
		root := path.Join(".", l.Package.SrcDir, t.SrcDir)
		flags := slices.Concat(l.Package.flags(), t.flags())
		for file := range files {
			name, isModule := moduleName(file, root)
			if owns, isTarget := t.claims(name); isModule && owns {
				found[name] = &module{name, file, root, flags, isTarget}
			}
		}
	}
	return found
}

func moduleName(file, root string) (string, bool) {
	inside, isInside := strings.CutPrefix(file, root+"/")
	stem, isLean := strings.CutSuffix(inside, ".lean")
	isPlain := !strings.ContainsAny(stem, ". #\"«»\\\n") && !strings.HasPrefix(stem, "-") && !strings.Contains("/"+stem+"/", "//")
	return strings.ReplaceAll(stem, "/", "."), (isInside || root == ".") && isLean && isPlain && file != leanLakefile
}

func isUnder(name, prefix string) bool { return name == prefix || strings.HasPrefix(name, prefix+".") }

func (t target) claims(name string) (owns, isTarget bool) {
	roots := t.Roots
	if roots == nil {
		roots = []string{cmp.Or(t.Root, t.Name)}
	}
	globs, isList := t.Globs.([]any)
	if !isList && t.Globs != nil {
		globs = []any{t.Globs}
	}
	for _, root := range roots {
		owns = owns || isUnder(name, unquoted(root))
		isTarget = isTarget || t.Globs == nil && name == unquoted(root)
	}
	for _, entry := range globs {
		glob := unquoted(fmt.Sprint(entry))
		all, isAll := strings.CutSuffix(glob, ".*")
		below, isBelow := strings.CutSuffix(glob, "+")
		isTarget = isTarget || name == glob || isAll && isUnder(name, all) || isBelow && strings.HasPrefix(name, below)
	}
	return owns || isTarget, isTarget
}

func (t target) flags() []string {
	return slices.Concat(optionFlags("", t.LeanOptions), t.WeakLeanArgs, t.MoreLeanArgs)
}

func optionFlags(name string, value any) (flags []string) {
	switch value := value.(type) {
	case nil:
	case []any:
		for _, entry := range value {
			if pair, ok := entry.(map[string]any); ok {
				flags = append(flags, optionFlags(fmt.Sprint(pair["name"]), pair["value"])...)
			}
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			flags = append(flags, optionFlags(strings.TrimPrefix(name+"."+key, "."), value[key])...)
		}
	default:
		flags = []string{fmt.Sprintf("-D%s=%v", name, value)}
	}
	return flags
}
