package cli_test

import (
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"proofmark/internal/lang/languages/languagestest"
)

func TestLanguages(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("Go and Node do not run in a container's sandbox")
	}
	toolchains := languagestest.Env(t)
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/languages",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, toolchains...)
			ownFolder, _, _ := strings.Cut(env.Getenv("PATH"), string(os.PathListSeparator))
			env.Setenv("WITHOUT_PYTHON", ownFolder)
			return setUp(env, "none")
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "misuse": misuse, "field": field, "keep": keep},
	})
}
