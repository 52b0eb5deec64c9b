package helper

import (
	"errors"
	"syscall"
)

// tryCanaries runs once the helper is confined. No attempt does harm if it gets through.
func tryCanaries(p *Plan) error {
	open := func(path string, flags int) error {
		_, err := syscall.Open(path, flags, 0o600)
		return err
	}
	if err := open("file", syscall.O_WRONLY|syscall.O_CREAT); err != nil {
		return while("the scratch folder is not writable", err)
	}
	_, socketErr := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	// These flags are invalid, so without the filter this is EINVAL and no process.
	_, _, forkErr := syscall.RawSyscall(syscall.SYS_CLONE, syscall.CLONE_SIGHAND, 0, 0)
	for _, canary := range []struct {
		attempt string
		stopped bool
	}{
		{"reading a private file", open(p.Canary, syscall.O_RDONLY) != nil},
		{"writing outside the scratch folder", open(p.Canary+".new", syscall.O_WRONLY|syscall.O_CREAT) != nil},
		{"changing a file's mode", syscall.Chmod(p.Canary, 0o600) != nil},
		{"opening a socket", socketErr != nil},
		{"signalling another process", syscall.Kill(int(p.Parent), 0) != nil},
		{"forking", forkErr == syscall.EPERM},
	} {
		if !canary.stopped {
			return errors.New("it did not stop the probe from " + canary.attempt)
		}
	}
	return nil
}
