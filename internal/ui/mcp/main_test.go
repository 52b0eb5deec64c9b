package mcp_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/xeipuuv/gojsonschema"

	"proofmark/internal/core/verdict"
	"proofmark/internal/prove/z3"
	"proofmark/internal/prove/z3/z3test"
	"proofmark/internal/ui/cli"
)

const (
	stepSpec  = "def step(x: int) -> int:\n    return x + 1\n"
	rightStep = "def step(x: int) -> int:\n    return 1 + x\n"
	wrongStep = "def step(x: int) -> int:\n    return x - 1\n"
)

type object = map[string]any

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"proofmark": func() { os.Exit(cli.Main()) }})
}

// workplace is a project, and the environment of a user who has no model and no ledger but its own.
type workplace struct {
	*testing.T
	root string
	env  []string
}

func newWorkplace(t *testing.T, files map[string]string) *workplace {
	t.Helper()
	t.Parallel()
	home := t.TempDir()
	w := &workplace{T: t, root: filepath.Join(home, "project"), env: []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home, "XDG_CONFIG_HOME=" + home, "XDG_CACHE_HOME=" + home,
		"VIRTUAL_ENV=" + os.Getenv("PROOFMARK_TEST_VENV"), z3.Override + "=" + z3test.Path(t),
	}}
	w.write("README", "")
	for name, content := range files {
		w.write(name, content)
	}
	for _, args := range []string{"init -q", "add .", "-c user.name=t -c user.email=t@example.com commit -qm base"} {
		if output, err := w.command("git", strings.Fields(args)...).CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v\n%s", args, err, output)
		}
	}
	return w
}

func (w *workplace) must(err error) {
	if w.Helper(); err != nil {
		w.Fatal(err)
	}
}

func (w *workplace) write(name, content string) {
	path := filepath.Join(w.root, name)
	w.must(os.MkdirAll(filepath.Dir(path), 0o700))
	w.must(os.WriteFile(path, []byte(content), 0o600))
}

func (w *workplace) command(program string, args ...string) *exec.Cmd {
	command := exec.Command(program, args...)
	command.Dir, command.Env = w.root, w.env
	return command
}

// client holds each result to its tool's output schema.
type client struct {
	*workplace
	*sdk.ClientSession
	tools map[string]*sdk.Tool
}

// connect starts the server outside the project, as some clients do.
func (w *workplace) connect(flags ...string) *client {
	w.Helper()
	command := w.command("proofmark", append([]string{"mcp", "--project", w.root}, flags...)...)
	command.Dir, command.Stderr = w.TempDir(), os.Stderr
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(w.Context(), &sdk.CommandTransport{Command: command}, nil)
	w.must(err)
	w.Cleanup(func() { w.must(session.Close()) })
	c := &client{w, session, map[string]*sdk.Tool{}}
	for tool, err := range session.Tools(w.Context(), nil) {
		w.must(err)
		c.tools[tool.Name] = tool
	}
	return c
}

func (c *client) call(tool string, arguments object) (text string, isError bool) {
	c.Helper()
	result, err := c.CallTool(c.Context(), &sdk.CallToolParams{Name: tool, Arguments: arguments})
	c.must(err)
	if text = result.Content[0].(*sdk.TextContent).Text; result.IsError {
		return text, true
	}
	var repeated any
	if c.must(json.Unmarshal([]byte(text), &repeated)); !reflect.DeepEqual(repeated, result.StructuredContent) {
		c.Errorf("the text %s is not the structured result %v", text, result.StructuredContent)
	}
	c.validate(tool, repeated)
	return text, false
}

func (c *client) validate(tool string, result any) {
	c.Helper()
	outcome, err := gojsonschema.Validate(gojsonschema.NewGoLoader(c.tools[tool].OutputSchema), gojsonschema.NewGoLoader(result))
	if c.must(err); !outcome.Valid() {
		c.Errorf("%s: %v breaks the output schema: %v", tool, result, outcome.Errors())
	}
}

func (c *client) result(tool string, arguments object, into any) {
	c.Helper()
	text, isError := c.call(tool, arguments)
	if isError {
		c.Fatalf("%s(%v): %s", tool, arguments, text)
	}
	c.must(json.Unmarshal([]byte(text), into))
}

// expect takes any of the statuses.
func (c *client) expect(tool string, arguments object, statuses ...verdict.Status) *verdict.Report {
	c.Helper()
	var report verdict.Report
	c.result(tool, arguments, &report)
	if !slices.Contains(statuses, report.Status) {
		c.Fatalf("%s(%v) is %s, want %v: %+v", tool, arguments, report.Status, statuses, report.Claims)
	}
	return &report
}

func (c *client) refuses(tool string, arguments object, start string) {
	c.Helper()
	if text, isError := c.call(tool, arguments); !isError || !strings.HasPrefix(text, start) {
		c.Errorf("%s(%.200s) gave %.300s, want an error that starts with %q", tool, fmt.Sprint(arguments), text, start)
	}
}
