package javascript

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"proofmark/internal/core/ir"
	"proofmark/internal/core/value"
	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
	"proofmark/internal/lang/javascript/strip"
	"proofmark/internal/sandbox"
)

// Stacks, in kilobytes. A candidate has Node's own, and more where its frames hold probes. A reference has less, so
// that no candidate is refused for an overflow that the reference only just escaped.
const (
	usualStack        = 984
	instrumentedStack = 1500
	specStack         = 600
)

const heapMegabytes = 640

// program is one side.
type program struct {
	lang.Unequipped
	*snapshot
	analysis
	workspace *workspace
	subjects  []*lang.Affected
	hidden    []string

	isSpec, isPort bool
	isBare         bool // a spec that is only the candidate's declared types
	mayBeScript    bool // its top-level functions count, if it exports none
	wantsTypes     bool

	mainName  string   // of a spec's default export
	constants []string // that a spec exports
	ports     map[string]*portCall
}

func (p *program) Language() *lang.Language {
	if strip.IsTypeScript(p.units[0].path) {
		return typeScript
	}
	return javaScript
}

func (p *program) Sources() []verdict.Source {
	if p.isBare {
		return nil
	}
	return p.Tree.Sources()
}

func (p *program) Problem() *lang.Problem {
	problem := p.syntaxProblem()
	if problem != nil && p.isBare {
		return nil // the candidate's side reports it
	}
	return problem
}

func (p *program) syntaxProblem() *lang.Problem {
	for _, u := range p.units {
		if u.problem != nil {
			return u.problem
		}
	}
	return nil
}

var (
	exportsSomething = lang.LazyPattern(`\bexports\b|(?m)^\s*export\b`)
	typedComment     = lang.LazyPattern(`@(param|arg|argument|type|returns?)\s*(\w+\s*)?\{`)
)

func (p *program) isScript() bool { return !exportsSomething().MatchString(p.units[0].code) }

func (p *program) declaresTypes() bool {
	return slices.ContainsFunc(p.units, func(u *unit) bool { return strip.IsTypeScript(u.path) || typedComment().MatchString(u.code) })
}

func (p *program) packageFoldersOf(u *unit) []string {
	if p.workspace.site.Sealed {
		return packageFolders(filepath.FromSlash(rootOf(p.workspace.site)))
	}
	return packageFolders(filepath.Dir(filepath.FromSlash(p.disk.home(u.path))))
}

func (p *program) packageFolders() (folders []string) {
	seen := map[string]bool{}
	for _, u := range p.units {
		if folder := path.Dir(u.path); !seen[folder] {
			seen[folder], folders = true, append(folders, p.packageFoldersOf(u)...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(folders)))
}

func (p *program) Start(ctx context.Context, clock *lang.Clock, instrumented bool) (*lang.Worker, error) {
	return p.start(ctx, clock, instrumented, "UTC")
}

func (p *program) start(ctx context.Context, clock *lang.Clock, instrumented bool, zone string) (*lang.Worker, error) {
	w, stack := p.workspace, usualStack
	if p.isSpec {
		stack = specStack
	} else if instrumented {
		stack = instrumentedStack
	}
	job := w.job()
	job.Env = append(slices.DeleteFunc(job.Env, func(setting string) bool { return strings.HasPrefix(setting, "TZ=") }), "TZ="+zone)
	job.Args = []string{
		"--experimental-vm-modules", "--no-warnings", "--single-threaded-gc", fmt.Sprint("--stack-size=", stack), fmt.Sprint("--max-old-space-size=", heapMegabytes),
		filepath.Join(w.scripts.Path, "worker", "boot.js"),
	}
	job.Read, job.Hide, job.Env = append(job.Read, p.packageFolders()...), append(job.Hide, p.hidden...), append(job.Env, w.site.Env...)
	if w.site.Trees != nil {
		job.Env = append(job.Env, w.site.Trees.Env...)
	}
	process, err := w.site.Sandbox.Start(ctx, job)
	if err != nil {
		return nil, err
	}
	worker, err := lang.Connect(ctx, process, clock, nil)
	if err == nil {
		worker.Explain = explainExit
	}
	return worker, err
}

func explainExit(exit sandbox.Exit) string {
	if _, how, found := strings.Cut(exit.Stderr, "\nproofmark: "); found {
		how, _, _ = strings.Cut(how, "\n")
		return how
	}
	if strings.Contains(exit.Stderr, "out of memory") || strings.Contains(exit.Stderr, "invalid size error") || strings.Contains(exit.Stderr, "invalid array length") {
		return "it ran out of memory"
	}
	return ""
}

func (p *program) LoadRequest(instrumented bool) lang.Request {
	request := lang.Request{"op": value.OfStr("load"), "units": value.Of(value.List)}
	if p.isBare {
		return request
	}
	units := make([]value.Value, len(p.units))
	for i, u := range p.units {
		code, hasProbes := u.code, instrumented && p.Outlines[i] != nil
		if hasProbes {
			code = p.Outlines[i].Code
		}
		if i == 0 {
			code += p.scopeStatement()
		}
		links := lang.Request{}
		for specifier, at := range p.linksOf(u) {
			if p.units[at].format != "" {
				links[specifier] = value.OfInt(at)
			}
		}
		units[i] = lang.Request{
			"name": value.OfStr(u.file.Name), "path": value.OfStr(p.disk.home(u.path)), "format": value.OfStr(u.format), "links": links.Value(),
			"code": value.OfStr(strings.ToValidUTF8(code, "\ufffd")), "map": value.OfStr(u.sourceMap), "typed": value.OfBool(strip.IsTypeScript(u.path)), "instrumented": value.OfBool(hasProbes),
		}.Value()
	}
	lines, branches := p.places()
	request = request.With(lang.Request{
		"units": value.Of(value.List, units...), "lines": lines, "branches": branches, "last_line": value.OfInt(strings.Count(p.Files[0].Text, "\n") + 1),
		"is_spec": value.OfBool(p.isSpec), "whole_scope": value.OfBool(p.subjects != nil), "unnamed": value.OfStr(unnamedExport),
		"is_port": value.OfBool(p.isPort), "wants_others": value.OfBool(p.isSpec && p.subjects == nil),
	})
	if spec := p.workspace.spec; spec != nil {
		if len(spec.constants) > 0 {
			request["constants"], request["wants_others"] = value.OfStrs(spec.constants), value.OfBool(true)
		}
		request["main"], request["wants_intent"] = value.OfStr(spec.mainName), value.OfBool(spec.isBare)
	}
	if instrumented {
		request["sites"] = value.OfInt(p.Sites + 1)
	}
	return request
}

// scopeStatement hands the worker the top-level names that count without being exported.
func (p *program) scopeStatement() string {
	var names, entries []string
	for _, subject := range p.subjects {
		names = append(names, subject.Name)
	}
	for _, d := range p.definitions() {
		if d.IsBinding && p.mayBeScript && p.subjects == nil {
			names = append(names, d.Names[len(d.Names)-1])
		}
	}
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return !isVariable(name) }) {
		entries = append(entries, fmt.Sprintf(`%s: () => typeof %[1]s === "function" && %[1]s !== globalThis.%[1]s && %[1]s`, name))
	}
	if len(entries) == 0 {
		return ""
	}
	return "\n;__proofmarkScope({" + strings.Join(entries, ", ") + "});\n"
}

