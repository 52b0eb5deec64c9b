package bench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"proofmark/internal/agent/loop"
	"proofmark/internal/agent/model"
	"proofmark/internal/core/verdict"
)

var twoTasks = []AgentTask{{"a", "do a", "spec a", "a.py", "a_spec.py"}, {"b", "do b", "spec b", "b.go", "b_spec.go"}}

// outcome is a run of two attempts that cost a quarter of a dollar.
func outcome(stop verdict.Stop) *verdict.Report {
	usage := verdict.Usage{Tokens: &verdict.Tokens{Prompt: 70, Completion: 30}, Cost: new(0.25)}
	return &verdict.Report{
		Accepted: stop == verdict.StopAccepted, Attempts: []verdict.Attempt{{Latency: 1}, {Latency: 2}},
		Agent: &verdict.Agent{Stopped: stop, StopReason: "because", Usage: usage},
	}
}

// scripted has a runner's runs, counted from 0, answered by a function.
func scripted(answer func(run int, limits loop.Limits) (*verdict.Report, error)) AgentRunner {
	run := -1
	return AgentRunner{
		Models: &model.Models{Name: "here", Tiers: []model.Tier{{ID: "s"}, {ID: "m"}, {ID: "l"}}},
		Solve: func(_ context.Context, _ string, _ AgentTask, _ *model.Models, limits loop.Limits) (*verdict.Report, error) {
			run++
			return answer(run, limits)
		},
	}
}

func expectLines(t *testing.T, card *AgentScorecard, patterns ...string) {
	t.Helper()
	var text strings.Builder
	if err := card.Text(&text); err != nil {
		t.Fatal(err)
	}
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)^" + strings.ReplaceAll(pattern, "|", " +") + "$").MatchString(text.String()) {
			t.Errorf("no line matches %s in\n%s", pattern, text.String())
		}
	}
}

func TestAgentRunsInOrder(t *testing.T) {
	var got, folders, said []string
	runner := scripted(nil)
	runner.Repeats, runner.Limits.Attempts, runner.Say = 2, 3, func(line string) { said = append(said, line) }
	runner.Solve = func(_ context.Context, folder string, task AgentTask, models *model.Models, limits loop.Limits) (*verdict.Report, error) {
		spec, err := os.ReadFile(filepath.Join(folder, task.SpecFile))
		got = append(got, fmt.Sprintf("%s, %s: %d from %s, %d", task.Words, spec, len(models.Tiers), models.Tiers[0].ID, limits.Attempts))
		folders = append(folders, folder)
		return outcome(verdict.StopAccepted), err
	}
	card := runner.Run(t.Context(), twoTasks)
	want := slices.Repeat([]string{
		"do a, spec a: 1 from s, 1", "do a, spec a: 1 from l, 3", "do a, spec a: 3 from s, 3",
		"do b, spec b: 1 from s, 1", "do b, spec b: 1 from l, 3", "do b, spec b: 3 from s, 3",
	}, 2)
	if !slices.Equal(got, want) || len(said) != 12 || card.Results[5].Repeat != 1 || card.Results[6].Repeat != 2 || card.ExitCode() != 0 {
		t.Errorf("got %q, saying %q", got, said)
	}
	for _, folder := range folders {
		if _, err := os.Stat(folder); err == nil {
			t.Errorf("%s is left behind", folder)
		}
	}
}

func TestAgentFigures(t *testing.T) {
	stops := []verdict.Stop{verdict.StopAccepted, verdict.StopTime, verdict.StopAccepted, verdict.StopAccepted, verdict.StopAttempts, verdict.StopProvider}
	runner := scripted(func(run int, _ loop.Limits) (*verdict.Report, error) { return outcome(stops[run]), nil })
	runner.Repeats, runner.Strategies = 3, []Strategy{Routed}
	card := runner.Run(t.Context(), twoTasks)
	expectLines(t, card, "a|2 of 3", "b|1 of 2", `routed|3 of 5|60.0%|\S+|2.00|100|\$0.250`, `routed|\S+|3.33|167|\$0.417`,
		"routed|2|pass rate|75.0%|100.0%|50.0%", `routed|2|cost for each accepted|\$0.375|\$0.250|\$0.250`,
		`5 runs on s, m, l \(here\); total cost \$1.50`, "PARTIAL|5 of 6 runs were completed: because")
	if got := card.Strategies[0].PerTask.Latency; got != 3 || card.ExitCode() != verdict.ExitUndecided {
		t.Errorf("got a latency of %v and exit code %d", got, card.ExitCode())
	}
}

func TestUnknownIsNeverZero(t *testing.T) {
	runner := scripted(func(run int, _ loop.Limits) (*verdict.Report, error) {
		if run%2 == 0 {
			return outcome(verdict.StopAttempts), nil
		}
		report := outcome(verdict.StopAccepted)
		if run == 1 {
			report.Agent.Usage = verdict.Usage{}
		}
		return report, nil
	})
	runner.Repeats, runner.Strategies = 2, []Strategy{Routed, OneShot, Routed}
	expectLines(t, runner.Run(t.Context(), twoTasks),
		"one-shot|-|-|-|-", `routed|\S+|2.00|unknown|unknown`, "routed|2|cost for each accepted|unknown|unknown|unknown", ".*total cost unknown")
	if got := dollars(0.0000123); got != "$0.0000123" {
		t.Errorf("a small cost is shown as %s", got)
	}
}

func TestAgentEndsEarly(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	unpriced := outcome(verdict.StopAccepted)
	unpriced.Agent.Cost = nil
	for _, c := range []struct {
		second    func() (*verdict.Report, error)
		completed int
		want      string
	}{
		{func() (*verdict.Report, error) { return outcome(verdict.StopCost), nil }, 1, `.*the limit of \$1; raise --max-cost`},
		{func() (*verdict.Report, error) { return unpriced, nil }, 2, "the cost so far is unknown.*"},
		{func() (*verdict.Report, error) { return outcome(verdict.StopSpec), nil }, 1, "task a: because"},
		{func() (*verdict.Report, error) { return nil, errors.New("broken") }, 1, "task a: broken"},
		{func() (*verdict.Report, error) { interrupt(); return nil, ctx.Err() }, 1, "it was interrupted"},
	} {
		runner := scripted(func(run int, limits loop.Limits) (*verdict.Report, error) {
			if want := 1 - 0.25*float64(run); *limits.Cost != want {
				t.Errorf("run %d may spend %v, want %v", run, *limits.Cost, want)
			}
			if run == 0 {
				return outcome(verdict.StopAccepted), nil
			}
			return c.second()
		})
		runner.Limits.Cost = new(1.0)
		expectLines(t, runner.Run(ctx, twoTasks), fmt.Sprintf("PARTIAL|%d of 6 runs were completed: %s", c.completed, c.want), "routed|0 of 0|-|-|-|-|-")
	}
}
