package lang

import (
	"cmp"
	"context"
	"errors"
	"time"

	"proofmark/internal/core/value"
)

// Limits bound one call.
type Limits struct {
	Steps int
	Time  time.Duration
	Bytes int // of its encoded result
}

// Call is one call to a function. A worker evaluates Text if there is any, and otherwise decodes Arguments.
type Call struct {
	Function  string
	Arguments value.Encoded
	Carried   value.Encoded // sent to a port in place of Arguments, which are in its spec's terms
	Text      string
	Traced    bool
	Extra     []value.Value // sent along with the arguments
}

// PastCall is a call that a worker has completed.
type PastCall struct {
	Function  string
	Arguments value.Encoded
}

// Batch is calls to one function that a worker runs in order.
type Batch struct {
	Request  Request
	Calls    []Call
	Limits   Limits
	InDetail bool // exceptions come with their messages and positions
	// Answer answers what the worker asks in the middle of the call at an index.
	Answer func(index int, question value.Value) (value.Value, error)
}

const (
	// silenceSlack is how long past its limit a call may go before its worker is killed. The worker's own
	// timer ends most overruns, but it cannot interrupt a long call into C and does not count sleep.
	silenceSlack = 300 * time.Millisecond

	// A worker's first call may have to fill tables, so it is allowed more.
	firstCallSteps = 5_000_000
	firstCallTime  = 400 * time.Millisecond

	maxHistoryBytes = 24 << 20
	callOverhead    = 48 // bytes to remember a call, besides its arguments
)

// Runner runs calls on a Program, starting a new worker whenever one is lost.
type Runner struct {
	ctx          context.Context
	program      Program
	load         Request
	instrumented bool
	clock        *Clock

	variant     Variant
	variantTime time.Duration

	worker       *Worker
	history      []PastCall
	historyBytes int
	warm         bool
	disturbed    bool
	oneByOne     bool // once a worker is lost each outcome is sent at once, so that the next loss points at its call

	edition int     // of a Learner's texts, that the worker knows at least
	taught  []Batch // what it has run of them

	// KeepsHistory has each Outcome list the calls before it.
	KeepsHistory bool
	// Unexplained is a crash or a silence that running the same calls again did not bring back.
	Unexplained error
}

// NewRunner prepares a Runner. load holds what the worker needs besides the program.
func NewRunner(ctx context.Context, program Program, instrumented bool, load Request, clock *Clock) *Runner {
	return &Runner{ctx: ctx, program: program, instrumented: instrumented, load: program.LoadRequest(instrumented).With(load), clock: clock}
}

// LoadError is returned when a worker that is started for a call fails to load the program.
type LoadError struct{ Cause string }

func (e *LoadError) Error() string { return "it could not be loaded again: " + e.Cause }

// Load starts a new worker and returns what it says of the program. A reply with an "error" is no Go error.
func (r *Runner) Load() (value.Value, error) {
	r.Close()
	left := r.clock.Left()
	worker, err := r.program.Start(r.ctx, r.clock, r.instrumented)
	if err != nil {
		return value.Value{}, err
	}
	records, err := worker.Ask(r.load.Value())
	if err == nil {
		err = r.program.Loaded(worker)
	}
	if err != nil {
		return value.Value{}, err
	}
	r.worker = worker
	r.clock.excuseLoad(left - r.clock.Left())
	return value.Of(value.List, records...).At(0), nil
}

// Close ends the current worker. The next call starts another.
func (r *Runner) Close() {
	if r.worker != nil {
		r.worker.Close()
	}
	r.worker, r.history, r.historyBytes, r.warm, r.disturbed, r.taught = nil, nil, 0, false, false, nil
}

// Undisturb ends the current worker if one of its calls was cut short.
func (r *Runner) Undisturb() {
	if r.disturbed {
		r.Close()
	}
}

func (r *Runner) ready() error {
	if r.worker != nil && r.historyBytes < maxHistoryBytes {
		return nil
	}
	loaded, err := r.Load()
	if crash := (*Crash)(nil); errors.As(err, &crash) {
		return &LoadError{crash.How}
	}
	if raised := DecodeException(loaded.Get("error")); raised != nil {
		r.Close()
		return &LoadError{raised.String()}
	}
	if err != nil || r.variant == nil {
		return err
	}
	return r.loadVariant()
}

// Become has the worker, and any that replaces it, run another version of the program. That saves a
// process for each version, and gives up their isolation from each other, so no verdict may rest on it.
// A version that does not load in time, or at all, gives a *LoadError.
func (r *Runner) Become(variant Variant, within time.Duration) error {
	if r.variant, r.variantTime = variant, within; r.worker == nil {
		return r.ready()
	}
	return r.loadVariant()
}

// Reload has the running worker import the program anew, and reports whether it did. It starts no process.
// The Runner is good for hints alone from then on.
func (r *Runner) Reload(within time.Duration) bool {
	return r.worker != nil && r.Become(Variant{"op": value.OfStr("reload")}, within) == nil
}

func (r *Runner) loadVariant() error {
	r.history, r.historyBytes, r.disturbed, r.oneByOne = nil, 0, false, false
	var raised *Exception
	err := r.worker.exchange(r.worker.frame(Request(r.variant).Value()), r.variantTime, nil, func(records []value.Value) error {
		raised = DecodeException(records[0].Get("error"))
		return nil
	})
	if crash := (*Crash)(nil); errors.As(err, &crash) || errors.Is(err, ErrSilent) {
		r.Close()
		return &LoadError{err.Error()}
	}
	if raised != nil {
		return &LoadError{raised.String()}
	}
	return err
}

