package gate

import (
	"context"
	"path"
	"slices"

	"proofmark/internal/lang"
	"proofmark/internal/lang/python/pytest"
	"proofmark/internal/lang/testrun"
)

// pythonSuite is what pytest runs, with the doctests.
type pythonSuite struct{ pytest.Runner }

func newPythonSuite(request Request, site testrun.Site) *pythonSuite {
	return &pythonSuite{pytest.Runner{
		Interpreter: request.Interpreter, Sandbox: site.Sandbox, Root: site.Root, Roots: request.Roots, Hide: site.Hide, Env: site.Env, Timeout: request.Timeout,
	}}
}

// HasPythonTests reports whether a tree has anything for pytest to run.
func HasPythonTests(tree string) bool { return surveySuite(tree).hasTests }

func (*pythonSuite) HasTests(tree string) bool  { return HasPythonTests(tree) }
func (*pythonSuite) IsModule(file string) bool  { return isTestModule(file) }
func (*pythonSuite) IsSupport(file string) bool { return isConftest(file) || inTestFolder(file) }
func (*pythonSuite) Command(_, _ string) string { return "" }

func (*pythonSuite) Settings(tree, file string) string {
	if name := path.Base(file); !slices.Contains(settingsFiles, name) && name != "entry_points.txt" {
		return ""
	}
	return pytestSettings(tree, file)
}

func (s *pythonSuite) Missing() *lang.Problem {
	if s.Available() {
		return nil
	}
	return &lang.Problem{Reason: "pytest is not installed for " + s.Interpreter.Path, Cure: "run `proofmark setup`"}
}

func (s *pythonSuite) Run(ctx context.Context, plan testrun.Plan) (*testrun.Run, error) {
	runner := s.Runner
	runner.Timeout = plan.Timeout
	return runner.Run(ctx, plan)
}
