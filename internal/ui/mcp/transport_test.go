package mcp_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"proofmark/internal/core/verdict"
	"proofmark/internal/service"
	"proofmark/internal/ui/mcp"
)

const handshake = `{"jsonrpc":"2.0","id":"hello","method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
`

func checkLine(id int, code string) string {
	arguments, _ := json.Marshal(object{"code": code, "spec": stepSpec})
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"check","_meta":{"progressToken":%[1]d},"arguments":%s}}`+"\n", id, arguments)
}

func TestStdioAnswersAllThatWasSent(t *testing.T) {
	w := newWorkplace(t, nil)
	noisy := "import os\nprint('noise')\nos.write(1, b'noise')\n" + wrongStep
	command := w.command("proofmark", "mcp")
	command.Env = append(command.Env, "GOMAXPROCS=1") // so calls wait for their turn
	command.Stdin = strings.NewReader(handshake + "\nnonsense\n" + checkLine(1, noisy) + checkLine(2, strings.Repeat("x", 2*service.MaxOrderBytes)) +
		`{"id":3}` + "\r\n" + checkLine(4, wrongStep) + strings.TrimSpace(checkLine(5, wrongStep)))
	output, err := command.Output()
	w.must(err)
	answers, progress := map[any]string{}, map[any]float64{}
	for line := range bytes.Lines(output) {
		var message struct {
			ID     any
			Method string
			Params sdk.ProgressNotificationParams
			Result struct{ StructuredContent struct{ Status string } }
			Error  struct{ Message string }
		}
		if w.must(json.Unmarshal(line, &message)); message.Method == "" {
			answers[message.ID] = message.Result.StructuredContent.Status + message.Error.Message
			continue
		}
		token := message.Params.ProgressToken
		if answers[token] != "" || message.Params.Progress <= progress[token] {
			t.Errorf("%s is late, or no progress", line)
		}
		progress[token] = message.Params.Progress
	}
	for id, want := range map[any]string{nil: "not JSON", 1.0: "FAILED", 2.0: "larger than the limit", 3.0: "not a JSON-RPC", 4.0: "FAILED", 5.0: "FAILED"} {
		if !strings.Contains(answers[id], want) || want == "FAILED" && progress[id] == 0 {
			t.Errorf("%v was answered with %q after %v notifications, want %q", id, answers[id], progress[id], want)
		}
	}
	if !bytes.Contains(output, []byte("waiting for a free core")) {
		t.Error("three calls shared one core, and none waited")
	}
}

func TestBadProjectFolder(t *testing.T) {
	var complaint bytes.Buffer
	command := newWorkplace(t, nil).command("proofmark", "mcp", "--project", "absent")
	command.Stderr = &complaint
	if output, _ := command.Output(); len(output) > 0 || command.ProcessState.ExitCode() != 2 || !strings.Contains(complaint.String(), "--project: cannot enter absent") {
		t.Errorf("%v with stdout %q and stderr %q", command.ProcessState, output, &complaint)
	}
}

// endless is a server whose orders end only when they are cancelled. A test of it fails by its time-out.
func endless() (config mcp.Config, begun, ended chan bool) {
	begun, ended = make(chan bool, 1), make(chan bool, 1)
	return mcp.Config{Desk: &service.Desk{}, Fill: func(ctx context.Context, order service.Order, _ service.Listener) (*verdict.Report, error) {
		if order.Code == "panic" {
			panic("a bug")
		}
		begun <- true
		<-ctx.Done()
		ended <- true
		return nil, ctx.Err()
	}}, begun, ended
}

func TestStdioEndsAbandonedWork(t *testing.T) {
	for _, how := range []string{"cancelled", "interrupted", "unread"} {
		t.Run(how, func(t *testing.T) {
			config, begun, ended := endless()
			ctx, interrupt := context.WithCancel(t.Context())
			defer interrupt()
			in, send := io.Pipe()
			defer send.Close()
			answers, out := io.Pipe()
			defer answers.Close()
			go func() { _, _ = io.Copy(io.Discard, answers) }()
			served := make(chan error)
			go func() { served <- mcp.Serve(ctx, config, in, out) }()
			fmt.Fprint(send, handshake+checkLine(1, wrongStep))
			switch <-begun; how {
			case "cancelled":
				fmt.Fprintln(send, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`)
				send.Close()
			case "interrupted":
				interrupt()
			case "unread":
				answers.Close()
				fmt.Fprintln(send, `{"jsonrpc":"2.0","id":2,"method":"tools/list"}`)
			}
			<-ended
			if err := <-served; (err != nil) != (how == "unread") {
				t.Errorf("it ended with %v", err)
			}
		})
	}
}

func TestStdioEndsThoughTheClientListens(t *testing.T) {
	config, _, _ := endless()
	const meta = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`
	in, send := io.Pipe()
	answers, out := io.Pipe()
	served := make(chan error)
	go func() { served <- mcp.Serve(t.Context(), config, in, out) }()
	fmt.Fprintln(send, `{"jsonrpc":"2.0","id":1,"method":"subscriptions/listen","params":{"notifications":{"toolsListChanged":true},`+meta+`}}`)
	if line, err := bufio.NewReader(answers).ReadString('\n'); !strings.Contains(line, "acknowledged") {
		t.Fatalf("got %q and %v", line, err)
	}
	defer answers.Close()
	go func() { _, _ = io.Copy(io.Discard, answers) }()
	send.Close()
	if err := <-served; err != nil {
		t.Error(err)
	}
}

func post(ctx context.Context, t *testing.T, url, body string, headers ...string) *http.Response {
	t.Helper()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { response.Body.Close() })
	return response
}

func TestHTTPEndsAbandonedWork(t *testing.T) {
	config, begun, ended := endless()
	server := httptest.NewServer(mcp.Handler(config))
	defer server.Close()
	for _, revision := range []string{"2025-06-18", "2026-07-28"} {
		body := checkLine(1, wrongStep)
		if revision > "2026" {
			body = strings.Replace(body, `"_meta":{`, `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{},`, 1)
		}
		ctx, leave := context.WithCancel(t.Context())
		response := post(ctx, t, server.URL, body, "Mcp-Protocol-Version", revision, "Mcp-Method", "tools/call", "Mcp-Name", "check")
		if response.StatusCode != http.StatusOK || response.Header.Get("Mcp-Session-Id") != "" {
			t.Fatalf("%s: %s with %v", revision, response.Status, response.Header)
		}
		<-begun
		leave()
		<-ended
	}
}

func TestHTTPRefusals(t *testing.T) {
	config, _, _ := endless()
	server := httptest.NewServer(mcp.Handler(config))
	defer server.Close()
	if got := post(t.Context(), t, server.URL, checkLine(1, "panic"), "Origin", "https://elsewhere.example"); got.StatusCode != http.StatusForbidden {
		t.Errorf("another origin got %s", got.Status)
	}
	if got := post(t.Context(), t, server.URL, checkLine(1, strings.Repeat("x", service.MaxOrderBytes+128<<10))); got.StatusCode != http.StatusRequestEntityTooLarge {
		t.Errorf("a huge body got %s", got.Status)
	}
	if body, _ := io.ReadAll(post(t.Context(), t, server.URL, checkLine(1, "panic")).Body); !bytes.Contains(body, []byte(`"isError":true`)) {
		t.Errorf("a panic gave %s", body)
	}
}
