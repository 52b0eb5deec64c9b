// Package loop is the one cycle of asking a model, judging its reply and feeding the judgement back. What is
// generated, and who judges it, is up to a Work.
package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"proofmark/internal/agent/model"
	"proofmark/internal/core/verdict"
)

const (
	// patience is how many repairs in a row may gain nothing before a fresh start.
	patience = 2
	// leastGain is more than one hard-coded answer is worth.
	leastGain = 0.03

	steady, varied = 0.2, 0.8 // temperatures
)

// Work is one kind of thing to generate. C is a candidate of that kind.
type Work[C any] interface {
	// Ask writes the conversation for a turn.
	Ask(ctx context.Context, turn Turn[C]) ([]model.Message, error)
	// Read finds the candidate in the reply to a turn, and a key that equal ones share. An error costs the attempt, and is fed back.
	Read(reply string, turn Turn[C]) (candidate C, key string, err error)
	// Judge alone decides. An error costs the attempt, as a candidate may be to blame; one that is a *Halt ends the run.
	Judge(ctx context.Context, candidate C) (Judgement, error)
}

// Halt is a judge's error that no other candidate could get round.
type Halt struct {
	Why verdict.Stop
	error
}

// Halted wraps an error as a *Halt.
func Halted(why verdict.Stop, err error) error { return &Halt{why, err} }

// Turn is what the next request is to be made of.
type Turn[C any] struct {
	// Repair is the candidate to start from. It is nil at first, and for a fresh start.
	Repair *Try[C]
	Afresh bool
	// Mishap says why the last reply was of no use, if it was not.
	Mishap string
}

// Judgement is what a judge made of a candidate.
type Judgement struct {
	Status verdict.Status
	Reason string
	Patch  string
	// Edit and Objections are only told of.
	Edit       string
	Objections []verdict.Objection
	// Merit ranks the candidates; 1 is the distance from all wrong to all right.
	Merit float64
	// Ends is set if no further attempt is wanted.
	Ends verdict.Stop
}

// Try is a candidate that was judged. Number is its attempt's, or 0 if it was there before any.
type Try[C any] struct {
	Number    int
	Candidate C
	Key       string
	Judgement
}

// Loop is the state of the attempts at one Work.
type Loop[C any] struct {
	Name   string // of what is generated
	Work   Work[C]
	Models *model.Models
	Budget *Budget
	Route  Route
	Events verdict.Events
	// Tries may begin with candidates that came from no model, the last of which is the first to be repaired.
	Tries    []*Try[C]
	Attempts []verdict.Attempt

	Stopped verdict.Stop
	Reason  string

	turn        Turn[C]
	temperature float64
	summit      float64 // the best merit since the last fresh start
	stalls      int
}

// Run makes attempts until one ends the work or a limit is met. Only Ask's errors are returned.
func (l *Loop[C]) Run(ctx context.Context) error {
	l.temperature = steady
	if len(l.Tries) > 0 {
		l.turn.Repair = l.Tries[len(l.Tries)-1]
		l.summit = l.turn.Repair.Merit
	}
	limited, cancel := l.Budget.Context(ctx)
	defer cancel()
	for made := 0; l.Stopped == ""; made++ {
		if made == l.Budget.Attempts {
			l.stop(verdict.StopAttempts, fmt.Sprintf("the limit of %d was reached; raise --attempts", made))
		} else if l.Budget.Left() < l.Budget.Reserve {
			l.stop(l.Budget.Lapse(ctx))
		} else if err := l.attempt(limited); limited.Err() != nil && l.Stopped == "" {
			l.stop(l.Budget.Lapse(ctx))
		} else if err != nil {
			return err
		}
	}
	return nil
}

// Tell sends an event of this loop's.
func (l *Loop[C]) Tell(event verdict.Event) {
	event.Of = l.Name
	l.Events.Send(event)
}

// Record ends an attempt. Its judgement is empty if nothing new was judged.
func (l *Loop[C]) Record(attempt verdict.Attempt, judgement Judgement, began time.Time) {
	attempt.Seconds = seconds(began)
	l.Attempts = append(l.Attempts, attempt)
	l.Tell(verdict.Event{Kind: verdict.EventAttempt, Attempt: &attempt, Edit: judgement.Edit, Objections: judgement.Objections})
}

func (l *Loop[C]) stop(why verdict.Stop, reason string) { l.Stopped, l.Reason = why, reason }

// Best returns the try of the highest merit among those that fit, the latest of equals, or nil.
func (l *Loop[C]) Best(fits func(*Try[C]) bool) (best *Try[C]) {
	for _, try := range l.Tries {
		if (fits == nil || fits(try)) && (best == nil || try.Merit >= best.Merit) {
			best = try
		}
	}
	return best
}

