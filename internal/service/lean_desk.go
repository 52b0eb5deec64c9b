package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lean"
	"proofmark/internal/project/patch"
)

const (
	// warmProjects bounds the memory that is held, since each project has a Lean process.
	warmProjects = 2
	leanIdleTime = 10 * time.Minute
)

var errLeanDeskClosed = errors.New("the server is stopping; call again when it is back")

// LeanWork names the two folders of a call, from the project's root.
type LeanWork struct {
	Dir  string `json:"dir"` // which the agent edits
	Base string `json:"base"`
	Mode string `json:"mode"`

	Options `json:"-"`
}

// SetOptions is for the front end, since no caller may choose them.
func (w *LeanWork) SetOptions(options Options) { w.Options = options }

// LeanDesk helps an agent that proves a Lean project itself. It keeps the last few bases built and a Lean running
// between calls, and reads both trees again at each. Only Check gives a verdict, and it uses nothing that was kept.
// It is safe for concurrent use.
type LeanDesk struct {
	desk     *Desk
	idleTime time.Duration
	open     context.Context
	end      context.CancelFunc

	mutex sync.Mutex
	seats []*leanSeat
}

// A leanSeat holds one warm project, for one call at a time.
type leanSeat struct {
	turn chan struct{}
	warm warmProject // belongs to whoever has the turn

	// These belong to the desk's mutex.
	claimedFor string
	claimedAt  time.Time
	calls      int
	idle       *time.Timer
}

// OpenLeanDesk starts nothing. The caller closes it.
func (d *Desk) OpenLeanDesk() *LeanDesk {
	l := &LeanDesk{desk: d, idleTime: leanIdleTime}
	l.open, l.end = context.WithCancel(context.Background())
	for range warmProjects {
		l.seats = append(l.seats, &leanSeat{turn: make(chan struct{}, 1)})
	}
	return l
}

// Close interrupts the calls that use a warm project, ends Lean and removes the builds.
func (l *LeanDesk) Close() {
	l.end()
	for _, seat := range l.seats {
		seat.cool()
	}
}

func (s *leanSeat) cool() {
	s.turn <- struct{}{}
	s.warm.close()
	<-s.turn
}

// claim takes the project's own seat, or else the one that is least wanted.
func (l *LeanDesk) claim(project string) *leanSeat {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	seat := slices.MinFunc(l.seats, func(a, b *leanSeat) int { return cmp.Or(a.calls-b.calls, a.claimedAt.Compare(b.claimedAt)) })
	if own := slices.IndexFunc(l.seats, func(s *leanSeat) bool { return s.claimedFor == project }); own >= 0 {
		seat = l.seats[own]
	}
	if seat.idle != nil {
		seat.idle.Stop()
	}
	seat.claimedFor, seat.claimedAt = project, time.Now()
	seat.calls++
	return seat
}

func (l *LeanDesk) leave(seat *leanSeat) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if seat.calls--; seat.calls == 0 {
		seat.idle = time.AfterFunc(l.idleTime, seat.cool)
	}
}

// withBase runs a job on the base as it now is.
func (l *LeanDesk) withBase(ctx context.Context, work LeanWork, job func(context.Context, *warmProject, leanFolders) error) error {
	folders, err := l.foldersOf(work)
	if err != nil {
		return err
	}
	limited, cancel := context.WithTimeout(ctx, lean.DefaultMaxTime)
	defer cancel()
	defer context.AfterFunc(l.open, cancel)()
	seat := l.claim(fmt.Sprintf("%q %q", folders.base, folders.mode))
	defer l.leave(seat)
	select {
	case seat.turn <- struct{}{}:
		defer func() { <-seat.turn }()
		if err = l.open.Err(); err == nil {
			err = seat.warm.refresh(limited, folders, work.Options)
		}
		if err == nil {
			err = job(limited, &seat.warm, folders)
		}
	case <-limited.Done():
		err = limited.Err()
	}
	switch {
	case err != nil && l.open.Err() != nil:
		return errLeanDeskClosed
	case err != nil && ctx.Err() == nil && limited.Err() != nil:
		return fmt.Errorf("the call did not end within %s; take out the proof that hangs", lean.DefaultMaxTime)
	default:
		return err
	}
}

