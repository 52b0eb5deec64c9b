package service

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang/languages"
	"proofmark/internal/lang/python"
	"proofmark/internal/lang/skim"
	"proofmark/internal/ledger"
	"proofmark/internal/project"
	"proofmark/internal/project/gate"
	"proofmark/internal/project/git"
	"proofmark/internal/project/static"
	"proofmark/internal/sandbox"
	"proofmark/internal/verify"
)

// ProjectCheck asks for every spec and gate of a project.
type ProjectCheck struct {
	Project  project.Settings
	Settings verdict.Settings
	Afresh   bool // take no verdict from the ledger
	Options
}

// projectRun is the state of one.
type projectRun struct {
	*Service
	ProjectCheck
	ctx         context.Context
	box         *sandbox.Sandbox
	interpreter *python.Interpreter // nil only in a project that has no Python
	parts       []*part
	environment string // see describeEnvironment
}

// part is one file with its spec.
type part struct {
	project.Pair
	settings verdict.Settings
	ledger.Wanted
	report   *verdict.Report
	unusable error
}

// CheckProject records the check of each file as a run of its own, and then one that sums them up with the gates.
func (s *Service) CheckProject(ctx context.Context, check ProjectCheck) (*verdict.Report, error) {
	report := verify.NewReport(check.Settings)
	listing, err := git.List(ctx, s.Root)
	if err != nil {
		return nil, err
	}
	r := &projectRun{Service: s, ProjectCheck: check, ctx: ctx}
	if r.box, err = s.OpenSandbox(ctx, check.Options); ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		report = verify.Unattempted(verify.Request{Settings: check.Settings}, err.Error())
		report.Claims[0].Subject = "the project"
	} else if err := r.judgeAll(report, listing); err != nil {
		return nil, err
	}
	report.Project = cmp.Or(report.Project, &verdict.Project{Parts: []verdict.Part{}})
	report.Tools["proofmark"] = s.Version
	report.Seconds = time.Since(report.Started).Round(time.Millisecond).Seconds()
	if report.Conclude(); report.Ledger != nil { // it could not be read
		return report, nil
	}
	return report, s.record(ctx, report, check.Options)
}

func (r *projectRun) judgeAll(report *verdict.Report, listing *git.Listing) (err error) {
	here := &project.Project{Root: r.Root, Settings: r.Project}
	files, notes := here.Governed(listing.Files)
	report.Notes = append(report.Notes, notes...)
	if r.interpreter, err = python.FindFor(r.ctx, r.box, r.Python, r.Root); err != nil && (r.Python != "" || needsPython(files...)) {
		return err
	}
	specs := here.Specs(files)
	for _, pair := range specs.Pairs {
		p := &part{Pair: pair, settings: r.Settings}
		if relative, absolute, isSet := r.Project.Tolerance(pair.File); isSet {
			p.settings.RelTol, p.settings.AbsTol = relative, absolute
		}
		r.parts = append(r.parts, p)
	}
	if err := r.recall(); err != nil {
		// A ledger that cannot be read may be damaged, so it is not written either.
		report.Ledger, r.NoLedger = &verdict.Recording{Reason: err.Error()}, true
	}
	var gates static.Result
	var gatesErr error
	var gating sync.WaitGroup
	gating.Go(func() { gates, gatesErr = r.runGates(listing, files) })
	r.checkParts()
	if gating.Wait(); r.ctx.Err() != nil || gatesErr != nil {
		return cmp.Or(r.ctx.Err(), gatesErr)
	}

	if report.Sandbox = r.box.Name(); needsPython(files...) || r.interpreter != nil && len(r.parts) == 0 {
		report.Runtime = r.interpreter.Runtime(r.box)
	}
	sumUp(report, r.parts)
	for _, spec := range specs.Orphans {
		report.Claims = append(report.Claims, faultySpec(spec,
			"has no "+filepath.Base(project.JudgedBy(spec, r.Root))+" beside it to judge", "move it beside its file, or remove it"))
	}
	for _, spec := range specs.PassedOver {
		report.Notes = append(report.Notes, spec+" was not taken for a reference, since "+project.JudgedBy(spec, r.Root)+
			" exports none of its functions; if it is one, give it the line `"+skim.Marker+"`")
	}
	if len(specs.Pairs) == 0 {
		report.Notes = append(report.Notes, noSpecs(files))
	}
	report.Claims, report.Notes = append(report.Claims, gates.Claims...), append(report.Notes, gates.Notes...)
	maps.Copy(report.Tools, gates.Tools)
	r.keepFilesOf(report, gates.Claims)
	return nil
}

func noSpecs(files []string) string {
	at := slices.IndexFunc(files, func(file string) bool { return languages.Known(file) != nil && !project.IsSetAside(file) })
	if at >= 0 && !needsPython(files...) {
		extension := filepath.Ext(files[at])
		return "the project has no NAME_spec" + extension + " or NAME_spec.py beside a NAME" + extension + "; write one, or use `proofmark diff`, which needs none"
	}
	return "the project has no NAME_spec.py beside a NAME.py; `proofmark init FUNCTION` starts one, and `proofmark diff` needs none"
}

