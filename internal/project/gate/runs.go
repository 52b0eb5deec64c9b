package gate

import (
	"context"
	"maps"
	"path"
	"slices"

	"proofmark/internal/lang"
	"proofmark/internal/lang/testrun"
)

func (g *Gate) plan(tree string, tests survey) testrun.Plan {
	plan := testrun.Plan{
		Tree: tree, Remove: slices.Clone(g.secrets), Changed: g.request.Changed, Doctests: g.doctests, Reach: g.reach,
		HasSuite: (tests.hasTests || tests.hasSettings) && g.suite.Missing() == nil,
	}
	// Bytecode that was committed could stand in for a changed source.
	for _, file := range g.request.Changed {
		switch folder := path.Dir(file); {
		case path.Base(folder) == "__pycache__":
			plan.Remove = append(plan.Remove, folder)
		case path.Ext(file) == ".py":
			plan.Remove = append(plan.Remove, path.Join(folder, "__pycache__"))
		}
	}
	return plan
}

func (g *Gate) run(ctx context.Context, plan testrun.Plan) (*testrun.Run, error) {
	isThere := func(file string) bool { return existsIn(plan.Tree, file) }
	hasTests := plan.HasSuite && (plan.Only == nil || slices.ContainsFunc(plan.Only, isThere))
	if !hasTests && !slices.ContainsFunc(plan.Doctests, isThere) {
		return &testrun.Run{}, nil
	}
	return g.runInTime(ctx, plan)
}

// runBase sees to it that the plugin costs no test its pass, as that would hide the test's failure on the new code.
func (g *Gate) runBase(ctx context.Context) (*testrun.Run, error) {
	plain := g.plan(g.request.Old, g.old)
	plain.IsBase = true
	watched := plain
	watched.Plugin, watched.PluginInput = g.request.Plugin, g.request.PluginInput
	run, err := g.run(ctx, watched)
	if err != nil || len(watched.Plugin) == 0 {
		return run, err
	}
	g.recorded = run.Recorded
	if (g.request.Within > 0 || g.patience > 0) && run.TimedOut {
		return run, nil
	}
	if run.Trouble == "" {
		alone := plain
		alone.Select = idsWhere(run, func(o testrun.Outcome) bool { return o.State == testrun.Failed || o.State == testrun.Skipped })
		if alone.Select == nil && len(run.Unimportable) == 0 {
			return run, nil
		}
		again, err := g.run(ctx, alone)
		if err != nil {
			return nil, err
		}
		recovers := func(id string) bool {
			state := again.Outcomes[id].State
			return state == testrun.Passed || state == testrun.Absent && run.Outcomes[id].IsCollector
		}
		if !slices.ContainsFunc(alone.Select, recovers) && len(again.Unimportable) == len(run.Unimportable) {
			return run, nil
		}
	}
	return g.run(ctx, plain)
}

// planOldTests puts BASE's tests and settings back into the new code.
func (g *Gate) planOldTests(e edits) testrun.Plan {
	for _, outcome := range g.base.Outcomes {
		if file := outcome.File; outcome.IsDoctest && slices.Contains(g.request.Changed, file) && !slices.Contains(g.doctests, file) && g.mayHaveDoctests(file) {
			g.doctests = append(g.doctests, file)
		}
	}
	slices.Sort(g.doctests)
	plan := g.plan(g.request.New, g.old)
	plan.Remove, plan.Restore, plan.Ignore = append(plan.Remove, e.added...), e.restore, e.ignored
	plan.Docstrings = map[string]string{}
	maps.Copy(plan.Docstrings, g.base.Docstrings)
	plan.Lines = slices.DeleteFunc(slices.Clone(g.request.Lines), func(line lang.Line) bool {
		return slices.ContainsFunc(e.restore, func(old testrun.File) bool { return old.Path == line.File })
	})
	return plan
}

// planNewTests runs the new suite, or only the files of it that changed if no other can tell.
func (g *Gate) planNewTests(e edits, oldTests *testrun.Run) (plan testrun.Plan, needed bool) {
	plan = g.plan(g.request.New, g.new)
	plan.Lines = g.request.Lines
	if e.reachFar {
		return plan, true
	}
	plan.Doctests = slices.DeleteFunc(slices.Clone(g.doctests), func(file string) bool { return !slices.Contains(oldTests.OtherDoctests, file) })
	plan.Only = slices.Concat(e.modules, plan.Doctests)
	return plan, len(plan.Only) > 0
}

// runConfirmed runs a plan and, if any test did worse than at BASE, runs it again untraced as far as the last such test.
// The earlier ones run again too, since a failure may need the state that they leave.
func (c *comparison) runConfirmed(ctx context.Context, plan testrun.Plan) (*testrun.Run, error) {
	run, err := c.gate.run(ctx, plan)
	if err != nil {
		return nil, err
	}
	doubted := idsWhere(run, c.isNewlyWorse)
	if len(doubted) == 0 {
		return run, nil
	}
	plan.Lines = nil
	uncollected := slices.DeleteFunc(slices.Clone(doubted), func(id string) bool { return !run.Outcomes[id].IsCollector })
	if len(uncollected) == 0 {
		plan.Until = doubted
	}
	again, err := c.gate.run(ctx, plan)
	if err != nil {
		return nil, err
	}
	if len(uncollected) > 0 && again.Trouble == "" && len(idsWhere(again, c.isNewlyWorse)) == 0 {
		again.Covered, c.flaky = run.Covered, append(c.flaky, doubted...)
		return again, nil
	}
	for _, id := range doubted {
		if second := again.Outcomes[id]; second.State == testrun.Passed {
			run.Outcomes[id], c.flaky = second, append(c.flaky, id)
		}
	}
	return run, nil
}

func (c *comparison) isNewlyWorse(now testrun.Outcome) bool {
	if c.oldTests != nil && c.oldTests.Outcomes[now.ID].State == now.State {
		return false // this was the second time
	}
	if now.State == testrun.Failed {
		return !c.failedAlready(now)
	}
	return now.State == testrun.Skipped && c.gate.base.Outcomes[now.ID].State == testrun.Passed
}

func idsWhere(run *testrun.Run, holds func(testrun.Outcome) bool) (ids []string) {
	for _, id := range run.IDs {
		if holds(run.Outcomes[id]) {
			ids = append(ids, id)
		}
	}
	return ids
}
