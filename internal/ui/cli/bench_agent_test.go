package cli_test

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"proofmark/internal/agent/model/modeltest"
	"proofmark/internal/gateway/lanes"
	"proofmark/internal/prove/z3/z3test"
)

func TestBenchAgent(t *testing.T) { runBenchScript(t, "testdata/bench/agent.txtar") }
func TestBenchTools(t *testing.T) { runBenchScript(t, "testdata/bench/tools.txtar") }

func runBenchScript(t *testing.T, script string) {
	logger, err := lanes.Find("logger")
	if err != nil {
		t.Fatal(err)
	}
	solver, server, seen := z3test.Path(t), modeltest.New(t), 0
	usage := &modeltest.Usage{Prompt: 900, Completion: 100}
	code := func(source string) modeltest.Reply {
		return modeltest.Reply{Text: "```python\n" + source + "\n```", Usage: usage}
	}
	answer := func(expression string) modeltest.Reply { return code("def flip(b):\n    return " + expression) }
	replies := map[string]modeltest.Reply{
		"right": answer("not b"), "wrong": answer("b"), "401": {Status: 401, Body: `{"detail": "bad key"}`}, "stall": {Stall: true},
		"400": {Status: 400, Body: `{"detail": "too long"}`}, "404": {Status: 404, Body: `{"detail": "no such model"}`},
		"chat": {Text: "I would rather not.", Usage: usage}, "cut_short": {Text: "```python\ndef", FinishReason: "length", Usage: usage},
		"logger": code(logger.Code), "logger_of_characters": code(strings.ReplaceAll(logger.Code, ".encode()", "")),
		"logger_that_prints": code("def append_only_log(existing, new_entry, max_bytes=4096):\n    print(new_entry)"),
	}
	testscript.Run(t, testscript.Params{
		Files:               []string{script},
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("STAND_IN", server.URL)
			return setUp(env, solver)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "misuse": misuse, "field": field,
			// replies NAME... scripts the stand-in. The last one repeats.
			"replies": func(_ *testscript.TestScript, _ bool, names []string) {
				var script []modeltest.Reply
				for _, name := range names {
					script = append(script, replies[name])
				}
				server.Script(script...)
				seen = len(server.Requests())
			},
			// asked ID... expects the models that were asked since.
			"asked": func(ts *testscript.TestScript, _ bool, want []string) {
				var got []string
				for _, request := range server.Requests()[seen:] {
					got = append(got, request.Model)
				}
				if strings.Join(got, " ") != strings.Join(want, " ") {
					ts.Fatalf("the models asked were %v", got)
				}
			},
			// await N waits for that many requests since.
			"await": func(ts *testscript.TestScript, _ bool, args []string) {
				count, err := strconv.Atoi(args[0])
				ts.Check(err)
				for began := time.Now(); len(server.Requests()) < seen+count; time.Sleep(10 * time.Millisecond) {
					if time.Since(began) > 2*time.Minute {
						ts.Fatalf("the requests never came")
					}
				}
			},
		},
	})
}
