package gotest

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"proofmark/internal/lang/golang/toolchain"
	"proofmark/internal/lang/testrun"
	"proofmark/internal/testneed"
)

func TestOnlyTheTestsGetTheProjectsEnvironment(t *testing.T) {
	found, err := toolchain.Find(t.Context())
	if err != nil {
		testneed.Missing(t, "%v", err)
	}
	env := []string{"GOFLAGS=-toolexec=./x", "GOPRIVATE=it's $HOME", "PATH=.", "no name=1"}
	s := &suite{Site: testrun.Site{Env: env}, toolchain: found}
	if cached := s.job("", caches{}).Env; slices.ContainsFunc(env, func(entry string) bool { return slices.Contains(cached, entry) }) {
		t.Errorf("what is cached would be built with %q", cached)
	}
	said, err := exec.CommandContext(t.Context(), "/bin/sh", "-c", s.goCommand()+" env GOFLAGS GOPRIVATE").CombinedOutput()
	if got := strings.TrimSpace(string(said)); err != nil || got != "-toolexec=./x\nit's $HOME" {
		t.Errorf("the tests' go command has %q (%v)", got, err)
	}
}
