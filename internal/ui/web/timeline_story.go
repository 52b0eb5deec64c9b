package web

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"proofmark/internal/core/verdict"
	"proofmark/internal/service"
	"proofmark/internal/service/jobs"
)

// story is a run's stored events, folded into steps. A later event adds a step or completes one, and never removes one.
type story struct {
	Steps []*storyStep
	// Doing is what a running run is busy with, and Progress how far its check has come.
	Doing    string
	Progress *storyProgress
	Limits   *verdict.Routing
	Spent    storySpending

	history jobs.History
	isBegun bool // by a worker that still has it
	routed  bool
}

type storyProgress struct {
	Subject  string
	Inputs   int
	Fraction float64
}

// storySpending covers every start of the run. A request that was cut short, or whose endpoint did not say, is not in the sums.
type storySpending struct {
	Requests, Unpriced, Uncounted int
	Tokens                        int
	Cost                          float64
}

type storyStep struct {
	verdict.Event        // the latest that told of it
	Key           string // its element's id
	Shape         string // which template shows it
	Title         string
	Mark          stepMark
	After         float64 // seconds since the run was ordered, if that is known
	Documents     []verdict.Document
	Approval      specAnswer
}

type stepMark string

const (
	markPlain   stepMark = "plain"
	markWorking stepMark = "working"
	markWaiting stepMark = "waiting"
	markGood    stepMark = "good"
	markBad     stepMark = "bad"
	markCut     stepMark = "cut" // the run ended or started again before it was over
)

type specAnswer string

const (
	answerNeedless specAnswer = "needless"
	answerPending  specAnswer = "pending" // the run is about to wait, or was stopped while it did
	answerAwaited  specAnswer = "awaited"
	answerGiven    specAnswer = "given" // unseen, with the order
	answerUnasked  specAnswer = "unasked"
	answerApproved specAnswer = "approved"
	answerDeclined specAnswer = "declined"
	answerTimedOut specAnswer = "timed-out"
)

func storyOf(history jobs.History) (story, error) {
	s := story{history: history}
	for _, stored := range history.Events {
		var err error
		switch stored.Kind {
		case jobs.EventState:
			err = takeEvent(stored, s.changeState)
		case jobs.EventApproval:
			err = takeEvent(stored, s.answer)
		case jobs.EventProgress:
			err = json.Unmarshal(stored.Data, &s.Progress)
		default:
			err = takeEvent(stored, s.hear)
		}
		if err != nil {
			return s, fmt.Errorf("event %d of run %s: %w", stored.Seq, history.ID, err)
		}
	}
	return s, nil
}

func takeEvent[T any](stored jobs.Event, take func(T)) error {
	var data T
	err := json.Unmarshal(stored.Data, &data)
	if err == nil {
		take(data)
	}
	return err
}

func (s *story) add(shape, title string, mark stepMark, event verdict.Event) *storyStep {
	step := &storyStep{Event: event, Key: fmt.Sprint("step-", len(s.Steps)+1), Shape: shape, Title: title, Mark: mark}
	if !event.At.IsZero() {
		step.After = max(event.At.Sub(s.history.Created), time.Millisecond).Seconds()
	}
	s.Steps = append(s.Steps, step)
	return step
}

// latest returns the last step if it has a shape, and otherwise one that is not shown.
func (s *story) latest(shape string) *storyStep {
	if n := len(s.Steps); n > 0 && s.Steps[n-1].Shape == shape {
		return s.Steps[n-1]
	}
	return &storyStep{}
}

func (s *story) changeState(run jobs.Run) {
	switch {
	case run.State == jobs.StateRunning && !s.isBegun:
		s.isBegun, s.routed, s.Doing = true, false, "Checking the code"
		if run.Kind.WritesCode() {
			s.Doing = "Preparing the sandbox"
		}
		s.add("plain", map[bool]string{true: "Started", false: "Started again"}[len(s.Steps) == 0], markPlain, verdict.Event{At: run.Started})
	case run.State == jobs.StateWaiting && run.Spec != nil:
		if step := s.latest("spec"); step.Spec != nil && step.Spec.SHA256 == run.Spec.SHA256 {
			step.Mark, step.Approval = markWaiting, answerAwaited
		}
	case run.State == jobs.StateQueued && s.isBegun:
		s.cutShort()
		s.add("requeued", "Put back in the queue", markCut, verdict.Event{})
	case run.State.Ended():
		s.cutShort()
	}
}

func (s *story) cutShort() {
	s.isBegun = false
	for _, step := range s.Steps {
		if step.Mark == markWorking && step.Attempt != nil {
			s.Spent.add(step.Attempt.Usage)
		}
		if step.Mark == markWorking || step.Mark == markWaiting {
			step.Mark = markCut
		}
		if step.Approval == answerAwaited {
			step.Approval = answerPending
		}
	}
}

func (s *story) answer(given struct {
	Approved bool `json:"approved"`
	TimedOut bool `json:"timed_out"`
},
) {
	switch step := s.latest("spec"); {
	case given.Approved:
		step.Mark, step.Approval = markGood, answerApproved
	case given.TimedOut:
		step.Mark, step.Approval = markBad, answerTimedOut
	default:
		step.Mark, step.Approval = markBad, answerDeclined
	}
}

