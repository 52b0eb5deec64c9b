package sandbox

import (
	"context"
	"errors"
)

const imageVariable = "PROOFMARK_IMAGE"

func newContainer(context.Context, string) (backend, error) { return nil, errors.New("not built yet") }

func packagePath(host string) string { return host }
