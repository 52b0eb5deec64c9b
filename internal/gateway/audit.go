package gateway

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"proofmark/internal/ledger"
)

const (
	auditFile = "tool-calls.jsonl"
	// Past maxAuditBytes the file is set aside under its time, and never deleted.
	maxAuditBytes = 16 << 20
	// maxAuditRead is about 5,000 calls.
	maxAuditRead = 1 << 20
)

// Outcome is how a call ended.
type Outcome string

// The outcomes.
const (
	OutcomeAnswered    Outcome = "answered"
	OutcomeRefused     Outcome = "refused"     // by the broker or the contract
	OutcomeUnavailable Outcome = "unavailable" // the tool is pending, revoked or broken
	OutcomeLost        Outcome = "lost"        // it hung or died, or its contract could not decide
	OutcomeBreach      Outcome = "breach"
	OutcomeError       Outcome = "error"
)

// Audited is all that is kept of a call. It has no hash of the content either, since a short one could be guessed from that.
type Audited struct {
	At           time.Time `json:"at"`
	Tool         string    `json:"tool"`
	Run          string    `json:"run"`
	Outcome      Outcome   `json:"outcome"`
	RequestBytes int       `json:"request_bytes"`
	ResultBytes  int       `json:"result_bytes"`
	Microseconds int64     `json:"microseconds"`
}

// openAudit comes before a call, so that none is made that cannot be audited.
func (g *Gateway) openAudit() (*os.File, error) {
	path := g.path(auditFile)
	if err := g.refuseLinks(path); err != nil {
		return nil, unaudited(path, err)
	}
	if info, err := os.Stat(path); err == nil && info.Size() > maxAuditBytes {
		_ = os.Rename(path, g.path("tool-calls-"+time.Now().UTC().Format("20060102-150405.000000")+".jsonl")) // another process may have been first
	}
	log, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, unaudited(path, err)
	}
	return log, nil
}

func (a Audited) appendTo(log *os.File) error {
	if err := json.NewEncoder(log).Encode(a); err != nil {
		return unaudited(log.Name(), err)
	}
	return nil
}

// LatestCalls returns those in the end of the audit, newest first, and whether it has older ones.
func (g *Gateway) LatestCalls() (calls []Audited, isPart bool, err error) {
	path := g.path(auditFile)
	end, isPart, err := g.endOf(path)
	if err != nil && !isAbsent(err) {
		return nil, false, fmt.Errorf("%s cannot be read (%w); check its permissions", auditFile, ledger.Cause(err))
	}
	for _, line := range slices.Backward(bytes.Split(end, []byte("\n"))) {
		var call Audited
		if json.Unmarshal(line, &call) == nil && call.Tool != "" { // the first line and the last may be cut
			calls = append(calls, call)
		}
	}
	return calls, isPart, nil
}

func (g *Gateway) endOf(path string) (end []byte, isPart bool, err error) {
	if err := g.refuseLinks(path); err != nil {
		return nil, false, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, false, err
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	if err == nil {
		end, err = io.ReadAll(io.NewSectionReader(file, max(0, size-maxAuditRead), maxAuditRead))
	}
	return end, size > maxAuditRead, err
}

func unaudited(path string, err error) error {
	return fmt.Errorf("the call cannot be audited in %s (%w), so it has no result; check that file's permissions and the disk", path, ledger.Cause(err))
}
