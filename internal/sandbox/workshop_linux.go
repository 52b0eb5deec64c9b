package sandbox

import (
	"context"
	"os"
)

func (n native) launchInWorkshop(ctx context.Context, job Job) (*Process, error) {
	scratch := job.Workshop.folder
	seenAt := scratch.Path
	if n.namespaces {
		seenAt = guestScratch
	}
	p, err := n.plan(job, seenAt, "")
	if err != nil {
		return nil, err
	}
	p.Workshop, p.Memory, p.OpenFiles = scratch.Path, workshopAddressSpace, suiteOpenFiles
	return n.startHelper(ctx, p, &nativeGuest{scratch: scratch, limits: job.Limits, scratchFiles: maxScratchFiles, inWorkshop: true})
}

// residentBytes leaves out mapped files, which the kernel can drop.
func (g *nativeGuest) residentBytes() int64 {
	// Threads share their memory, but a main thread that has exited shows none.
	threads, _ := os.ReadDir(g.procPath("task"))
	for _, thread := range threads {
		text, _ := os.ReadFile(g.procPath("task/" + thread.Name() + "/status"))
		status := string(text)
		if kilobytes := statusField(status, "RssAnon") + statusField(status, "RssShmem") + statusField(status, "VmSwap"); kilobytes > 0 {
			return kilobytes << 10
		}
	}
	return 0
}
