package cli_test

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"proofmark/internal/agent/model/modeltest"
	"proofmark/internal/agent/research/researchtest"
	"proofmark/internal/prove/z3/z3test"
)

func TestDoctorWithModels(t *testing.T) {
	solver, listing, refusing, tavily := z3test.Path(t), modeltest.New(t), modeltest.New(t), researchtest.New(t)
	listing.List(
		modeltest.Model{ID: "small", Prompt: "0.00000006", Completion: "0.00000024"},
		modeltest.Model{ID: "medium", Prompt: "0.0000003", Completion: "0.0000009"},
		modeltest.Model{ID: "large-v2"}, modeltest.Model{ID: "local"})
	refusing.RefuseList(modeltest.Reply{Status: 401, Body: `{"detail": "bad key sk-0123456789"}`})
	t.Cleanup(func() {
		if paid := len(listing.Requests()) + len(tavily.Requests()); paid > 0 {
			t.Errorf("doctor made %d requests that cost money", paid)
		}
	})
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/doctor",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("LISTING", listing.URL)
			env.Setenv("REFUSING", refusing.URL)
			env.Setenv("PROOFMARK_TAVILY_URL", tavily.URL)
			return setUp(env, solver)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "write": write, "hideengines": hideEngines},
	})
}
