package gate

import (
	"context"
	"io/fs"
	"os"
	"path"
	"slices"
	"time"

	"proofmark/internal/lang/testrun"
)

// runShare of the time is the most that one run gets: BASE's tests run twice, and a failure or a new test may need a third run.
const runShare = 0.4

// slowdown is how much longer than BASE's a run may take for want of a core, without anything hanging.
const slowdown = 4

// A BASE that is wrong first gets this long.
const (
	doctestPatience = 4 * time.Second
	suitePatience   = 30 * time.Second
)

// runBaseWarily gives a wrong BASE more time only if the same tests show, on the new code, that they need it.
func (g *Gate) runBaseWarily(ctx context.Context) (*testrun.Run, error) {
	if g.request.BaseIsWrong && g.isPython() { // elsewhere most of a run is its build
		g.patience = map[bool]time.Duration{true: suitePatience, false: doctestPatience}[g.old.hasTests]
	}
	base, err := g.runBase(ctx)
	if err != nil || !base.TimedOut || g.patience == 0 || g.patience >= g.request.Timeout {
		return base, err
	}
	began := time.Now()
	mended, err := g.run(ctx, g.plan(g.request.New, g.old))
	if needed := slowdown * time.Since(began); err == nil && !mended.TimedOut && needed > g.patience {
		g.patience = needed.Round(time.Second)
		return g.runBase(ctx)
	}
	return base, err
}

// findReach returns nil if any test may be affected, as by a change to fixtures, data or settings.
func (g *Gate) findReach() *testrun.Reach {
	isSupport := func(file string) bool { return g.changesSettings(file) || IsTestFile(file) && !g.suite.IsModule(file) }
	if g.request.Within == 0 || slices.ContainsFunc(g.request.Changed, isSupport) {
		return nil
	}
	reach := &testrun.Reach{Names: g.request.Reaching}
	_ = fs.WalkDir(os.DirFS(g.request.Old), ".", func(file string, _ fs.DirEntry, _ error) error { // it is our own copy
		if path.Ext(file) == ".py" && IsTestFile(file) {
			reach.Files = append(reach.Files, file)
		}
		return nil
	})
	return reach
}

// runInTime gives a run its share of the time that is left.
func (g *Gate) runInTime(ctx context.Context, plan testrun.Plan) (*testrun.Run, error) {
	began := time.Now()
	plan.Timeout = g.request.Timeout
	if within := g.request.Within; within > 0 {
		plan.Timeout = min(plan.Timeout, time.Duration(runShare*float64(within)), within-g.spent).Round(100 * time.Millisecond)
	}
	if plan.IsBase && g.patience > 0 {
		plan.Timeout = min(plan.Timeout, g.patience)
	}
	if plan.Timeout <= 0 {
		return &testrun.Run{Trouble: "no time was left for them", TimedOut: true}, nil
	}
	defer func() {
		g.spent += time.Since(began)
		g.isSlow = g.isSlow || plan.IsBase && time.Since(began) > plan.Timeout/slowdown
	}()
	return g.suite.Run(ctx, plan)
}

// isShortOfTime reports whether the tests are slower than a hasty run can wait for, whatever the change does.
func (g *Gate) isShortOfTime(run *testrun.Run) bool {
	return g.request.Within > 0 && (g.base.TimedOut || run.TimedOut && g.isSlow)
}
