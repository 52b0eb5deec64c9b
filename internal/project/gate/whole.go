package gate

import (
	"context"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang/languages"
	"proofmark/internal/lang/testrun"
)

// RunAll runs each language's suite in Request.New once. With no BASE to excuse it, any failure counts.
func RunAll(ctx context.Context, request Request) (all Result, err error) {
	for _, request.Language = range append([]*languages.Family{nil}, languages.Families()...) {
		if request.Language == nil && request.Interpreter == nil {
			continue
		}
		g := newGate(ctx, request)
		g.new, g.base = g.survey(request.New), &testrun.Run{HasCollected: true}
		if g.old = g.new; !g.new.hasTests {
			continue
		}
		c := &comparison{gate: g, findings: g.newFindings(), isWhole: true}
		if c.oldTests, err = c.runConfirmed(ctx, g.plan(request.New, g.new)); err != nil {
			return Result{}, err
		}
		c.compare()
		result := c.result(nil)
		all.Claims, all.Notes = append(all.Claims, result.Claims...), append(all.Notes, result.Notes...)
	}
	if len(all.Claims) > 0 {
		return all, nil
	}
	f := findings{subject: "tests"}
	f.conclude(verdict.Claim{Status: verdict.Unresolved, Reason: "the project has no tests", Cure: "add some, or turn the tests gate off"})
	return f.result(nil), nil
}