// keepFilesOf adds to the sources the files in which gates found something, so that its line can be shown.
func (r *projectRun) keepFilesOf(report *verdict.Report, claims []verdict.Claim) {
	for _, claim := range claims {
		isKept := func(source verdict.Source) bool { return source.Path == claim.File }
		path := filepath.Join(r.Root, claim.File)
		info, err := os.Lstat(path)
		if err != nil || !info.Mode().IsRegular() || info.Size() > python.MaxSourceBytes || languages.Known(path) == nil ||
			!filepath.IsLocal(claim.File) || slices.ContainsFunc(report.Sources, isKept) {
			continue
		}
		if content, err := os.ReadFile(path); err == nil {
			source := verdict.Source{Role: verdict.RoleCandidate, Path: claim.File, ProjectPath: claim.File, SHA256: verdict.Digest(string(content))}
			source.Fill(string(content))
			report.Sources = append(report.Sources, source)
		}
	}
}

// checkParts runs those that the ledger had no verdict for, on all cores.
func (r *projectRun) checkParts() {
	var running sync.WaitGroup
	var done atomic.Int64
	var telling sync.Mutex
	turns := make(chan struct{}, runtime.GOMAXPROCS(0))
	for _, p := range r.parts {
		if p.report = p.Run; p.Run != nil || r.ctx.Err() != nil {
			done.Add(1)
			continue
		}
		turns <- struct{}{}
		running.Go(func() {
			defer func() { done.Add(1); <-turns }()
			p.report, p.unusable = r.checkPart(p, func(progress verify.Progress) {
				if r.Progress != nil {
					telling.Lock()
					defer telling.Unlock()
					progress.Fraction = float64(done.Load()) / float64(len(r.parts))
					r.Progress(progress)
				}
			})
		})
	}
	running.Wait()
}

func (r *projectRun) checkPart(p *part, progress func(verify.Progress)) (*verdict.Report, error) {
	report, err := verify.Check(r.ctx, verify.Request{
		Candidate: filepath.Join(r.Root, p.File), Spec: filepath.Join(r.Root, p.Pair.Spec), Root: r.Root, InProject: true,
		Python: r.Python, Sandbox: r.box, Secrets: r.secrets(), Env: r.Project.Env, Settings: p.settings, Earlier: p.Earlier, Progress: progress,
	})
	if err != nil {
		return nil, err
	}
	report.Tools["proofmark"] = r.Version
	r.setBasis(p, report)
	return report, r.record(r.ctx, report, r.Options)
}

func (r *projectRun) runGates(listing *git.Listing, files []string) (static.Result, error) {
	result, err := static.Judge(r.ctx, static.Request{
		Root: r.Root, New: r.Root, Files: files, Settings: r.Project, Interpreter: r.interpreter, Sandbox: r.box, Secrets: r.secrets(),
	})
	if err != nil || !r.Project.Runs(project.GateTests) {
		return result, err
	}
	trees, err := listing.Copy()
	if err != nil {
		return result, err
	}
	defer trees.Remove()
	roots := []string{"src"}
	if r.interpreter != nil {
		roots = append(r.interpreter.SourceRoots(r.Root), roots...)
	}
	tests, err := gate.RunAll(r.ctx, gate.Request{
		Root: r.Root, Old: trees.Old, New: trees.New, Roots: roots,
		Interpreter: r.interpreter, Sandbox: r.box, Secrets: r.secrets(), Env: r.Project.Env, Timeout: r.Project.TestsTimeout,
	})
	result.Claims, result.Notes = append(result.Claims, tests.Claims...), append(result.Notes, tests.Notes...)
	return result, err
}

// sumUp gives a report the claims and the sources of its parts.
func sumUp(report *verdict.Report, parts []*part) {
	report.Project = &verdict.Project{Parts: []verdict.Part{}}
	isKept := map[[2]string]bool{}
	for _, p := range parts {
		summary := verdict.Part{File: p.File, Spec: p.Pair.Spec, Status: verdict.Unresolved, Reused: p.Run != nil}
		if p.report == nil { // one spec that does not parse is no reason to keep the rest back
			report.Claims = append(report.Claims, faultySpec(summary.Spec, p.unusable.Error(), ""))
			report.Project.Parts = append(report.Project.Parts, summary)
			continue
		}
		if summary.Status = p.report.Status; summary.Reused || p.report.Ledger.Recorded {
			summary.Run = p.report.ID
		}
		report.Project.Parts, report.Claims = append(report.Project.Parts, summary), append(report.Claims, p.report.Claims...)
		if len(p.report.Claims) == 0 {
			report.Claims = append(report.Claims, faultySpec(summary.Spec, "names nothing to check", "give it a function"))
		}
		for _, note := range p.report.Notes {
			report.Notes = append(report.Notes, p.File+": "+note)
		}
		for _, source := range p.report.Sources {
			if key := [2]string{source.Path, source.SHA256}; !isKept[key] {
				isKept[key], report.Sources = true, append(report.Sources, source)
			}
		}
		if report.Packages == nil && p.report.Packages != nil {
			report.Packages = map[string]string{}
		}
		maps.Copy(report.Packages, p.report.Packages)
		report.Runtime = withRuntime(report.Runtime, p.report.Runtime)
		maps.Copy(report.Tools, p.report.Tools)
	}
}

// withRuntime names each toolchain once.
func withRuntime(known, more string) string {
	var all []string
	for each := range strings.SplitSeq(known+", "+more, ", ") {
		if each != "" && !slices.Contains(all, each) {
			all = append(all, each)
		}
	}
	return strings.Join(all, ", ")
}

func faultySpec(spec, reason, cure string) verdict.Claim {
	return verdict.Claim{
		Subject: spec, File: spec, Name: string(verdict.KindSpec), Kind: verdict.KindSpec, Method: verdict.Static,
		Status: verdict.Unresolved, Reason: reason, Cure: cure,
	}
}
