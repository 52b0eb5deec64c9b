package lang

import (
	"time"

	"proofmark/internal/core/value"
)

// What a call can do to its caller's memory that no one outcome shows.
//
// A worker whose language Recalls holds on to the results of each batch with "keep" set. The op "recall" reads them again,
// lets go of them, and tells of the first that has changed. A spec's worker does the same for "consult".

// recallTime is far more than reading a rerun's results takes.
const recallTime = 2 * time.Second

// Overwrite is a result that has changed since it was returned.
type Overwrite struct {
	Call     int // its place among the calls that were kept
	Was, Now value.Encoded
}

// Recall returns nil if every kept result is as it was, or the worker that had them is gone.
func (r *Runner) Recall() (*Overwrite, error) {
	if r.worker == nil {
		return nil, nil
	}
	var found *Overwrite
	err := r.worker.exchange(r.worker.frame(Request{"op": value.OfStr("recall")}.Value()), recallTime, nil, func(records []value.Value) error {
		if reply := value.Of(value.List, records...).At(0); reply.Get("call").Kind == value.Int {
			found = &Overwrite{reply.Get("call").Int.Int(), value.Encoded(reply.Get("was").Text), value.Encoded(reply.Get("now").Text)}
		}
		return nil
	})
	if err != nil {
		r.Close()
	}
	return found, err
}

// History returns the calls that the current worker has completed, if the Runner KeepsHistory.
func (r *Runner) History() []PastCall { return r.history }

// Room is spare capacity past the end of a sequence in the arguments, which belongs to the caller.
// A request's "room" is how many items of it every such sequence gets.
type Room struct {
	Path  []value.Value // an argument's position, then the indices and the names of fields that lead to the sequence; if empty, every argument that is one
	Items int
}

// Spill is as much of a Room as a call wrote to.
type Spill struct {
	Room
	Whole value.Encoded // the sequence, up to the end of that
}

func decodeSpill(v value.Value) *Spill {
	if len(v.Items) != 3 {
		return nil
	}
	return &Spill{Room{v.At(0).Items, v.At(1).Int.Int()}, value.Encoded(v.At(2).Text)}
}

// Roomy is a Notation of a language whose sequences can have spare capacity.
type Roomy interface {
	// TakesRoom reports whether any of a function's arguments can have some.
	TakesRoom(function string) bool
	// RoomyCall is Call, with room in one sequence.
	RoomyCall(function string, arguments value.Value, room Room) (string, Setup)
	// Spilt writes what a call should have left past a sequence's end, and what it did.
	Spilt(function string, spill Spill) (expected, got string)
}
