package bench

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/txtar"
)

const (
	solutionFile      = "solution.py"
	solutionSpecFile  = "solution_spec.py"
	maxAgentTaskBytes = 1 << 20
)

// AgentTask is a request in words, and the spec that judges the answer.
type AgentTask struct {
	Name, Words, Spec string
}

//go:embed agenttasks/*.txtar
var agentTasks embed.FS

// AgentTasks returns the tasks in a folder, or with "" the built-in ones, in order of name.
func AgentTasks(folder string) ([]AgentTask, error) {
	files, _ := fs.Sub(agentTasks, "agenttasks") // it fails only for a bad name
	if folder != "" {
		files = os.DirFS(folder)
	}
	entries, err := fs.ReadDir(files, ".")
	if err != nil {
		return nil, fmt.Errorf("cannot read %s (%w); name a folder of .txtar tasks", folder, errors.Unwrap(err))
	}
	var tasks []AgentTask
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".txtar" {
			continue
		}
		task, err := readAgentTask(files, entry.Name())
		if err != nil {
			return nil, fmt.Errorf("%s %w", filepath.Join(folder, entry.Name()), err)
		}
		tasks = append(tasks, task)
	}
	if len(tasks) == 0 {
		return nil, fmt.Errorf("%s has no .txtar file; name a folder of tasks", folder)
	}
	return tasks, nil
}

// readAgentTask's error goes on from the file's name.
func readAgentTask(files fs.FS, name string) (AgentTask, error) {
	if info, err := fs.Stat(files, name); err == nil && (!info.Mode().IsRegular() || info.Size() > maxAgentTaskBytes) {
		return AgentTask{}, fmt.Errorf("is not a file of at most %d MiB; move it out of the folder", maxAgentTaskBytes>>20)
	}
	text, err := fs.ReadFile(files, name)
	if err != nil {
		return AgentTask{}, fmt.Errorf("cannot be read (%w); check that it exists and may be read", errors.Unwrap(err))
	}
	archive := txtar.Parse(text)
	words := strings.TrimSpace(string(archive.Comment))
	spec := slices.IndexFunc(archive.Files, func(f txtar.File) bool { return f.Name == solutionSpecFile })
	if words == "" || spec < 0 {
		return AgentTask{}, fmt.Errorf("is not a task; write the task in words, then the line \"-- %s --\" and the spec", solutionSpecFile)
	}
	return AgentTask{strings.TrimSuffix(name, ".txtar"), words, string(archive.Files[spec].Data)}, nil
}
