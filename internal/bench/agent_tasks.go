package bench

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/tools/txtar"

	"proofmark/internal/lang"
	"proofmark/internal/lang/languages"
)

const (
	solutionStem     = "solution"
	solutionSpecStem = "solution_spec"
)

// AgentTask is a request in words, and the spec that judges the answer.
type AgentTask struct {
	Name, Words, Spec string
	File, SpecFile    string // names, whose extensions give the languages
}

//go:embed agenttasks/*.txtar
var agentTasks embed.FS

// AgentTasks returns the tasks in a folder, or with "" the built-in ones, in order of name. With no language, each is to be solved in its spec's.
func AgentTasks(folder string, language *lang.Language) (tasks []AgentTask, err error) {
	files, _ := fs.Sub(agentTasks, "agenttasks") // it fails only for a bad name
	if folder != "" {
		files = os.DirFS(folder)
	}
	err = eachArchive(files, folder, func(name string, archive *txtar.Archive) error {
		words := strings.TrimSpace(string(archive.Comment))
		at := slices.IndexFunc(archive.Files, func(f txtar.File) bool { return isSourceNamed(f.Name, solutionSpecStem) })
		if words == "" || at < 0 {
			return fmt.Errorf("is not a task; write the task in words, then the line \"-- %s.py --\" and the spec", solutionSpecStem)
		}
		spec := archive.Files[at]
		task := AgentTask{Name: name, Words: words, Spec: string(spec.Data), File: solutionStem + path.Ext(spec.Name), SpecFile: spec.Name}
		if language != nil {
			task.File = solutionStem + language.Extensions[0]
		}
		if err := languages.MayJudge(task.SpecFile, task.File); err != nil {
			return fmt.Errorf("cannot be used: %w", err)
		}
		tasks = append(tasks, task)
		return nil
	})
	return tasks, err
}
