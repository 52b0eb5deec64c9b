package verdict

// Event is one step of a run that writes its own candidates, told as it happens. The report has all that lasts of it.
type Event struct {
	Kind EventKind `json:"kind"`
	Text string    `json:"text,omitempty"`
	Of   string    `json:"of,omitempty"` // what an attempt is at, such as "spec" or "code"; each has its own numbers
	// Attempt is as far as it has come.
	Attempt    *Attempt    `json:"attempt,omitempty"`
	Spec       *FrozenSpec `json:"spec,omitempty"`
	Characters int         `json:"characters,omitempty"` // of the reply so far
}

// EventKind says which fields of an Event are set.
type EventKind string

// The kinds of event.
const (
	EventStage   EventKind = "stage"   // Text says what is begun, or what came of it
	EventSpec    EventKind = "spec"    // Spec is about to be frozen
	EventAsking  EventKind = "asking"  // Attempt
	EventWriting EventKind = "writing" // Characters
	EventJudging EventKind = "judging" // Attempt
	EventAttempt EventKind = "attempt" // Attempt is over
)

// Events hears them in order. It may be nil.
type Events func(Event)

// Send tells of one.
func (e Events) Send(event Event) {
	if e != nil {
		e(event)
	}
}
