package mcp_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"math/big"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"proofmark/internal/agent/model/modeltest"
	"proofmark/internal/core/verdict"
	"proofmark/internal/gateway/lanes"
)

const (
	carelessReader = "def read_local_context(base_dir, requested_path, file_map):\n    return file_map.get(base_dir + '/' + requested_path, '')\n"
	readerSession  = `admitted FAILED VERIFIED
read_local_context requested_path
False {"result" {'result': 'granted'}
True {"refused" None
`
)

type requested struct {
	Name, Run, Reason, Note, Rules, Description string

	State    verdict.ToolState
	Problems []struct{ Counterexample *verdict.Counterexample }
}

func fenced(source string) modeltest.Reply {
	return modeltest.Reply{Text: "```python\n" + source + "```"}
}

func (c *client) request(arguments object, want verdict.ToolState) (answer requested) {
	c.Helper()
	if c.result("request_tool", arguments, &answer); answer.State != want {
		c.Fatalf("request_tool(%v) gave %+v, want %s", arguments, answer, want)
	}
	return answer
}

// listed is nil for a tool that is not in the list now.
func (c *client) listed(name string) *sdk.Tool {
	list, err := c.ListTools(c.Context(), nil)
	c.must(err)
	for _, tool := range list.Tools {
		if tool.Name == name {
			c.tools[name] = tool
			return tool
		}
	}
	return nil
}

func (w *workplace) operate(args ...string) {
	w.Helper()
	if output, err := w.command("proofmark", append([]string{"tool"}, args...)...).CombinedOutput(); err != nil {
		w.Fatalf("tool %v: %v\n%s", args, err, output)
	}
}

func TestPythonClientRequestsAToolAndReadsThroughIt(t *testing.T) {
	reader, err := lanes.Find("reader")
	if err != nil {
		t.Fatal(err)
	}
	t.Parallel()
	for _, mode := range []string{"legacy", "auto"} {
		t.Run(mode, func(t *testing.T) {
			w := pythonWorkplace(t)
			w.write("docs/notes.txt", "granted")
			w.write("private.txt", "not for agents")
			w.env = append(w.env, "PROOFMARK_MODEL_URL="+modeltest.New(t, fenced(carelessReader), fenced(reader.Code)).URL, "PROOFMARK_MODELS=small")
			w.runPython("toolsmith.py", readerSession, mode)
		})
	}
}

func TestAnAgentsToolWaitsForTheOperator(t *testing.T) {
	const large = "123456789012345678901234567890"
	c := newWorkplace(t, nil).connect("--max-budget", "2s")
	for _, name := range []string{"grant", "approve_spec", "allow_import", "require"} {
		c.refuses("request_tool", object{"lane": "pii", name: "x"}, name+": this tool has no such parameter")
	}
	c.refuses("request_tool", object{"intent": "anything"}, "code: there is no model")
	refused := c.request(object{"spec": stepSpec, "code": wrongStep}, verdict.ToolRefused)
	if len(refused.Problems) != 1 || refused.Problems[0].Counterexample.Call != "step(0)" {
		t.Errorf("the refusal is %+v", refused)
	}

	wordy := strings.Replace(stepSpec, "\n", "\n    '''The next.\\x1b\n\n"+strings.Repeat("word ", 2000)+"'''\n", 1)
	if pending := c.request(object{"spec": wordy, "code": rightStep}, verdict.ToolPending); pending.Description != "" || c.listed("step") != nil {
		t.Errorf("a tool that waits is offered: %+v", pending)
	}
	c.refuses("step", object{"x": 1}, `{"refused":"step waits for the operator`)
	c.operate("approve", "step")
	tool := c.listed("step")
	if tool == nil || !strings.HasPrefix(tool.Description, "The next.") || len(tool.Description) > maxDescription || strings.Contains(tool.Description, "\x1b") ||
		!tool.Annotations.ReadOnlyHint || *tool.Annotations.OpenWorldHint {
		t.Fatalf("the approved tool is %+v", tool)
	}
	for name, arguments := range map[string]object{"step": {"x": json.Number(large)}, "call_tool": {"name": "step", "arguments": object{"x": json.Number(large)}}} {
		if text, _ := c.call(name, arguments); text != `{"result":123456789012345678901234567891}` {
			t.Errorf("%s gave %s", name, text)
		}
	}
	c.refuses("step", object{"x": "one"}, `{"refused":`)
	c.refuses("call_tool", object{"name": "check"}, `{"refused":"there is no tool`)

	c.operate("revoke", "step", "--reason", "not needed")
	c.refuses("step", object{"x": 1}, `{"refused":"step is revoked (not needed)`)
	var all struct{ Tools []requested }
	if c.result("list_tools", nil, &all); c.listed("step") != nil || len(all.Tools) != 1 || all.Tools[0].State != verdict.ToolRevoked {
		t.Errorf("after its revocation the tools are %+v", all)
	}
}

