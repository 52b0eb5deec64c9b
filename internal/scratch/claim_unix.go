//go:build unix

package scratch

import (
	"errors"
	"os"
	"syscall"
)

// claim marks a folder as in use until it is closed or this process dies.
// Where locks do not work, claimAbandoned fails too and nothing is swept.
func claim(folder *os.File) { _ = syscall.Flock(int(folder.Fd()), syscall.LOCK_EX) }

// TryClaim is false if another process has claimed an open folder. The claim lasts until it is closed.
func TryClaim(folder *os.File) bool {
	return !errors.Is(syscall.Flock(int(folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}

// claimAbandoned opens a folder of this user's that no process has claimed, or returns nil.
func claimAbandoned(path string) *os.File {
	folder, err := os.OpenFile(path, os.O_RDONLY|syscall.O_DIRECTORY|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return nil
	}
	fd := int(folder.Fd())
	var stat syscall.Stat_t
	if syscall.Fstat(fd, &stat) != nil || int(stat.Uid) != os.Geteuid() ||
		syscall.Flock(fd, syscall.LOCK_EX|syscall.LOCK_NB) != nil {
		_ = folder.Close()
		return nil
	}
	return folder
}
