package broker

import (
	"bytes"
	"context"
	"encoding/json"
)

// The servers here have no effects: a tool sees only the agent's own request, so it has nothing to leak.

type masker struct{}

func (masker) serve(ctx context.Context, fields request, tool Tool) (json.RawMessage, error) {
	result, err := tool(ctx, fields)
	if err != nil {
		return nil, err
	}
	text, ok := decodeText(result)
	if !ok {
		return nil, withheld("text")
	}
	return encodeText(text), nil
}

type evaluator struct{ maxNodes int }

func (e evaluator) serve(ctx context.Context, fields request, tool Tool) (json.RawMessage, error) {
	fields["max_nodes"] = e.maxNodes
	result, err := tool(ctx, fields)
	if err != nil {
		return nil, err
	}
	if result = bytes.TrimSpace(result); !isInteger(result) {
		return nil, withheld("an integer")
	}
	return result, nil
}
