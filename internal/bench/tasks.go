package bench

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"proofmark/internal/lang"
	"proofmark/internal/lang/javascript"
	"proofmark/internal/lang/python"
)

const (
	maxTaskBytes  = 16 << 20
	defaultAbsTol = 1e-6 // what HumanEval+ allows where a task names no tolerance
)

// task is one line of a tasks file. Witnesses have no field here, so they cannot reach the verifier.
type task struct {
	ID         json.RawMessage `json:"id"`
	EntryPoint string          `json:"entry_point"`
	Signature  string          `json:"signature"`
	Oracle     string          `json:"oracle"`
	Requires   string          `json:"requires"`
	AbsTol     float64         `json:"atol"`
	Buggy      string          `json:"buggy"`
	Canonical  string          `json:"canonical"`
}

// TaskFile is a JSON Lines file, which may be gzipped.
type TaskFile struct {
	Path     string
	Language *lang.Language // nil to go by each task's content
	// Signatures is a file of Python tasks, for JavaScript ones that have none. By default it is looked for beside Path.
	Signatures string

	signatures map[string]string // by id
}

// Cases makes one for each buggy and each canonical solution.
func (f TaskFile) Cases() (cases []Case, err error) {
	if f.Language == javascript.TypeScript() {
		return nil, errors.New("a file of tasks may be in Python, Go or JavaScript; for TypeScript, name a folder of .txtar cases")
	}
	err = eachTask(f.Path, func(t task) (err error) {
		var more []Case
		if language := cmp.Or(f.Language, t.language()); language == python.Language() {
			more, err = t.cases()
		} else {
			more, err = f.pair(t, language)
		}
		cases = append(cases, more...)
		return err
	})
	if err == nil && len(cases) == 0 {
		err = fmt.Errorf("%s holds no tasks; write one JSON object a line", f.Path)
	}
	return cases, err
}

func eachTask(path string, visit func(task) error) error {
	file, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("cannot read %s (%w); check the path", path, errors.Unwrap(err))
	}
	defer file.Close()
	text, err := decompressed(file)
	if err != nil {
		return fmt.Errorf("cannot read %s (%w); give a JSON Lines file, plain or gzipped", path, err)
	}
	lines := bufio.NewScanner(text)
	lines.Buffer(nil, maxTaskBytes)
	for number := 1; lines.Scan(); number++ {
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\uFEFF")))
		if len(line) == 0 {
			continue
		}
		t := task{ID: fmt.Appendf(nil, "line%d", number), AbsTol: defaultAbsTol}
		if err = json.Unmarshal(line, &t); err == nil {
			err = visit(t)
		}
		if err != nil {
			return fmt.Errorf("%s:%d is not a task (%w); `proofmark bench --help` lists a task's fields", path, number, err)
		}
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("cannot read %s (%w); give a JSON Lines file, plain or gzipped", path, err)
	}
	return nil
}

func decompressed(file io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(file)
	if magic, _ := buffered.Peek(2); string(magic) != "\x1f\x8b" {
		return buffered, nil
	}
	return gzip.NewReader(buffered)
}

func (t task) name() string { return strings.Trim(string(t.ID), `"`) + "_" + t.EntryPoint }

// cases are those of a Python task.
func (t task) cases() ([]Case, error) {
	switch {
	case t.EntryPoint == "" || t.Signature == "" || t.Oracle == "":
		return nil, errors.New("it needs entry_point, signature and oracle")
	case t.Buggy == "" && t.Canonical == "":
		return nil, errors.New("it needs buggy or canonical")
	}
	spec, err := t.spec()
	if err != nil {
		return nil, err
	}
	name := t.name()
	var cases []Case
	if t.Buggy != "" {
		cases = append(cases, Case{Name: name + "_buggy", Family: "buggy", Label: Wrong, Candidate: t.Buggy, Spec: spec})
	}
	if t.Canonical != "" {
		cases = append(cases, Case{Name: name + "_canonical", Family: "canonical", Label: Unlabelled, Candidate: t.Canonical, Spec: spec})
	}
	return cases, nil
}
