package verify_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"proofmark/internal/testneed"
	"proofmark/internal/verify"
)

// TestEmittedTests runs real pytest on the tests that are written for each project under testdata/suites.
// An archive's first line names its candidate. Each file under wrong/ is another version of that, which the tests must fail.
func TestEmittedTests(t *testing.T) {
	t.Parallel()
	venv := os.Getenv("PROOFMARK_TEST_VENV")
	if venv == "" {
		testneed.Missing(t, "PROOFMARK_TEST_VENV names no virtualenv with pytest; run `make test`")
	}
	archives, _ := filepath.Glob("testdata/suites/*.txtar")
	if len(archives) == 0 {
		t.Fatal("found no projects")
	}
	for _, name := range archives {
		t.Run(filepath.Base(name), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			files := map[string]string{}
			for _, file := range archive.Files {
				files[file.Name] = string(file.Data)
			}
			candidate := strings.Fields(string(archive.Comment))[0]
			request := newRequest(t, files)
			request.Candidate, request.TestsPath = filepath.Join(request.Root, candidate), filepath.Join(request.Root, "tests", "test_it.py")
			p := pytest{t, request, venv}

			tests := p.emit(true)
			if strings.Contains(strings.SplitN(tests, "\n", 2)[1], "proofmark") {
				t.Errorf("the tests speak of proofmark:\n%s", tests)
			}
			p.expect(true, "the candidate")
			p.run("coverage", "report", "--fail-under=100", "--show-missing")
			for name, text := range files {
				if strings.HasPrefix(name, "wrong/") {
					testneed.Write(t, request.TestsPath, tests)
					testneed.Write(t, request.Candidate, text)
					p.expect(false, name)
					p.emit(false)
					p.expect(false, name+", with its own counterexample")
					testneed.Write(t, request.Candidate, files[candidate])
					p.expect(true, "the candidate, with the counterexample of "+name)
				}
			}
		})
	}
}

func TestEmittedTestsFindTheirOwnFileAmongNamesakes(t *testing.T) {
	t.Parallel()
	venv := os.Getenv("PROOFMARK_TEST_VENV")
	if venv == "" {
		testneed.Missing(t, "PROOFMARK_TEST_VENV names no virtualenv with pytest; run `make test`")
	}
	candidates := []string{"p/util.py", "q/util.py", "tests/util.py"}
	if runtime.GOOS == "linux" {
		candidates = append(candidates, "caf\xe9.py")
	}
	p := pytest{t, newRequest(t, nil), venv}
	for n, name := range candidates {
		source := fmt.Sprintf("def f(flag: bool):\n    return %d\n", n)
		p.request.Candidate, p.request.TestsPath = filepath.Join(p.request.Root, name), filepath.Join(p.request.Root, "tests", fmt.Sprintf("test_%d.py", n))
		testneed.Write(t, p.request.Candidate, source)
		testneed.Write(t, p.request.Spec, source)
		p.emit(true)
	}
	p.run("pytest", "-q", "-p", "no:cacheprovider", "tests")
}

type pytest struct {
	*testing.T
	request verify.Request
	venv    string
}

func (p pytest) emit(accepted bool) string {
	report, err := verify.Check(p.Context(), p.request)
	if err != nil {
		p.Fatal(err)
	}
	if report.Accepted != accepted || report.Tests == "" || len(report.Notes) > 0 {
		p.Fatalf("%s, with the notes %q and %d bytes of tests\n%s", report.Status, report.Notes, len(report.Tests), listClaims(report))
	}
	testneed.Write(p.T, p.request.TestsPath, report.Tests)
	return report.Tests
}

func (p pytest) command(arguments ...string) *exec.Cmd {
	command := exec.CommandContext(p.Context(), filepath.Join(p.venv, "bin", "python"), append([]string{"-I", "-B", "-m"}, arguments...)...)
	command.Dir = p.request.Root
	command.Env = append(os.Environ(), "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1")
	return command
}

func (p pytest) run(arguments ...string) {
	if output, err := p.command(arguments...).CombinedOutput(); err != nil {
		p.Errorf("%v\n%s", err, output)
	}
}

func (p pytest) expect(passes bool, on string) {
	command := p.command("coverage", "run", "--branch", "--include="+p.request.Candidate, "-m", "pytest", "-q", "-p", "no:cacheprovider", "tests")
	output, _ := command.CombinedOutput()
	if want := map[bool]int{true: 0, false: 1}[passes]; command.ProcessState.ExitCode() != want {
		tests, _ := os.ReadFile(p.request.TestsPath)
		p.Errorf("on %s pytest does not exit with %d:\n%s\n%s", on, want, output, tests)
	}
}
