package cli

import (
	"context"
	"os"
)

// whileRead has nothing to watch: Windows tells of a closed pipe only at the next write.
func whileRead(ctx context.Context, _ *os.File) (_ context.Context, stop func()) {
	return context.WithCancel(ctx)
}
