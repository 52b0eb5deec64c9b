package python

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"proofmark/internal/core/value"
	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
)

// program is one side's snapshot. It implements lang.Candidate.
type program struct {
	workspace *Workspace
	role      verdict.Role
	mode      string // of a spec: "spec", "reference" or "annotations"
	name      string // of the entry module
	entry     *file
	modules   []*module
	tree      *tree // set for one version of a change

	other        *file  // the other side's entry
	importsOther string // the name under which this side asked for it
}

func (w *Workspace) newProgram(role verdict.Role, entry *file) *program {
	p := &program{workspace: w, role: role, entry: entry}
	if role == verdict.RoleSpec {
		p.mode = "reference"
		if slices.ContainsFunc(entry.imports, func(s statement) bool { return s.level == 0 && s.module == "proofmark" }) {
			p.mode = "spec"
		}
	}
	return p
}

func (p *program) module(name string) *module {
	if at := slices.IndexFunc(p.modules, func(m *module) bool { return m.name == name }); at >= 0 {
		return p.modules[at]
	}
	return nil
}

func (p *program) files() []*file {
	files := []*file{p.entry}
	for _, m := range p.modules {
		if m.file != nil && !slices.Contains(files, m.file) {
			files = append(files, m.file)
		}
	}
	return files
}

// Sources implements lang.Program.
func (p *program) Sources() []verdict.Source {
	var sources []verdict.Source
	for _, f := range p.files() {
		if p.mode != "annotations" {
			sources = append(sources, verdict.Source{
				Role: p.role, Path: f.name, ProjectPath: f.projectPath, SHA256: verdict.Digest(f.source), Content: f.source, Text: f.text,
			})
		}
	}
	return sources
}

// Start implements lang.Program.
func (p *program) Start(ctx context.Context, clock *lang.Clock, _ bool) (*lang.Worker, error) {
	// The parser has run nothing, so it can serve as a spec's first worker, which saves starting a process.
	if parser := p.workspace.parser; parser != nil && p.role == verdict.RoleSpec && p.mode != "annotations" && p.tree == nil {
		p.workspace.parser = nil
		parser.RunOn(clock)
		return parser, nil
	}
	worker, err := p.workspace.start(ctx, p.workerRole(), p.tree, clock)
	if shared := p.workspace.sharedCode.Load(); err == nil && shared != nil {
		_, err = worker.Ask(lang.Request{"op": value.OfStr("take_code"), "code": *shared}.Value())
	}
	return worker, err
}

func (p *program) workerRole() string {
	if p.tree != nil && p.role == verdict.RoleSpec {
		return "old_worker"
	}
	return string(p.role) + "_worker"
}

// LoadRequest implements lang.Program.
func (p *program) LoadRequest(instrumented bool) lang.Request {
	w := p.workspace
	modules, homes := lang.Request{}, lang.Request{}
	for _, m := range p.modules {
		name, source, code := value.OfStr(""), "", ""
		if m.file != nil {
			name, source = m.file.workerName(), m.file.source
		}
		if m.file != nil && instrumented {
			code = m.file.code
		}
		modules[m.name] = value.Of(value.Tuple, name, value.OfBool(m.isPackage()), value.OfBytes(source), value.OfBytes(code))
	}
	for name, home := range standardHomes {
		homes[name] = value.OfStr(home)
	}
	request := lang.Request{
		"op": value.OfStr("load"), "role": value.OfStr(p.workerRole()), "mode": value.OfStr(p.mode), "entry": value.OfStr(p.name), "modules": modules.Value(),
		"packages": value.OfStrs(w.interpreter.PackageFolders()), "prefix": value.OfStr(w.interpreter.prefix), "sites": value.OfInt(0), "standard": homes.Value(),
	}
	if instrumented {
		request["sites"], request["last_line"] = value.OfInt(w.sites), value.OfInt(w.lastLine)
	}
	if w.sandbox.UsesImage() {
		request["prefix"] = value.Value{}
	}
	if p.tree != nil {
		p.addTree(request, instrumented)
	}
	return request
}

// reach returns the top-level statements that some names can lead to, going by names alone.
func (p *program) reach(names []string) (reached []*definition) {
	binding := map[string][]*definition{}
	for _, f := range p.files() {
		for i := range f.outline {
			for _, name := range f.outline[i].binds {
				binding[name] = append(binding[name], &f.outline[i])
			}
		}
	}
	names, seen := slices.Clone(names), map[*definition]bool{}
	for i := 0; i < len(names); i++ {
		for _, d := range binding[names[i]] {
			if !seen[d] {
				seen[d], reached, names = true, append(reached, d), append(names, d.uses...)
			}
		}
	}
	return reached
}

