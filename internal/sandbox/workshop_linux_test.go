package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

var workshopVariants = []string{"namespaces", "namespaces-only", "landlock"}

func inWorkshop(t *testing.T, job Job) Job {
	workshop, err := NewWorkshop()
	must(t, err)
	t.Cleanup(workshop.Remove)
	job.Workshop = workshop
	return job
}

func workshopJob(t *testing.T, code string) Job {
	job := inWorkshop(t, behave())
	job.Args = []string{"-I", "-S", "-c", code}
	return job
}

func TestWorkshopCanariesAreStopped(t *testing.T) {
	refusals := []string{"EPERM", "EACCES", "ENOENT", "ESRCH", "EBADF", "EROFS", "EXDEV", "ENOSYS"}
	onEach(t, workshopVariants, func(t *testing.T, sandbox *Sandbox) {
		s := newSite(t)
		job := inWorkshop(t, canaryJob(t, s, s.granted))
		before := s.state(t)
		output, _ := run(t, sandbox, job)
		for canary, outcome := range outcomesIn(t, output) {
			if !slices.Contains(refusals, outcome) {
				t.Errorf("%s: %s", canary, outcome)
			}
		}
		if after := s.state(t); after != before {
			t.Errorf("files changed from\n%s\nto\n%s", before, after)
		}
	})
}

func TestOnlyPlainFilesLeaveAWorkshop(t *testing.T) {
	onEach(t, workshopVariants, func(t *testing.T, sandbox *Sandbox) {
		job := workshopJob(t, `import os; os.rename("in/put", "made"); os.symlink("made", "link"); print(os.path.isfile(os.readlink(f"/proc/{os.getpid()}/exe")), end="")`)
		must(t, job.Workshop.Put("in/put", "text"))
		wantOutput(t, sandbox, job, "True")
		out := filepath.Join(t.TempDir(), "out")
		if job.Workshop.Take("link", out) == nil || job.Workshop.Take("in", out) == nil || job.Workshop.Put("../out", "") == nil {
			t.Error("a link or a folder was taken, or a file was put outside")
		}
		must(t, job.Workshop.Take("made", out))
		if content, err := os.ReadFile(out); err != nil || string(content) != "text" {
			t.Errorf("took %q (%v)", content, err)
		}
	})
}

func TestWorkshopBoundsMemoryInUse(t *testing.T) {
	onEach(t, workshopVariants, func(t *testing.T, sandbox *Sandbox) {
		job := workshopJob(t, `import mmap, time; m = mmap.mmap(-1, 64 << 30, prot=0, flags=mmap.MAP_PRIVATE); print("reserved", end="", flush=True); b = b"x" * (96 << 20); time.sleep(60)`)
		job.Limits.Memory = 64 << 20
		if output, exit := run(t, sandbox, job); output != "reserved" || exit.Limit != TooMuchMemory {
			t.Errorf("it printed %q and ended with %+v", output, exit)
		}
	})
}
