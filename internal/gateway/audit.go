package gateway

import (
	"encoding/json"
	"fmt"
	"os"
	"time"

	"proofmark/internal/ledger"
)

const (
	auditFile = "tool-calls.jsonl"
	// Past maxAuditBytes the file is set aside under its time, and never deleted.
	maxAuditBytes = 16 << 20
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

func unaudited(path string, err error) error {
	return fmt.Errorf("the call cannot be audited in %s (%w), so it has no result; check that file's permissions and the disk", path, ledger.Cause(err))
}
