package helper

import (
	"errors"
	"os"
	paths "path"
	"slices"
	"syscall"
	"unsafe"
)

// overlay shows a host folder in the scratch folder, where any changes to it are kept. Nothing is copied.
func overlay(p *Plan) error {
	scratch := newRoot + p.Scratch
	upper, work, target := scratch+"/.changes", scratch+"/.overlay", newRoot+p.TreeAt
	err := errors.Join(os.Mkdir(upper, 0o755), os.Mkdir(work, 0o700), os.Mkdir(target, 0o755),
		// Before Linux 6.6 a tmpfs lacks the attributes that mark a folder as replaced.
		syscall.Setxattr(work, "user.probe", nil, 0),
		syscall.Chdir(p.Tree)) // so that its name needs no quoting
	if err == nil {
		err = syscall.Mount("overlay", target, "overlay", syscall.MS_NOSUID|syscall.MS_NODEV, "userxattr,lowerdir=.,upperdir="+upper+",workdir="+work)
	}
	if err != nil {
		_ = os.Remove(target)
	}
	return err
}

// furnish adds what suites take for granted: a loopback, names for it and for the user, /dev/shm and /tmp.
func furnish(p *Plan, v *View) error {
	for file := range slices.Chunk(p.Files, 2) {
		path, content := file[0], file[1]
		if v.touches(path) {
			continue
		}
		if err := errors.Join(os.MkdirAll(newRoot+"/etc", 0o755), os.WriteFile(newRoot+path, []byte(content), 0o644)); err != nil {
			return err
		}
		v.ownFiles = append(v.ownFiles, path)
	}
	for _, path := range []string{"/dev/shm", "/tmp"} {
		if v.touches(path) {
			continue
		}
		store := newRoot + p.Scratch + "/." + paths.Base(path)
		err := errors.Join(os.Mkdir(store, 0o700), os.MkdirAll(newRoot+path, 0o755), syscall.Mount(store, newRoot+path, "", syscall.MS_BIND, ""))
		if err != nil {
			return err
		}
		v.ownFolders = append(v.ownFolders, path)
	}
	return raiseLoopback()
}

func raiseLoopback() error {
	fd, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_DGRAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer func() { _ = syscall.Close(fd) }()
	request := interfaceFlags{name: [syscall.IFNAMSIZ]byte{'l', 'o'}, flags: syscall.IFF_UP}
	_, _, errno := syscall.RawSyscall(syscall.SYS_IOCTL, uintptr(fd), syscall.SIOCSIFFLAGS, uintptr(unsafe.Pointer(&request)))
	return errorOf(errno)
}

// isUnread reports whether a pipe has lost its reader. It is how a process that cannot see its parent learns of its death.
func isUnread(fd int32) bool {
	state, atOnce := pollFD{fd: fd}, syscall.Timespec{}
	_, _, _ = syscall.RawSyscall6(syscall.SYS_PPOLL, uintptr(unsafe.Pointer(&state)), 1, uintptr(unsafe.Pointer(&atOnce)), 0, 0, 0)
	return state.found&pollError != 0
}
