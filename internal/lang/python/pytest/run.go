package pytest

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"proofmark/internal/lang"
	"proofmark/internal/lang/testrun"
)

// reader fills a run from the driver's events.
type reader struct {
	*testrun.Run
	hasEnded, hadEnough bool
	recording           []byte
	onlyAdds            map[string]bool
}

const (
	maxRecorded = 16 << 20
	maxEvent    = 1 << 20
	maxReport   = 256 << 20
)

func newReader() *reader { return &reader{Run: testrun.NewRun(), onlyAdds: map[string]bool{}} }

type event struct {
	testrun.Outcome
	Event string `json:"event"`
	Text  string `json:"text"`
	Data  []byte `json:"data"`
}

var errGarbled = errors.New("something else wrote to the pipe for its results")

func (r *reader) read(pipe io.Reader) error {
	lines := bufio.NewScanner(io.LimitReader(pipe, maxReport))
	lines.Buffer(nil, maxEvent)
	for size := 0; lines.Scan(); {
		var e event
		if size += len(lines.Bytes()) + 1; size >= maxReport {
			return errors.New("its results are too large")
		}
		if json.Unmarshal(lines.Bytes(), &e) != nil || !r.take(e) {
			return errGarbled
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return errGarbled
	}
	return nil
}

// take reports whether an event is one that the driver could have sent.
func (r *reader) take(e event) bool {
	if r.hasEnded != (e.Event == "recorded" || e.Event == "all recorded") {
		return false
	}
	switch e.Event {
	case "collected":
		r.Expect(e.ID)
	case "all collected":
		r.HasCollected = true
	case "start":
		r.Expect(e.ID)
		r.During = e.ID
	case "outcome":
		return r.Settle(e.Outcome)
	case "covered":
		r.Covered[lang.Line{File: e.File, Number: e.Line}] = true
	case "docstring":
		r.Docstrings[e.ID] = e.Text
	case "other doctests":
		r.OtherDoctests = append(r.OtherDoctests, e.File)
	case "unimportable":
		r.Unimportable[e.File] = e.Reason
	case "only adds":
		r.onlyAdds[e.File] = true
	case "enough":
		r.hadEnough = true
	case "end":
		r.hasEnded, r.Trouble = true, e.Reason
	case "recorded":
		r.recording = append(r.recording, e.Data...)
		return len(r.recording) <= maxRecorded
	case "all recorded":
		r.Recorded = r.recording
	default:
		return false
	}
	return true
}

func (r *reader) conclude(output string) {
	isUnreached := func(id string) bool { return r.Outcomes[id].State == testrun.Unreached }
	if r.Trouble == "" && !r.hadEnough && slices.ContainsFunc(r.IDs, isUnreached) {
		r.Trouble = "some tests were collected and never run"
	}
	if r.Trouble != "" {
		r.Output = testrun.FromRoot(output)
	}
}
