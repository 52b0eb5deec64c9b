//go:build go1.21

package worker

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"syscall"
)

const (
	sourceFolder = "/_src/"
	maxMessage   = 1000
)

// place is a line of the project.
type place struct {
	file string
	line int
	// isOwn says that no library's code was running above it.
	isOwn bool
}

// projectFiles are those that a place can name.
var projectFiles = map[string]bool{}

// innermost returns the line of the project that is running.
func innermost() place {
	var counters [48]uintptr
	frames, isOwn := runtime.CallersFrames(counters[:runtime.Callers(2, counters[:])]), true
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		_, name, _ := strings.Cut(frame.File, sourceFolder)
		if name = strings.TrimPrefix(name, "_instrumented/"); projectFiles[name] {
			return place{name, frame.Line, isOwn}
		}
		isOwn = isOwn && (strings.HasPrefix(frame.Function, "runtime.") || strings.Contains(frame.Function, "proofmark/worker."))
	}
	return place{}
}

func (w wire) place(at place) wire {
	if at.line == 0 {
		return w
	}
	return w.str("at").header(codeTuple, 2).str(at.file).int(at.line)
}

// failure is a returned error or a panic.
type failure struct {
	classes      []string
	isDeliberate bool
	message      string
	obstacle     string // "denied" or "absent", if the sandbox is to blame
	at           place
}

func returnedError(err error) *failure {
	return (&failure{classes: []string{"error"}, isDeliberate: true}).of(err)
}

// panicked is called while the stack still holds the panic.
func panicked(cause any, hasErrorResult bool) *failure {
	f := &failure{classes: []string{"panic"}, at: innermost()}
	if hasErrorResult {
		f.classes = append(f.classes, "_wrong channel")
	}
	_, isAccident := cause.(runtime.Error)
	f.isDeliberate = !isAccident && f.at.isOwn
	return f.of(cause)
}

// of reads a cause, whose methods are the user's code and may panic in their turn.
func (f *failure) of(cause any) (same *failure) {
	defer func() { same, _ = f, recover() }()
	message := fmt.Sprint(cause)
	f.message = strings.ToValidUTF8(message[:min(len(message), maxMessage)], "\uFFFD")
	err, _ := cause.(error)
	for _, known := range obstacles {
		// An error that was wrapped as text still has the name of an operation before it.
		if errors.Is(err, known.number) || strings.HasSuffix(message, ": "+known.number.Error()) && mentionsOperation(message) {
			f.obstacle = known.kind
		}
	}
	return f
}

var obstacles = []struct {
	number syscall.Errno
	kind   string
}{{syscall.EPERM, "denied"}, {syscall.EACCES, "denied"}, {syscall.EROFS, "denied"}, {syscall.ENOENT, "absent"}}

func mentionsOperation(message string) bool {
	for _, operation := range []string{"open ", "stat ", "mkdir ", "socket: ", "fork/exec "} {
		if strings.Contains(message, operation) {
			return true
		}
	}
	return false
}

func (w wire) failure(f *failure, inDetail bool) wire {
	w = w.str("classes").header(codeList, len(f.classes))
	for _, class := range f.classes {
		w = w.str(class)
	}
	if w = w.str("deliberate").boolean(f.isDeliberate); f.obstacle != "" {
		w = w.str(f.obstacle).str(f.message)
	}
	if inDetail {
		w = w.str("message").str(f.message).place(f.at)
	}
	return w
}