// withFiles reads the agent's folder once it has its turn, so that no edit made during the wait is missed.
func (l *LeanDesk) withFiles(ctx context.Context, work LeanWork, job func(context.Context, *warmProject, lean.Files) error) error {
	if _, err := l.existingFoldersOf(work); err != nil {
		return err
	}
	return l.withBase(ctx, work, func(ctx context.Context, warm *warmProject, folders leanFolders) error {
		files, err := lean.ReadFiles(folders.dir)
		if err != nil {
			return fieldError("dir", "%v", err)
		}
		return job(ctx, warm, files)
	})
}

// leanFolders are a LeanWork's, once they are known to be in the project.
type leanFolders struct {
	dir, base string // absolute
	inside    string // dir, from the project's root
	mode      lean.Mode
}

func (l *LeanDesk) foldersOf(work LeanWork) (f leanFolders, err error) {
	if work.Mode != "" {
		if f.mode, err = lean.ParseMode(work.Mode); err != nil {
			return f, fieldError("mode", "%.200v", err)
		}
	}
	base, err := l.confine("base", work.Base)
	if err != nil {
		return f, err
	}
	if f.inside, err = l.confine("dir", work.Dir); err != nil {
		return f, err
	}
	if f.base, f.dir = filepath.Join(l.desk.Root, base), filepath.Join(l.desk.Root, f.inside); !isFolder(f.base) {
		return f, fieldError("base", "there is no folder %.200s; give its path from the project's root", base)
	}
	if f.inside == base {
		return f, fieldError("dir", "it is the base, which must stay as it is; make a copy to work in, with lean_start")
	}
	return f, nil
}

func (l *LeanDesk) existingFoldersOf(work LeanWork) (leanFolders, error) {
	f, err := l.foldersOf(work)
	if err == nil && !isFolder(f.dir) {
		err = fieldError("dir", "there is no folder %.200s; give its path from the project's root, or make it with lean_start", f.inside)
	}
	return f, err
}

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

// confine holds a folder to the rule for files, by way of a name in it that no project has.
func (l *LeanDesk) confine(field, folder string) (string, error) {
	inside, err := patch.Confine(l.desk.Root, folder+"/.proofmark-folder")
	if err != nil || folder == "" {
		return "", fieldError(field, "%.200q is not a folder of the project; give its path from the project's root, with no .. or link that leads out", folder)
	}
	return path.Dir(inside), nil
}

// Check is CheckLean, on folders of the project.
func (l *LeanDesk) Check(ctx context.Context, work LeanWork, maxTime Duration) (*verdict.Report, error) {
	limit, err := limitOf("max_time", maxTime, lean.DefaultMaxTime, lean.DefaultMaxTime)
	if err != nil {
		return nil, err
	}
	folders, err := l.existingFoldersOf(work)
	if err != nil {
		return nil, err
	}
	if _, err := lean.ReadFiles(folders.dir); err != nil { // so that what else goes wrong is the base's fault
		return nil, fieldError("dir", "%v", err)
	}
	report, err := l.desk.CheckLean(ctx, LeanCheck{Submission: folders.dir, Base: folders.base, Mode: folders.mode, MaxTime: limit, Options: work.Options})
	return report, blameBase(ctx, err)
}

// blameBase names the argument, unless the call was interrupted or this machine lacks something.
func blameBase(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil || errors.As(err, new(*lean.UnavailableError)) {
		return err
	}
	return fieldError("base", "%.2000v", err)
}

func limitOf(field string, text Duration, usual, most time.Duration) (time.Duration, error) {
	if text == "" {
		return min(usual, most), nil
	}
	limit, err := time.ParseDuration(string(text))
	if err != nil || limit <= 0 || limit > most {
		return 0, fieldError(field, "%.40q is not a length of time up to %s; write one such as 30s", text, most)
	}
	return limit, nil
}
