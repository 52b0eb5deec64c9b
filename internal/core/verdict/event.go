package verdict

import "time"

// Event is one step of a run that writes its own candidates, told as it happens. The report has all that lasts of it.
type Event struct {
	Kind EventKind `json:"kind"`
	Text string    `json:"text,omitempty"`
	Of   string    `json:"of,omitempty"` // what an attempt is at, such as "spec" or "code"; each has its own numbers
	// Attempt is as far as it has come.
	Attempt    *Attempt    `json:"attempt,omitempty"`
	Spec       *FrozenSpec `json:"spec,omitempty"`
	Characters int         `json:"characters,omitempty"` // of the reply so far

	// At and Clipped are set by whoever stores the event.
	At      time.Time `json:"at,omitzero"`
	Clipped bool      `json:"clipped,omitempty"` // a long text lost its end

	Stage    Stage     `json:"stage,omitempty"`
	Document *Document `json:"document,omitempty"`
	Status   Status    `json:"status,omitempty"` // of the code as it is
	// Routing is how the tier of a request was chosen.
	Routing *Routing `json:"routing,omitempty"`
	// Source is the text of a spec that is the user's.
	Source string `json:"source,omitempty"`
	// Edit is a diff from the earlier attempt that this one repairs.
	Edit       string      `json:"edit,omitempty"`
	Objections []Objection `json:"objections,omitempty"`
}

// Stage says what the Text of a stage event is about.
type Stage string

// The stages.
const (
	StageExamining  Stage = "examining"   // the user's spec
	StageSearching  Stage = "searching"   // for documentation
	StageFound      Stage = "found"       // Document
	StageNoResearch Stage = "no_research" // the search gave nothing
	StageDrafting   Stage = "drafting"    // a spec
	StageChecking   Stage = "checking"    // the code as it is
	StageChecked    Stage = "checked"     // Status and Objections
)

// Document is a page that research found. Both fields are a stranger's text.
type Document struct {
	Title string `json:"title"`
	URL   string `json:"url"`
}

// Routing is what decides which model is asked first, and how often.
type Routing struct {
	Complexity Complexity `json:"complexity"`
	Tiers      int        `json:"tiers"`
	Attempts   int        `json:"attempts"`
	MaxCost    *float64   `json:"max_cost,omitempty"`
	MaxSeconds float64    `json:"max_seconds"`
}

// Objection is one thing that was found wrong with a candidate, or with a drafted spec.
type Objection struct {
	Problem  string `json:"problem"`
	Call     string `json:"call,omitempty"`
	Expected string `json:"expected,omitempty"`
	Got      string `json:"got,omitempty"`
	Where    string `json:"where,omitempty"` // a line of the candidate, or the end of a traceback
}

// EventKind says which fields of an Event are set.
type EventKind string

// The kinds of event.
const (
	EventStage   EventKind = "stage"   // Text says what is begun, or what came of it
	EventSpec    EventKind = "spec"    // Spec is about to be frozen; Source
	EventAsking  EventKind = "asking"  // Attempt; Routing if a model is asked
	EventWriting EventKind = "writing" // Characters
	EventJudging EventKind = "judging" // Attempt
	EventAttempt EventKind = "attempt" // Attempt is over; Edit and Objections
)

// Events hears them in order. It may be nil.
type Events func(Event)

// Send tells of one.
func (e Events) Send(event Event) {
	if e != nil {
		e(event)
	}
}
