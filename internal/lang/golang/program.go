package golang

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"proofmark/internal/core/ir"
	"proofmark/internal/core/value"
	"proofmark/internal/lang"
	"proofmark/internal/lang/frozen"
	"proofmark/internal/lang/golang/frontend"
	"proofmark/internal/lang/golang/toolchain"
	"proofmark/internal/sandbox"
)

// program is one side of a check.
type program struct {
	*frozen.Tree
	lang.Unequipped
	site     lang.Site
	builder  *toolchain.Builder
	subjects []*lang.Affected // of a change
	isPort   bool
	problem  *lang.Problem

	units     []*unit // each after those that it imports
	named     *unit   // nil if there is a problem
	shaper    *shaper
	functions []*function
	wanted    []string          // the functions that a worker can call, as the spec spells them
	aliases   map[string]string // see pairing
	notes     []string          // on what a reference exports and is not checked
	shared    []sharedConstant  // of a reference, with its candidate
	lacked    []*lang.Mismatch  // a reference's methods that its candidate must have
	godebug   []string          // the settings that its go.mod implies

	rewritten map[string]string // the instrumented text of each file that has one
	marks     []mark

	mutex    sync.Mutex
	found    map[string]*function
	building sync.Mutex
	programs map[bool]string // the plain worker and the instrumented one, once they are built
	written  written
}

// written is the calls that a plain worker has been built with.
type written struct {
	calls   []writtenCall
	has     map[string]bool
	imports []string
}

// Language implements lang.Program.
func (p *program) Language() *lang.Language { return &language }

// Problem implements lang.Program.
func (p *program) Problem() *lang.Problem { return p.problem }

// Loaded implements lang.Program.
func (p *program) Loaded(*lang.Worker) error { return nil }

// Line implements lang.Program.
func (p *program) Line(name string) int {
	if f := p.function(name); f != nil && f.file == p.Files[0].Name {
		return f.line
	}
	return 0
}

// executable builds a worker when it is first wanted, at no cost to the budget.
func (p *program) executable(ctx context.Context, clock *lang.Clock, instrumented bool) (string, error) {
	p.building.Lock()
	defer p.building.Unlock()
	defer func(began time.Time) { clock.Refund(time.Since(began)) }(time.Now())
	var rejection *toolchain.Rejection
	if instrumented && p.rewritten != nil && p.programs[true] == "" {
		path, err := p.link(ctx, p.rewritten)
		if p.programs[true] = path; errors.As(err, &rejection) {
			p.rewritten = nil // the search does without hints
		} else if err != nil {
			return "", err
		}
	}
	if instrumented && p.rewritten != nil {
		return p.programs[true], nil
	}
	if p.programs[false] != "" {
		return p.programs[false], nil
	}
	path, err := p.link(ctx, nil)
	if p.programs[false] = path; errors.As(err, &rejection) {
		return "", &lang.LoadError{Cause: "its worker could not be built: " + rejection.Error()}
	}
	return path, err
}

// Learn implements lang.Learner.
func (p *program) Learn(texts, setup []string) (int, error) {
	p.building.Lock()
	defer p.building.Unlock()
	for _, text := range texts {
		if p.written.has[text] {
			continue
		}
		call, err := splitCall(text)
		if err != nil {
			return 0, err
		}
		p.written.calls, p.written.has[text], p.programs[false] = append(p.written.calls, call), true, ""
	}
	for _, line := range setup {
		if !slices.Contains(p.written.imports, line) {
			p.written.imports = append(p.written.imports, line)
		}
	}
	return len(p.written.calls), nil
}

// Start implements lang.Program.
func (p *program) Start(ctx context.Context, clock *lang.Clock, instrumented bool) (*lang.Worker, error) {
	return p.start(ctx, clock, instrumented, "UTC")
}

