// Package languagestest finds the toolchains of Go, JavaScript and TypeScript for tests.
package languagestest

import (
	"os"
	"testing"

	"proofmark/internal/lang/golang/toolchain"
	"proofmark/internal/lang/javascript"
	"proofmark/internal/testneed"
)

// Require ends a test on a machine that lacks one of them.
func Require(t testing.TB) { t.Helper(); Env(t) }

// Env is like Require, and returns the variables that let a process with another HOME use them and their warm caches.
func Env(t testing.TB) []string {
	t.Helper()
	goTool, goErr := toolchain.Find(t.Context())
	node, nodeErr := javascript.FindNode(t.Context())
	_, compilerErr := javascript.FindCompiler(t.TempDir())
	cache, cacheErr := os.UserCacheDir()
	for _, err := range []error{goErr, nodeErr, compilerErr, cacheErr} {
		if err != nil {
			testneed.Missing(t, "%v", err)
		}
	}
	return []string{
		toolchain.Variable + "=" + goTool.Path, javascript.NodeOverride + "=" + node.Path, "GOMODCACHE=" + goTool.ModuleCache, "XDG_CACHE_HOME=" + cache,
	}
}
