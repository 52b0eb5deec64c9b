// Package reachtest runs a language's analysis on a small change, for tests.
package reachtest

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"proofmark/internal/lang"
	"proofmark/internal/lang/reach"
)

// Case replaces the first Old in a File with New. An empty Old adds to the file's end, or makes the file.
type Case struct {
	Name, File, Old, New string
	Also                 *Case
	Want                 string
}

// Run compares a summary of each case's impact with what it wants. In that, an edited subject has a star, and an edit its lines:
// with an o if only tests judge one, and an m if it is minor.
func Run(t *testing.T, analyse func(context.Context, reach.Request) (*lang.Impact, error), base map[string]string, cases []Case) {
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			files := maps.Clone(base)
			request := reach.Request{
				Skip: func(file string) bool { return strings.Contains(file, "test") }, IsSpec: func(string) bool { return false },
				MayServe: func(file string) bool { return !strings.HasSuffix(file, "_test.go") },
			}
			for edit := &c; edit != nil; edit = edit.Also {
				if request.Changed = append(request.Changed, edit.File); edit.Old == "" {
					files[edit.File] += edit.New
				} else if files[edit.File] = strings.Replace(files[edit.File], edit.Old, edit.New, 1); files[edit.File] == base[edit.File] {
					t.Fatalf("%s has no %q", edit.File, edit.Old)
				}
			}
			request.Old, request.New = write(t, base), write(t, files)
			impact, err := analyse(t.Context(), request)
			if err != nil {
				t.Fatal(err)
			}
			if got := summary(impact); got != c.Want {
				t.Errorf("got  %s\nwant %s", got, c.Want)
			}
		})
	}
}

func write(t *testing.T, files map[string]string) string {
	tree := t.TempDir()
	for name, text := range files {
		if err := cmp.Or(os.MkdirAll(filepath.Dir(filepath.Join(tree, name)), 0o755), os.WriteFile(filepath.Join(tree, name), []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	return tree
}

func summary(impact *lang.Impact) string {
	var parts []string
	mark := func(holds bool, text string) string { return map[bool]string{true: text}[holds] }
	for _, edit := range impact.Edits {
		var lines []string
		for _, line := range edit.Lines {
			lines = append(lines, fmt.Sprint(line.Number, mark(slices.Contains(edit.Outside, line), "o"), mark(slices.Contains(edit.Minor, line), "m")))
		}
		place := cmp.Or(edit.New, edit.Old)
		parts = append(parts, fmt.Sprint(cmp.Or(place.Name, place.File), lines, mark(edit.MayRun, " runs"), mark(edit.IsSetting, " setting")))
	}
	for _, s := range impact.Subjects {
		parts = append(parts, strings.TrimSpace(fmt.Sprint(s.Name, mark(s.IsEdited, "*"), mark(s.New == nil, " gone"), mark(s.Old == nil, " new"),
			mark(s.IsSame, " same"), mark(s.Sort == lang.Function && s.Obstacle != "", " uncomparable"), " ", s.Difference, s.Doubt)))
	}
	for _, problem := range impact.Broken {
		parts = append(parts, fmt.Sprintf("broken %s:%d", problem.At.File, problem.At.Line))
	}
	return cmp.Or(strings.Join(parts, "; "), fmt.Sprint("reworded ", impact.Reworded))
}
