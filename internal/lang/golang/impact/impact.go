// Package impact finds what a change to Go code can reach. Sources are parsed, and never built or run.
//
// Names are resolved by syntax alone, which errs towards more: a call of x.M may be of any method M that its package can see.
package impact

import (
	"context"
	"go/ast"
	"go/token"
	"maps"
	"path"
	"slices"
	"strings"

	"proofmark/internal/lang"
	"proofmark/internal/lang/reach"
)

// IsSource reports whether the go command would take a file for a part of some package.
func IsSource(file string) bool {
	return path.Ext(file) == ".go" && !isUnder(file, "testdata", "node_modules", "vendor")
}

func isUnder(file string, folders ...string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(name string) bool { return slices.Contains(folders, name) })
}

// IsSetting reports whether a file says how Go code is built, or is a part of a vendored module.
func IsSetting(file string) bool {
	if isUnder(file, "vendor") {
		return (path.Ext(file) == ".go" || path.Base(file) == "modules.txt") && !isUnder(file, "testdata")
	}
	return slices.Contains([]string{"go.mod", "go.sum", "go.work", "go.work.sum"}, path.Base(file)) && IsSource(file+".go")
}

// IsTest reports whether a file holds tests.
func IsTest(file string) bool { return strings.HasSuffix(file, "_test.go") }

// otherSources are the extensions of what else the go command compiles or links into a package.
var otherSources = []string{".s", ".S", ".c", ".h", ".cc", ".cpp", ".hpp", ".m", ".f", ".syso"}

// IsOtherSource reports whether a file is assembly or the like, if Go files lie beside it.
func IsOtherSource(file string) bool { return slices.Contains(otherSources, path.Ext(file)) }

// tree is one side of a change.
type tree struct {
	*reach.Side
	reach.Request
	root     string
	modules  map[string]*module // by folder
	packages map[string]*pkg    // by id
	imported map[string]*pkg    // by import path
	// dispatched are the names of the methods that some interface has, so that they can be called without being named.
	dispatched map[string]bool
}

// pkg is the files of a folder that share a package clause or, outside any module, one file with its tests.
type pkg struct {
	id, folder, name, importPath string
	module                       *module
	files                        []*file
	variables, methods           map[string]bool
	functions, types             map[string]bool
	visible                      map[*pkg]bool       // itself and all that it imports, however indirectly
	meanings                     map[string][]string // the methods that a selector may stand for
	aliases                      map[string]alias
}

// Analyse finds the edits of a change, and the exported names that reach them.
func Analyse(ctx context.Context, request reach.Request) (*lang.Impact, error) {
	parser := &sourceParser{positions: token.NewFileSet(), parsed: map[[2]string]*file{}}
	var sides []*reach.Side
	trees := []*tree{readTree(request, request.Old, parser), readTree(request, request.New, parser)}
	wanted := concerned(request.Changed, trees)
	for _, t := range trees {
		for _, id := range slices.Sorted(maps.Keys(t.packages)) {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			if wanted[id] {
				t.cut(t.packages[id])
			}
		}
		t.addSettings()
		sides = append(sides, t.Side)
	}
	return reach.Follow(ctx, request, sides[0], sides[1])
}

func readTree(request reach.Request, root string, parser *sourceParser) *tree {
	t := &tree{
		Side: reach.NewSide(), Request: request, root: root,
		packages: map[string]*pkg{}, imported: map[string]*pkg{}, dispatched: map[string]bool{},
	}
	for name := range strings.FieldsSeq(standardMethods) {
		t.dispatched[name] = true
	}
	files := reach.Files(root, func(name string) bool { return IsSource(name) || IsSetting(name) })
	t.modules = readModules(root, files)
	for _, name := range files {
		if !IsSource(name) || request.IsSpec(name) {
			continue
		}
		source, _ := reach.Read(root, name)
		f := parser.parse(name, source)
		if t.Sources[name] = true; f.problem != nil {
			t.Broken[name] = *f.problem
			continue
		}
		t.packageOf(f).add(f)
		maps.Copy(t.dispatched, f.dispatched)
	}
	return t
}

