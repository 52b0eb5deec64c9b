// Package helper is what this binary becomes when it is re-executed to start a guest: it confines
// itself as its plan says, and execs the guest.
//
// It takes over in init, so that no start pays for the initialisation of the rest of the binary. Go
// initialises the first package, by name, whose imports are done. To come before all that use fmt, this
// one imports nothing that leads to reflect or strings, which rules out x/sys/unix too. A test holds it to that.
package helper

import (
	"errors"
	"math"
	"os"
	"runtime"
	"syscall"
	"unsafe"
)

const (
	// Name is argv[0] of the re-executed binary.
	Name      = "proofmark-sandbox-helper"
	failureFD = 3 // the helper writes why it failed; exec closes it
)

func init() {
	if len(os.Args) == 0 || os.Args[0] != Name {
		return
	}
	// Landlock, seccomp and capabilities bind one thread: the one that will exec.
	runtime.LockOSThread()
	if err := run(os.Args[1:]); err != nil {
		_, _ = syscall.Write(failureFD, []byte(err.Error()))
		syscall.Exit(1)
	}
	syscall.Exit(0)
}

// while says what was being done, if that failed.
func while(doing string, err error) error {
	if err == nil {
		return nil
	}
	return errors.New(doing + ": " + err.Error())
}

func run(args []string) error {
	var p Plan
	if err := p.decode(args); err != nil {
		return err
	}
	var key ExecKey
	if _, _, errno := syscall.RawSyscall(sysGetrandom(), uintptr(unsafe.Pointer(&key)), unsafe.Sizeof(key), 0); errno != 0 {
		return while("getrandom", errno)
	}
	if err := confine(&p, key); err != nil {
		return err
	}
	if p.Canary != "" {
		return tryCanaries(&p)
	}
	return while(p.Argv[0], becomeGuest(&p, key))
}

func confine(p *Plan, key ExecKey) error {
	if _, _, errno := syscall.RawSyscall(sysCloseRange, failureFD, math.MaxUint32, closeRangeCloexec); errno != 0 {
		return while("closing inherited files", errno)
	}
	syscall.Umask(0o022)
	_ = writeOwn("oom_score_adj", "1000") // the guest is the first to go if the machine runs out of memory
	v, err := enterView(p)
	if err != nil {
		return err
	}
	if err := os.Chdir(p.Scratch); err != nil {
		return err
	}
	if err := dropPrivileges(); err != nil {
		return while("dropping privileges", err)
	}
	if p.LandlockABI > 0 {
		if err := enterLandlock(p, v); err != nil {
			return while("entering Landlock", err)
		}
	}
	if err := dieWithParent(p); err != nil {
		return err
	}
	if err := setLimits(p); err != nil {
		return while("setting limits", err)
	}
	return while("loading the seccomp filter", loadFilter(p.Filter, key))
}

// writeOwn writes a file of /proc/self.
func writeOwn(name, text string) error {
	fd, err := syscall.Open("/proc/self/"+name, syscall.O_WRONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer func() { _ = syscall.Close(fd) }()
	_, err = syscall.Write(fd, []byte(text))
	return err
}

// dropPrivileges empties the capability sets. With no_new_privs, exec cannot
// refill them, even for root.
func dropPrivileges() error {
	if err := prctl(prSetNoNewPrivs, 1); err != nil {
		return err
	}
	header, none := capHeader{version: capabilityVersion3}, [2]capData{}
	_, _, errno := syscall.RawSyscall(syscall.SYS_CAPSET, uintptr(unsafe.Pointer(&header)), uintptr(unsafe.Pointer(&none)), 0)
	return errorOf(errno)
}

// dieWithParent is done here, not by SysProcAttr, because the signal belongs
// to one thread and a change of credentials clears it.
func dieWithParent(p *Plan) error {
	if err := prctl(syscall.PR_SET_PDEATHSIG, uintptr(syscall.SIGKILL)); err != nil {
		return while("setting the parent-death signal", err)
	}
	if p.HasInit() && isUnread(failureFD) || !p.HasInit() && os.Getppid() != int(p.Parent) {
		return errors.New("the parent is gone")
	}
	return nil
}

func setLimits(p *Plan) error {
	var processes error
	if p.HasInit() {
		processes = lowerLimit(rlimitNproc, uint64(p.Processes), uint64(p.Processes))
	}
	return errors.Join(
		processes,
		// The kernel ignores a limit of 0 when it pipes cores to a crash reporter; 1 stops those too.
		lowerLimit(syscall.RLIMIT_CORE, 1, 1),
		lowerLimit(syscall.RLIMIT_FSIZE, uint64(p.ScratchBytes), uint64(p.ScratchBytes)),
		lowerLimit(syscall.RLIMIT_NOFILE, uint64(p.OpenFiles), uint64(p.OpenFiles)),
		lowerLimit(syscall.RLIMIT_STACK, uint64(p.StackBytes), math.MaxUint64),
	)
}

// lowerLimit never raises a hard limit that the user has already set.
func lowerLimit(resource int, soft, hard uint64) error {
	var current syscall.Rlimit
	if err := syscall.Getrlimit(resource, &current); err != nil {
		return err
	}
	return syscall.Setrlimit(resource, &syscall.Rlimit{Cur: min(soft, current.Max), Max: min(hard, current.Max)})
}

// becomeGuest returns only on failure.
func becomeGuest(p *Plan, key ExecKey) error {
	argv, argvErr := syscall.SlicePtrFromStrings(p.Argv)
	env, envErr := syscall.SlicePtrFromStrings(p.Env)
	if err := errors.Join(argvErr, envErr); err != nil {
		return err
	}
	// This comes last: Go has reserved more than the limit, and can map nothing from here on.
	if err := lowerLimit(syscall.RLIMIT_AS, uint64(p.Memory), uint64(p.Memory)); err != nil {
		return err
	}
	_, _, errno := syscall.RawSyscall6(syscall.SYS_EXECVE,
		uintptr(unsafe.Pointer(argv[0])), uintptr(unsafe.Pointer(&argv[0])), uintptr(unsafe.Pointer(&env[0])),
		uintptr(key[0]), uintptr(key[1]), 0)
	return errno
}
