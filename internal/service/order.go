package service

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"proofmark/internal/agent"
	"proofmark/internal/core/verdict"
	"proofmark/internal/lang/python"
	"proofmark/internal/ledger"
	"proofmark/internal/project"
	"proofmark/internal/verify"
)

// Limits on what a stranger may ask for.
const (
	MaxSourceBytes = python.MaxSourceBytes
	// MaxOrderBytes is of an order as JSON. It leaves both sources room for their escapes.
	MaxOrderBytes    = 4 << 20
	DefaultMaxBudget = time.Minute
	MaxOrderAttempts = 10
)

// Submission is code and its spec. HTTP, MCP and a batch take this object.
type Submission struct {
	Code     string `json:"code"`
	Spec     string `json:"spec"`
	Language string `json:"language,omitempty"`
	// SpecLanguage may be left out, and the spec's text then tells Python from the code's own language.
	SpecLanguage string   `json:"spec_language,omitempty"`
	Require      string   `json:"require,omitempty"`
	Budget       Duration `json:"budget,omitempty"`
	Seed         *uint64  `json:"seed,omitempty"`
	Strength     bool     `json:"strength,omitempty"`
}

// Duration is written as for --budget. In JSON it may also be a number of seconds.
type Duration string

// UnmarshalJSON leaves it to Validate to refuse a value, since that can name the field.
func (d *Duration) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) != nil {
		text = string(data)
	}
	*d = Duration(text)
	return nil
}

// Kind says what is ordered.
type Kind string

// The kinds of order.
const (
	KindCheck Kind = "check"
	KindFix   Kind = "fix"
	KindSolve Kind = "solve"
	// KindReplay repeats a recorded run, from its stored sources and with its settings.
	KindReplay Kind = "replay"
)

// WritesCode reports whether an order of this kind may ask a model.
func (k Kind) WritesCode() bool { return k == KindFix || k == KindSolve }

// Approval says what becomes of a spec that needs it.
type Approval string

// The choices. The default is ApprovalNone.
const (
	ApprovalNone  Approval = "none" // the best status is then SUPPORTED
	ApprovalGiven Approval = "given"
	ApprovalAsk   Approval = "ask" // the run waits for an answer
)

// Order is work that needs no project, so any process can do it. It names no path and no model.
type Order struct {
	Kind Kind `json:"kind"`
	Submission
	// A task's Code is what it starts from, if anything, and its Spec may be left to a model.
	Task     string   `json:"task,omitempty"`
	Attempts int      `json:"attempts,omitempty"`
	MaxCost  *float64 `json:"max_cost,omitempty"`
	NoModel  bool     `json:"no_model,omitempty"`
	Approval Approval `json:"approval,omitempty"`
	// Of is the id of the run to replay, or a prefix of it.
	Of string `json:"of,omitempty"`
}

// FieldError is a fault of an order. Problem follows the field's name.
type FieldError struct {
	Field    string `json:"field"`
	Problem  string `json:"problem"`
	TooLarge bool   `json:"-"`
}

func (f *FieldError) Error() string { return f.Field + ": " + f.Problem }

func fieldError(field, format string, args ...any) *FieldError {
	return &FieldError{Field: field, Problem: fmt.Sprintf(format, args...)}
}

// Validate runs nothing. Its error is a *FieldError. A zero maxBudget is the default one.
func (o *Order) Validate(maxBudget time.Duration) error {
	if _, fault := o.settings(maxBudget); fault != nil {
		return fault
	}
	return nil
}

