package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"proofmark/internal/gateway/broker"
	"proofmark/internal/service"
)

// tool is all of one that is not prose, which tools/NAME.md has.
type tool struct {
	name, title string
	parameters  []parameter
	output      json.RawMessage
	// usesNetwork is for a tool that may ask a model, a package index or a granted host.
	usesNetwork bool
	// adds is for one that may add to more than the ledger. None destroys anything.
	adds bool
	// family names the manual that describes the parameters which it shares with its kin.
	family string
	// local fills the manual's {{NAME}}s with what is true of this server.
	local map[string]string
}

func (t tool) annotations() *sdk.ToolAnnotations {
	return &sdk.ToolAnnotations{Title: t.title, ReadOnlyHint: !t.adds, DestructiveHint: new(false), OpenWorldHint: &t.usesNetwork}
}

// add does without the SDK's typed tools. They pass numbers through float64, which changes a large seed, and
// their errors speak of schemas.
func add[Arguments any](s *server, t tool, run func(context.Context, Arguments, *progress) (any, error)) {
	text := readManual(t.name, t.family, t.local)
	s.protocol.AddTool(&sdk.Tool{
		Name: t.name, Title: t.title, Description: text.description,
		InputSchema: inputSchema(t.parameters, text), OutputSchema: t.output, Annotations: t.annotations(),
	}, handler(func(ctx context.Context, request *sdk.CallToolRequest) (any, error) {
		var arguments Arguments
		if err := decode(request.Params.Arguments, t.parameters, &arguments); err != nil {
			return nil, err
		}
		progress := startProgress(ctx, request)
		defer progress.stop()
		return run(ctx, arguments, progress)
	}))
}

func handler(run func(context.Context, *sdk.CallToolRequest) (any, error)) sdk.ToolHandler {
	return func(ctx context.Context, request *sdk.CallToolRequest) (result *sdk.CallToolResult, _ error) {
		defer func() { // the SDK calls from a goroutine of its own, where a panic would end every other call too
			if fault := recover(); fault != nil {
				result = failure(fmt.Errorf("proofmark failed (%v); that is a bug in it, and no verdict", fault))
			}
		}()
		ctx, release := whileConnected(ctx)
		defer release()
		value, err := run(ctx, request)
		switch refusal, isRefusal := errors.AsType[broker.Refusal](err); {
		case err == nil:
			return success(value), nil
		case isRefusal:
			return &sdk.CallToolResult{IsError: true, Content: success(map[string]string{"refused": string(refusal)}).Content}, nil
		case ctx.Err() != nil && !errors.As(err, new(*service.FieldError)):
			return failure(errors.New("the call was interrupted, so it has no verdict; call again")), nil
		default:
			return failure(err), nil
		}
	}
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
