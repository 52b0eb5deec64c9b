package sandbox

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
)

// probe has a helper confine itself as for a guest, then try the canaries.
func (n native) probe(ctx context.Context) error {
	outside, err := newFolder()
	if err != nil {
		return err
	}
	defer outside.Remove()
	canary := filepath.Join(outside.Path, "canary")
	if err := os.WriteFile(canary, nil, 0o600); err != nil {
		return err
	}
	job := Job{Limits: Limits{Memory: DefaultMemory, Scratch: DefaultScratch}}
	process, err := n.launch(ctx, job, canary)
	if err != nil {
		return err
	}
	if exit := process.Wait(); exit.Code != 0 {
		return fmt.Errorf("the probe ended with %s", describe(exit))
	}
	return nil
}
