// Package impact finds what a change to JavaScript or TypeScript can reach. Sources are parsed, and never run.
//
// esbuild reprints each file without comments, types or layout of its own, and that text is cut into units. Names are
// resolved by their spelling alone, which errs towards more.
package impact

import (
	"cmp"
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"proofmark/internal/lang"
	"proofmark/internal/lang/reach"
)

// extensions are in the order in which an import tries them.
var extensions = []string{".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs"}

// IsSource reports whether a file is JavaScript or TypeScript.
func IsSource(file string) bool { return slices.Contains(extensions, path.Ext(file)) }

// tree is one side of a change.
type tree struct {
	*reach.Side
	reach.Request
	root     string
	files    []string          // sources and JSON
	packages map[string]string // the project's own: their folders, by name
	printer  *printer
	exports  map[string][]*reach.Unit // of the files that were cut
}

// Analyse finds the edits of a change, and the exported names that reach them.
func Analyse(ctx context.Context, request reach.Request) (*lang.Impact, error) {
	var trees []*tree
	shared := &printer{ctx: ctx, known: map[[2]string]*printed{}}
	defer shared.close()
	for _, root := range []string{request.Old, request.New} {
		t := &tree{Side: reach.NewSide(), Request: request, root: root, printer: shared, exports: map[string][]*reach.Unit{}}
		t.files = reach.Files(root, func(file string) bool { return IsSource(file) && !request.IsSpec(file) || path.Ext(file) == ".json" })
		t.readPackages()
		trees = append(trees, t)
	}
	// Cutting a file cuts its imports, and what only one side had cut would seem to be new or gone.
	for files, done := concerned(request.Changed, trees), -1; len(files) != done; {
		for _, file := range files {
			trees[0].cut(file)
			if trees[1].cut(file); ctx.Err() != nil || shared.err != nil {
				return nil, cmp.Or(ctx.Err(), shared.err)
			}
		}
		isCut := maps.Clone(trees[0].Sources)
		maps.Copy(isCut, trees[1].Sources)
		done, files = len(files), slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(files, maps.Keys(isCut)))))
	}
	for _, t := range trees {
		t.addSettings()
	}
	addFirstLooseImports(trees[0], trees[1])
	return reach.Follow(ctx, request, trees[0].Side, trees[1].Side)
}

func (t *tree) has(file string) bool {
	_, found := slices.BinarySearch(t.files, file)
	return found
}

var specifier = regexp.MustCompile("(?:from|import|require)\\s*\\(?\\s*[\"'`]([^\"'`\n$]+)")

// concerned returns the changed sources, those that name another changed file, and all that import these.
func concerned(changed []string, trees []*tree) []string {
	importers, queue := map[string][]string{}, slices.Clone(changed)
	data := slices.DeleteFunc(slices.Clone(changed), IsSource)
	for _, t := range trees {
		for _, file := range t.files {
			if !IsSource(file) {
				continue
			}
			source, _ := reach.Read(t.root, file)
			for _, match := range specifier.FindAllStringSubmatch(source, -1) {
				for _, target := range t.resolve(file, match[1]) {
					importers[target] = append(importers[target], file)
				}
			}
			if slices.ContainsFunc(data, func(name string) bool { return strings.Contains(source, path.Base(name)) }) {
				queue = append(queue, file)
			}
		}
	}
	seen := map[string]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		if file := queue[0]; !seen[file] {
			seen[file], queue = true, append(queue, importers[file]...)
		}
	}
	return slices.Sorted(maps.Keys(seen))
}

// resolve returns the project's files that an import may mean: none for an installed package, and several where only a build could tell.
func (t *tree) resolve(from, name string) []string {
	if strings.HasPrefix(name, ".") {
		joined := path.Join(path.Dir(from), name)
		if found := t.fileFor(joined); found != "" && !slices.Contains(slices.Collect(maps.Values(t.packages)), joined) {
			return []string{found}
		}
		return t.sourcesUnder(joined) // a package, or the start of a name that is made at run time
	}
	for own, folder := range t.packages {
		if name == own || strings.HasPrefix(name, own+"/") {
			return t.sourcesUnder(folder)
		}
	}
	// It may be an alias, such as @/util, #util or src/util.
	_, rest, isNested := strings.Cut(name, "/")
	if !isNested {
		if rest = strings.TrimPrefix(name, "#"); rest == name {
			return nil
		}
	}
	rest = "/" + stem(rest)
	return slices.DeleteFunc(slices.Clone(t.files), func(file string) bool {
		return !strings.HasSuffix("/"+stem(file), rest) && !strings.HasSuffix("/"+stem(file), rest+"/index")
	})
}

func stem(file string) string {
	if IsSource(file) {
		return strings.TrimSuffix(file, path.Ext(file))
	}
	return file
}

func (t *tree) fileFor(name string) string {
	if t.has(name) {
		return name
	}
	for _, start := range []string{name, stem(name), path.Join(name, "index")} {
		for _, extension := range append(slices.Clip(extensions), ".json") {
			if t.has(start + extension) {
				return start + extension
			}
		}
	}
	return ""
}

func (t *tree) sourcesUnder(folder string) []string {
	return slices.DeleteFunc(slices.Clone(t.files), func(file string) bool {
		return !IsSource(file) || t.Skip(file) || folder != "." && !strings.HasPrefix(file, folder+"/")
	})
}
