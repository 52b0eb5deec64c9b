package cli_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"proofmark/internal/lang/languages/languagestest"
)

// TestHookEpisodes plays each agent's documented payloads through whole conversations. What needs no protocol of its own is played once.
func TestHookEpisodes(t *testing.T) {
	var payloads map[string]map[string]json.RawMessage
	if text, err := os.ReadFile("testdata/hook/payloads.json"); err != nil || json.Unmarshal(text, &payloads) != nil {
		t.Fatal("cannot read the payloads")
	}
	all, _ := filepath.Glob("testdata/hook/*.txtar")
	for agent, events := range payloads {
		t.Run(agent, func(t *testing.T) {
			t.Parallel()
			testscript.Run(t, testscript.Params{
				Files: slices.DeleteFunc(slices.Clone(all), func(file string) bool { return agent != "claude" && filepath.Base(file) != "episode.txtar" }),
				Setup: func(env *testscript.Env) error {
					env.Vars = append(env.Vars, "SESSION=first", "FOLDER="+filepath.Join(env.WorkDir, "project"), "GIT_CEILING_DIRECTORIES="+env.WorkDir,
						"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.test", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.test")
					if strings.HasSuffix(env.WorkDir, "languages") {
						env.Vars = append(env.Vars, languagestest.Env(env.T().(testing.TB))...)
					}
					return setUp(env, "none")
				},
				RequireExplicitExec: true,
				Cmds: map[string]func(*testscript.TestScript, bool, []string){
					"exits": exits, "field": field, "write": write, "on": func(ts *testscript.TestScript, _ bool, args []string) { on(ts, agent, events[args[0]], args) },
				},
			})
		})
	}
}

// on EVENT quiet|agent|user PATTERN... sends a payload, and expects that nobody, the agent or only the user hears something
// that matches, by the fields that the agent documents. The stop is refused if the agent hears anything.
func on(ts *testscript.TestScript, agent string, payload json.RawMessage, args []string) {
	text := os.Expand(string(payload), func(name string) string {
		quoted, _ := json.Marshal(strings.ReplaceAll(ts.Getenv(name), `\n`, "\n"))
		return strings.Trim(string(quoted), `"`)
	})
	ts.Check(os.WriteFile(filepath.Join(ts.Getenv("WORK"), "payload.json"), []byte(text), 0o644))
	ts.Check(ts.Exec("sh", "-c", `cd / && proofmark hook --no-proofs --budget 2s <"$WORK/payload.json"`))
	var answer struct {
		Decision, Reason, SystemMessage string
		HookSpecificOutput              struct{ HookEventName, AdditionalContext string }
		Followup                        string `json:"followup_message"`
		Context                         string `json:"additional_context"`
	}
	if output := ts.ReadFile("stdout"); output != "" {
		ts.Check(json.Unmarshal([]byte(output), &answer))
	}
	heard := map[string]string{"user": answer.SystemMessage}
	switch isStop := args[0] == "stop"; {
	case agent == "cursor":
		heard["agent"], heard["user"] = map[bool]string{true: answer.Followup, false: answer.Context}[isStop], ts.ReadFile("stderr")
	case answer.Decision == "block" && (isStop || agent == "claude"):
		heard["agent"] = answer.Reason
	case !isStop && answer.HookSpecificOutput.HookEventName == "PostToolUse":
		heard["agent"] = answer.HookSpecificOutput.AdditionalContext
	}
	for listener, said := range heard {
		if (said != "") != (listener == args[1]) || len(said) > 10_000 || strings.Contains(said, "--allow") {
			ts.Fatalf("the %s hears %q", listener, said)
		}
	}
	for _, pattern := range args[2:] {
		if !regexp.MustCompile(pattern).MatchString(heard[args[1]]) {
			ts.Fatalf("the %s does not hear %s", args[1], pattern)
		}
	}
	if args[1] != "quiet" && heard[args[1]] == "" {
		ts.Fatalf("the %s hears nothing", args[1])
	}
}
