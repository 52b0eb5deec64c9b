package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"

	"proofmark/internal/agent/model/remote"
)

const completionsRoute = "/chat/completions"

// endpoint is a server that speaks OpenAI's chat completions.
type endpoint struct {
	client      *remote.Client
	vendor      vendor
	keyVariable string
	maxTokens   int
	first       dialect // tried first with each model
	discovers   bool    // whether DefaultID means the only model that it lists

	mutex    sync.Mutex
	dialects map[string]dialect // by model, since one endpoint's models differ
	only     string
}

func (e *endpoint) Complete(ctx context.Context, request Request) (reply Reply, err error) {
	if request.Model, err = e.resolve(ctx, request.Model); err != nil {
		return reply, err
	}
	request.MaxTokens = cmp.Or(request.MaxTokens, e.maxTokens)
	reply.Model = request.Model
	body, retries, err := e.send(ctx, request)
	reply.Retries = retries
	if err != nil {
		return reply, e.explain(err, request.Model)
	}
	defer body.Close()

	answer := completion{onText: request.OnText, sentence: e.client.Sentence}
	err = answer.read(body)
	reply.Usage, reply.Cost = answer.usage, answer.cost
	switch _, isSilent := errors.AsType[*remote.SilenceError](err); {
	case err != nil && ctx.Err() != nil:
		return reply, ctx.Err()
	case isSilent:
		return reply, e.explain(err, request.Model)
	case errors.Is(err, ErrTruncated):
		return reply, fmt.Errorf("%w; raise %s from %d, or the server's context size", err, maxTokensVariable, request.MaxTokens)
	case err != nil:
		return reply, err
	}
	reply.Text, err = answerIn(answer.text.String(), e.client.Redact)
	return reply, err
}

// send asks again at once, in other words, when the endpoint refuses a parameter that can be done without.
func (e *endpoint) send(ctx context.Context, request Request) (body io.ReadCloser, retries int, err error) {
	e.mutex.Lock()
	spoken := cmp.Or(e.dialects[request.Model], e.first)
	e.mutex.Unlock()
	for {
		var n int
		body, n, err = e.client.Do(ctx, completionsRoute, spoken.body(request, e.client.Redact))
		retries += n
		if err == nil {
			e.mutex.Lock()
			e.dialects[request.Model] = spoken
			e.mutex.Unlock()
		}
		if refusal, isRefused := errors.AsType[*remote.StatusError](err); !isRefused || !spoken.adapt(refusal) {
			return body, retries, err
		}
	}
}

// explain says what a failed call means for the run, and how to mend it.
func (e *endpoint) explain(err error, id string) error {
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	err = fmt.Errorf("%s: %w", e.client.Name(), err)
	if _, isUnreachable := errors.AsType[*remote.UnreachableError](err); isUnreachable {
		return &FatalError{err.Error(), "check the network, that the server is running, and " + urlVariable}
	}
	if _, isSilent := errors.AsType[*remote.SilenceError](err); isSilent {
		return fmt.Errorf("%w; if the model is that slow, raise %s", err, timeoutVariable)
	}
	refusal, isRefused := errors.AsType[*remote.StatusError](err)
	if !isRefused {
		return err
	}
	switch code := refusal.Code; {
	case code/100 == 3:
		return &FatalError{err.Error(), "a key follows no redirect, so set " + urlVariable + " to the final address"}
	case code == http.StatusUnauthorized:
		return &FatalError{err.Error(), "set " + e.keyVariable + " to a valid key"}
	case code == http.StatusPaymentRequired, code == http.StatusTooManyRequests && refusal.Mentions("insufficient_quota"):
		return &FatalError{err.Error(), "add credit to the account, or raise its budget"}
	case code == http.StatusForbidden:
		return &FatalError{err.Error(), "set " + e.keyVariable + " to a key that may use this model"}
	case id == "":
		return err
	case code == http.StatusNotFound, code == http.StatusGone,
		isInvalid(refusal) && refusal.Mentions("model_not_found", "not a valid model", "unknown model", "invalid model"):
		return &UnavailableError{id, fmt.Sprintf("the model %q is not available at %v", id, err)}
	case code == http.StatusRequestEntityTooLarge, isInvalid(refusal) && refusal.Mentions("context"):
		return fmt.Errorf("%w; use a model with a larger context, or lower %s", err, maxTokensVariable)
	default:
		return err
	}
}
