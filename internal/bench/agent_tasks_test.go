package bench

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"proofmark/internal/core/verdict"
	"proofmark/internal/service"
	"proofmark/internal/testneed"
	"proofmark/internal/verify"
)

func TestAgentTasksTellRightFromWrong(t *testing.T) {
	tasks, err := AgentTasks("", nil)
	if err != nil || len(tasks) < 20 {
		t.Fatalf("got %d tasks and %v, want 20 or more", len(tasks), err)
	}
	box, err := (&service.Service{Root: t.TempDir()}).OpenSandbox(t.Context(), service.Options{Sandbox: "auto"})
	if err != nil {
		testneed.Missing(t, "no sandbox: %v", err)
	}
	settings := verdict.Settings{Require: verdict.Verified, BudgetSeconds: 60, RelTol: verify.DefaultRelTol, NoProofs: true}
	for _, task := range tasks {
		t.Run(task.Name, func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(filepath.Join("agenttasks", task.Name+".txtar"))
			if err != nil || len(archive.Files) != 4 || !strings.Contains(task.Words, "`"+task.Name+"(") {
				t.Fatalf("it lacks a part, or its words do not name its function: %v", err)
			}
			for _, file := range archive.Files[1:] {
				c, runner, want := Case{Label: Right, Candidate: string(file.Data), Spec: task.Spec}, Runner{Sandbox: box, Settings: settings}, Accepted
				switch file.Name {
				case "wrong.py":
					c.Label, want = Wrong, Caught
				case "also_right.py": // a second whole search would double the test's time
					runner.Settings.BudgetSeconds = 0.1
				}
				got, err := runner.Check(t.Context(), c)
				if file.Name == "also_right.py" && got.Status == verdict.Unresolved {
					continue
				}
				// A wrong solution must be refused for an answer, and not for a slip in writing it.
				if err != nil || got.Outcome != want || want == Caught && (got.Counterexample == nil || got.Counterexample.Call == "") {
					t.Errorf("%s is %s (%v): %s", file.Name, got.Outcome, err, got.Evidence())
				}
			}
		})
	}
}

func TestAgentTasksFromAFolder(t *testing.T) {
	const spec = "-- solution_spec.py --\nspec\n"
	for _, c := range []struct{ name, text, want string }{
		{"a.txtar", "Do it.\n" + spec, ""},
		{"a.txtar", "Do it.\r\n-- solution_spec.py --\r\nspec\n", ""},
		{"a.txt", "Do it.\n" + spec, "has no .txtar file"},
		{"a.txtar", "\n" + spec, "a.txtar is not a task"},
		{"a.txtar", "Do it.\n-- spec.py --\n", "a.txtar is not a task"},
		{"a.txtar", strings.Repeat("x", maxArchiveBytes+1), "at most 1 MiB"},
	} {
		folder := t.TempDir()
		if err := os.WriteFile(filepath.Join(folder, c.name), []byte(c.text), 0o644); err != nil {
			t.Fatal(err)
		}
		tasks, err := AgentTasks(folder, nil)
		if c.want == "" && (err != nil || tasks[0] != AgentTask{"a", "Do it.", "spec\n", "solution.py", "solution_spec.py"}) || c.want != "" && (err == nil || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%.40q: got %v and %v, want %q", c.text, tasks, err, c.want)
		}
	}
}
