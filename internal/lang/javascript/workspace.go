package javascript

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
	"proofmark/internal/lang/frozen"
	"proofmark/internal/lang/javascript/strip"
	"proofmark/internal/sandbox"
	"proofmark/internal/scratch"
)

type workspace struct {
	site     lang.Site
	reader   *frozen.Reader
	node     *Node
	compiler *Compiler // nil unless types are wanted
	scripts  *scratch.Folder
	stripper *strip.Process // only while the sides are frozen

	candidate, spec *program
}

func open(ctx context.Context, site lang.Site, origin lang.Origin) (lang.Workspace, error) {
	if !site.Sandbox.HasWorkshops() {
		return nil, &lang.Unavailable{Reason: "JavaScript and TypeScript need the native sandbox, and do not run in a container; run proofmark on Linux"}
	}
	node, err := FindNode(ctx)
	if err != nil {
		return nil, err
	}
	w := &workspace{site: site, reader: frozen.NewReader(site), node: node}
	if w.stripper, err = strip.Start(ctx); err != nil {
		return nil, err
	}
	err = w.freeze(origin)
	if w.stripper.Close(); err != nil {
		return nil, err
	}
	if w.spec != nil {
		if problem := w.spec.syntaxProblem(); problem != nil && !problem.IsObstacle {
			return nil, &lang.UnreadableSpec{Name: problem.At.File, Problem: *problem}
		}
	}
	if w.scripts, err = unpackScripts(); err != nil {
		return nil, err
	}
	if err := w.study(ctx, origin); err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

// study decides whose types are needed, and has the sides read.
func (w *workspace) study(ctx context.Context, origin lang.Origin) (err error) {
	c, programs := w.candidate, []*program{w.candidate}
	c.isPort = origin.Spec.IsForeign
	c.mayBeScript = c.isScript() && (w.spec == nil || w.spec.isScript())
	typed := c
	if w.spec != nil {
		typed, programs = w.spec, append(programs, w.spec)
		w.spec.mayBeScript = w.spec.isScript()
	}
	if typed.wantsTypes = typed.syntaxProblem() == nil && (!c.isPort || c.declaresTypes()); typed.wantsTypes {
		folder := filepath.Dir(typed.disk.home(typed.units[0].path))
		if w.site.Sealed {
			folder = rootOf(w.site)
		}
		if w.compiler, err = FindCompiler(folder); err != nil {
			return err
		}
	}
	if err := w.analyse(ctx, programs); err != nil {
		return err
	}
	for _, p := range programs {
		if err := p.linkTypes(); err != nil {
			return err
		}
	}
	if w.spec == nil && !c.isPort {
		bare := *c
		bare.isSpec, bare.isBare, w.spec = true, true, &bare
	}
	return nil
}

func (w *workspace) freeze(origin lang.Origin) error {
	if origin.Stored != nil {
		return w.restore(origin)
	}
	var spec *frozen.File
	candidate, err := w.readEntry(origin.Candidate, origin.Subjects != nil)
	if err == nil && origin.Spec.Path != "" {
		spec, err = w.readEntry(origin.Spec, false)
	}
	if err != nil {
		return err
	}
	if w.candidate, err = w.newProgram(verdict.RoleCandidate, candidate, spec, origin); err == nil && spec != nil && !origin.Spec.IsForeign {
		w.spec, err = w.newProgram(verdict.RoleSpec, spec, candidate, origin)
	}
	return err
}

func (w *workspace) readEntry(entry lang.Entry, mayBeGone bool) (*frozen.File, error) {
	if _, inside := w.reader.TreeOf(entry.Path); mayBeGone && lang.KindAt(entry.Path) == verdict.PathAbsent {
		entry = lang.Entry{Path: inside, Text: new(string)}
	}
	return w.reader.Entry(entry)
}

func (w *workspace) newProgram(role verdict.Role, entry, other *frozen.File, origin lang.Origin) (*program, error) {
	s := &snapshot{node: w.node, stripper: w.stripper, disk: realDisk{w.site, w.reader, w.reader.BoundsOf(entry.Disk, manifestName)}, top: rootOf(w.site)}
	p := &program{workspace: w, snapshot: s, isSpec: role == verdict.RoleSpec, subjects: origin.Subjects}
	// A spec may use the code that it judges, but not as its own: nothing of it is frozen on that side.
	s.isOther = func(f *frozen.File) bool {
		return origin.Subjects == nil && other != nil && (f.Is(other) || f.ProjectPath != "" && f.ProjectPath == other.ProjectPath)
	}
	at := filepath.ToSlash(entry.Disk)
	if tree, _ := w.reader.TreeOf(entry.Disk); entry.Disk == "" {
		s.disk, at = newStoredDisk(w.site, []*frozen.File{entry}), "/"+entry.Name
	} else if tree != "" {
		s.top = filepath.ToSlash(tree)
	} else if resolved := realPath(entry.Disk); filepath.Base(resolved) == entry.Name { // Node imports from a file's real place
		at, s.top = filepath.ToSlash(resolved), filepath.ToSlash(realPath(s.top))
	}
	if other != nil && other.Disk != "" {
		p.hidden = []string{other.Disk, filepath.FromSlash(s.disk.home(filepath.ToSlash(other.Disk)))}
	}
	if err := s.freeze(role, entry, at); err != nil {
		return nil, err
	}
	if other != nil && entry.Disk == "" {
		for _, specifier := range s.broken {
			if stem(specifier) == stem(other.Name) {
				s.withheld, s.Withheld = append(s.withheld, specifier), specifier
			}
		}
	}
	return p, nil
}

func stem(name string) string {
	name = path.Base(name)
	return name[:len(name)-len(path.Ext(name))]
}

func (w *workspace) restore(origin lang.Origin) (err error) {
	if w.candidate, err = w.restoreSide(origin.Stored, verdict.RoleCandidate); err == nil && !origin.Spec.IsForeign {
		w.spec, err = w.restoreSide(origin.Stored, verdict.RoleSpec)
	}
	return err
}

func (w *workspace) restoreSide(stored *verdict.Report, role verdict.Role) (*program, error) {
	tree, err := frozen.Restore(stored, role)
	if tree == nil {
		return nil, err
	}
	s := &snapshot{node: w.node, stripper: w.stripper, disk: newStoredDisk(w.site, tree.Files), isOther: func(*frozen.File) bool { return false }}
	if tree.Withheld != "" {
		s.withheld = []string{tree.Withheld}
	}
	return &program{workspace: w, snapshot: s, isSpec: role == verdict.RoleSpec}, s.freeze(role, tree.Files[0], "/"+tree.Files[0].Name)
}

func (w *workspace) job() sandbox.Job {
	job := w.node.Job()
	job.Read, job.Hide = append(job.Read, w.scripts.Path), slices.Clone(w.site.Secrets)
	return job
}

func (w *workspace) Sides() (lang.Candidate, lang.Program) {
	if w.spec == nil {
		return w.candidate, nil
	}
	return w.candidate, w.spec
}

func (w *workspace) Runtime() string {
	if w.compiler != nil {
		return fmt.Sprintf("Node %s with TypeScript %s", w.node.Version, w.compiler.Version)
	}
	return "Node " + w.node.Version
}

func (w *workspace) Packages() map[string]string {
	var versions map[string]string
	for _, p := range []*program{w.candidate, w.spec} {
		if p == nil {
			continue
		}
		for name, importer := range p.packages {
			for _, folder := range slices.Backward(p.packageFoldersOf(importer)) {
				if version := versionIn(filepath.Join(folder, name)); version != "" {
					if versions == nil {
						versions = map[string]string{}
					}
					versions[name] = version
				}
			}
		}
	}
	return versions
}

func (w *workspace) Paths() map[string]verdict.PathKind { return w.reader.Looked }

func (w *workspace) Close() { w.scripts.Remove() }
