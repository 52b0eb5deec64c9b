package cli

import (
	"context"
	"errors"

	"proofmark/internal/lean"
)

func leanPart(ctx context.Context) part {
	toolchain, err := lean.Find(ctx)
	if missing, ok := errors.AsType[*lean.UnavailableError](err); ok {
		return part{Name: "lean", Detail: missing.Cause, Cure: missing.Cure + ", if you use the lean commands"}
	} else if err != nil {
		return part{Name: "lean", Detail: err.Error()}
	}
	return part{Name: "lean", Works: true, Detail: toolchain.Version + " at " + toolchain.Root}
}
