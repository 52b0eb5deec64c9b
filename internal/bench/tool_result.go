package bench

import (
	"fmt"
	"strings"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang/python"
)

// maxKeptReply is in characters.
const maxKeptReply = 8000

// ToolOutcome is how an attempt at a tool ended, or all of them.
type ToolOutcome string

// The outcomes.
const (
	Admitted       ToolOutcome = "admitted"
	Refused        ToolOutcome = "refused"
	NoCode         ToolOutcome = "no_code"     // only of an attempt
	OutOfTime      ToolOutcome = "out_of_time" // only of them all
	ProviderFailed ToolOutcome = "provider_failed"
)

// Words are for people.
func (o ToolOutcome) Words() string { return strings.ReplaceAll(string(o), "_", " ") }

// ToolResult is one model on one lane.
type ToolResult struct {
	Model    string        `json:"model"`
	Lane     string        `json:"lane"`
	Outcome  ToolOutcome   `json:"outcome"`
	Stopped  verdict.Stop  `json:"stopped"`
	Reason   string        `json:"stop_reason,omitempty"`
	Seconds  float64       `json:"seconds"`
	Attempts []ToolAttempt `json:"attempts"`
	verdict.Usage
}

// ToolAttempt is one reply, and what became of it.
type ToolAttempt struct {
	Number  int            `json:"number"`
	Outcome ToolOutcome    `json:"outcome"`
	Status  verdict.Status `json:"status"`
	Reason  string         `json:"reason,omitempty"` // the counterexample, if there is one
	Afresh  bool           `json:"afresh,omitempty"`
	verdict.Usage
	Latency float64 `json:"latency_seconds"`
	Seconds float64 `json:"seconds"`
	Code    string  `json:"code,omitempty"`
	Reply   string  `json:"reply,omitempty"` // its start, if it came whole and held no code
}

// toolResultOf takes one exchange for each attempt. A model that lost any attempt to its provider has not been refused.
func toolResultOf(model, lane string, trial Trial, exchanges []exchange) ToolResult {
	result := ToolResult{
		Model: model, Lane: lane, Outcome: Refused, Stopped: trial.Stopped, Reason: trial.Reason,
		Seconds: trial.Seconds, Attempts: []ToolAttempt{}, Usage: trial.Usage,
	}
	if trial.Stopped == verdict.StopTime {
		result.Outcome = OutOfTime
	}
	for i, made := range trial.Attempts {
		attempt := ToolAttempt{
			Number: made.Number, Outcome: Refused, Status: made.Status, Reason: made.Reason, Afresh: made.Afresh,
			Usage: made.Usage, Latency: made.Latency, Seconds: made.Seconds, Code: newFileIn(made.Patch, python.SubmittedCode),
		}
		switch {
		case trial.Accepted && i == len(trial.Attempts)-1:
			attempt.Outcome, result.Outcome = Admitted, Admitted
		case exchanges[i].fault != nil:
			attempt.Outcome, result.Outcome = ProviderFailed, ProviderFailed
		case made.Patch == "":
			attempt.Outcome, attempt.Reply = NoCode, fmt.Sprintf("%.*s", maxKeptReply, exchanges[i].reply)
		}
		result.Attempts = append(result.Attempts, attempt)
	}
	return result
}

// newFileIn returns the content of a file that a diff creates.
func newFileIn(diff, name string) string {
	var content strings.Builder
	_, hunk, _ := strings.Cut("\n"+diff, "\n--- /dev/null\n+++ b/"+name+"\n")
	for line := range strings.Lines(hunk) {
		switch line[0] {
		case '+':
			content.WriteString(line[1:])
		case '\\': // no newline at the end of the file
			return strings.TrimSuffix(content.String(), "\n")
		case 'd': // the next file
			return content.String()
		}
	}
	return content.String()
}
