package sandbox

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"proofmark/internal/testneed"
)

func TestMemoryLimit(t *testing.T) {
	onEach(t, mainVariants, func(t *testing.T, s *Sandbox) {
		job := behave("allocate")
		wantOutput(t, s, job, "")
		job.Limits.Memory = 256 << 20
		wantOutput(t, s, job, "heap\nshared")
	})
}

// Set SANDBOX_TEST_NUMPY to a folder of packages to try another build of numpy.
func TestNumpyFitsTheDefaultLimit(t *testing.T) {
	const locate = "import numpy, os; print(os.path.dirname(numpy.__path__[0]), end='')"
	system, _ := exec.Command(python, "-c", locate).Output()
	packages := cmp.Or(os.Getenv("SANDBOX_TEST_NUMPY"), string(system))
	if packages == "" {
		testneed.Missing(t, "%s has no numpy; %s", python, setup)
	}
	onEach(t, mainVariants, func(t *testing.T, s *Sandbox) {
		job := behave("multiply_matrices", packages)
		job.Read, job.Env = []string{packages}, []string{"OPENBLAS_NUM_THREADS=1"}
		wantOutput(t, s, job, "300.0")
	})
}

func TestScratchLimit(t *testing.T) {
	onEach(t, mainVariants, func(t *testing.T, s *Sandbox) {
		ways := []string{"one_big_file", "many_big_files"}
		if s.Name() != "podman" { // it cannot cap the number of files, and tmpfs counts the rest alike
			ways = append(ways, "many_empty_files", "removed_files", "mapped_files", "files_in_flight", "unlistable_folder")
		}
		for _, way := range ways {
			t.Run(way, func(t *testing.T) {
				temp := t.TempDir()
				t.Setenv("TMPDIR", temp)
				job := behave(way)
				job.Limits.Scratch = 4 << 20
				output, exit := run(t, s, job)
				if !slices.Contains([]string{"ENOSPC", "EFBIG"}, output) && exit.Limit == "" {
					t.Errorf("not stopped: %q, %+v", output, exit)
				}
				if left, _ := filepath.Glob(temp + "/*"); len(left) > 0 {
					t.Errorf("left behind: %v", left)
				}
			})
		}
	})
}

func TestThreadLimit(t *testing.T) {
	onEach(t, mainVariants, func(t *testing.T, s *Sandbox) {
		if output, exit := run(t, s, behave("many_threads")); output != "no new thread" && exit.Limit == "" {
			t.Errorf("not stopped: %q, %+v", output, exit)
		}
	})
}
