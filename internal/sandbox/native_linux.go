package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"proofmark/internal/sandbox/helper"
)

// native confines a guest with the kernel's own means: this binary is
// re-executed as a helper, which confines itself and execs the guest.
type native struct {
	namespaces  bool
	landlockABI int // 0 when the kernel has none
}

func newNative(name string) (backend, error) {
	if runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64" {
		return nil, curable{"it needs amd64 or arm64", "use another machine"}
	}
	abi, err := helper.LandlockABI()
	if name == "landlock" && err != nil {
		return nil, err
	}
	return native{namespaces: name == "namespaces", landlockABI: abi}, nil
}

func (n native) name() string {
	name := "seccomp"
	if n.landlockABI > 0 {
		name = "landlock+" + name
	}
	if n.namespaces {
		name = "namespaces+" + name
	}
	return name
}

func (native) guestImage() *Image { return nil }

func (n native) containsSuites() bool { return n.namespaces }

func (n native) start(ctx context.Context, job Job) (*Process, error) { return n.launch(ctx, job, "") }

// launch returns once the helper has become the guest, or has tried the canaries.
func (n native) launch(ctx context.Context, job Job, canary string) (*Process, error) {
	var scratch *folder
	scratchPath := guestScratch
	if job.Workshop != nil {
		return n.launchInWorkshop(ctx, job)
	}
	if !n.namespaces {
		var err error
		if scratch, err = newScratch(); err != nil {
			return nil, err
		}
		scratchPath = scratch.Path
	}
	var process *Process
	p, err := n.plan(job, scratchPath, canary)
	if err == nil {
		process, err = n.startHelper(ctx, p, &nativeGuest{scratch: scratch, limits: job.Limits, scratchFiles: scratchFiles(job.Suite), hasInit: p.HasInit()})
	}
	if err != nil {
		scratch.Remove()
	}
	return process, err
}

func (n native) startHelper(ctx context.Context, p *helper.Plan, g *nativeGuest) (*Process, error) {
	failure, childFailure, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer closeAll(failure)
	pipes, err := newPipes()
	if err != nil {
		closeAll(childFailure)
		return nil, err
	}
	files := append(slices.Clone(pipes.child), childFailure)
	err = g.spawn(p.Encode(), &os.ProcAttr{
		// Keep the helper's runtime idle: it lives for a moment, and ends under the guest's limits.
		Env:   []string{"GOMAXPROCS=1", "GOGC=off", "GODEBUG=asyncpreemptoff=1"},
		Files: files,
		Sys:   n.attributes(p.HasInit()),
	})
	closeAll(files...)
	if err != nil {
		pipes.close()
		if n.namespaces {
			return nil, fmt.Errorf("entering new namespaces: %w", errors.Unwrap(err))
		}
		return nil, err
	}
	process := newProcess(ctx, g, pipes)
	if reason, _ := io.ReadAll(failure); len(reason) > 0 {
		process.Wait()
		return nil, errors.New(strings.ReplaceAll(string(reason), "\n", ", "))
	}
	return process, nil
}

func (n native) attributes(hasInit bool) *syscall.SysProcAttr {
	// In its own group, a guest does not take Ctrl-C for a fault of its own.
	attributes := &syscall.SysProcAttr{Setpgid: true}
	if n.namespaces {
		// There is no PID namespace: its first process would ignore its own
		// abort(), and a guest that cannot fork leaves nothing else to reap.
		attributes.Unshareflags = unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWNET | unix.CLONE_NEWIPC
		// Go uses vfork for every child but one in a new user namespace, which might wait for this process
		// to map its IDs. The helper maps its own. A fork would cost more the larger this process has grown.
		attributes.Cloneflags = unix.CLONE_VFORK | unix.CLONE_VM
		attributes.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN} // for the helper's mounts
	}
	if hasInit {
		attributes.Cloneflags, attributes.Unshareflags = attributes.Cloneflags|attributes.Unshareflags|unix.CLONE_NEWPID, 0
		// The helper also raises the loopback, and an overlay works with the rights of whoever mounted it.
		attributes.AmbientCaps = append(attributes.AmbientCaps, unix.CAP_NET_ADMIN, unix.CAP_DAC_OVERRIDE)
	}
	return attributes
}
