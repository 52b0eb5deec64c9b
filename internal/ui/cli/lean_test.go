package cli_test

import (
	"flag"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"proofmark/internal/agent/model/modeltest"
	"proofmark/internal/lean/leantest"
)

var all = flag.Bool("all", false, "also run the Lean tests that CI has no time for")

func TestLeanCheck(t *testing.T) { runLeanScripts(t, "check") }

func TestLeanProve(t *testing.T) { runLeanScripts(t, "prove", "prove_code") }

func TestLeanProveFurther(t *testing.T) {
	if !*all {
		t.Skip("runs with -all")
	}
	runLeanScripts(t, "prove_lemma", "prove_lake_code", "prove_limits", "prove_input")
}

func runLeanScripts(t *testing.T, names ...string) {
	leantest.Sandbox(t)
	programs := filepath.Join(leantest.Toolchain(t).Root, "bin")
	for i, name := range names {
		names[i] = "testdata/lean/" + name + ".txtar"
	}
	testscript.Run(t, testscript.Params{
		Files:               names,
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", env.Getenv("PATH")+string(filepath.ListSeparator)+programs)
			if cache, err := os.UserCacheDir(); err == nil { // which has the inspector, compiled
				env.Setenv("XDG_CACHE_HOME", cache)
			}
			services := &standIns{model: modeltest.Start()}
			env.Defer(services.model.Close)
			env.Values["standIns"] = services
			return setUp(env, "")
		},
		Condition: func(name string) (bool, error) {
			if name == "all" {
				return *all, nil
			}
			return condition(t, name)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "misuse": misuse, "field": field, "keep": keep, "replies": replies, "asked": asked, "requests": requests, "awaits": awaits,
			"hideengines": hideEngines,
		},
	})
}

// awaits N returns once the model has had that many requests since `replies`.
func awaits(ts *testscript.TestScript, _ bool, args []string) {
	wanted, err := strconv.Atoi(args[0])
	ts.Check(err)
	services := standInsOf(ts)
	for limit := time.Now().Add(8 * time.Minute); len(services.model.Requests()) < services.before+wanted; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(limit) {
			ts.Fatalf("there were only %d requests", len(services.model.Requests())-services.before)
		}
	}
}
