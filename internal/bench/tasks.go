package bench

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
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

// ReadTasks makes cases of a JSON Lines file, which may be gzipped: one for each buggy and each
// canonical solution.
func ReadTasks(path string) ([]Case, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s (%w); check the path", path, errors.Unwrap(err))
	}
	defer file.Close()
	text, err := decompressed(file)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s (%w); give a JSON Lines file, plain or gzipped", path, err)
	}
	lines := bufio.NewScanner(text)
	lines.Buffer(nil, maxTaskBytes)
	var cases []Case
	for number := 1; lines.Scan(); number++ {
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\uFEFF")))
		if len(line) == 0 {
			continue
		}
		more, err := casesOfTask(line, number)
		if err != nil {
			return nil, fmt.Errorf("%s:%d is not a task (%w); `proofmark bench --help` lists a task's fields", path, number, err)
		}
		cases = append(cases, more...)
	}
	if err := lines.Err(); err != nil {
		return nil, fmt.Errorf("cannot read %s (%w); give a JSON Lines file, plain or gzipped", path, err)
	}
	if len(cases) == 0 {
		return nil, fmt.Errorf("%s holds no tasks; write one JSON object a line", path)
	}
	return cases, nil
}

func decompressed(file io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(file)
	if magic, _ := buffered.Peek(2); string(magic) != "\x1f\x8b" {
		return buffered, nil
	}
	return gzip.NewReader(buffered)
}

func casesOfTask(line []byte, number int) ([]Case, error) {
	t := task{ID: fmt.Appendf(nil, "line%d", number), AbsTol: defaultAbsTol}
	if err := json.Unmarshal(line, &t); err != nil {
		return nil, err
	}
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
	name := strings.Trim(string(t.ID), `"`) + "_" + t.EntryPoint
	var cases []Case
	if t.Buggy != "" {
		cases = append(cases, Case{Name: name + "_buggy", Family: "buggy", Label: Wrong, Candidate: t.Buggy, Spec: spec})
	}
	if t.Canonical != "" {
		cases = append(cases, Case{Name: name + "_canonical", Family: "canonical", Label: Unlabelled, Candidate: t.Canonical, Spec: spec})
	}
	return cases, nil
}
