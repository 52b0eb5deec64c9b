package pgtest

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
)

// Variable names the folder that holds initdb, pg_ctl and postgres.
const Variable = "PROOFMARK_TEST_POSTGRES"

var errMissing = errors.New("there is no PostgreSQL server that the tests can run")

// findPrograms looks where scripts/setup-postgres.sh does.
func findPrograms() (string, error) {
	if runtime.GOOS == "windows" {
		return "", fmt.Errorf("%w; they need Linux or macOS", errMissing)
	}
	if named := os.Getenv(Variable); named != "" {
		if folder, err := filepath.Abs(named); err == nil && hasServer(folder) {
			return folder, nil
		}
		return "", fmt.Errorf("%s names %s, where initdb, pg_ctl or postgres does not run (as nobody, if you are root); name PostgreSQL's bin folder", Variable, named)
	}
	debians, _ := filepath.Glob("/usr/lib/postgresql/*/bin") // only a bad pattern fails
	slices.Reverse(debians)
	for _, folder := range slices.Concat(filepath.SplitList(os.Getenv("PATH")), debians, ownFolders()) {
		if hasServer(folder) {
			return folder, nil
		}
	}
	return "", fmt.Errorf("%w; run scripts/setup-postgres.sh, or name its bin folder in %s", errMissing, Variable)
}

func ownFolders() (folders []string) {
	here, _ := os.Getwd() // without one there is nowhere to look
	for ; here != filepath.Dir(here); here = filepath.Dir(here) {
		if _, err := os.Stat(filepath.Join(here, "go.mod")); err == nil {
			return []string{filepath.Join(here, ".tools", "postgres", "bin")}
		}
	}
	return nil
}

// hasServer runs the server, since its user may not reach a folder that root does.
func hasServer(folder string) bool {
	for _, program := range []string{"initdb", "pg_ctl", "postgres"} {
		if _, err := os.Stat(filepath.Join(folder, program)); err != nil {
			return false
		}
	}
	return command(filepath.Join(folder, "postgres"), "--version").Run() == nil
}

// command keeps the user's PG variables from pointing a program at another cluster.
func command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = "/", []string{"PATH=/usr/bin:/bin", "LC_ALL=C"}, unprivileged()
	return cmd
}