// standardMethods are those that the standard library and common codecs call through their own interfaces.
const standardMethods = `String GoString Format Error Unwrap Is As Len Less Swap Push Pop Read Write Close Seek ReadAt WriteAt ReadFrom WriteTo
	ReadByte WriteByte ReadRune WriteString Flush Scan Value Set Get ServeHTTP RoundTrip Open Stat ReadDir LogValue Sum Reset Lock Unlock IsZero
	MarshalJSON UnmarshalJSON MarshalText UnmarshalText MarshalBinary UnmarshalBinary MarshalXML UnmarshalXML MarshalYAML UnmarshalYAML GobEncode GobDecode`

func (t *tree) packageOf(f *file) *pkg {
	folder, name := path.Dir(f.path), f.syntax.Name.Name
	module := moduleOf(t.modules, folder)
	id := folder + ":" + name
	if module == nil {
		id = strings.TrimSuffix(strings.TrimSuffix(f.path, ".go"), "_test") + ":" + name
	} else if f.isIgnored {
		id = f.path + ":" + name
	}
	p := t.packages[id]
	if p != nil {
		return p
	}
	p = &pkg{
		id: id, folder: folder, name: name, module: module, aliases: map[string]alias{},
		variables: map[string]bool{}, methods: map[string]bool{}, functions: map[string]bool{}, types: map[string]bool{},
	}
	if t.packages[id] = p; module != nil && !f.isIgnored {
		p.importPath = module.importPathOf(folder)
		if name != "main" && !strings.HasSuffix(name, "_test") {
			t.imported[p.importPath] = p
		}
	}
	return p
}

func (p *pkg) add(f *file) {
	p.files = append(p.files, f)
	for _, declaration := range f.syntax.Decls {
		if function, isFunction := declaration.(*ast.FuncDecl); isFunction && function.Recv != nil {
			p.methods[function.Name.Name] = true
		} else if isFunction {
			p.functions[function.Name.Name] = true
		}
		general, isGeneral := declaration.(*ast.GenDecl)
		for i := 0; isGeneral && i < len(general.Specs); i++ {
			if spec, isValue := general.Specs[i].(*ast.ValueSpec); isValue && general.Tok == token.VAR {
				for _, name := range spec.Names {
					p.variables[name.Name] = true
				}
			} else if spec, isType := general.Specs[i].(*ast.TypeSpec); isType {
				if p.types[spec.Name.Name] = true; spec.Assign.IsValid() && spec.TypeParams == nil {
					p.aliases[spec.Name.Name] = alias{f, spec.Type}
				}
			}
		}
	}
}

// see adds a package and its imports to those whose values another may meet.
func (t *tree) see(p *pkg, visible map[*pkg]bool) {
	if p == nil || visible[p] {
		return
	}
	visible[p] = true
	for _, f := range p.files {
		for _, spec := range f.syntax.Imports {
			t.see(t.imported[importPathOf(spec)], visible)
		}
	}
}

// concerned returns the packages that could hold or read a changed file, those that import them, and all that any of these import.
// The last are there since a change may write to their variables.
func concerned(changed []string, trees []*tree) map[string]bool {
	wanted := map[string]bool{}
	importers, imports := map[string][]string{}, map[string][]string{}
	var queue []string
	for _, t := range trees {
		for id, p := range t.packages {
			for _, f := range p.files {
				for _, spec := range f.syntax.Imports {
					if used := t.imported[importPathOf(spec)]; used != nil {
						importers[used.id], imports[id] = append(importers[used.id], id), append(imports[id], used.id)
					}
				}
			}
			if slices.ContainsFunc(changed, p.mayDependOn) {
				queue = append(queue, id)
			}
		}
	}
	for _, edges := range []map[string][]string{importers, imports} {
		seen := map[string]bool{}
		for ; len(queue) > 0; queue = queue[1:] {
			if id := queue[0]; !seen[id] {
				seen[id], wanted[id], queue = true, true, append(queue, edges[id]...)
			}
		}
		queue = slices.Collect(maps.Keys(wanted))
	}
	return wanted
}

func (p *pkg) mayDependOn(changed string) bool {
	if IsSource(changed) {
		return path.Dir(changed) == p.folder
	}
	return IsSetting(changed) || p.folder == "." || strings.HasPrefix(changed, p.folder+"/") ||
		slices.ContainsFunc(p.files, func(f *file) bool { return strings.Contains(f.source, path.Base(changed)) })
}
