package cli_test

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"proofmark/internal/lang/languages/languagestest"
	"proofmark/internal/prove/z3"
	"proofmark/internal/prove/z3/z3test"
	"proofmark/internal/ui/cli"
)

const repository = "../../.."

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"proofmark": func() { os.Exit(cli.Main()) }})
}

func TestScripts(t *testing.T) {
	solver := z3test.Path(t) // scripts have a HOME of their own, where setup has installed nothing
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Setup:               func(env *testscript.Env) error { return setUp(env, solver) },
		Condition:           func(name string) (bool, error) { return condition(t, name) },
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "misuse": misuse, "field": field, "write": write, "documented": documented, "hideengines": hideEngines,
			"keep": keep, "sql": runSQL,
			"toolchains": func(ts *testscript.TestScript, _ bool, _ []string) {
				for _, variable := range languagestest.Env(t) {
					name, text, _ := strings.Cut(variable, "=")
					ts.Setenv(name, text)
				}
			},
		},
	})
}

func setUp(env *testscript.Env, solver string) error {
	env.Setenv(z3.Override, solver)
	// The signing key is made in one of these.
	for _, name := range []string{"XDG_CONFIG_HOME", "AppData"} {
		env.Setenv(name, filepath.Join(env.WorkDir, ".config"))
	}
	if runtime.GOOS == "darwin" {
		env.Setenv("HOME", filepath.Join(env.WorkDir, ".home"))
	}
	root, err := filepath.Abs(repository)
	env.Setenv("REPOSITORY", root)
	if venv := os.Getenv("PROOFMARK_TEST_VENV"); venv != "" {
		env.Setenv("VIRTUAL_ENV", venv)
	}
	return err
}

// condition knows "mounts": whether a process can have a private mount namespace.
func condition(t *testing.T, name string) (bool, error) {
	if name != "mounts" {
		return false, fmt.Errorf("no condition is called %s", name)
	}
	return exec.Command("unshare", "-rm", "mount", "-t", "tmpfs", "none", t.TempDir()).Run() == nil, nil
}

// exits CODE ARG... runs proofmark and expects that exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec("proofmark", args[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("the exit code is %d, want %s", code, args[0])
	}
}

// misuse PATTERN ARG... expects a usage error: one matching line on stderr and nothing on stdout,
// and with --json the same sentence as an object on stdout and nothing on stderr.
func misuse(ts *testscript.TestScript, _ bool, args []string) {
	command := append([]string{"2"}, args[1:]...)
	exits(ts, false, command)
	sentence, prefixed := strings.CutPrefix(strings.TrimSuffix(ts.ReadFile("stderr"), "\n"), "proofmark: ")
	if !prefixed || strings.Contains(sentence, "\n") || !regexp.MustCompile(args[0]).MatchString(sentence) || ts.ReadFile("stdout") != "" {
		ts.Fatalf("want an empty stdout, and one line on stderr that matches %s", args[0])
	}
	exits(ts, false, append(command, "--json"))
	field(ts, false, []string{"error", sentence})
	if ts.ReadFile("stderr") != "" {
		ts.Fatalf("want an empty stderr with --json")
	}
}

// field PATH VALUE expects stdout to be one JSON document with that value at a dotted path.
func field(ts *testscript.TestScript, _ bool, args []string) {
	if got := fieldAt(ts, args[0]); got != args[1] {
		ts.Fatalf("%s is %s, want %s", args[0], got, args[1])
	}
}

// keep NAME PATH sets a variable to a field of stdout.
func keep(ts *testscript.TestScript, _ bool, args []string) { ts.Setenv(args[0], fieldAt(ts, args[1])) }

// sql FILE STATEMENTS edits a database behind proofmark's back.
func runSQL(ts *testscript.TestScript, _ bool, args []string) {
	db, err := sql.Open("sqlite", ts.MkAbs(args[0]))
	ts.Check(err)
	defer db.Close()
	_, err = db.Exec(args[1])
	ts.Check(err)
}

func fieldAt(ts *testscript.TestScript, path string) string {
	var value any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &value))
	for key := range strings.SplitSeq(path, ".") {
		switch container := value.(type) {
		case map[string]any:
			value = container[key]
		case []any:
			i, err := strconv.Atoi(key)
			if err != nil || i >= len(container) {
				ts.Fatalf("%s: the array has no element %s", path, key)
			}
			value = container[i]
		default:
			ts.Fatalf("%s: %v has no field %s", path, value, key)
		}
	}
	return fmt.Sprint(value)
}

// write FILE TEXT makes a file of exact bytes, which TEXT spells with Go's escapes.
func write(ts *testscript.TestScript, _ bool, args []string) {
	text, err := strconv.Unquote(`"` + strings.ReplaceAll(args[1], `"`, `\"`) + `"`)
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o644))
}

// hideengines leaves only proofmark and Python on PATH, so that a script neither depends on this
// machine's Docker and Podman nor talks to them.
func hideEngines(ts *testscript.TestScript, _ bool, _ []string) {
	const link = `import os, shutil, sys
os.mkdir("only")
os.symlink(shutil.which("proofmark"), "only/proofmark")
os.symlink(sys.executable, "only/python3")`
	ts.Check(ts.Exec("python3", "-c", link))
	ts.Setenv("PATH", ts.MkAbs("only"))
}

// documented FILE runs each command of a Markdown table, and expects the exit code beside it.
func documented(ts *testscript.TestScript, _ bool, args []string) {
	rows := regexp.MustCompile("(?m)^\\| `proofmark ([^`]+)` \\| (\\d) \\|").FindAllStringSubmatch(ts.ReadFile(args[0]), -1)
	if len(rows) == 0 {
		ts.Fatalf("%s lists no commands", args[0])
	}
	for _, row := range rows {
		ts.Logf("proofmark %s", row[1])
		exits(ts, false, append([]string{row[2]}, strings.Fields(row[1])...))
	}
}