// Constants implements lang.Program.
func (p *program) Constants(functions []string) (constants []value.Value) {
	for _, d := range p.reach(functions) {
		constants = append(constants, d.constants...)
	}
	return constants
}

// Line implements lang.Program.
func (p *program) Line(function string) int {
	for _, d := range slices.Backward(p.entry.outline) {
		if d.line > 0 && d.binds[0] == function {
			return d.line
		}
	}
	return 0
}

// Statements implements lang.Candidate.
func (p *program) Statements() []int { return p.entry.statements }

// Position implements lang.Program.
func (p *program) Position(place value.Value) *verdict.Position {
	for _, f := range p.files() {
		if f.workerName().Text == place.At(0).Text {
			return f.position(place.At(1).Int.Int(), place.At(2).Int.Int(), place.At(3).Int.Int())
		}
	}
	return nil
}

// Obstacle implements lang.Program.
func (p *program) Obstacle(raised *lang.Exception) *lang.Problem {
	const pureCure = "pass in what it needs as arguments; checked code gets no network, processes or project files"
	side := "the " + string(p.role)
	if p.mode == "annotations" {
		side = "the candidate"
	}
	switch {
	case raised.Missing != "" && raised.Missing == p.importsOther:
		return &lang.Problem{Reason: side + " imports its spec, which is kept out of its reach", Cure: "have it do the work itself"}
	case raised.Missing != "" && p.tree != nil && p.role == verdict.RoleCandidate && p.tree.hadModule(raised.Missing):
		return nil
	case raised.Missing != "":
		top, _, _ := strings.Cut(raised.Missing, ".")
		return &lang.Problem{
			Reason: fmt.Sprintf("%s imports %s, which is not installed for %s", side, raised.Missing, p.workspace.interpreter.Path),
			Cure:   p.workspace.interpreter.InstallCure(top),
		}
	case raised.Denied != "":
		return &lang.Problem{Reason: fmt.Sprintf("the sandbox stopped %s (%s)", side, raised.Denied), Cure: pureCure}
	case raised.Absent != "" && p.existsOutside(raised.Absent):
		return &lang.Problem{Reason: fmt.Sprintf("the sandbox hides %s from %s", raised.Absent, side), Cure: pureCure}
	default:
		return nil
	}
}

// existsOutside reports whether a file that a worker could not find would be there without the sandbox.
func (p *program) existsOutside(path string) bool {
	if p.workspace.Sealed { // it is not to learn which do, so any outside its own folder may
		return !filepath.IsLocal(path) || slices.Contains([]string{SubmittedCode, SubmittedSpec}, filepath.Clean(path))
	}
	if p.tree != nil && !filepath.IsAbs(path) {
		_, err := os.Lstat(filepath.Join(p.tree.folder, path)) // it may expect to run in the project's root
		return err == nil
	}
	places := []string{path, filepath.Join(filepath.Dir(p.entry.path), path)}
	if filepath.IsAbs(path) {
		places[1] = filepath.Dir(path) // where it might have been about to write
	}
	return slices.ContainsFunc(places, func(place string) bool {
		_, err := os.Lstat(place)
		return err == nil && place != "/"
	})
}

// Doctests implements lang.Candidate.
func (p *program) Doctests() ([]lang.Doctest, error) {
	w, f := p.workspace, p.entry
	if !strings.Contains(f.text, ">>>") {
		return nil, nil
	}
	records, err := w.askParser(f, lang.Request{"op": value.OfStr("doctests"), "source": value.OfBytes(f.source), "file": f.workerName()})
	var doctests []lang.Doctest
	for _, record := range records.Items {
		doctest := lang.Doctest{Owner: record.Get("owner").Text, Line: record.Get("line").Int.Int()}
		if failure := record.Get("error").Text; failure != "" {
			doctest.Problem = &lang.Problem{Reason: "its doctest is malformed: " + failure, Cure: "mend the docstring"}
		}
		for _, v := range record.Get("examples").Items {
			passes := func(output string, raised bool) (bool, error) {
				answer, err := w.askParser(f, lang.Request{
					"op": value.OfStr("judge_doctest"), "example": v.At(0), "output": value.OfStr(output), "raised": value.OfBool(raised),
				})
				return answer.At(0).True(), err
			}
			doctest.Examples = append(doctest.Examples, lang.DoctestExample{Source: v.At(1).Text, Want: v.At(2).Text, Line: v.At(3).Int.Int(), Passes: passes})
		}
		doctests = append(doctests, doctest)
	}
	return doctests, err
}
