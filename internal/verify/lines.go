package verify

import (
	"slices"
	"time"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
)

// Which lines ran is the candidate's own word. It is shown to the reader, and nothing decides by it.

const (
	maxRetraced      = 16 // failures
	maxRetracedCalls = 64 // of one failure
	reloadTime       = 500 * time.Millisecond
	// No call starts after this long, nor so near a deadline that it could cost the verdict.
	retraceTime, retraceMargin = 2 * time.Second, 10 * time.Second
)

// lineSet is some of the lines at which the parser found a statement. It takes no others.
type lineSet struct {
	statements []int
	has        []bool
}

func newLineSet(candidate lang.Candidate) lineSet {
	return lineSet{candidate.Statements(), make([]bool, len(candidate.Statements()))}
}

func (l lineSet) add(lines []uint32) {
	for _, line := range lines {
		if at, isStatement := slices.BinarySearch(l.statements, int(line)); isStatement {
			l.has[at] = true
		}
	}
}

// coverage is nil if no line was reported, as when only uninstrumented workers ran.
func (l lineSet) coverage() *verdict.Lines {
	if !slices.Contains(l.has, true) {
		return nil
	}
	lines := &verdict.Lines{Missed: []int{}}
	for i, line := range l.statements {
		if l.has[i] {
			lines.Reached = append(lines.Reached, line)
		} else {
			lines.Missed = append(lines.Missed, line)
		}
	}
	return lines
}

// retraceFailures gives counterexamples the lines that they ran. It spoils the search's worker, so it comes after all else.
func (s *session) retraceFailures(report *verdict.Report) {
	if deadline, has := s.ctx.Deadline(); report.Sources[0].Lines == nil || has && time.Until(deadline) < retraceMargin {
		return
	}
	until := time.Now().Add(retraceTime)
	for _, f := range s.failures[:min(len(s.failures), maxRetraced)] {
		if f.got.Kind == lang.Crashed || len(f.got.History) >= maxRetracedCalls {
			continue
		}
		if time.Now().After(until) || !s.searching.candidate.Reload(reloadTime) {
			break
		}
		if lines := s.retrace(f, until).coverage(); lines != nil {
			f.example.Ran = lines.Reached
		}
	}
	report.Sources[0].Lines = s.ran.coverage()
}

// retrace makes the calls of a failure again. Unless the last ends as it did when it was confirmed, it gives no lines.
func (s *session) retrace(f failure, until time.Time) lineSet {
	lines, last := newLineSet(s.candidate), lang.Outcome{}
	calls := append(slices.Clip(f.got.History), f.got.call)
	for i, call := range calls {
		outcomes, err := s.callCandidate(&s.searching, []lang.Call{{Function: call.Function, Arguments: call.Arguments}}, interest{}, searchLimits)
		if err != nil || i < len(calls)-1 && (outcomes[0].Kind >= lang.Overran || time.Now().After(until)) {
			return lineSet{}
		}
		last = outcomes[0]
		lines.add(last.Ran)
	}
	if last.Kind != f.got.Kind || last.Kind == lang.Raised && last.Exception.Name() != f.got.Exception.Name() ||
		last.Kind == lang.Returned && last.Result != f.got.Result {
		return lineSet{}
	}
	return lines
}
