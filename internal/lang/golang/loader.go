package golang

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
	"proofmark/internal/lang/frozen"
	"proofmark/internal/lang/golang/toolchain"
	"proofmark/internal/lang/skim"
)

const cgoCure = "move the code to be checked into a package that builds with CGO_ENABLED=0"

// unit is one package of a side.
type unit struct {
	toolchain.Package
	name    string
	module  *module
	imports []*unit
	archive *toolchain.Archive // of its sources as they are
	checked *checked           // if its types have been read
}

// loader finds the packages of one side, and freezes those of the project.
type loader struct {
	site      lang.Site
	reader    *frozen.Reader
	toolchain *toolchain.Toolchain
	tree      *frozen.Tree
	withheld  []fs.FileInfo
	omitted   []string // names in the tree

	main        *module
	installedAt string    // the main module's root in the project itself
	modules     []*module // the longest path first
	godebug     []string

	units   []*unit // each after those that it imports, so the named one is last
	loading []string
}

// setback is a problem that is on its way up as an error.
type setback struct{ lang.Problem }

func (s *setback) Error() string { return s.Reason }

func obstacle(reason, cure string) error {
	return &setback{lang.Problem{Reason: reason, Cure: cure, IsObstacle: true}}
}

// loadFile starts a tree with the named file, and loads its package.
func (l *loader) loadFile(f *frozen.File) error {
	l.main = &module{isOwn: true}
	name := f.Name
	if f.Disk != "" {
		l.main.disk = filepath.Dir(f.Disk)
		if root := l.findRoot(l.main.disk, "go.mod"); root != "" {
			inside, _ := filepath.Rel(root, f.Disk)
			l.main.disk, name = root, filepath.ToSlash(inside)
		}
	}
	if _, err := l.tree.Add(f, name); err != nil {
		return err
	}
	return l.loadTree()
}

// loadTree loads the package of the tree's first file.
func (l *loader) loadTree() error {
	l.main.path, l.main.language, l.main.isOpen = loosePath, l.toolchain.Language(), true
	if err := l.readModules(); err != nil {
		return err
	}
	named := l.tree.Files[0]
	_, err := l.loadPackage(l.main, path.Dir(named.Name), named)
	return err
}

// source is a Go file whose imports have been read.
type source struct {
	*frozen.File
	name   string // from its module's root
	header *ast.File
	places *token.FileSet
}

func newSource(f *frozen.File, name string) *source {
	s := &source{File: f, name: name, places: token.NewFileSet()}
	s.header, _ = parser.ParseFile(s.places, name, f.Content, parser.ImportsOnly|parser.SkipObjectResolution) // the compiler says what is wrong
	return s
}

// loadPackage returns nil if a folder holds no package. named is part of it whatever its build constraints say.
func (l *loader) loadPackage(m *module, folder string, named *frozen.File) (*unit, error) {
	u := &unit{module: m, Package: toolchain.Package{
		Path: path.Join(m.path, folder), Folder: path.Join(m.prefix, folder), Files: map[string]string{}, Embeds: map[string][]string{},
	}}
	sources, err := l.choose(u, folder, named)
	if len(sources) == 0 || err != nil {
		return nil, err
	}
	if err := l.open(m); err != nil {
		return nil, err
	}
	u.name, u.Language = sources[0].header.Name.Name, m.language
	l.loading = append(l.loading, u.Path)
	defer func() { l.loading = l.loading[:len(l.loading)-1] }()
	for _, s := range sources {
		if err := l.keep(m, s.name, s.File); err != nil {
			return nil, err
		}
		u.Go, u.Files[m.prefix+s.name] = append(u.Go, m.prefix+s.name), s.Content
	}
	for _, s := range sources {
		if err := l.follow(u, folder, s); err != nil {
			return nil, err
		}
	}
	l.units = append(l.units, u)
	return u, nil
}

// choose returns the Go files of a package, and gives it the assembler's.
func (l *loader) choose(u *unit, folder string, named *frozen.File) (sources []*source, err error) {
	m := u.module
	if m.path == loosePath {
		return []*source{newSource(named, named.Name)}, nil
	}
	files, _ := l.list(m, folder)
	var own *source
	if named != nil {
		own = newSource(named, named.Name)
		sources = append(sources, own)
	}
	for _, base := range files {
		name, extension := path.Join(folder, base), path.Ext(base)
		if !slices.Contains([]string{".go", ".s", ".h"}, extension) || strings.HasSuffix(base, "_test.go") ||
			own != nil && name == own.name || slices.Contains(l.omitted, m.prefix+name) || !l.isBuilt(base, "") {
			continue
		}
		f, err := l.read(m, name)
		if err != nil {
			return nil, err
		}
		if f == nil || !l.isBuilt(base, f.Content) {
			continue
		}
		if extension != ".go" {
			if u.Files[m.prefix+name] = f.Content; extension == ".s" {
				u.Assembly = append(u.Assembly, m.prefix+name)
			}
			if err := l.keep(m, name, f); err != nil {
				return nil, err
			}
			continue
		}
		s := newSource(f, name)
		isStranger := own != nil && own.header.Name.Name != s.header.Name.Name && own.header.Name.Name != "" && s.header.Name.Name != ""
		if !isStranger && !l.isSpecOfAnother(m, s, own) && (m.isOwn || !s.imports("C")) {
			sources = append(sources, s)
		}
	}
	slices.SortFunc(sources, func(a, b *source) int { return strings.Compare(a.name, b.name) })
	return sources, nil
}

