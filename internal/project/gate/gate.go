// Package gate judges a change by the project's own tests, which run in the sandbox.
package gate

import (
	"cmp"
	"context"
	"slices"
	"time"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
	"proofmark/internal/lang/languages"
	"proofmark/internal/lang/python"
	"proofmark/internal/lang/testrun"
	"proofmark/internal/sandbox"
)

// Request is a change to judge. Paths in it are from the project's root, with slashes, but for the first three and the last two.
type Request struct {
	Root     string
	Old, New string // copies of BASE and of the work tree, which are only read
	Changed  []string
	Roots    []string    // from which the project's modules are imported
	Lines    []lang.Line // statements of the new code whose coverage is wanted
	Doctests []string    // sources whose doctests run too, whatever the project's settings say

	// Language, if set, has the gate run its tests in place of Python's. Reached are the files that the change concerns in it, or nil for all.
	Language *languages.Family
	Reached  []string

	Interpreter  *python.Interpreter
	Sandbox      *sandbox.Sandbox
	Secrets, Env []string
	Timeout      time.Duration // of each run

	// Within, if set, is the time that all runs share. They then take only the tests that use one of the names in Reaching.
	Within   time.Duration
	Reaching []string

	// BaseIsWrong says that BASE is known to break a spec. Its tests may then hang, and are not waited for as long.
	BaseIsWrong bool

	// Allows is asked about what would otherwise refuse the change: with a test's id, then with its file.
	Allows func(testIDOrPath string) bool

	// Plugin has the sources of modules by name, among them proofmark_recorder. Only BASE's tests on BASE's code load it.
	Plugin      map[string]string
	PluginInput []byte

	// JUnit and Coverage name the files of a run of the new code that was made elsewhere. With them nothing is run.
	JUnit, Coverage string
}

// Result is what the tests say of a change.
type Result struct {
	Claims  []verdict.Claim
	Covered map[lang.Line]bool // those of the request's lines that a passing test ran
	Notes   []string
}

const defaultTimeout = 10 * time.Minute

// Gate knows how BASE's tests do on BASE's code.
type Gate struct {
	request  Request
	suite    testrun.Suite
	secrets  []string // those inside the project, from its root
	doctests []string
	old, new survey
	base     *testrun.Run
	recorded []byte
	reach    *testrun.Reach // nil if all tests run
	spent    time.Duration
	patience time.Duration // for BASE's runs, if that is less than for others
	isSlow   bool          // BASE's run took much of its time
	imported *importedRun  // instead of base
}

func newGate(ctx context.Context, request Request) *Gate {
	request.Timeout = cmp.Or(request.Timeout, defaultTimeout)
	g := &Gate{request: request}
	site := testrun.Site{Sandbox: request.Sandbox, Root: request.Root, Old: request.Old, New: request.New, Env: request.Env, Reached: request.Reached}
	if g.secrets, site.Hide = secretsOf(request); g.isPython() {
		g.suite = newPythonSuite(request, site)
	} else {
		g.suite = request.Language.Suite(ctx, site)
	}
	return g
}

func (g *Gate) isPython() bool { return g.request.Language == nil }

// tests is what a report calls them.
func (g *Gate) tests() string {
	if g.isPython() {
		return "tests"
	}
	return g.request.Language.Title + " tests"
}

// Begin runs BASE's tests and doctests on BASE's code.
func Begin(ctx context.Context, request Request) (*Gate, error) {
	g := newGate(ctx, request)
	var err error
	if request.JUnit != "" || request.Coverage != "" {
		g.imported, err = importRun(request)
		return g, err
	}
	g.old, g.new = g.survey(request.Old), g.survey(request.New)
	g.doctests = slices.DeleteFunc(slices.Clone(request.Doctests), func(file string) bool { return !g.mayHaveDoctests(file) })
	g.reach = g.findReach()
	if g.base, err = g.runBaseWarily(ctx); err != nil {
		return nil, err
	}
	return g, nil
}

// Recorded returns the plugin's output.
func (g *Gate) Recorded() []byte { return g.recorded }

// Judge runs BASE's tests on the new code, and the new tests if there are any.
func (g *Gate) Judge(ctx context.Context) (Result, error) {
	edits, err := g.findEdits()
	if err != nil {
		return Result{}, err
	}
	if g.imported != nil {
		return g.judgeImported(ctx, edits)
	}
	c := &comparison{gate: g, findings: g.newFindings()}
	if c.oldTests, err = c.runConfirmed(ctx, g.planOldTests(edits)); err != nil {
		return Result{}, err
	}
	if plan, needed := g.planNewTests(edits, c.oldTests); needed {
		covered := c.covered()
		plan.Lines = slices.DeleteFunc(slices.Clone(plan.Lines), func(line lang.Line) bool { return covered[line] })
		c.only = plan.Only
		if c.newTests, err = c.runConfirmed(ctx, plan); err != nil {
			return Result{}, err
		}
	}
	c.compare()
	c.doubtCommands()
	return c.result(c.covered()), nil
}
