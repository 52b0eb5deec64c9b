package golang

import (
	"cmp"
	"context"
	"errors"
	"go/token"
	"go/types"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
	"proofmark/internal/lang/frozen"
	"proofmark/internal/lang/golang/toolchain"
)

// maxOmitted is how many files a spec's package may lose for needing the candidate's.
const maxOmitted = 50

// openSide freezes one side, compiles it as it is, and reads its types. What is wrong with its sources becomes its problem.
func (w *workspace) openSide(ctx context.Context, role verdict.Role, own, other lang.Entry) (*program, error) {
	builder, err := w.toolchain.NewBuilder(w.site.Sandbox)
	if err != nil {
		return nil, err
	}
	w.builders = append(w.builders, builder)
	p := w.newProgram(builder)
	for omitted := []string(nil); ; {
		l := &loader{site: w.site, reader: w.reader, toolchain: w.toolchain, tree: &frozen.Tree{Role: role}, omitted: omitted}
		err := w.load(l, own, other)
		if p.Tree, p.units, p.godebug = l.tree, l.units, l.godebug; err == nil {
			err = p.compile(ctx)
		}
		var failed *setback
		if !errors.As(err, &failed) {
			return p, err
		}
		// The rest of a spec's package may use what only the candidate's file declares.
		if name := p.needyFile(failed); name != "" && role == verdict.RoleSpec && l.tree.Withheld != "" && len(omitted) < maxOmitted && w.origin.Stored == nil {
			omitted = append(omitted, name)
			continue
		}
		p.problem, p.named, p.units = &failed.Problem, nil, nil
		return p, nil
	}
}

func (w *workspace) newProgram(builder *toolchain.Builder) *program {
	return &program{
		site: w.site, builder: builder, subjects: w.origin.Subjects, isPort: w.origin.Spec.IsForeign,
		aliases: map[string]string{}, found: map[string]*function{}, programs: map[bool]string{}, written: written{has: map[string]bool{}},
	}
}

func (w *workspace) load(l *loader, own, other lang.Entry) error {
	if stored := w.origin.Stored; stored != nil {
		tree, err := frozen.Restore(stored, l.tree.Role)
		if err != nil || tree == nil {
			return cmp.Or(err, errors.New("the stored run has no spec; do not trust that run"))
		}
		l.tree, l.main = tree, &module{isOwn: true}
		return l.loadTree()
	}
	if w.origin.Subjects != nil {
		own = w.standIn(l, own)
	} else if other.Path != "" && other.Text == nil {
		l.withhold(other.Path)
	}
	f, err := w.reader.Entry(own)
	if err != nil {
		return err
	}
	return l.loadFile(f)
}

// standIn returns another file of the package in place of one that a change removed, or an empty one if the whole package is gone.
func (w *workspace) standIn(l *loader, entry lang.Entry) lang.Entry {
	if entry.Text != nil || w.reader.Look(entry.Path) == verdict.PathFile {
		return entry
	}
	folder := filepath.Dir(entry.Path)
	names, _ := l.list(&module{disk: folder, isOwn: true}, ".")
	for _, name := range names {
		if filepath.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			continue
		}
		if f, err := w.reader.Read(filepath.Join(folder, name)); err == nil && l.isBuilt(name, f.Content) {
			return lang.Entry{Path: f.Disk}
		}
	}
	_, inside := w.reader.TreeOf(entry.Path)
	return lang.Entry{Path: cmp.Or(inside, entry.Path), Text: new("package gone\n")}
}

func (p *program) needyFile(failed *setback) string {
	at := slices.IndexFunc(p.Files, func(f *frozen.File) bool { return failed.At != nil && f.Path == failed.At.File })
	if at < 1 || !strings.Contains(failed.Reason, "undefined") || path.Dir(p.Files[at].Name) != path.Dir(p.Files[0].Name) {
		return ""
	}
	return p.Files[at].Name
}

func (p *program) compile(ctx context.Context) error {
	standard := embeddedPackage(workerPath, "worker").Standard
	for _, u := range p.units {
		standard = append(standard, u.Standard...)
	}
	slices.Sort(standard)
	archives, err := p.builder.Standard(ctx, slices.Compact(standard))
	if err != nil {
		return err
	}
	for _, u := range p.units {
		for _, imported := range u.imports {
			u.Imports = append(u.Imports, imported.archive)
		}
		u.archive, err = p.builder.Compile(ctx, &u.Package)
		if rejection := (*toolchain.Rejection)(nil); errors.As(err, &rejection) {
			return p.blame(u, rejection)
		} else if err != nil {
			return err
		}
		archives[u.Path] = u.archive.File
	}
	p.named = p.units[len(p.units)-1]
	reader := &importer{places: token.NewFileSet(), archives: archives, packages: map[string]*types.Package{}}
	watched := p.watched()
	for _, u := range watched {
		if u.checked, err = reader.check(u); err != nil && u == p.named {
			return obstacle("proofmark cannot read its types: "+err.Error(), "update proofmark, or keep to an older version of the language")
		}
	}
	p.declareFunctions()
	p.instrument(watched)
	return nil
}

var complaint = lang.LazyPattern(`(?m)^.*?` + toolchain.SourceFolder + `(.+?):(\d+)(?::(\d+))?: (.*(?:\n\t.*)*)`)

// blame turns the compiler's first complaint into a problem.
func (p *program) blame(u *unit, rejection *toolchain.Rejection) error {
	if rejection.IsLimit {
		return obstacle(rejection.Error(), "split or simplify the package "+u.Path)
	}
	if !u.module.isOwn {
		return obstacle("the package "+u.Path+" does not build without cgo, or with this toolchain: "+rejection.Error(), cgoCure)
	}
	failed := &setback{lang.Problem{Reason: rejection.Error()}}
	if parts := complaint().FindStringSubmatch(rejection.Output); parts != nil && p.File(parts[1]) != nil {
		line, _ := strconv.Atoi(parts[2])
		column, _ := strconv.Atoi(parts[3])
		failed.Reason = strings.NewReplacer("\n\t", "; ", toolchain.SourceFolder, "").Replace(parts[4])
		failed.At = p.File(parts[1]).Position(line, column, column)
	}
	return failed
}
