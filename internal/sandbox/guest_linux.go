package sandbox

import (
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A nativeGuest is a child of this process.
type nativeGuest struct {
	scratch      *folder // nil when the scratch folder is a tmpfs
	limits       Limits
	scratchFiles int
	inWorkshop   bool // the scratch folder outlasts it, and its resident memory is watched
	hasInit      bool // the child is a shell, which runs the guest

	process *os.Process
	ended   chan struct{} // closed when the guest is dead, but not yet reaped

	mu        sync.Mutex
	schedstat *os.File
	runDelay  time.Duration
	threads   threadTimes
	broke     string // the limit for which the watchdog killed it
}

// spawn starts the helper from a thread that is held until the guest ends,
// because the parent-death signal fires when that thread exits.
func (g *nativeGuest) spawn(argv []string, attributes *os.ProcAttr) error {
	g.ended = make(chan struct{})
	started := make(chan error)
	go func() {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		var err error
		g.process, err = os.StartProcess("/proc/self/exe", argv, attributes)
		started <- err
		if err != nil {
			return
		}
		go g.watch()
		// The zombie is left for wait, which still reads its statistics.
		for unix.Waitid(unix.P_PID, g.process.Pid, new(unix.Siginfo), unix.WEXITED|unix.WNOWAIT, nil) == unix.EINTR {
			continue
		}
		close(g.ended)
	}()
	if err := <-started; err != nil {
		return err
	}
	g.schedstat, _ = os.Open(g.procPath("schedstat"))
	return nil
}

func (g *nativeGuest) procPath(name string) string {
	return "/proc/" + strconv.Itoa(g.process.Pid) + "/" + name
}

func (g *nativeGuest) kill() { _ = g.process.Kill() }

func (g *nativeGuest) wait() Exit {
	<-g.ended
	g.waited()
	state, err := g.process.Wait()
	if !g.inWorkshop {
		g.scratch.Remove()
	}

	g.mu.Lock()
	defer g.mu.Unlock()
	closeAll(g.schedstat)
	if err != nil {
		return Exit{Code: -1}
	}
	if status := state.Sys().(syscall.WaitStatus); status.Signaled() {
		return Exit{Code: -1, Signal: signalName(int(status.Signal())), Limit: g.broke}
	}
	if g.hasInit {
		return shellExit(state.ExitCode())
	}
	return Exit{Code: state.ExitCode()}
}

func (g *nativeGuest) waited() time.Duration {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.limits.IsResident {
		select {
		case <-g.ended: // its ID may be another's by now
		default:
			g.runDelay += g.threads.sample(g.procPath("task"))
		}
		return g.runDelay
	}
	var buffer [80]byte
	n, _ := g.schedstat.ReadAt(buffer[:], 0) // nothing once it is closed, or if it never opened
	if fields := strings.Fields(string(buffer[:n])); len(fields) == 3 {
		nanoseconds, _ := strconv.ParseInt(fields[1], 10, 64)
		g.runDelay = max(g.runDelay, time.Duration(nanoseconds))
	}
	return g.runDelay
}
