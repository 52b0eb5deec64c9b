package draft

import (
	"context"
	"time"

	"proofmark/internal/core/verdict"
	"proofmark/internal/verify"
)

// Mend searches for small edits to a spec's file, and to what that imports, and hands each to a judge.
func (d *Draft) Mend(ctx context.Context, spec *Spec, within time.Duration, judge func(verify.Repair) (bool, []verdict.Witness, error)) (verify.Mended, error) {
	if err := d.apply(nil); err != nil {
		return verify.Mended{}, err
	}
	request := d.requestFor(spec.Target)
	request.Earlier = d.witnesses[spec.File]
	return verify.Mend(ctx, verify.Mending{Request: request, Within: within, Judge: judge, MayEdit: func(file string) bool {
		return d.Original(file) != nil && d.Guard(file) == nil
	}})
}
