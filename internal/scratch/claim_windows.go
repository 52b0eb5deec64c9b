package scratch

import (
	"os"
	"time"
)

// claim has nothing to do: Windows does not remove a folder that is open.
func claim(*os.File) {}

// TryClaim always succeeds: Windows cannot lock a folder.
func TryClaim(*os.File) bool { return true }

// claimAbandoned opens a folder that is too old to be in use, or returns nil.
func claimAbandoned(path string) *os.File {
	info, err := os.Lstat(path)
	if err != nil || !info.IsDir() || time.Since(info.ModTime()) < 24*time.Hour {
		return nil
	}
	folder, _ := os.Open(path)
	return folder
}
