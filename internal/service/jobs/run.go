package jobs

import (
	"database/sql"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"proofmark/internal/core/verdict"
	"proofmark/internal/service"
)

// State is how far a run has come.
type State string

// The states. A run whose worker stops or dies is queued again.
const (
	StateQueued    State = "queued"
	StateRunning   State = "running"
	StateWaiting   State = "waiting" // for approval
	StateDone      State = "done"    // it has a report, which may refuse the code
	StateError     State = "error"
	StateCancelled State = "cancelled"
)

// Ended reports that the state is final.
func (s State) Ended() bool { return s == StateDone || s == StateError || s == StateCancelled }

// Run is an order on its way to a report. Its ID is that report's, and its ledger entry's.
type Run struct {
	ID       string              `json:"id"`
	Kind     service.Kind        `json:"kind"`
	State    State               `json:"state"`
	Created  time.Time           `json:"created_at"`
	Started  time.Time           `json:"started_at,omitzero"`
	Finished time.Time           `json:"finished_at,omitzero"`
	Status   verdict.Status      `json:"status,omitempty"`
	Accepted bool                `json:"accepted"`
	Report   json.RawMessage     `json:"report,omitempty"`
	Error    string              `json:"error,omitempty"`
	Field    string              `json:"field,omitempty"` // set if the order was at fault; Error then starts with it
	Spec     *verdict.FrozenSpec `json:"spec,omitempty"`  // while it is waiting
}

// record is a row of queue_runs, whose migration explains the fields.
type record struct {
	Run
	approved, onTrial  bool
	job, told, lastSeq int64
	worker             string
	crashes            int
}

const (
	changingColumns = "state, started, finished, status, accepted, error, field, spec, approved, job, worker, crashes, on_trial, told, last_seq"
	recordColumns   = changingColumns + ", id, kind, created"
	changingCount   = 15
)

// values are in the order of recordColumns.
func (r *record) values() []any {
	var spec []byte
	if r.Spec != nil {
		spec, _ = json.Marshal(r.Spec) // it is only text
	}
	return []any{
		string(r.State), micros(r.Started), micros(r.Finished), string(r.Status), r.Accepted, r.Error, r.Field, spec,
		r.approved, r.job, r.worker, r.crashes, r.onTrial, r.told, r.lastSeq, r.ID, string(r.Kind), micros(r.Created),
	}
}

func scanRecord(row scanner) (*record, error) {
	var r record
	var created, started, finished int64
	var spec []byte
	err := row.Scan(&r.State, &started, &finished, &r.Status, &r.Accepted, &r.Error, &r.Field, &spec,
		&r.approved, &r.job, &r.worker, &r.crashes, &r.onTrial, &r.told, &r.lastSeq, &r.ID, &r.Kind, &created)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, ErrNoSuchRun
	}
	if err == nil && len(spec) > 0 {
		err = json.Unmarshal(spec, &r.Spec)
	}
	r.Created, r.Started, r.Finished = moment(created), moment(started), moment(finished)
	return &r, err
}

func (s session) load(id, locking string) (*record, error) {
	if !isID(id) {
		return nil, ErrNoSuchRun
	}
	return scanRecord(s.row("SELECT "+recordColumns+" FROM queue_runs WHERE id = $1"+locking, id))
}

// lock returns a run that no other transaction can change before this one ends.
func (t *transaction) lock(id string) (*record, error) { return t.load(id, t.q.dialect.lockRow) }

func (t *transaction) save(r *record) error {
	t.news = append(t.news, news{run: r.ID, seq: r.lastSeq, state: r.State, final: &r.Run})
	return t.exec("UPDATE queue_runs SET ("+changingColumns+") = ("+placeholders(changingCount)+") WHERE id = $16", r.values()[:changingCount+1]...)
}

// move saves a run in a new state, with the event that says so.
func (t *transaction) move(r *record, state State) error {
	if r.State = state; state != StateWaiting {
		r.Spec = nil
	}
	if state.Ended() {
		r.Finished = now()
		if err := t.dropJob(r); err != nil {
			return err
		}
		if err := t.exec("DELETE FROM queue_orders WHERE run = $1", r.ID); err != nil {
			return err
		}
	}
	if err := t.addEvent(r, EventState, r.Run); err != nil {
		return err
	}
	return t.save(r)
}

// requeue puts a run at the front of the queue.
func (t *transaction) requeue(r *record) error {
	if err := t.dropJob(r); err != nil {
		return err
	}
	if err := t.addJob(r, priorityAgain); err != nil {
		return err
	}
	r.Started, r.worker, r.onTrial, r.told = time.Time{}, "", false, 0
	return t.move(r, StateQueued)
}

// fail ends a run as an error, whose text PostgreSQL must be able to hold.
func (t *transaction) fail(r *record, cause error) error {
	r.Error = strings.ToValidUTF8(strings.ReplaceAll(cause.Error(), "\x00", `\x00`), "\uFFFD")
	if fault, is := errors.AsType[*service.FieldError](cause); is {
		r.Field = fault.Field
	}
	return t.move(r, StateError)
}

func isID(text string) bool { return len(text) == 32 && strings.Trim(text, "0123456789abcdef") == "" }

func now() time.Time { return time.Now().UTC().Truncate(time.Microsecond) }

func micros(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMicro()
}

func moment(micros int64) time.Time {
	if micros == 0 {
		return time.Time{}
	}
	return time.UnixMicro(micros).UTC()
}
