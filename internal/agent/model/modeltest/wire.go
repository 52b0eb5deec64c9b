package modeltest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
)

type object = map[string]any

func (r Reply) send(ctx context.Context, w http.ResponseWriter, request Request) {
	switch {
	case r.Body != "" || r.Status != 0 && r.Status != http.StatusOK:
		r.sendRaw(w)
	case r.Plain || !request.Stream:
		message := object{"role": "assistant", "content": r.Text, r.reasoningField(): r.Reasoning}
		sendJSON(w, object{
			"object": "chat.completion", "model": request.Model, "usage": r.usage(request),
			"choices": []object{{"index": 0, "message": message, "finish_reason": cmp.Or(r.FinishReason, "stop")}},
		})
	default:
		r.stream(ctx, w, request)
	}
}

func (r Reply) reasoningField() string { return cmp.Or(r.ReasoningField, "reasoning_content") }

func (r Reply) sendRaw(w http.ResponseWriter) {
	for name, value := range map[string]string{"Retry-After": r.RetryAfter, "Location": r.Location} {
		if value != "" {
			w.Header().Set(name, value)
		}
	}
	w.WriteHeader(cmp.Or(r.Status, http.StatusOK))
	fmt.Fprint(w, cmp.Or(r.Body, `{"detail": "refused by the stand-in"}`))
}

func sendJSON(w http.ResponseWriter, document object) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(document) // the client may have left
}

func (r Reply) stream(ctx context.Context, w http.ResponseWriter, request Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	frame := func(document object) {
		text, _ := json.Marshal(document) // plain data always encodes
		fmt.Fprintf(w, "data: %s\n\n", text)
		_ = http.NewResponseController(w).Flush() // the client may have left
	}
	delta := func(said object, finish any) {
		frame(object{
			"object": "chat.completion.chunk", "model": request.Model, "usage": nil,
			"choices": []object{{"index": 0, "delta": said, "finish_reason": finish}},
		})
	}
	pieces := func(field, text string) {
		for piece := range slices.Chunk([]rune(text), max(16, len(text)/64)) {
			delta(object{field: string(piece)}, nil)
		}
	}
	fmt.Fprint(w, ": working\n\n")
	delta(object{"role": "assistant", "content": nil}, nil)
	pieces(r.reasoningField(), r.Reasoning)
	pieces("content", r.Text)
	switch {
	case r.Cut:
		panic(http.ErrAbortHandler)
	case r.Stall:
		<-ctx.Done()
		return
	case r.Error != "":
		frame(object{"error": object{"message": r.Error, "code": 500}})
	default:
		delta(object{}, cmp.Or(r.FinishReason, "stop"))
		if request.WantsUsage && !r.NoUsage {
			frame(object{"object": "chat.completion.chunk", "choices": []object{}, "usage": r.usage(request)})
		}
	}
	fmt.Fprint(w, "data: [DONE]\n\n")
}

func (r Reply) usage(request Request) object {
	if r.NoUsage {
		return nil
	}
	counted := Usage{Completion: (len(r.Text) + len(r.Reasoning) + 3) / 4}
	for _, message := range request.Messages {
		counted.Prompt += len(message.Content)/4 + 1
	}
	counted = *cmp.Or(r.Usage, &counted)
	usage := object{
		"prompt_tokens": counted.Prompt, "completion_tokens": counted.Completion, "total_tokens": counted.Prompt + counted.Completion,
		"prompt_tokens_details": nil, "completion_tokens_details": nil,
	}
	if r.Cost != nil {
		usage["cost"] = *r.Cost
	}
	return usage
}
