package model

import (
	"net/http"

	"proofmark/internal/agent/model/remote"
)

const (
	oldTokenField = "max_tokens"
	newTokenField = "max_completion_tokens"
)

// dialect is how one model wants to be asked.
type dialect struct {
	tokenField      string
	fieldIsSettled  bool
	noTemperature   bool
	noStreamOptions bool
}

func (d *dialect) body(request Request, redact func(string) string) map[string]any {
	messages := make([]map[string]string, len(request.Messages))
	for i, message := range request.Messages {
		messages[i] = map[string]string{"role": message.Role, "content": redact(message.Content)} // a project's file may hold a key
	}
	body := map[string]any{"model": request.Model, "messages": messages, "stream": true, d.tokenField: request.MaxTokens}
	if !d.noTemperature {
		body["temperature"] = request.Temperature
	}
	if !d.noStreamOptions {
		body["stream_options"] = map[string]bool{"include_usage": true}
	}
	return body
}

// adapt gives up what a refusal objects to, and says whether there was such a thing. Each change is made once.
func (d *dialect) adapt(refusal *remote.StatusError) bool {
	// A limit that is too large is refused by the same name, and the other field would not help.
	isUnknown := refusal.Mentions("unsupported", "not supported", "unknown", "unrecognized", "not permitted", "not allowed", "deprecated", "instead")
	switch {
	case !isInvalid(refusal):
		return false
	case !d.fieldIsSettled && isUnknown && refusal.Mentions(d.tokenField):
		d.fieldIsSettled = true
		if d.tokenField == oldTokenField {
			d.tokenField = newTokenField
		} else {
			d.tokenField = oldTokenField
		}
	case !d.noTemperature && refusal.Mentions("temperature"):
		d.noTemperature = true
	case !d.noStreamOptions && refusal.Mentions("stream_options", "include_usage"):
		d.noStreamOptions = true
	default:
		return false
	}
	return true
}

func isInvalid(refusal *remote.StatusError) bool {
	return refusal.Code == http.StatusBadRequest || refusal.Code == http.StatusUnprocessableEntity
}
