// Package change judges how a work tree differs from a git revision: by the specs and the tests of that
// revision, and by its code as the oracle for the new.
package change

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"proofmark/internal/core/value"
	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
	"proofmark/internal/lang/python"
	"proofmark/internal/lang/python/impact"
	"proofmark/internal/project"
	"proofmark/internal/project/gate"
	"proofmark/internal/project/git"
	"proofmark/internal/verify"
)

// Request is one change to judge. Of its verify.Request, the two files are not used.
type Request struct {
	verify.Request
	Folder string // the working directory, from the root; it decides which settings apply
	Base   string
	// Amended has files that count as BASE's, though they were never committed so.
	Amended  map[string]string
	Refactor bool
	Allow    []string
	verdict.Haste
	// IgnoreTrailers is for commits that the author of the change may have made.
	IgnoreTrailers bool
	Offline        bool // leaves out the gates that use the network
	// JUnit and Coverage name the results of a run of the tests that was made elsewhere.
	JUnit, Coverage string
	// EarlierFor returns the counterexamples of earlier runs on a file. It may be nil.
	EarlierFor func(file string) []verdict.Witness
}

// judge is the state of one run.
type judge struct {
	ctx context.Context
	Request
	report      *verdict.Report
	interpreter *python.Interpreter
	settings    project.Settings
	allowances  *allowances
	impact      *lang.Impact
	proposal    *Proposal // nil unless the change is one

	mutex     sync.Mutex
	compared  map[*lang.Affected]verify.Compared
	specified map[*lang.Affected]bool // a spec judges it in place of its old version
	reached   map[lang.Line]bool      // by a comparison
	tests     gate.Result
}

// Judge never changes the project. An error means that an input could not be used.
func Judge(ctx context.Context, request Request) (*verdict.Report, error) {
	report := verify.NewReport(request.Settings)
	trees, allowed, err := open(ctx, request, report)
	if err != nil {
		return nil, err
	}
	defer trees.Remove()
	request.Offline = request.Offline || wasOffline(request.Stored)
	request.Trees, request.Stored = &lang.Trees{Old: trees.Old, New: trees.New, Changed: report.Change.Files}, nil
	j := newJudge(ctx, request, report, allowed)
	if err := j.run(); err != nil {
		return nil, err
	}
	j.keepSources()
	report.Change.Allowed = j.allowances.given
	report.Notes = append(report.Notes, j.allowances.unused()...)
	report.Seconds = time.Since(report.Started).Round(time.Millisecond).Seconds()
	report.Conclude()
	return report, nil
}

func newJudge(ctx context.Context, request Request, report *verdict.Report, allowed []verdict.Allowance) *judge {
	return &judge{
		ctx: ctx, Request: request, report: report, allowances: &allowances{given: allowed, folder: request.Folder},
		compared: map[*lang.Affected]verify.Compared{}, specified: map[*lang.Affected]bool{}, reached: map[lang.Line]bool{},
	}
}

// open copies both sides: from the work tree, or from what a stored run kept of it.
func open(ctx context.Context, request Request, report *verdict.Report) (*git.Trees, []verdict.Allowance, error) {
	report.Change = &verdict.Change{Folder: request.Folder, Refactor: request.Refactor, Haste: request.Haste, Edits: []verdict.Edit{}, NotExercised: []verdict.Unexercised{}}
	if stored := request.Stored; stored != nil {
		allowed := []verdict.Allowance{}
		report.Change.Base, report.Change.Commit, report.Change.Files = stored.Change.Base, stored.Change.Commit, stored.Change.Files
		for _, each := range stored.Change.Allowed {
			allowed = append(allowed, verdict.Allowance{Name: each.Name, Commit: each.Commit, Covers: []string{}})
		}
		trees, err := rebuild(ctx, request.Root, stored)
		return trees, allowed, err
	}
	found, err := git.OpenAmended(ctx, request.Root, request.Base, request.Amended)
	if err != nil {
		return nil, nil, err
	}
	report.Change.Base, report.Change.Commit, report.Change.Files = found.Base, found.Commit, append([]string{}, found.Files...)
	for _, submodule := range found.Submodules {
		report.Notes = append(report.Notes, "the submodule "+submodule+" is at another commit; both versions ran with it as it is now")
	}
	for _, file := range slices.Sorted(maps.Keys(request.Amended)) {
		report.Notes = append(report.Notes, "BASE was taken to hold "+file+" as the user had left it, uncommitted")
		report.Change.NotKept = append(report.Change.NotKept, file)
	}
	trees, err := found.Copy(ctx)
	return trees, request.allowed(found.Allowances), err
}

