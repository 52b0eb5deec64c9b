package helper

import (
	"runtime"
	"syscall"
	"unsafe"
)

// What package syscall lacks, for amd64 and arm64. A test compares it with x/sys/unix.
const (
	sysCloseRange            = 436
	sysMountSetattr          = 442
	sysLandlockCreateRuleset = 444
	sysLandlockAddRule       = 445
	sysLandlockRestrictSelf  = 446

	atFDCWD            = -100
	atRecursive        = 0x8000
	capabilityVersion3 = 0x20080522
	closeRangeCloexec  = 4
	mountReadOnly      = 1
	mountNoSUID        = 2
	openPath           = 0x200000
	pollError          = 8
	prSetNoNewPrivs    = 38
	rlimitNproc        = 6
	seccompSetFilter   = 1

	landlockAskVersion  = 1
	landlockPathBeneath = 1
)

// Landlock's rights over files, in the kernel's order.
const (
	mayExecute = 1 << iota
	mayWriteFile
	mayReadFile
	mayReadDir
	mayRemoveDir
	mayRemoveFile
	_ // make a character device
	mayMakeDir
	mayMakeFile
	mayMakeSocket
	mayMakeFIFO
	_ // make a block device
	mayMakeSymlink
	mayRefer
	mayTruncate
	mayIoctlDevice
	mayReachSocket // a read-only mount does not stop connect
)

// Its rights over the network, and its scopes.
const (
	mayBindTCP, mayConnectTCP        = 1, 2
	scopeAbstractSocket, scopeSignal = 1, 2
)

type (
	capHeader struct {
		version uint32
		_       int32 // the process; 0 is the caller
	}
	capData     struct{ _, _, _ uint32 }
	mountAttr   struct{ set, clear, _, _ uint64 }
	rulesetAttr struct{ files, network, scoped uint64 }
	pathBeneath struct {
		access uint64
		fd     int32
	}
	pollFD struct {
		fd       int32
		_, found int16
	}
	interfaceFlags struct {
		name  [syscall.IFNAMSIZ]byte
		flags uint16
		_     [22]byte
	}
)

func sysGetrandom() uintptr { return byArchitecture(318, 278) }
func sysSeccomp() uintptr   { return byArchitecture(317, 277) }

func byArchitecture(amd64, arm64 uintptr) uintptr {
	if runtime.GOARCH == "arm64" {
		return arm64
	}
	return amd64
}

func errorOf(errno syscall.Errno) error {
	if errno == 0 {
		return nil
	}
	return errno
}

func prctl(option, argument uintptr) error {
	_, _, errno := syscall.RawSyscall6(syscall.SYS_PRCTL, option, argument, 0, 0, 0, 0)
	return errorOf(errno)
}

// changeMounts changes a mount and all below it.
func changeMounts(path string, attr mountAttr) error {
	name, err := syscall.BytePtrFromString(path)
	if err != nil {
		return err
	}
	here := atFDCWD
	_, _, errno := syscall.RawSyscall6(sysMountSetattr, uintptr(here), uintptr(unsafe.Pointer(name)), atRecursive,
		uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	return errorOf(errno)
}
