package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// tool is all of one that is not prose, which tools/NAME.md has.
type tool struct {
	name, title string
	parameters  []parameter
	output      json.RawMessage
	// usesNetwork is for a tool that may ask a model or a package index.
	usesNetwork bool
}

// add does without the SDK's typed tools. They pass numbers through float64, which changes a large seed, and
// their errors speak of schemas.
func add[Arguments any](s *server, t tool, run func(context.Context, Arguments, *progress) (any, error)) {
	text := readManual(t.name)
	s.protocol.AddTool(&sdk.Tool{
		Name: t.name, Title: t.title, Description: text.description,
		InputSchema: inputSchema(t.parameters, text), OutputSchema: t.output,
		// No tool changes the project. The ledger only logs what was done.
		Annotations: &sdk.ToolAnnotations{Title: t.title, ReadOnlyHint: true, DestructiveHint: new(false), OpenWorldHint: &t.usesNetwork},
	}, func(ctx context.Context, request *sdk.CallToolRequest) (result *sdk.CallToolResult, _ error) {
		defer func() { // the SDK calls from a goroutine of its own, where a panic would end every other call too
			if fault := recover(); fault != nil {
				result = failure(fmt.Errorf("proofmark failed (%v); that is a bug in it, and no verdict", fault))
			}
		}()
		var arguments Arguments
		if err := decode(request.Params.Arguments, t.parameters, &arguments); err != nil {
			return failure(err), nil
		}
		ctx, release := whileConnected(ctx)
		defer release()
		progress := startProgress(ctx, request)
		defer progress.stop()
		value, err := run(ctx, arguments, progress)
		if err != nil && ctx.Err() != nil {
			err = errors.New("the call was interrupted, so it has no verdict; call again")
		}
		if err != nil {
			return failure(err), nil
		}
		return success(value), nil
	})
}

func success(value any) *sdk.CallToolResult {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // a model reads this, and copies source text out of it
	if err := encoder.Encode(value); err != nil {
		return failure(err)
	}
	document := bytes.TrimSpace(text.Bytes())
	return &sdk.CallToolResult{StructuredContent: json.RawMessage(document), Content: []sdk.Content{&sdk.TextContent{Text: string(document)}}}
}

// failure has no structured part, since some clients would hold that to the output schema.
func failure(err error) *sdk.CallToolResult {
	return &sdk.CallToolResult{IsError: true, Content: []sdk.Content{&sdk.TextContent{Text: err.Error()}}}
}

type connectionKey struct{}

// asConnection makes calls end with ctx. The SDK hands its values on to a call, but not always its end.
func asConnection(ctx context.Context) context.Context {
	return context.WithValue(ctx, connectionKey{}, ctx)
}

func whileConnected(call context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancel(call)
	connection, known := call.Value(connectionKey{}).(context.Context)
	if !known {
		return ctx, cancel
	}
	forget := context.AfterFunc(connection, cancel)
	return ctx, func() { forget(); cancel() }
}
