package mcp

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"proofmark/internal/core/verdict"
	"proofmark/internal/gateway"
)

const (
	listMethod        = "tools/list"
	listChangedMethod = "notifications/tools/list_changed"
	// watchPause is how long a client may not hear of a change that another process made. A call is never out of date.
	watchPause = time.Second
	// maxAnnouncing ends the wait for a notification, which the SDK delays, and never sends if nobody listens.
	maxAnnouncing = 500 * time.Millisecond
)

// offered is the admitted tools that are in the protocol's list.
type offered struct {
	refreshing sync.Mutex // so that an older reading never follows a newer one

	mutex     sync.Mutex
	runs      map[string]string // by name
	announced <-chan struct{}   // is closed once the last change has been sent
	announce  func()
}

func (o *offered) has(name string) bool {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return o.runs[name] != ""
}

func (s *server) offerAdmitted() {
	s.protocol.AddReceivingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
			if method == listMethod {
				s.refreshTools(ctx)
			} else if call, is := request.(*sdk.CallToolRequest); is && call.Params != nil {
				s.redirectUnlisted(call.Params)
			}
			return next(ctx, method, request)
		}
	})
	s.protocol.AddSendingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
			if method == listChangedMethod {
				s.offered.mutex.Lock()
				if s.offered.announce != nil {
					defer s.offered.announce()
				}
				s.offered.mutex.Unlock()
			}
			return next(ctx, method, request)
		}
	})
}

// redirectUnlisted lets the gateway answer for a tool that is new, or say why one has gone.
func (s *server) redirectUnlisted(call *sdk.CallToolParamsRaw) {
	if gateway.CheckName(call.Name) != nil || s.offered.has(call.Name) {
		return
	}
	if arguments, err := json.Marshal(callArguments{call.Name, call.Arguments}); err == nil {
		call.Name, call.Arguments = callToolName, arguments
	}
}

// watchTools polls, since the operator admits and revokes from other processes.
func (s *server) watchTools(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(watchPause):
			s.refreshTools(ctx)
		}
	}
}

// announceTools returns once a client that listens has been told of the list as it is now.
func (s *server) announceTools(ctx context.Context) {
	if announced := s.refreshTools(ctx); announced != nil {
		select {
		case <-announced:
		case <-ctx.Done():
		case <-time.After(maxAnnouncing):
		}
	}
}

// refreshTools offers none if the registry cannot be read; list_tools says why.
func (s *server) refreshTools(ctx context.Context) (announced <-chan struct{}) {
	o := &s.offered
	o.refreshing.Lock()
	defer o.refreshing.Unlock()
	tools, _ := s.Tools.List(ctx)
	if ctx.Err() != nil {
		return nil
	}
	o.mutex.Lock()
	defer o.mutex.Unlock()
	runs, isChanged := map[string]string{}, false
	for _, tool := range tools {
		if tool.State != verdict.ToolAdmitted {
			continue
		}
		if runs[tool.Name] = tool.Run; o.runs[tool.Name] != tool.Run {
			s.offer(entryOf(tool))
			isChanged = true
		}
	}
	for name := range o.runs {
		if runs[name] == "" {
			s.protocol.RemoveTools(name)
			isChanged = true
		}
	}
	if o.runs = runs; isChanged {
		sent := make(chan struct{})
		o.announced, o.announce = sent, sync.OnceFunc(func() { close(sent) })
	}
	return o.announced
}

func (s *server) offer(entry toolEntry) {
	s.protocol.AddTool(&sdk.Tool{
		Name: entry.Name, Description: entry.Description, InputSchema: entry.Schema, OutputSchema: json.RawMessage(resultSchema),
		Annotations: tool{adds: entry.Lane == "logger", usesNetwork: entry.Lane == "api"}.annotations(),
	}, handler(func(ctx context.Context, request *sdk.CallToolRequest) (any, error) {
		return s.callTool(ctx, callArguments{entry.Name, request.Params.Arguments})
	}))
}
