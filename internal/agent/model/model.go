// Package model asks a language model for text: an OpenAI-compatible endpoint, or a command of the user's.
// It knows nothing of specs or verdicts, and nothing that it returns is trusted.
package model

import (
	"context"
	"errors"
	"net/http"

	"proofmark/internal/agent/model/remote"
	"proofmark/internal/agent/model/secret"
)

// Price is in US dollars for a million tokens.
type Price struct{ Input, Output float64 }

// Tier is one model.
type Tier struct {
	ID    string
	Price *Price // nil if unknown
}

// DefaultID is the id of the one tier that there is when the user names none.
const DefaultID = "default"

// Message is one turn of a conversation. Its role is "system", "user" or "assistant".
type Message struct{ Role, Content string }

// Request asks for the next turn.
type Request struct {
	Model       string
	Messages    []Message
	MaxTokens   int // 0 for Models.MaxTokens
	Temperature float64
	OnText      func(chars int) // told how much has arrived in all, reasoning included; may be nil
}

// Usage counts tokens.
type Usage struct{ Prompt, Completion int }

// Reply is a model's answer. Beside an error it has no text, but still what is known of the expense.
type Reply struct {
	Text    string   // without reasoning or keys
	Model   string   // the request's, or the endpoint's own id for DefaultID
	Usage   *Usage   // nil if unknown
	Cost    *float64 // in US dollars, only if the endpoint reported it
	Retries int
}

// Provider reaches models, and is safe for concurrent use. An error other than the context's, a
// *FatalError or an *UnavailableError costs one attempt.
type Provider interface {
	Complete(ctx context.Context, request Request) (Reply, error)
}

// Models is what the user has set up.
type Models struct {
	Provider  Provider
	Name      string // the endpoint without credentials, or the command's program
	Tiers     []Tier // cheapest first
	MaxTokens int    // the default limit of a reply
}

// FatalError means that no further attempt can help.
type FatalError struct{ Cause, Cure string }

func (e *FatalError) Error() string { return e.Cause + "; " + e.Cure }

// UnavailableError means that the endpoint does not know one id. Another tier may work.
type UnavailableError struct{ Model, Cause string }

func (e *UnavailableError) Error() string {
	return e.Cause + "; `proofmark doctor` checks the URL and the ids"
}

// WasRefused says whether a request failed before a model began on it, and so cost nothing.
func WasRefused(err error) bool {
	if refusal, isRefused := errors.AsType[*remote.StatusError](err); isRefused {
		const cloudflareTimeout = 524
		// A gateway that tires of waiting leaves the model at work.
		return refusal.Code != http.StatusGatewayTimeout && refusal.Code != cloudflareTimeout
	}
	_, isFatal := errors.AsType[*FatalError](err)
	_, isUnavailable := errors.AsType[*UnavailableError](err)
	return isFatal || isUnavailable
}

// The ways in which a reply that began can be of no use.
var (
	ErrCut       = errors.New("the reply was cut off before its end")
	ErrEmpty     = errors.New("the reply is empty")
	ErrTruncated = errors.New("the reply reached its limit of tokens")
	ErrTooLarge  = errors.New("the reply is larger than 4 MiB")
)

const maxReplyBytes = 4 << 20

// Redactor returns a function that takes every key of this environment out of a text.
func Redactor(getenv func(string) string) func(string) string { return secret.Redactor(getenv) }