func (o *Order) settings(maxBudget time.Duration) (verdict.Settings, *FieldError) {
	maxBudget = cmp.Or(maxBudget, DefaultMaxBudget)
	settings := verdict.Settings{
		Require: verdict.Verified, Seed: *cmp.Or(o.Seed, new(verify.DefaultSeed)),
		BudgetSeconds: min(verify.DefaultBudget, maxBudget).Seconds(), RelTol: verify.DefaultRelTol, Strength: o.Strength,
	}
	if fault := cmp.Or(o.oversized(), o.misfit()); fault != nil {
		return settings, fault
	}
	if o.Require != "" {
		var err error
		if settings.Require, err = verdict.ParseRequirement(o.Require); err != nil {
			return settings, fieldError("require", "%.300v", err)
		}
	}
	if o.Budget != "" {
		budget, err := project.ParseBudget(string(o.Budget))
		if err != nil {
			return settings, fieldError("budget", "%.300v", err)
		}
		if budget > maxBudget {
			return settings, fieldError("budget", "%s is more than the limit of %s; ask for less", budget, maxBudget)
		}
		settings.BudgetSeconds = budget.Seconds()
	}
	return settings, nil
}

func (o *Order) oversized() *FieldError {
	maxCode := MaxSourceBytes
	if o.Kind == KindSolve {
		maxCode = agent.MaxTargetBytes
	}
	for _, part := range []struct {
		field, text string
		limit       int
	}{{"code", o.Code, maxCode}, {"spec", o.Spec, MaxSourceBytes}, {"task", o.Task, agent.MaxTaskBytes}} {
		if len(part.text) > part.limit {
			return &FieldError{part.field, fmt.Sprintf("it is larger than the limit of %d KiB; send less", part.limit>>10), true}
		}
	}
	return nil
}

func (o *Order) misfit() *FieldError {
	hasTask := strings.TrimSpace(o.Task) != ""
	switch {
	case o.Kind == KindReplay:
		return o.misfitForReplay()
	case o.Kind != KindCheck && !o.Kind.WritesCode():
		return fieldError("kind", "%.40q is not a kind of run; use check, fix, solve or replay", o.Kind)
	case o.Of != "":
		return fieldError("of", "only a run of the kind replay takes one")
	case o.Strength && o.Kind != KindCheck:
		return fieldError("strength", "only a check measures it; leave this out, and check the code afterwards")
	case o.Kind == KindSolve && !hasTask:
		return fieldError("task", "it is empty; say in words what to write")
	case o.Kind != KindSolve && hasTask:
		return fieldError("task", "only a run of the kind solve takes one")
	case o.Kind != KindSolve && strings.TrimSpace(o.Spec) == "":
		return fieldError("spec", "it is empty; send a spec, or a plain reference with annotations")
	case o.Kind == KindSolve && o.NoModel:
		return fieldError("no_model", "a task needs a model; leave this out, or order a fix")
	case o.Attempts < 0 || o.Attempts > MaxOrderAttempts:
		return fieldError("attempts", "it must be from 1 to %d", MaxOrderAttempts)
	case o.MaxCost != nil && *o.MaxCost < 0:
		return fieldError("max_cost", "it must be US dollars from 0 up")
	case o.Approval != "" && o.Approval != ApprovalNone && o.Approval != ApprovalGiven && o.Approval != ApprovalAsk:
		return fieldError("approval", "%.40q is not a choice; use none, given or ask", o.Approval)
	default:
		return o.misspoken()
	}
}

// misfitForReplay refuses what a replay would ignore, since its sender would take the verdict for one about that.
func (o *Order) misfitForReplay() *FieldError {
	for _, other := range []struct {
		field   string
		isGiven bool
	}{
		{"code", o.Code != ""}, {"spec", o.Spec != ""}, {"language", o.Language != ""}, {"require", o.Require != ""}, {"budget", o.Budget != ""},
		{"seed", o.Seed != nil}, {"strength", o.Strength}, {"task", o.Task != ""}, {"attempts", o.Attempts != 0}, {"max_cost", o.MaxCost != nil},
		{"no_model", o.NoModel}, {"approval", o.Approval != ""}, {"spec_language", o.SpecLanguage != ""},
	} {
		if other.isGiven {
			return fieldError(other.field, "a replay has the sources and the settings of the run that it repeats; leave this out")
		}
	}
	if !ledger.IsIDPrefix(o.Of) {
		return fieldError("of", "%.40q is not a run's id; give that of a run in the ledger", o.Of)
	}
	return nil
}
