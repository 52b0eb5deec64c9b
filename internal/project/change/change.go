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

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
	"proofmark/internal/lang/python"
	"proofmark/internal/lang/reach"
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
	interpreter *python.Interpreter // nil if the change does not concern Python
	settings    project.Settings
	allowances  *allowances
	files       func() []string // of both trees
	parts       []*part
	impact      *lang.Impact // of all the parts
	proposal    *Proposal    // nil unless the change is one

	mutex     sync.Mutex
	compared  map[*lang.Affected]verify.Compared
	specified map[*lang.Affected]bool // a spec judges it in place of its old version
	reached   map[lang.Line]bool      // by a comparison
	runtimes  map[string]bool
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
		compared: map[*lang.Affected]verify.Compared{}, specified: map[*lang.Affected]bool{}, reached: map[lang.Line]bool{}, runtimes: map[string]bool{},
		files: sync.OnceValue(func() []string {
			all := func(string) bool { return true }
			return slices.Compact(slices.Sorted(slices.Values(append(reach.Files(request.Trees.Old, all), reach.Files(request.Trees.New, all)...))))
		}),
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
	j.report.Sandbox = j.Sandbox.Name()
	if err := j.analyse(); err != nil {
		return err
	}
	j.allowances.apply(j.impact)
	j.admitProposal()
	for _, edit := range j.impact.Edits {
		place := cmp.Or(edit.Old, edit.New)
		top, _, _ := strings.Cut(place.Name, ".")
		j.Trees.Edited = append(j.Trees.Edited, place.File+":"+top)
	}
	for _, spec := range j.files() {
		if j.isSpec(spec) {
			j.Secrets = append(slices.Clip(j.Secrets), filepath.Join(j.Root, spec), filepath.Join(j.Trees.New, spec))
		}
	}

	recording, err := j.beginTests()
	if err != nil {
		return err
	}
	var testing sync.WaitGroup
	var testsErr error
	needed, stop := context.WithCancelCause(j.ctx)
	defer stop(nil)
	// The edited code is judged first, and alone: a failure there saves building all that uses it.
	editedAreJudged := make(chan struct{})
	testing.Go(func() { testsErr = j.finishTests(needed, editedAreJudged) })
	callers, err := j.judgeEdited(recording)
	if err != nil || j.hasFailed() {
		stop(errNeedless)
	}
	if close(editedAreJudged); err == nil {
		err = j.compareCallers(callers, recording)
	}
	if err != nil || j.hasFailed() {
		defer time.AfterFunc(graceOfTests, func() { stop(errNeedless) }).Stop()
	}
	j.progress("running the tests on the new code")
	if testing.Wait(); err != nil || testsErr != nil {
		return cmp.Or(err, testsErr)
	}
	j.conclude()
	j.report.Runtime = strings.Join(slices.Sorted(maps.Keys(j.runtimes)), "; ")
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

// read returns a regular file of a tree.
var read = reach.Read

func exists(tree, file string) bool {
	_, err := os.Lstat(filepath.Join(tree, file))
	return !errors.Is(err, fs.ErrNotExist)
}

func (j *judge) add(claims ...verdict.Claim) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	j.report.Claims = append(j.report.Claims, claims...)
}