func (s *story) hear(event verdict.Event) {
	if research := s.latest("research"); research.Mark == markWorking && event.Stage != verdict.StageFound {
		research.Mark = markPlain
	}
	switch {
	case event.Kind == verdict.EventStage:
		s.hearStage(event)
	case event.Kind == verdict.EventSpec && event.Spec != nil:
		s.hearSpec(event)
	case event.Attempt == nil:
	case event.Kind == verdict.EventAsking:
		s.beginAttempt(event)
	case event.Kind == verdict.EventJudging:
		step := s.latest("attempt")
		step.Attempt, s.Doing = event.Attempt, "Judging "+strings.ToLower(step.Title) // it now has its usage
	case event.Kind == verdict.EventAttempt:
		s.endAttempt(event)
	}
}

func (s *story) hearStage(event verdict.Event) {
	switch event.Stage {
	case verdict.StageExamining:
		s.Doing = "Looking for faults in the spec"
	case verdict.StageSearching:
		s.Doing = "Searching the documentation"
		s.add("research", "Research", markWorking, event).Text = ""
	case verdict.StageFound:
		if step := s.latest("research"); event.Document != nil {
			step.Documents = append(step.Documents, *event.Document)
		}
	case verdict.StageNoResearch:
		s.latest("research").Text = event.Text
	case verdict.StageChecking:
		s.Doing = "Checking the code as it is"
	case verdict.StageChecked:
		s.add("checked", "The code as it is", s.markOf(event.Status), event)
	case verdict.StageDrafting:
		s.Doing = "Asking for a spec"
	default: // from a worker of another version
		s.add("plain", event.Text, markPlain, event)
	}
}

func (s *story) hearSpec(event verdict.Event) {
	title := "Your spec"
	if event.Spec.Text != "" {
		title = "The spec, by the model “" + event.Spec.Author + "”"
	}
	s.Doing = "Freezing the spec"
	switch step := s.add("spec", title, markPlain, event); {
	case event.Spec.Approved:
		step.Approval = answerNeedless
	case s.history.Order.Approval == service.ApprovalGiven:
		step.Approval = answerGiven
	case s.history.Order.Approval == service.ApprovalAsk:
		step.Approval = answerPending
	default:
		step.Approval = answerUnasked
	}
}

func (s *story) beginAttempt(event verdict.Event) {
	attempt := event.Attempt
	if s.Doing = "Trying small edits"; attempt.Tier > 0 {
		s.Doing = "Waiting for " + attempt.Model
		s.Spent.Requests++
	}
	s.Limits = cmp.Or(s.Limits, event.Routing) // a later start has what is left of them
	if event.Routing != nil && event.Of != "spec" && !s.routed {
		s.routed = true
		s.add("routing", fmt.Sprintf("Tier %d of %d is asked first", attempt.Tier, event.Routing.Tiers), markPlain, event)
	}
	noun := "Attempt"
	if event.Of == "spec" {
		noun = "Spec draft"
	}
	s.add("attempt", fmt.Sprint(noun, " ", attempt.Number), markWorking, event)
}

func (s *story) endAttempt(event verdict.Event) {
	step, attempt := s.latest("attempt"), event.Attempt
	if step.Event, step.Mark = event, s.markOf(attempt.Status); step.IsSoundDraft() {
		step.Mark = markPlain
	}
	s.Doing = "Choosing the next step"
	s.Spent.add(attempt.Usage)
}

func (s *storySpending) add(usage verdict.Usage) {
	if usage.Cost == nil {
		s.Unpriced++
	} else {
		s.Cost += *usage.Cost
	}
	if usage.Tokens == nil {
		s.Uncounted++
	} else {
		s.Tokens += usage.Tokens.Prompt + usage.Tokens.Completion
	}
}

func (s *story) markOf(status verdict.Status) stepMark {
	required, _ := verdict.ParseRequirement(s.history.Order.Require)
	switch {
	case status.Reaches(cmp.Or(required, verdict.Verified)):
		return markGood
	case status == verdict.Failed:
		return markBad
	default:
		return markPlain
	}
}

// Awaited is the step that waits for an answer, if any.
func (s *story) Awaited() *storyStep {
	if step := s.latest("spec"); step.Approval == answerAwaited {
		return step
	}
	return nil
}

// IsOver is of an attempt.
func (s *storyStep) IsOver() bool { return s.Kind == verdict.EventAttempt }

// IsSoundDraft tells of a spec in which no fault was found. Its status would read as a verdict on code.
func (s *storyStep) IsSoundDraft() bool {
	return s.Of == "spec" && s.IsOver() && s.Attempt.Status.Reaches(verdict.Supported)
}

// Announcement is the step for a screen reader.
func (s *storyStep) Announcement() string {
	var news string
	switch {
	case s.Shape == "research":
		news = count(len(s.Documents), "source")
	case s.Approval == answerAwaited:
		news = "it needs your approval"
	case s.Approval == answerApproved, s.Approval == answerDeclined, s.Approval == answerTimedOut:
		news = string(s.Approval)
	case s.IsOver() && s.Of == "spec":
		news = map[bool]string{true: "sound", false: "rejected"}[s.IsSoundDraft()]
	case s.IsOver():
		news = string(s.Attempt.Status)
	default:
		news = string(s.Status)
	}
	return strings.TrimSuffix(s.Title+": "+news, ": ")
}
