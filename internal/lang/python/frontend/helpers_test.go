package frontend

import (
	"bytes"
	"errors"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"proofmark/internal/core/ir"
	"proofmark/internal/core/value"
)

// python gives the driver's answer for each source.
func python(t *testing.T, work string, sources ...string) []value.Value {
	t.Helper()
	var problems bytes.Buffer
	command := exec.CommandContext(t.Context(), "python3", "-B", "-S", "testdata/driver.py", work)
	command.Stdin, command.Stderr = strings.NewReader(string(value.OfStrs(sources).Encode())), &problems
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &problems)
	}
	answers, err := value.Encoded(output).Decode()
	if err != nil {
		t.Fatal(err)
	}
	return answers.Items
}

// loadTree takes a module that mentions proofmark for a spec.
func loadTree(source string, tree value.Value) (*Program, error) {
	return Load([]Source{{Name: "main", File: "main.py", Tree: tree}}, "main", strings.Contains(source, "proofmark"))
}

// loadFiles takes sources by path; the entry is main.py.
func loadFiles(t *testing.T, files map[string]string) (*Program, error) {
	t.Helper()
	var texts []string
	paths := slices.Sorted(maps.Keys(files))
	for _, path := range paths {
		texts = append(texts, files[path])
	}
	var sources []Source
	for i, tree := range python(t, "parse", texts...) {
		name, isPackage := strings.CutSuffix(strings.TrimSuffix(paths[i], ".py"), "/__init__")
		sources = append(sources, Source{Name: strings.ReplaceAll(name, "/", "."), File: paths[i], IsPackage: isPackage, Tree: tree})
	}
	return Load(sources, "main", false)
}

// example is a module with a function f. It must be refused at the line that ends in "#", with a construct
// that holds want; or be accepted, if want is empty.
type example struct{ want, source string }

func checkExamples(t *testing.T, examples []example, try func(*Program) error) {
	t.Helper()
	var sources []string
	for _, e := range examples {
		sources = append(sources, e.source)
	}
	for i, tree := range python(t, "parse", sources...) {
		e := examples[i]
		program, err := loadTree(e.source, tree)
		if err == nil {
			err = try(program)
		}
		line := 1 + slices.IndexFunc(strings.Split(e.source, "\n"), func(line string) bool { return strings.HasSuffix(line, "#") })
		var refusal *ir.Unsupported
		if e.want == "" && err != nil ||
			e.want != "" && (!errors.As(err, &refusal) || !strings.Contains(refusal.Construct, e.want) || refusal.At != ir.Position{File: "main.py", Line: line}) {
			t.Errorf("got %v, want %q at line %d, for\n%s", err, e.want, line, e.source)
		}
	}
}

func lowerF(p *Program) error {
	f, err := p.Function("f")
	if err != nil {
		return err
	}
	return ir.Validate(f)
}
