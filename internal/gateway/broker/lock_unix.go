//go:build unix

package broker

import (
	"errors"
	"os"
	"syscall"
)

// openNoLink fails on a link at the last component, and does not wait for a FIFO's other end.
const openNoLink = syscall.O_NOFOLLOW | syscall.O_NONBLOCK

func tryLock(file *os.File) (bool, error) {
	err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) || errors.Is(err, syscall.EINTR) {
		return false, nil
	}
	return err == nil, err
}

// unlock is needed before closing, as a child between fork and exec shares the lock.
func unlock(file *os.File) { _ = syscall.Flock(int(file.Fd()), syscall.LOCK_UN) }
