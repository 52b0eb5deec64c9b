package bench

import (
	"slices"

	"proofmark/internal/core/verdict"
)

// Schema names the shape of a Scorecard.
const Schema = "proofmark.bench/v1"

// Outcome is a verdict set against a label.
type Outcome string

// The outcomes.
const (
	Caught         Outcome = "caught"          // wrong, and failed
	SilentlyPassed Outcome = "silently_passed" // wrong, and accepted
	FalseAlarm     Outcome = "false_alarm"     // right, and failed
	Refuted        Outcome = "refuted"         // unlabelled, and failed
	Accepted       Outcome = "accepted"        // not known to be wrong, and accepted
	Unconfirmed    Outcome = "unconfirmed"     // wrong, and failed, but the language's own tools show no difference
	Undecided      Outcome = "undecided"
)

// Result is what became of one case.
type Result struct {
	Name           string                  `json:"name"`
	Family         string                  `json:"family"`
	Label          Label                   `json:"label"`
	Outcome        Outcome                 `json:"outcome"`
	Status         verdict.Status          `json:"status"`
	Method         verdict.Method          `json:"method,omitempty"`
	InputsChecked  int                     `json:"inputs_checked"`
	Reason         string                  `json:"reason,omitempty"`
	Counterexample *verdict.Counterexample `json:"counterexample,omitempty"`
	Confirmation   *Confirmation           `json:"confirmation,omitempty"`
	Seconds        float64                 `json:"seconds"`
}

// Tally counts the outcomes of a family, or of all cases.
type Tally struct {
	Family         string  `json:"family,omitempty"`
	Cases          int     `json:"cases"`
	Bugs           int     `json:"bugs"`
	Caught         int     `json:"caught"`
	SilentlyPassed int     `json:"silently_passed"`
	FalseAlarms    int     `json:"false_alarms"`
	Refuted        int     `json:"refuted"`
	Accepted       int     `json:"accepted"`
	Proven         int     `json:"proven"` // of those accepted
	Undecided      int     `json:"undecided"`
	Confirmed      int     `json:"confirmed,omitempty"` // of those caught
	Unconfirmed    int     `json:"unconfirmed,omitempty"`
	Seconds        float64 `json:"seconds"`
}

// Scorecard is the result of a benchmark.
type Scorecard struct {
	Schema   string           `json:"schema"`
	Total    Tally            `json:"total"`
	Families []Tally          `json:"families"`
	Cases    []Result         `json:"cases"`
	Settings verdict.Settings `json:"settings"`
	Sandbox  string           `json:"sandbox"`
}

// ExitCode follows the judging commands: 1 for a wrong answer, else 3 for a missing one.
func (s *Scorecard) ExitCode() int {
	switch {
	case s.Total.SilentlyPassed+s.Total.FalseAlarms+s.Total.Unconfirmed > 0:
		return verdict.ExitFailed
	case s.Total.Undecided > 0:
		return verdict.ExitUndecided
	default:
		return verdict.ExitAccepted
	}
}

func outcomeOf(label Label, status verdict.Status) Outcome {
	switch accepted := status.Reaches(verdict.Verified); {
	case accepted && label == Wrong:
		return SilentlyPassed
	case accepted:
		return Accepted
	case status != verdict.Failed:
		return Undecided
	case label == Wrong:
		return Caught
	case label == Right:
		return FalseAlarm
	default:
		return Refuted
	}
}

func score(results []Result, settings verdict.Settings, sandbox string) *Scorecard {
	card := &Scorecard{Schema: Schema, Cases: results, Settings: settings, Sandbox: sandbox}
	for _, result := range results {
		i := slices.IndexFunc(card.Families, func(t Tally) bool { return t.Family == result.Family })
		if i < 0 {
			i, card.Families = len(card.Families), append(card.Families, Tally{Family: result.Family})
		}
		card.Families[i].add(result)
		card.Total.add(result)
	}
	return card
}

func (t *Tally) add(result Result) {
	t.Cases++
	t.Seconds += result.Seconds
	if result.Label == Wrong {
		t.Bugs++
	}
	switch result.Outcome {
	case Caught:
		if t.Caught++; result.Confirmation != nil {
			t.Confirmed++
		}
	case Unconfirmed:
		t.Unconfirmed++
	case SilentlyPassed:
		t.SilentlyPassed++
	case FalseAlarm:
		t.FalseAlarms++
	case Refuted:
		t.Refuted++
	case Undecided:
		t.Undecided++
	case Accepted:
		t.Accepted++
		if result.Status == verdict.Proven {
			t.Proven++
		}
	}
}