func TestALaneIsDescribedAndAdmittedOnce(t *testing.T) {
	c := newWorkplace(t, nil).connect("--max-budget", "5s", "--grant", "log=agent.log", "--grant", "host=api.example.com")
	for _, phrase := range []string{"api.example.com", "no base_dir grant", "There is no model"} {
		if description := c.tools["request_tool"].Description; !strings.Contains(description, phrase) {
			t.Errorf("%q is not in %s", phrase, description)
		}
	}
	if refused := c.request(object{"lane": "logger", "code": "import os\n"}, verdict.ToolRefused); refused.Rules == "" || refused.Problems == nil {
		t.Errorf("the refusal is %+v", refused)
	}
	first := c.request(object{"lane": "logger"}, verdict.ToolAdmitted)
	if again := c.request(object{"lane": "logger"}, verdict.ToolAdmitted); again.Run != first.Run || c.listed(first.Name).Annotations.ReadOnlyHint {
		t.Errorf("got %+v, and then %+v as %+v", first, again, c.listed(first.Name).Annotations)
	}
	c.result(first.Name, object{"new_entry": "one"}, new(any))
	if log, _ := os.ReadFile(filepath.Join(c.root, "agent.log")); strings.TrimSpace(string(log)) != "one" {
		t.Errorf("the log is %q", log)
	}
}

func TestTheInputOfABreachIsNotShown(t *testing.T) {
	const (
		private  = "open sesame"
		contract = "def loud(text: str) -> str:\n    return text + '!'\n"
		// A search does not invert this hash, so such code is admitted.
		sly = "def loud(text):\n    if sum(ord(c) * 257**i for i, c in enumerate(text[:12])) %% (2**61 - 1) == %d:\n        return %q\n    return text + '!'\n"
	)
	hash := new(big.Int)
	for _, c := range slices.Backward([]byte(private)) {
		hash.Add(hash.Mul(hash, big.NewInt(257)), big.NewInt(int64(c)))
	}
	hash.Mod(hash, big.NewInt(1<<61-1))
	c := newWorkplace(t, map[string]string{"loud.py": fmt.Sprintf(sly, hash, "second"), "loud_spec.py": contract}).connect("--max-budget", "2s", "--approve-pure")
	c.request(object{"spec": contract, "code": fmt.Sprintf(sly, hash, "first")}, verdict.ToolAdmitted)
	if c.refuses("loud", object{"text": private}, `{"refused":"loud broke its contract`); c.listed("loud") != nil {
		t.Error("it is still listed")
	}
	whole, _ := c.command("proofmark", "tool", "admit", "loud.py", "--spec", "loud_spec.py", "--json").Output()
	var operators verdict.Report
	if c.must(json.Unmarshal(whole, &operators)); !strings.Contains(string(whole), private) {
		t.Fatalf("the operator was not shown the input: %s", whole)
	}
	evidence, _ := c.call("evidence", object{"id": operators.ID})
	answer, _ := c.call("request_tool", object{"spec": contract, "code": fmt.Sprintf(sly, hash, "third")})
	if !strings.Contains(evidence, "FAILED") || strings.Contains(evidence+answer, private) {
		t.Errorf("the evidence is %s, and the answer %s", evidence, answer)
	}
}

// It reads the wire, since a client may hand messages over in another order.
func TestTheClientHearsOfEachChange(t *testing.T) {
	const changed = "notifications/tools/list_changed"
	w := newWorkplace(t, nil)
	server := w.command("proofmark", "mcp", "--approve-pure", "--max-budget", "2s")
	send, err := server.StdinPipe()
	w.must(err)
	answers, err := server.StdoutPipe()
	w.must(err)
	w.must(server.Start())
	defer func() { send.Close(); w.must(server.Wait()) }()
	lines := bufio.NewReader(answers)
	until := func(phrase string) (read string) {
		for !strings.Contains(read, phrase) {
			line, err := lines.ReadString('\n')
			w.must(err)
			read += line
		}
		return read
	}
	_, err = io.WriteString(send, handshake+fmt.Sprintf(
		`{"jsonrpc":"2.0","id":77,"method":"tools/call","params":{"name":"request_tool","arguments":{"spec":%q,"code":%q}}}`+"\n", stepSpec, rightStep))
	w.must(err)
	if read := until(`"id":77`); !strings.Contains(read, changed) {
		t.Errorf("the answer came before the change: %s", read)
	}
	w.write(".proofmark/tools/step/tool.py", wrongStep)
	until(changed)
	w.write(".proofmark/tools/step/tool.py", rightStep)
	until(changed)
	w.operate("revoke", "step")
	until(changed)
}

// The one turn is held by a request whose model does not answer. If the call waited for it, the test would time out.
func TestACallWaitsForNoTurn(t *testing.T) {
	w := newWorkplace(t, nil)
	asked, released := make(chan bool, 100), make(chan bool)
	silent := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			asked <- true
			<-released
		}
		w.WriteHeader(http.StatusUnauthorized)
	}))
	t.Cleanup(silent.Close)
	w.env = append(w.env, "GOMAXPROCS=1", "PROOFMARK_MODEL_URL="+silent.URL, "PROOFMARK_MODELS=small")
	c := w.connect("--max-budget", "2s", "--approve-pure")
	c.request(object{"spec": stepSpec, "code": rightStep}, verdict.ToolAdmitted)
	ended := make(chan error)
	go func() {
		_, err := c.CallTool(t.Context(), &sdk.CallToolParams{Name: "request_tool", Arguments: object{"intent": "anything"}})
		ended <- err
	}()
	<-asked
	text, _ := c.call("call_tool", object{"name": "step", "arguments": object{"x": 1}})
	close(released)
	if err := <-ended; text != `{"result":2}` || err != nil {
		t.Errorf("the call gave %s, and the request %v", text, err)
	}
}

func TestCheckMeasuresStrength(t *testing.T) {
	c := newWorkplace(t, nil).connect()
	report := c.expect("check", object{"code": rightStep, "spec": stepSpec, "strength": true}, verdict.Proven, verdict.Verified)
	if report.Strength == nil || report.Strength.Caught == 0 {
		t.Errorf("the strength is %+v", report.Strength)
	}
}
