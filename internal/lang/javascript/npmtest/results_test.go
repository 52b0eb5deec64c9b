package npmtest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"proofmark/internal/lang/testrun"
)

// TestResults reads what real runners printed. Each archive holds the tests' sources, the output and the outcomes that are wanted.
func TestResults(t *testing.T) {
	archives, _ := filepath.Glob("testdata/*.txtar")
	if len(archives) == 0 {
		t.Fatal("found no archives")
	}
	for _, name := range archives {
		t.Run(strings.TrimSuffix(filepath.Base(name), ".txtar"), func(t *testing.T) {
			archive, err := txtar.ParseFile(name)
			tree := t.TempDir()
			if err != nil || txtar.Write(archive, tree) != nil {
				t.Fatal("cannot lay out the archive: ", err)
			}
			output, _ := os.ReadFile(filepath.Join(tree, "output"))
			ending, _ := os.ReadFile(filepath.Join(tree, "ending"))
			want, _ := os.ReadFile(filepath.Join(tree, "want"))
			run := testrun.NewRun()
			(&report{Output: string(output), Ending: strings.TrimSpace(string(ending))}).settle(run, ".", declaredIn(tree, []string{"."})["."])
			var got strings.Builder
			for _, id := range run.IDs {
				outcome := run.Outcomes[id]
				fmt.Fprintln(&got, strings.TrimSuffix(fmt.Sprintf("%s %s: %s", outcome.State, id, outcome.Reason), ": "))
				if outcome.LacksCoverage {
					fmt.Fprintln(&got, "it lacks coverage")
				}
			}
			if run.Trouble != "" {
				fmt.Fprintln(&got, "it ended early")
			}
			if got.String() != string(want) {
				t.Errorf("want\n%s\ngot\n%s", want, &got)
			}
		})
	}
}
