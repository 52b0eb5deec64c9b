package sandbox

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// The watchdog enforces the two limits that the kernel cannot without cgroups
// or mounts: the number of threads, and the size of a scratch folder on disk.

const watchInterval, longestInterval = 50 * time.Millisecond, time.Second

// untouched is the time on a new scratch folder. A guest cannot set times, so
// while it stands the folder has never held a file and need not be measured.
var untouched = time.Unix(1e9, 0)

func newScratch() (*folder, error) {
	scratch, err := newFolder()
	if err == nil {
		_ = os.Chtimes(scratch.Path, time.Time{}, untouched)
	}
	return scratch, err
}

func (g *nativeGuest) watch() {
	timer := time.NewTimer(watchInterval)
	defer timer.Stop()
	for {
		select {
		case <-g.ended:
			return
		case <-timer.C:
		}
		began := time.Now()
		if limit := g.brokenLimit(); limit != "" {
			g.mu.Lock()
			g.broke = limit
			g.mu.Unlock()
			g.kill()
			return
		}
		// A suite's tree is slow to measure, and must not take a core for that.
		timer.Reset(min(max(watchInterval, 10*time.Since(began)), longestInterval))
	}
}

func (g *nativeGuest) brokenLimit() string {
	if g.hasInit {
		return g.brokenByDescendants()
	}
	var tasks syscall.Stat_t // it has a link for each thread, and two more
	if syscall.Stat(g.procPath("task"), &tasks) == nil && tasks.Nlink > maxThreads+2 {
		return "it started too many threads"
	}
	if (g.inWorkshop || g.limits.IsResident) && g.residentBytes() > g.limits.Memory {
		return TooMuchMemory
	}
	if g.scratch == nil {
		return ""
	}
	if info, err := os.Stat(g.scratch.Path); err == nil && info.ModTime().Equal(untouched) {
		return ""
	}
	u := usage{root: g.scratch.Path, maxBytes: g.limits.Scratch, maxNames: g.scratchFiles, seen: map[uint64]bool{}}
	if err := u.measure(g.procPath("task")); errors.Is(err, errScratchFull) {
		return err.Error()
	} else if err != nil {
		return "it hid files in its scratch folder"
	}
	return ""
}

var errScratchFull = errors.New("it filled its scratch folder")

// usage adds up the files of a scratch folder, named or not.
type usage struct {
	root            string
	bytes, maxBytes int64
	names, maxNames int
	seen            map[uint64]bool // by inode
}

func (u *usage) measure(tasks string) error {
	err := filepath.WalkDir(u.root, func(_ string, entry fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil {
			info, err = entry.Info()
		}
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
			return nil // changed since it was listed
		} else if err != nil {
			return err
		}
		if u.names++; u.names > u.maxNames {
			return errScratchFull
		}
		return u.add(info)
	})
	if err != nil {
		return err
	}
	// Threads share their files, but a main thread that has exited shows none.
	threads, _ := os.ReadDir(tasks)
	for _, thread := range threads {
		task := filepath.Join(tasks, thread.Name())
		if open, _ := os.ReadDir(task + "/fd"); len(open) > 0 {
			return u.addRemoved(task, open)
		}
	}
	return nil
}

func (u *usage) add(info fs.FileInfo) error {
	inode := info.Sys().(*syscall.Stat_t).Ino
	if !info.Mode().IsRegular() || u.seen[inode] {
		return nil
	}
	u.seen[inode] = true
	return u.charge(info.Size())
}

func (u *usage) charge(bytes int64) error {
	if u.bytes += bytes; u.bytes > u.maxBytes {
		return errScratchFull
	}
	return nil
}

// addRemoved counts the removed files that a thread still holds. Those that
// are only mapped, or in flight on a socket pair, cannot be measured, so a few
// are tolerated as passing states and more are refused.
func (u *usage) addRemoved(task string, open []fs.DirEntry) error {
	const tolerated = 4
	unmeasured := 0
	for _, fd := range open {
		info, err := os.Stat(task + "/fd/" + fd.Name())
		switch {
		case err != nil:
		case info.Mode()&fs.ModeSocket != 0:
			details, _ := os.ReadFile(task + "/fdinfo/" + fd.Name())
			_, count, _ := strings.Cut(string(details), "scm_fds:")
			inFlight, _ := strconv.Atoi(strings.TrimSpace(count))
			unmeasured += inFlight
		case info.Sys().(*syscall.Stat_t).Nlink == 0:
			if err := u.add(info); err != nil {
				return err
			}
		}
	}
	mappings, _ := os.ReadFile(task + "/maps")
	for line := range strings.Lines(string(mappings)) {
		if strings.HasSuffix(line, " (deleted)\n") && strings.Contains(line, filepath.Base(u.root)) {
			if inode, _ := strconv.ParseUint(strings.Fields(line)[4], 10, 64); !u.seen[inode] {
				u.seen[inode] = true
				unmeasured++
			}
		}
	}
	if unmeasured > tolerated {
		return errors.New("too many files of unknown size")
	}
	return nil
}
