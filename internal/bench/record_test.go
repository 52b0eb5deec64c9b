package bench

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"proofmark/internal/core/verdict"
)

func TestKeptScorecardsComeBackNewestFirst(t *testing.T) {
	shelf := Shelf{t.TempDir()}
	if names, err := shelf.Names(); names != nil || err != nil {
		t.Errorf("a new project has %v, and %v", names, err)
	}
	verifier := score([]Result{{Name: "a", Family: "f", Label: Wrong, Outcome: Caught, Status: verdict.Failed, Seconds: 0.1}}, verdict.Settings{Seed: 7}, "box")
	agent := &AgentScorecard{Schema: AgentSchema, Strategies: []StrategyScore{{Strategy: Routed}}}
	for i, card := range []any{verifier, agent} {
		if _, err := shelf.Keep(Origin{Started: time.Now().Add(time.Duration(i-2) * time.Hour), Tasks: "mine"}, card); err != nil {
			t.Fatal(err)
		}
	}
	names, err := shelf.Names()
	if err != nil || len(names) != 2 {
		t.Fatalf("the names are %v, with %v", names, err)
	}
	newer, older := shelf.Read(names[0]), shelf.Read(names[1])
	if !reflect.DeepEqual(newer.Agent, agent) || !reflect.DeepEqual(older.Verifier, verifier) || older.Tasks != "mine" || older.Seconds < 7200 {
		t.Errorf("the records are %+v and %+v", newer, older)
	}
	if _, err := os.Stat(filepath.Join(shelf.Root, ".proofmark", ".gitignore")); err != nil {
		t.Error(err)
	}
}

func TestAFileThatIsNoRecordIsExplained(t *testing.T) {
	shelf := Shelf{t.TempDir()}
	with := func(card string) string { return `{"schema": "` + RecordSchema + `", "scorecard": ` + card + `}` }
	for name, c := range map[string][2]string{
		"cut":      {with(`{"schema": "` + Schema)[:60], "damaged"},
		"foreign":  {`[1]`, "damaged"},
		"null":     {with(`null`), "damaged"},
		"no cases": {with(`{"schema": "` + Schema + `"}`), "damaged"},
		"mistyped": {with(`{"schema": "` + AgentSchema + `", "strategies": 3}`), "damaged"},
		"newer":    {`{"schema": "proofmark.bench.record/v2", "started_at": 3}`, "upgrade"},
		"tools":    {with(`{"schema": "proofmark.bench.other/v1"}`), "upgrade"},
	} {
		if err := shelf.write(name, []byte(c[0])); err != nil {
			t.Fatal(err)
		}
		if got := shelf.Read(name); got.Problem == nil || !strings.Contains(got.Problem.Error(), c[1]) || got.Verifier != nil || got.Agent != nil {
			t.Errorf("%s is read as %+v, want a problem with %q", name, got, c[1])
		}
	}
	for _, folder := range []string{"folder", ".draft"} {
		if err := os.Mkdir(filepath.Join(shelf.Folder(), folder), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	if names, _ := shelf.Names(); slices.Contains(names, ".draft") || shelf.Read("folder").Problem == nil {
		t.Errorf("a draft is among %v, or a folder is read", names)
	}
}