func (s *source) imports(path string) bool {
	return slices.ContainsFunc(s.header.Imports, func(spec *ast.ImportSpec) bool { return spec.Path.Value == strconv.Quote(path) })
}

// isBuilt applies the build constraints in a file's name and text.
func (l *loader) isBuilt(base, content string) bool {
	context := build.Context{GOOS: l.toolchain.OS, GOARCH: l.toolchain.Arch, Compiler: "gc", ToolTags: build.Default.ToolTags}
	newest, _ := strconv.Atoi(strings.TrimPrefix(l.toolchain.Language(), "go1."))
	for minor := range newest {
		context.ReleaseTags = append(context.ReleaseTags, fmt.Sprint("go1.", minor+1))
	}
	context.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(content)), nil }
	isMatch, err := context.MatchFile(".", base)
	return isMatch || err != nil
}

// isSpecOfAnother reports whether a file is NAME_spec.go, and exports a function that a built NAME.go does.
// No build can hold both, so leaving it out hides nothing that would run.
func (l *loader) isSpecOfAnother(m *module, s, own *source) bool {
	stem, isNamedSo := strings.CutSuffix(s.name, "_spec.go")
	if !isNamedSo || !m.isOwn || m.disk == "" || strings.HasSuffix(stem, "_test") {
		return false
	}
	judged, err := l.reader.Read(filepath.Join(m.disk, stem+".go"))
	if err != nil {
		return false
	}
	isBuilt := own != nil && own.name == stem+".go" || l.isBuilt(judged.Name, judged.Content) && !newSource(judged, judged.Name).imports("C")
	return isBuilt && skim.Of(&language, s.Content).Repeats(skim.Of(&language, judged.Content))
}

// follow loads what a source imports and embeds.
func (l *loader) follow(u *unit, folder string, s *source) error {
	for _, spec := range s.header.Imports {
		imported, err := strconv.Unquote(spec.Path.Value)
		if err != nil {
			continue
		}
		if err := l.addImport(u, imported); err != nil {
			if failed := (*setback)(nil); errors.As(err, &failed) && failed.At == nil && u.module.isOwn {
				from := s.places.PositionFor(spec.Path.Pos(), false)
				failed.At = s.Position(from.Line, from.Column, from.Column+len(spec.Path.Value))
			}
			return err
		}
	}
	if s.imports("embed") {
		return l.embed(u, folder, s.Content)
	}
	return nil
}

func (l *loader) addImport(u *unit, imported string) error {
	switch {
	case imported == "unsafe" || slices.Contains(u.Standard, imported):
		return nil
	case imported == "C":
		return obstacle("it uses cgo, which proofmark does not build", cgoCure)
	case l.toolchain.IsStandard(imported):
		u.Standard = append(u.Standard, imported)
		return nil
	case slices.Contains(l.loading, imported):
		return &setback{lang.Problem{Reason: "import cycle not allowed: " + imported}}
	}
	if at := strings.LastIndex("/"+imported+"/", "/internal/"); at >= 0 && !strings.HasPrefix(u.Path+"/", imported[:at]) || at == 0 && !strings.HasPrefix(imported, u.module.path) {
		return &setback{lang.Problem{Reason: "use of internal package " + imported + " not allowed"}}
	}
	found, err := l.find(imported)
	if err == nil && !slices.Contains(u.imports, found) {
		u.imports = append(u.imports, found)
	}
	return err
}

func (l *loader) find(imported string) (*unit, error) {
	if at := slices.IndexFunc(l.units, func(u *unit) bool { return u.Path == imported }); at >= 0 {
		return l.units[at], nil
	}
	var nearest *module
	for _, m := range l.modules {
		if !strings.HasPrefix(imported+"/", m.path+"/") || !fs.ValidPath(imported) || m.path == loosePath {
			continue
		}
		if found, err := l.loadPackage(m, path.Join(".", imported[len(m.path):]), nil); found != nil || err != nil {
			return found, err
		}
		nearest = cmp.Or(nearest, m)
	}
	first, _, _ := strings.Cut(imported, "/")
	switch {
	case nearest == l.main && l.tree.Withheld != "" && l.tree.Role == verdict.RoleCandidate:
		return nil, &setback{lang.Problem{Reason: "there is no package " + imported + ", as a candidate may not use its spec"}}
	case nearest == l.main:
		return nil, &setback{lang.Problem{Reason: "its module has no package " + imported}}
	case nearest != nil:
		return nil, obstacle("it imports "+imported+", which is not installed", "run `go mod download` in its module")
	case !strings.Contains(first, ".") || !fs.ValidPath(imported):
		return nil, &setback{lang.Problem{Reason: "package " + imported + " is not in the standard library"}}
	default:
		return nil, obstacle("it imports "+imported+", which no go.mod of its requires", "add it with `go get`, and run `go mod download`")
	}
}