func (j *judge) run() (err error) {
	if err := j.readSettings(); err != nil {
		return err
	}
	if j.Sandbox == nil {
		return nil // the caller says why
	}
	if j.interpreter, err = python.FindFor(j.ctx, j.Sandbox, j.Python, j.Root); err != nil {
		return err
	}
	j.report.Sandbox, j.report.Runtime = j.Sandbox.Name(), j.interpreter.Runtime(j.Sandbox)
	j.progress("reading the change")
	j.impact, err = impact.Analyse(j.ctx, impact.Request{
		Interpreter: j.interpreter, Sandbox: j.Sandbox, Old: j.Trees.Old, New: j.Trees.New, Changed: j.Trees.Changed,
		Roots: j.interpreter.SourceRoots(j.Root), Skip: j.isNoSubject,
	})
	if err != nil {
		return err
	}
	j.Trees.Roots = j.impact.Roots
	j.narrow()
	j.allowances.apply(j.impact)
	j.admitProposal()
	for _, edit := range j.impact.Edits {
		place := cmp.Or(edit.Old, edit.New)
		top, _, _ := strings.Cut(place.Name, ".")
		j.Trees.Edited = append(j.Trees.Edited, place.File+":"+top)
	}
	for _, spec := range slices.Concat(filesThat(j.isSpec, j.Trees.Old), filesThat(j.isSpec, j.Trees.New)) {
		j.Secrets = append(slices.Clip(j.Secrets), filepath.Join(j.Root, spec), filepath.Join(j.Trees.New, spec))
	}

	suite, recording, err := j.beginTests()
	if err != nil {
		return err
	}
	var testing sync.WaitGroup
	var testsErr error
	if suite != nil {
		testing.Go(func() { j.tests, testsErr = suite.Judge(j.ctx) })
	}
	if err = j.checkSpecs(); err == nil {
		err = j.compareAll(recording)
	}
	j.progress("running the tests on the new code")
	if testing.Wait(); err != nil || testsErr != nil {
		return cmp.Or(err, testsErr)
	}
	j.conclude()
	return j.judgeStatically()
}

func (j *judge) progress(what string) {
	if j.Progress != nil {
		j.Progress(verify.Progress{Subject: what})
	}
}

// IsTooling reports whether a Python file, named from the root, configures the build or the docs.
func IsTooling(file string) bool {
	return slices.Contains([]string{"setup.py", "noxfile.py", "docs/conf.py", "doc/conf.py", "docs/source/conf.py"}, file)
}

// isNoSubject reports whether a file is part of the judge or of the build, or is left out.
func (j *judge) isNoSubject(file string) bool {
	return IsTooling(file) || gate.IsTestFile(file) || j.settings.Excludes(file) || j.isSpec(file)
}

// beginTests runs BASE's tests on BASE's code, and returns how they called what the change reaches.
func (j *judge) beginTests() (*gate.Gate, value.Value, error) {
	request := gate.Request{
		Root: j.Root, Old: j.Trees.Old, New: j.Trees.New, Changed: j.Trees.Changed, Roots: j.Trees.Roots,
		Interpreter: j.interpreter, Sandbox: j.Sandbox, Secrets: j.Secrets, Env: j.Trees.Env,
		Timeout: cmp.Or(j.settings.TestsTimeout, project.DefaultTestsTimeout), Allows: j.allowances.allowsTest,
		JUnit: j.JUnit, Coverage: j.Coverage, BaseIsWrong: j.proposal != nil,
	}
	if j.JUnit == "" && !slices.ContainsFunc(j.Trees.Changed, j.mayMatterToTests) {
		return nil, value.Value{}, nil
	}
	for _, edit := range j.impact.Edits {
		request.Lines = append(request.Lines, edit.Lines...)
	}
	for _, subject := range j.impact.Subjects {
		if file := cmp.Or(subject.New, subject.Old).File; !slices.Contains(request.Doctests, file) {
			request.Doctests = append(request.Doctests, file)
		}
	}
	for _, file := range j.impact.Reworded { // it may be a doctest that changed
		if !slices.Contains(request.Doctests, file) {
			request.Doctests = append(request.Doctests, file)
		}
	}
	if len(j.impact.Subjects) > 0 {
		request.Plugin, request.PluginInput = python.Recorder(j.impact.Subjects, filesThat(gate.IsTestFile, j.Trees.Old), j.Trees.Changed)
	}
	if j.TestSeconds > 0 {
		request.Within, request.Reaching = time.Duration(j.TestSeconds*float64(time.Second)), j.namesReached()
	}
	j.progress("running the tests on " + j.report.Change.Base)
	suite, err := gate.Begin(j.ctx, request)
	if err != nil {
		return nil, value.Value{}, err
	}
	recording, _ := value.Encoded(suite.Recorded()).Decode() // with none, types come from elsewhere
	return suite, recording, nil
}

func (j *judge) mayMatterToTests(file string) bool {
	isProse := slices.Contains([]string{".md", ".rst"}, filepath.Ext(file))
	return gate.IsTestFile(file) || !isProse && !j.settings.Excludes(file)
}

// filesThat lists the Python files of a tree that meet a test.
func filesThat(meet func(file string) bool, tree string) (files []string) {
	_ = fs.WalkDir(os.DirFS(tree), ".", func(file string, _ fs.DirEntry, _ error) error { // it is our own copy
		if filepath.Ext(file) == ".py" && meet(file) {
			files = append(files, file)
		}
		return nil
	})
	return files
}

// read returns a regular file of a tree. A link that leads out of the tree is not followed.
func read(tree, file string) (content string, exists bool) {
	root, err := os.OpenRoot(tree)
	if err != nil {
		return "", false
	}
	defer root.Close()
	data, err := root.ReadFile(file)
	return string(data), err == nil
}

func exists(tree, file string) bool {
	_, err := os.Lstat(filepath.Join(tree, file))
	return !errors.Is(err, fs.ErrNotExist)
}

func (j *judge) add(claims ...verdict.Claim) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	j.report.Claims = append(j.report.Claims, claims...)
}