func (p *program) Loaded(*lang.Worker) error { return nil }

// Position takes a column in UTF-16 units, as V8 counts them.
func (p *program) Position(place value.Value) *verdict.Position {
	f := p.File(place.At(0).Text)
	lines, line, units := []string(nil), place.At(1).Int.Int(), place.At(2).Int.Int()
	if f != nil {
		lines = strings.Split(f.Text, "\n")
	}
	if line < 1 || line > len(lines) {
		return nil
	}
	for at, r := range lines[line-1] {
		if units == 1 {
			return f.Position(line, at+1, len(strings.TrimRight(lines[line-1], "; \t"))+1)
		}
		if units--; r > 0xFFFF {
			units--
		}
	}
	return f.Position(line, 0, 0)
}

func (p *program) Translate() (lang.Translation, error) {
	return nil, &ir.Unsupported{Construct: "the prover has no model of JavaScript's doubles and coercions, so " + p.Language().Title + " is only searched"}
}

func (p *program) Obstacle(raised *lang.Exception) *lang.Problem {
	const pureCure = "pass in what it needs as arguments; checked code gets no network, processes or project files"
	side, missing := "the "+string(p.Role), raised.Missing
	switch name, _ := splitPackage(missing); {
	case missing != "" && slices.Contains(p.withheld, missing) && p.isSpec:
		return &lang.Problem{Reason: "the spec imports the candidate, which it is to judge", Cure: "move what they share to a third file"}
	case missing != "" && slices.Contains(p.withheld, missing):
		return &lang.Problem{Reason: "the candidate imports its spec, which is kept out of its reach", Cure: "have it do the work itself"}
	case missing != "" && slices.Contains(p.broken, missing) && p.Files[0].Disk+p.Files[0].ProjectPath != "":
		return nil // it would fail anywhere
	case isRelative(missing) || path.IsAbs(missing) && !strings.Contains(missing, "/node_modules/") || p.File(missing) != nil:
		return &lang.Problem{Reason: side + " imports " + missing + ", which is not among its frozen files", Cure: "import a file of the project, by a literal relative path"}
	case path.IsAbs(missing):
		return &lang.Problem{Reason: side + " imports " + missing + ", which is not installed", Cure: "check the path, or run `npm install`"}
	case missing != "":
		return &lang.Problem{Reason: side + " imports " + missing + ", which is not installed", Cure: "run `npm install " + name + "` in the project"}
	case raised.Denied != "":
		return &lang.Problem{Reason: fmt.Sprintf("the sandbox stopped %s (%s)", side, raised.Denied), Cure: pureCure}
	case raised.Absent != "" && p.existsOutside(raised.Absent):
		return &lang.Problem{Reason: fmt.Sprintf("the sandbox hides %s from %s", raised.Absent, side), Cure: pureCure}
	default:
		return nil
	}
}

// existsOutside reports whether a file that a worker could not find would be there without the sandbox.
func (p *program) existsOutside(name string) bool {
	if p.workspace.site.Sealed { // it is not to learn which do
		return !filepath.IsLocal(name)
	}
	if !filepath.IsAbs(name) {
		name = filepath.Join(cmp.Or(p.workspace.site.Root, "."), name)
	}
	_, err := os.Lstat(name)
	return err == nil
}

// Misfit implements lang.Candidate. Any function can be called with any arguments.
func (p *program) Misfit(string) *lang.Problem { return nil }