func (p *program) start(ctx context.Context, clock *lang.Clock, instrumented bool, zone string) (*lang.Worker, error) {
	path, err := p.executable(ctx, clock, instrumented)
	if err != nil {
		return nil, err
	}
	// One thread is cheapest, but would hide what goroutines do to each other.
	threads := "GOMAXPROCS=1"
	if p.startsGoroutines() {
		threads = "GOMAXPROCS=4"
	}
	process, err := p.site.Sandbox.Start(ctx, sandbox.Job{
		Path: path, Hide: p.site.Secrets, Limits: sandbox.Limits{IsResident: true},
		Env: slices.Concat(p.site.Env, []string{threads, "TZ=" + zone, "GOGC=400", "GOMEMLIMIT=700MiB", "GOTRACEBACK=single", "GODEBUG=" + strings.Join(p.godebug, ",")}),
	})
	if err != nil {
		return nil, err
	}
	worker, err := lang.Connect(ctx, process, clock, nil)
	if err == nil {
		worker.Explain = explain
	}
	return worker, err
}

// LoadRequest implements lang.Program.
func (p *program) LoadRequest(bool) lang.Request {
	request := lang.Request{"op": value.OfStr("load")}
	if p.named == nil {
		return request
	}
	lines := make([]value.Value, len(p.marks))
	for i, m := range p.marks {
		if lines[i] = value.OfInt(0); m.file == p.Files[0].Name && m.isStatement {
			lines[i] = value.OfInt(m.line)
		}
	}
	declared, aliases, branchesOf := lang.Request{}, lang.Request{}, p.branches()
	for _, name := range p.wanted {
		spellings := []string{name}
		if p.isPort { // whose spec's spelling is not known here
			spellings = append(spellings, lang.Folded(name))
		}
		for _, spelling := range spellings {
			f := p.function(spelling)
			declared[spelling] = value.Of(value.Tuple, value.OfStr(f.name), value.OfInt(f.line), value.OfBytes(branchesOf(f).Encode()))
		}
	}
	for own, alias := range p.aliases {
		aliases[own] = value.OfStr(alias)
	}
	var files, packages []string
	for _, u := range p.units {
		if u.module.isOwn {
			packages = append(packages, u.Path)
		}
	}
	for _, f := range p.Files {
		files = append(files, f.Name)
	}
	return request.With(lang.Request{
		"package": value.OfStr(p.named.name), "files": value.OfStrs(files), "lines": value.Of(value.List, lines...),
		"declared": declared.Value(), "aliases": aliases.Value(), "packages": value.OfStrs(packages),
	})
}

// Translate implements lang.Program.
func (p *program) Translate() (lang.Translation, error) {
	if p.named == nil || len(p.named.Assembly) > 0 {
		return nil, &ir.Unsupported{Construct: "a package that is not all Go", At: ir.Position{File: p.Files[0].Path, Line: 1}}
	}
	var sources []frontend.Source
	for _, name := range p.named.Go {
		sources = append(sources, frontend.Source{Path: p.File(name).Path, Text: p.named.Files[name]})
	}
	return frontend.Translate(sources, p.named.Language)
}

var systemRefusal = lang.LazyPattern(`: (operation not permitted|permission denied|read-only file system|no such file or directory)`)

// Obstacle implements lang.Program.
func (p *program) Obstacle(raised *lang.Exception) *lang.Problem {
	const cure = "pass in what it needs as arguments, and keep files, the network and other programs out of the checked code"
	switch {
	case raised.Is(lang.Died) && systemRefusal().MatchString(raised.Message):
		return &lang.Problem{Reason: "it needs what the sandbox does not give as it is initialised: " + raised.Message, Cure: cure, IsObstacle: true}
	case raised.Denied != "":
		return &lang.Problem{Reason: "the sandbox stopped it: " + raised.Denied, Cure: cure, IsObstacle: true}
	case raised.Absent != "":
		return &lang.Problem{Reason: "it looks for a file that the sandbox does not have: " + raised.Absent, Cure: cure, IsObstacle: true}
	default:
		return nil
	}
}