// Run returns the outcomes of one or more of a batch's calls, from the first on. It stops at an overrun or a crash.
func (r *Runner) Run(batch Batch) ([]Outcome, error) {
	outcomes, lost, err := r.attempt(batch)
	if err != nil || lost == nil {
		return outcomes, err
	}
	if batch.Calls = batch.Calls[len(outcomes):]; len(batch.Calls) == 0 {
		r.Unexplained = lost
		return outcomes, nil
	}
	// Any of the calls still unanswered may be to blame, so they run again one by one.
	r.oneByOne = true
	began := time.Now()
	for len(batch.Calls) > 0 {
		more, lostAgain, err := r.attempt(batch)
		outcomes, batch.Calls = append(outcomes, more...), batch.Calls[len(more):]
		if last := len(outcomes) - 1; err != nil || len(more) > 0 && (outcomes[last].Kind == Overran || outcomes[last].Kind == Crashed) {
			return outcomes, err
		}
		if lostAgain != nil {
			lost = lostAgain
			break
		}
	}
	if addsUp := time.Since(began) > batch.Limits.Time+silenceSlack/2; !errors.Is(lost, ErrSilent) || !addsUp {
		r.Unexplained = lost
	}
	return outcomes, nil
}

// attempt runs a batch once. lost is set if the worker ended and no one call can be blamed.
func (r *Runner) attempt(batch Batch) (outcomes []Outcome, lost, err error) {
	if r.clock.Left() <= 0 {
		return nil, nil, ErrBudget
	}
	if err := r.teach(batch); err != nil {
		return nil, nil, err
	}
	if err := r.ready(); err != nil {
		return nil, nil, err
	}
	if !r.warm {
		r.warm, batch.Calls = true, batch.Calls[:1]
		batch.Limits.Steps, batch.Limits.Time = max(batch.Limits.Steps, firstCallSteps), max(batch.Limits.Time, firstCallTime)
	}
	oneByOne := r.oneByOne || batch.Answer != nil // what a call has asked for must not be done twice
	outcomes = make([]Outcome, 0, len(batch.Calls))
	var answer answerer
	if batch.Answer != nil {
		answer = func(question value.Value) (value.Value, error) {
			return batch.Answer(max(question.At(0).Int.Int(), 0), question.At(1))
		}
	}
	err = r.worker.exchange(r.worker.frame(batch.request(oneByOne)), batch.Limits.Time+silenceSlack, answer, func(records []value.Value) error {
		for _, record := range records {
			outcome, err := decodeOutcome(record)
			if err != nil {
				return err
			}
			if len(outcomes) == len(batch.Calls) {
				return errors.New("more was sent than was asked for")
			}
			outcomes = append(outcomes, r.recorded(batch.Calls[len(outcomes)], outcome))
		}
		return nil
	})
	if err == nil && len(outcomes) == 0 {
		err = corrupted(errors.New("a reply holds no outcome"))
	}
	if err == nil {
		if r.noteTaught(batch, len(outcomes)); outcomes[len(outcomes)-1].IsSpent {
			r.Close()
		}
		return outcomes, nil, nil
	}
	defer r.Close()
	last := Outcome{Function: batch.Calls[0].Function, Kind: Overran, Details: &Details{Limit: OfTime}, History: r.history, Disturbed: r.disturbed}
	if crash := (*Crash)(nil); errors.As(err, &crash) {
		last.Kind, last.Details = Crashed, &Details{How: crash.How}
	} else if !errors.Is(err, ErrSilent) {
		return nil, nil, err
	}
	if len(batch.Calls) == 1 {
		return []Outcome{last}, nil, nil
	}
	if oneByOne && len(outcomes) < len(batch.Calls) {
		return append(outcomes, last), nil, nil
	}
	return outcomes, err, nil
}

func (r *Runner) recorded(call Call, outcome Outcome) Outcome {
	outcome.Function, outcome.History, outcome.Disturbed = call.Function, r.history, r.disturbed
	if outcome.Exception != nil {
		outcome.Exception.Words = &r.program.Language().Words
	}
	if outcome.Kind == Overran {
		r.disturbed = true
	} else if r.KeepsHistory {
		r.history = append(r.history, PastCall{call.Function, call.Arguments})
		r.historyBytes += callOverhead + len(call.Arguments)
	}
	return outcome
}

func (b *Batch) request(oneByOne bool) value.Value {
	calls, traced := make([]value.Value, len(b.Calls)), value.Of(value.FrozenSet)
	for i, call := range b.Calls {
		if calls[i] = value.OfBytes(cmp.Or(call.Carried, call.Arguments)); call.Text != "" {
			calls[i] = value.OfStr(call.Text)
		}
		if call.Extra != nil {
			calls[i] = value.Of(value.Tuple, append([]value.Value{calls[i]}, call.Extra...)...)
		}
		if call.Traced {
			traced.Items = append(traced.Items, value.OfInt(i))
		}
	}
	return b.Request.With(Request{
		"function": value.OfStr(b.Calls[0].Function), "calls": value.Of(value.List, calls...), "traced": traced,
		"steps": value.OfInt(b.Limits.Steps), "seconds": value.OfFloat(b.Limits.Time.Seconds()), "bytes": value.OfInt(b.Limits.Bytes),
		"one_by_one": value.OfBool(oneByOne), "in_detail": value.OfBool(b.InDetail),
	}).Value()
}
