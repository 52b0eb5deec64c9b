package mcp

import (
	"net/http"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// maxWaitingOverHTTP bounds the calls that wait for a core here, and not in the queue.
const maxWaitingOverHTTP = 64

// Handler speaks streamable HTTP, with no sessions. It must be mounted behind a check of the token and of Host.
func Handler(config Config) http.Handler {
	s := newServer(config, maxWaitingOverHTTP)
	protocol := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return s.protocol }, &sdk.StreamableHTTPOptions{
		Stateless:                    true, // or the newest revision is refused
		PropagateRequestCancellation: true,
		MaxRequestBodyBytes:          maxMessageBytes,
		DisableLocalhostProtection:   true, // the caller's check of Host knows the operator's names, and this one would refuse them
	})
	// The SDK does not look at Origin.
	return http.NewCrossOriginProtection().Handler(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		// It also lets an older revision's call outlive its request, though with no session nobody could hear the answer.
		protocol.ServeHTTP(w, request.WithContext(asConnection(request.Context())))
	}))
}
