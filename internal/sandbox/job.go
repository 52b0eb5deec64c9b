package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// Job is a program and all that it may see.
type Job struct {
	Path string   // the host's program: absolute and resolved
	Args []string // without argv[0]
	// Env is the whole environment, but for HOME and TMPDIR, which name the
	// scratch folder (also the working directory), and MALLOC_ARENA_MAX.
	Env []string
	// Read lists the host files and folders that the guest may read, beyond
	// the system's libraries. They may be symbolic links, or missing.
	Read []string
	// Hide lists paths that are unreadable even inside a Read folder.
	Hide []string
	// ImageProgram replaces Path in a sandbox that uses an image.
	ImageProgram string
	// Packages is the part of Read that is still mounted there.
	Packages []string
	Limits   Limits
	// Suite asks for the room that a test suite needs. See Sandbox.ContainsSuites.
	Suite bool
	// Tree is a host folder that a suite may change without the host seeing it. Where the back end can, it appears
	// as TreeName in the scratch folder. Elsewhere it is readable like one of Packages, for the guest to copy there.
	Tree string
	// Workshop asks for a compiler's room, and serves as the scratch folder. See Sandbox.HasWorkshops.
	Workshop *Workshop
}

// Limits are in bytes. Zero means the default.
type Limits struct {
	Memory  int64 // address space, unless IsResident
	Scratch int64
	// IsResident has Memory bound the resident memory that no file backs, as it does in a Workshop. That is for a
	// runtime that reserves far more than it uses. Only the back ends that have workshops can do it.
	IsResident bool
}

// The limits of a Job that sets none.
const (
	DefaultMemory  = 1 << 30
	DefaultScratch = 64 << 20
)

const (
	maxOpenFiles    = 256 // also bounds the kernel memory in pipes and socket pairs
	maxScratchFiles = 4096
	maxThreads      = 512
	stackBytes      = 8 << 20 // fixed, so that a stack overflow does not depend on the user's shell

	// guestScratch is the scratch folder of a guest with its own mounts. It is
	// not /tmp or /scratch, under which a granted path may lie.
	guestScratch = "/proofmark-scratch"
)

// completed checks the job and fills in its defaults.
func (job Job) completed(usesImage bool) (Job, error) {
	if !usesImage && !filepath.IsAbs(job.Path) {
		return job, fmt.Errorf("the sandbox needs an absolute path to its program, not %q", job.Path)
	}
	if job.Limits.Memory < 0 || job.Limits.Scratch < 0 {
		return job, errors.New("a sandbox limit cannot be negative")
	}
	for _, entry := range job.Env {
		if strings.IndexByte(entry, '=') < 1 || entry[0] == '-' {
			return job, fmt.Errorf("the environment entry %q is not NAME=value", entry)
		}
	}
	if job.Tree != "" && !job.Suite {
		return job, errors.New("only a test suite can be given a tree")
	}
	if job.Workshop != nil && job.Suite {
		return job, errors.New("a test suite cannot be given a workshop")
	}
	defaults := Limits{Memory: DefaultMemory, Scratch: DefaultScratch}
	if job.Suite || job.Workshop != nil {
		defaults = Limits{Memory: suiteMemory, Scratch: suiteScratch}
	}
	job.Limits.Memory = cmp.Or(job.Limits.Memory, defaults.Memory)
	job.Limits.Scratch = cmp.Or(job.Limits.Scratch, defaults.Scratch)
	return job, nil
}

func (job Job) environment(scratch string) []string {
	// Each glibc arena reserves 64 MiB of address space, so a dozen idle
	// threads would otherwise use up the memory limit.
	fixed := []string{"HOME=" + scratch, "TMPDIR=" + scratch, "MALLOC_ARENA_MAX=1"}
	env := slices.DeleteFunc(slices.Clone(job.Env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.ContainsFunc(fixed, func(f string) bool { return strings.HasPrefix(f, name+"=") })
	})
	return append(env, fixed...)
}
