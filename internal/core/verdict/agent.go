package verdict

// Agent is the record of a run that wrote its own candidates. Nothing in it is evidence.
type Agent struct {
	Command    string       `json:"command"` // solve or fix
	Task       string       `json:"task,omitempty"`
	Provider   string       `json:"provider,omitempty"`
	Complexity *Complexity  `json:"complexity,omitempty"`
	Context    []string     `json:"context,omitempty"` // the project's files that were shown
	Specs      []FrozenSpec `json:"specs"`
	// SpecAttempts are the drafts of a spec, where the user gave none.
	SpecAttempts []Attempt `json:"spec_attempts,omitempty"`
	// Shown is the attempt whose claims and patch the report has, and Best the one that came nearest. Each is 0 if there is none.
	Shown      int    `json:"shown_attempt"`
	Best       int    `json:"best_attempt"`
	Stopped    Stop   `json:"stopped"`
	StopReason string `json:"stop_reason,omitempty"`
	Usage
	Written    []string `json:"written,omitempty"`
	NotWritten string   `json:"not_written,omitempty"` // why not, if that was asked for and the patch was accepted
}

// Stop says why no more attempts were made.
type Stop string

// The reasons to stop.
const (
	StopAccepted    Stop = "accepted"
	StopSettled     Stop = "settled" // it is refused, and no other candidate would do better
	StopAttempts    Stop = "attempts"
	StopCost        Stop = "cost"
	StopTime        Stop = "time"
	StopProvider    Stop = "provider"
	StopNoModel     Stop = "no_model"
	StopSpec        Stop = "spec"
	StopInterrupted Stop = "interrupted"
)

// Complexity is the score, from 0 to 100, by which the first tier is chosen.
type Complexity struct {
	Score   int      `json:"score"`
	Reasons []string `json:"reasons"`
}

// FrozenSpec is a spec as it was settled before any code was written.
type FrozenSpec struct {
	File     string         `json:"file"`
	Spec     string         `json:"spec"`
	SHA256   string         `json:"sha256"`
	Author   string         `json:"author"` // "user", or a model's id
	Approved bool           `json:"approved"`
	Text     string         `json:"text,omitempty"` // unless it is the user's
	Lazy     []string       `json:"lazy,omitempty"` // the lazy functions that meet it
	Examples []Illustration `json:"examples,omitempty"`
}

// Illustration is a call, with what an oracle made of it.
type Illustration struct {
	Call  string `json:"call"`
	Gives string `json:"gives"`
}

// NoModel stands for the model of an attempt that used none.
const NoModel = "none"

// Attempt is one proposal, and what became of it. One that gave no candidate to judge is NOT_RUN.
type Attempt struct {
	Number int    `json:"number"`
	Model  string `json:"model"`
	Tier   int    `json:"tier"` // from 1, or 0 with no model
	Why    string `json:"why"`  // this tier
	Afresh bool   `json:"afresh,omitempty"`
	Status Status `json:"status"`
	Reason string `json:"reason,omitempty"`
	Usage
	Retries int     `json:"retries,omitempty"`
	Latency float64 `json:"latency_seconds"` // until the reply was complete
	Seconds float64 `json:"seconds"`         // with judging it
	Patch   string  `json:"patch,omitempty"`
}

// Usage is what was spent. Nil means unknown, which is not zero.
type Usage struct {
	Tokens *Tokens  `json:"tokens"`
	Cost   *float64 `json:"cost_usd"`
}

// Tokens counts both directions of a conversation.
type Tokens struct {
	Prompt     int `json:"prompt"`
	Completion int `json:"completion"`
}

// Free is the usage of what needs no model.
func Free() Usage { return Usage{&Tokens{}, new(0.0)} }

// Plus is unknown wherever either part is.
func (u Usage) Plus(more Usage) (sum Usage) {
	if u.Tokens != nil && more.Tokens != nil {
		sum.Tokens = &Tokens{u.Tokens.Prompt + more.Tokens.Prompt, u.Tokens.Completion + more.Tokens.Completion}
	}
	if u.Cost != nil && more.Cost != nil {
		sum.Cost = new(*u.Cost + *more.Cost)
	}
	return sum
}
