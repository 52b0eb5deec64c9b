package gate

import (
	"context"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang/testrun"
)

// RunAll runs the suite of Request.New once. With no BASE to excuse it, any failure counts.
func RunAll(ctx context.Context, request Request) (Result, error) {
	g := newGate(ctx, request)
	g.new, g.base = g.survey(request.New), &testrun.Run{HasCollected: true}
	g.old = g.new
	c := &comparison{gate: g, findings: g.newFindings(), isWhole: true}
	if !g.new.hasTests {
		c.conclude(verdict.Claim{Status: verdict.Unresolved, Reason: "the project has no " + g.tests(), Cure: "add some, or turn the tests gate off"})
		return c.result(nil), nil
	}
	var err error
	if c.oldTests, err = c.runConfirmed(ctx, g.plan(request.New, g.new)); err != nil {
		return Result{}, err
	}
	c.compare()
	return c.result(nil), nil
}