func (l *Loop[C]) attempt(ctx context.Context) error {
	messages, err := l.Work.Ask(ctx, l.turn)
	if err != nil || ctx.Err() != nil {
		return errors.Join(err, ctx.Err())
	}
	tier := l.Models.Tiers[l.Route.Tier]
	room, lack := l.Budget.room(tier, messages, l.Models.MaxTokens)
	if lack != "" {
		l.stop(verdict.StopCost, lack)
		return nil
	}
	began := time.Now()
	record := verdict.Attempt{
		Number: len(l.Attempts) + 1, Model: tier.ID, Tier: l.Route.Tier + 1, Why: l.Route.Why, Afresh: l.turn.Afresh, Status: verdict.NotRun,
	}
	l.Tell(verdict.Event{Kind: verdict.EventAsking, Attempt: new(record), Routing: &verdict.Routing{
		Complexity: l.Route.complexity, Tiers: len(l.Models.Tiers), Attempts: l.Budget.Attempts, MaxCost: l.Budget.Cost, MaxSeconds: l.Budget.Time.Seconds(),
	}})
	var judgement Judgement
	defer func() { l.Record(record, judgement, began) }()
	reply, err := l.Models.Provider.Complete(ctx, model.Request{
		Model: tier.ID, Messages: messages, MaxTokens: room, Temperature: l.temperature,
		OnText: func(chars int) {
			l.Tell(verdict.Event{Kind: verdict.EventWriting, Characters: chars})
		},
	})
	record.Model, record.Latency, record.Retries = cmp.Or(reply.Model, tier.ID), seconds(began), reply.Retries
	record.Usage = l.Budget.charge(tier, messages, room, reply, model.WasRefused(err))
	if err != nil {
		record.Reason = l.suffer(ctx, err)
		return nil
	}
	judgement = l.weigh(ctx, reply.Text, &record)
	return nil
}

func seconds(since time.Time) float64 { return time.Since(since).Round(time.Millisecond).Seconds() }

// suffer deals with a request that gave no reply, and says what happened. That is no refusal, so the tier stays.
func (l *Loop[C]) suffer(ctx context.Context, err error) string {
	_, isFatal := errors.AsType[*model.FatalError](err)
	_, isUnavailable := errors.AsType[*model.UnavailableError](err)
	switch {
	case ctx.Err() != nil:
		return "the reply was not waited for"
	case isFatal, isUnavailable && !l.Route.abandon(len(l.Models.Tiers)):
		l.stop(verdict.StopProvider, err.Error())
	case !isUnavailable:
		l.Route.Why, l.temperature = "the last request gave no whole reply", varied
	}
	return err.Error()
}

func (l *Loop[C]) weigh(ctx context.Context, reply string, record *verdict.Attempt) Judgement {
	candidate, key, err := l.Work.Read(reply, l.turn)
	l.temperature, l.turn.Mishap = steady, ""
	if err != nil {
		l.discard(record, err)
		return Judgement{}
	}
	if at := slices.IndexFunc(l.Tries, func(try *Try[C]) bool { return try.Key == key }); at >= 0 {
		earlier := l.Tries[at]
		record.Status, record.Reason, record.Patch = earlier.Status, "it repeats "+earlier.name(), earlier.Patch
		l.Tries = append(l.Tries, &Try[C]{record.Number, earlier.Candidate, key, earlier.Judgement})
		l.turn.Mishap = "it repeated code that had already been refused"
		l.setBack(fmt.Sprintf("attempt %d repeated a refused candidate", record.Number), nil)
		return Judgement{}
	}
	l.Tell(verdict.Event{Kind: verdict.EventJudging, Attempt: new(*record)})
	judgement, err := l.Work.Judge(ctx, candidate)
	if halt, isHalt := errors.AsType[*Halt](err); isHalt || err != nil && ctx.Err() != nil {
		if record.Reason = "its check did not end"; isHalt {
			l.stop(halt.Why, halt.Error())
		}
		return Judgement{}
	}
	if err != nil {
		l.discard(record, err)
		return Judgement{}
	}
	record.Status, record.Reason, record.Patch = judgement.Status, judgement.Reason, judgement.Patch
	try := &Try[C]{record.Number, candidate, key, judgement}
	if l.Tries = append(l.Tries, try); judgement.Ends != "" {
		l.stop(judgement.Ends, "")
	} else {
		l.setBack(fmt.Sprintf("the verifier refused attempt %d", record.Number), try)
	}
	return judgement
}

func (l *Loop[C]) discard(record *verdict.Attempt, why error) {
	record.Reason, l.turn.Mishap = why.Error(), why.Error()
	l.setBack(fmt.Sprintf("attempt %d gave no usable candidate", record.Number), nil)
}

func (t *Try[C]) name() string {
	if t.Number == 0 {
		return "the code as it was"
	}
	return fmt.Sprintf("attempt %d", t.Number)
}

// setBack prepares the turn after a refusal. The try is nil if there was nothing new to judge.
func (l *Loop[C]) setBack(why string, try *Try[C]) {
	l.Route.escalate(why, len(l.Models.Tiers))
	switch {
	case try != nil && (l.turn.Repair == nil || try.Merit >= l.summit+leastGain):
		l.summit, l.stalls = try.Merit, 0
	case l.turn.Repair != nil:
		l.stalls++
	}
	if try == nil {
		l.temperature = varied
	} else {
		l.turn.Repair, l.turn.Afresh = try, false
	}
	if l.stalls == patience {
		l.turn, l.stalls, l.temperature = Turn[C]{Afresh: true}, 0, varied
	}
}
