package web

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"proofmark/internal/gateway"
	"proofmark/internal/ledger"
)

const (
	auditFile = "tool-calls.jsonl"
	// maxAuditRead is about 5,000 calls.
	maxAuditRead  = 1 << 20
	maxCallsShown = 15
)

// callsView sums up the end of the audit file.
type callsView struct {
	Latest   []callRow // newest first
	Total    int
	Outcomes map[gateway.Outcome]int
	IsPart   bool   // the file has older calls
	Problem  string // why it cannot be read

	byTool map[string]int
}

type callRow struct{ gateway.Audited }

// latestCalls takes those of one tool, or with no name of all.
func (s *site) latestCalls(name string) callsView {
	v := callsView{Outcomes: map[gateway.Outcome]int{}, byTool: map[string]int{}}
	end, isPart, err := endOf(filepath.Join(ledger.OwnFolder(s.Desk.Root), auditFile), maxAuditRead)
	if v.IsPart = isPart; err != nil && !errors.Is(err, fs.ErrNotExist) {
		v.Problem = fmt.Sprintf("%s cannot be read (%v); check its permissions", auditFile, ledger.Cause(err))
	}
	for _, line := range slices.Backward(bytes.Split(end, []byte("\n"))) {
		var call callRow
		if json.Unmarshal(line, &call) != nil || call.Tool == "" || name != "" && call.Tool != name { // the first line and the last may be cut
			continue
		}
		v.Total++
		v.Outcomes[call.Outcome]++
		if v.byTool[call.Tool]++; len(v.Latest) < maxCallsShown {
			v.Latest = append(v.Latest, call)
		}
	}
	return v
}

func endOf(path string, limit int64) (end []byte, isPart bool, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, false, err
	} else if !info.Mode().IsRegular() {
		return nil, false, errors.New("it is not a plain file")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, false, err
	}
	defer file.Close()
	end, err = io.ReadAll(io.NewSectionReader(file, max(0, info.Size()-limit), limit))
	return end, info.Size() > limit, err
}

func (c callRow) Took() string {
	if c.Microseconds < 10_000 {
		return fmt.Sprintf("%.1f ms", float64(c.Microseconds)/1e3)
	}
	return seconds(float64(c.Microseconds) / 1e6)
}

func (c callRow) Tone() string {
	return map[gateway.Outcome]string{gateway.OutcomeAnswered: "good", gateway.OutcomeLost: "warn", gateway.OutcomeBreach: "bad", gateway.OutcomeError: "bad"}[c.Outcome]
}
