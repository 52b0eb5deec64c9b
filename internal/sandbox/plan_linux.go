package sandbox

import (
	"os"
	"slices"

	"proofmark/internal/sandbox/helper"
)

// plan works out here all that it can, since a helper is a new process and does everything cold.
func (n native) plan(job Job, scratch, canary string) (*helper.Plan, error) {
	p := &helper.Plan{
		Parent: int64(os.Getpid()), User: int64(os.Geteuid()), Group: int64(os.Getegid()),
		LandlockABI: int64(n.landlockABI), OwnMounts: n.namespaces, Suite: job.Suite, Scratch: scratch, Canary: canary,
		Memory: job.Limits.Memory, StackBytes: stackBytes, OpenFiles: int64(openFiles(job.Suite)),
		ScratchBytes: job.Limits.Scratch, ScratchFiles: int64(scratchFiles(job.Suite)),
		// It does not bind root. It is above the watchdog's limit, which gives the clearer message.
		Processes: 2 * maxThreads,
	}
	if job.Limits.IsResident {
		p.Memory = workshopAddressSpace
	}
	var read []string
	if canary == "" {
		read = slices.Concat(systemPaths, job.Read, []string{job.Path})
		p.Argv = append([]string{job.Path}, job.Args...)
		p.Env = job.environment(scratch)
	}
	filter := guestFilter
	if p.HasInit() {
		read, filter = append(read, suitePaths...), suiteFilter
		p.Argv, p.Files = slices.Concat(initCommand, p.Argv), suiteFiles()
	}
	// A view is never kept for the next guest: a link may move, or a secret appear, between the two.
	if p.View = helperView(append(read, job.Tree), job.Hide); job.Tree != "" && p.OwnMounts {
		p.Tree, p.TreeAt = job.Tree, scratch+"/"+TreeName
		p.View, p.ViewWithTree = helperView(read, job.Hide), p.View
	}
	var err error
	p.Filter, err = filter()
	return p, err
}

func helperView(read, hide []string) helper.View {
	v := newView(read, hide)
	// A path through /proc/self has led to this process's own files.
	isOfProcesses := func(path string) bool { return within(path, "/proc") }
	shown := helper.View{Roots: slices.DeleteFunc(v.roots, isOfProcesses), Hidden: v.hidden}
	for _, l := range v.links {
		shown.Links = append(shown.Links, l.path, l.target)
	}
	return shown
}
