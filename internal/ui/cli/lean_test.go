package cli_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"proofmark/internal/lean/leantest"
)

func TestLeanCheck(t *testing.T) {
	leantest.Sandbox(t)
	programs := filepath.Join(leantest.Toolchain(t).Root, "bin")
	testscript.Run(t, testscript.Params{
		Files:               []string{"testdata/lean/check.txtar"},
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", env.Getenv("PATH")+string(filepath.ListSeparator)+programs)
			if cache, err := os.UserCacheDir(); err == nil { // which has the inspector, compiled
				env.Setenv("XDG_CACHE_HOME", cache)
			}
			return setUp(env, "")
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "misuse": misuse, "field": field, "keep": keep},
	})
}
