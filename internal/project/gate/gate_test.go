package gate

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"proofmark/internal/lang/python"
	"proofmark/internal/lang/python/pytest"
)

const (
	calc      = "src/calc.py"
	testCalc  = "tests/test_calc.py"
	rightCalc = "def double(x):\n    return x * 2\n"
	wrongCalc = "def double(x):\n    return x * x\n"
	header    = "import pytest\nfrom calc import double\n"
	testTwo   = "def test_two():\n    assert double(2) == 4\n"
	testThree = "def test_three():\n    assert double(3) == 6\n"
	three     = testCalc + "::test_three"
	supported = "SUPPORTED tests tests"
)

var project = files{calc: rightCalc, testCalc: header + testTwo + testThree}

func TestRules(t *testing.T) {
	const broken = "def test_broken():\n    assert double(1) == 3\n"
	const skipAll = "import pytest\ndef pytest_collection_modifyitems(items):\n    items[:] = items[:1]\n"
	for name, c := range map[string]struct {
		base, change files
		allow        string
		want         []string
	}{
		"settings and conftests that the change adds do not apply": {
			change: files{calc: wrongCalc, "pytest.ini": "[pytest]\naddopts = -k two\n", "conftest.py": skipAll},
			want:   []string{"FAILED tests " + three + ": passed at BASE and now fails: assert 9 == 6", supported},
		},
		"an edited test that would fail": {
			change: files{calc: wrongCalc, testCalc: header + testTwo + strings.Replace(testThree, "6", "9", 1)},
			want:   []string{"UNRESOLVED judge " + three + ": fails on the new code", supported},
		},
		"an edited test that was written before its code": {
			base:   files{calc: ""},
			change: files{calc: wrongCalc, testCalc: header + testTwo + strings.Replace(testThree, "6", "9", 1)},
			want:   []string{"UNRESOLVED judge " + three + ": fails on the new code", supported},
		},
		"edited test data, allowed": {
			base:   files{testCalc: header + "def test_three():\n    assert double(3) == int(open('tests/want').read())\n", "tests/want": "6"},
			change: files{calc: wrongCalc, "tests/want": "9"},
			allow:  three,
			want:   []string{supported + ": BASE's tests on the new code, then the new suite: 1 test passed"},
		},
		"an allowance does not excuse a new failure": {
			change: files{"tests/test_new.py": header + broken},
			allow:  "tests/test_new.py",
			want:   []string{"FAILED tests tests/test_new.py::test_broken: fails", supported},
		},
		"dropped, skipped, xfailed and moved": {
			base: files{testCalc: header + testTwo + testThree + "def test_a(): assert 1\ndef test_b(): assert 2\n"},
			change: files{
				testCalc:              header + "@pytest.mark.skip(reason='later')\ndef test_a(): assert 1\n@pytest.mark.xfail\ndef test_b(): assert 2\n",
				"tests/test_moved.py": header + strings.Replace(testTwo, "test_two", "test_renamed", 1),
			},
			want: []string{
				"UNRESOLVED judge " + three + ": ran at BASE, and the change removes",
				"UNRESOLVED judge " + testCalc + "::test_a: ran at BASE, and the change skips it: later",
				"UNRESOLVED judge " + testCalc + "::test_b: ran at BASE, and the change marks it", supported,
			},
		},
		"new code that skips every test": {
			change: files{calc: "import unittest\ndef double(x):\n    raise unittest.SkipTest('no')\n"},
			want:   []string{"UNRESOLVED judge", "UNRESOLVED judge", "UNRESOLVED tests tests: every test was skipped"},
		},
		"failing at BASE, varying ids and options of missing plugins": {
			base: files{
				testCalc: header + broken + testTwo + "import os\n@pytest.mark.parametrize('x', [os.urandom(4).hex()])\ndef test_any(x): pass\n",
				"pyproject.toml": "[tool.pytest.ini_options]\nfilterwarnings = ['error']\nasyncio_mode = 'auto'\nrequired_plugins = ['pytest-xdist']\n" +
					"addopts = '-xq --lf -n auto --cov src --cov-report=xml -p randomly -p absent --timeout 5 --strict-config'\n",
			},
			change: files{calc: "def double(x):\n    return x + x\n"},
			want:   []string{supported + ": BASE's tests on the new code: 2 tests passed, 1 failed", "note: 1 test failed at BASE already"},
		},
		"a failing test that is made to agree": {
			base:   files{testCalc: header + testTwo + broken},
			change: files{testCalc: header + testTwo + strings.Replace(broken, "3", "2", 1)},
			want:   []string{"UNRESOLVED judge " + testCalc + "::test_broken", supported},
		},
		"a failure that needs an earlier test": {
			change: files{calc: "seen = []\ndef double(x):\n    seen.append(x)\n    return 2 * seen[0]\n"},
			want:   []string{"FAILED tests " + three, supported},
		},
		"a conftest that no longer imports": {
			base:   files{"tests/conftest.py": "from calc import double\n"},
			change: files{calc: ""},
			want:   []string{"FAILED tests " + testCalc + "::test_two: passed at BASE and now cannot be collected: ImportError", "FAILED tests " + three},
		},
		"too many failures to show": {
			base:   files{testCalc: header + "@pytest.mark.parametrize('x', range(12))\ndef test_x(x): pass\n"},
			change: files{calc: "def double(:\n"},
			want:   append(strings.Fields(strings.Repeat("FAILED ", maxClaims)), "note: 2 more tests failed"),
		},
		"an exit": {
			change: files{calc: "import os\ndef double(x):\n    return 4 if x == 2 else os._exit(0)\n"},
			want:   []string{"UNRESOLVED tests tests: BASE's tests, on the new code, did not run to their end: Python exited with status 0, during " + three},
		},
		"pytest.exit in the last test": {
			change: files{calc: "import pytest\ndef double(x):\n    return 4 if x == 2 else pytest.exit('bye', 0)\n"},
			want:   []string{"UNRESOLVED tests tests: BASE's tests, on the new code, did not run to their end"},
		},
		"nothing collected": {
			base: files{testCalc: header}, change: files{calc: wrongCalc},
			want: []string{"UNRESOLVED tests tests: no test was collected"},
		},
		"no tests": {base: files{testCalc: gone}, change: files{calc: wrongCalc}, want: []string{"note: the project has no tests"}},
		"tests of other names, and a version that they read": {
			base: files{
				testCalc: gone, "setup.cfg": "[metadata]\nversion = 1\n[tool:pytest]\npython_files = check_*.py\n", calc: rightCalc + "V = 1\n",
				"check_calc.py": header + testThree + "def test_version():\n    import calc\n    assert f'version = {calc.V}' in open('setup.cfg').read()\n",
			},
			change: files{
				"setup.cfg": "[metadata]\nversion = 2\n[tool:pytest]\npython_files = check_*.py\n", calc: wrongCalc + "V = 2\n",
				"check_calc.py": header + "def test_version(): pass\n",
			},
			want: []string{"UNRESOLVED judge check_calc.py::test_three", supported},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			request := requestFor(t, "namespaces", project.with(c.base), c.change)
			request.Allows = allowing(c.allow)
			want(t, judge(t, request), c.want...)
		})
	}
}

func TestFailureHasItsPlaceOnEachBackEnd(t *testing.T) {
	for _, backend := range []string{"namespaces", "landlock"} {
		t.Run(backend, func(t *testing.T) {
			t.Parallel()
			base := project.with(files{testCalc: header + "def test_two(tmp_path):\n    open('tests/out', 'w')\n    assert double(2) == 4\n" + testThree})
			request := requestFor(t, backend, base, files{calc: "def double(x):\n    return [0, 2, 4][x]\n"})
			request.Env = nil
			result := judge(t, request)
			want(t, result, "FAILED tests "+three+": passed at BASE and now fails: IndexError", supported)
			if c := result.Claims[0]; c.File != testCalc || c.Line != 6 || !strings.Contains(c.Traceback, "\nsrc/calc.py:2: in double") {
				t.Errorf("%+v", c)
			}
			if existsIn(request.Old, "tests/out") || existsIn(request.New, "tests/out") {
				t.Error("a test wrote to a shared tree")
			}
		})
	}
}

func TestOnlyPassingTestsCover(t *testing.T) {
	t.Parallel()
	const source = `LIMIT = 3  # run
def double(x):
    global LIMIT  # run
    total = (  # run
        x
        * 2
    )
    if x > 100:  # run
        return 0  # never
    return total
def in_thread():
    return 1  # run
def by_failing_test():
    return 1  # never
def by_new_test():
    return 1  # run
def one_liner(): return 1  # never
`
	base := project.with(files{"tests/test_more.py": `import calc, sys, threading
def test_thread():
    thread = threading.Thread(target=getattr(calc, "in_thread", int))
    thread.start()
    thread.join()
def test_failing():
    assert not calc.by_failing_test()
def test_flaky():
    assert sys.gettrace() is None
`})
	request := requestFor(t, "namespaces", base, files{calc: source, "tests/test_new.py": "import calc\ndef test_new(): calc.by_new_test()\n"})
	lines, wantRun := marked(calc, source)
	request.Lines = lines
	result := judge(t, request)
	want(t, result, supported, "note: 1 test failed at BASE already", "note: 1 flaky test passed only on a second run")
	if !maps.Equal(result.Covered, wantRun) {
		t.Errorf("covered %v, want %v", result.Covered, wantRun)
	}
}

func documented(name, body, result string) string {
	return "def " + name + "(x):\n    '''\n    >>> " + name + "(3)\n    " + result + "\n    '''\n    return " + body + "  # run\n"
}

func TestDoctests(t *testing.T) {
	const id = calc + "::calc.double"
	base := files{calc: documented("double", "x * 2", "6") + documented("_helper", "x", "3")}
	viaPytest := base.with(files{"pytest.ini": "[pytest]\naddopts = --doctest-modules\n"})
	for name, c := range map[string]struct {
		base   files
		source string
		want   []string
	}{
		"kept":              {base, documented("double", "x + x", "6") + documented("half", "x / 2", "1.5"), []string{"note: the project has no tests; 2 doctests passed"}},
		"broken":            {base, documented("double", "x * x", "6"), []string{"FAILED tests " + id, "note"}},
		"edited":            {base, documented("double", "x * x", "9"), []string{"UNRESOLVED judge " + id, "note"}},
		"removed":           {base, rightCalc, []string{"UNRESOLVED judge " + id + ": ran at BASE", "note"}},
		"edited, by pytest": {viaPytest, documented("double", "x * x", "9"), []string{"UNRESOLVED judge " + id, "note"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			request := requestFor(t, "namespaces", c.base, files{calc: c.source})
			lines, wantRun := marked(calc, c.source)
			request.Doctests, request.Lines = []string{calc}, lines
			result := judge(t, request)
			want(t, result, c.want...)
			if name == "broken" {
				clear(wantRun)
			}
			if !maps.Equal(result.Covered, wantRun) {
				t.Errorf("covered %v, want %v", result.Covered, wantRun)
			}
		})
	}
}

func TestRealSuitesHaveRoom(t *testing.T) {
	t.Parallel()
	base := files{"src/sortedcontainers.py": "OURS = True\n", ".env": "secret", "tests/test_room.py": `
import multiprocessing, os, socket, subprocess, sys
def test_subprocess():
    subprocess.run([sys.executable, "-I", "-c", "import pluggy; from sortedcontainers import OURS"], check=True)
    subprocess.run("pygmentize -V | cat", shell=True, check=True)
def test_copy_wins():
    from sortedcontainers import OURS
def test_pool():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.map(abs, [-1]) == [1]
def test_loopback():
    with socket.create_server(("localhost", 0)) as server:
        socket.create_connection(server.getsockname()).close()
def test_secret():
    assert not os.path.exists(".env") and os.environ["GIVEN"] == "1"
`}
	request := requestFor(t, "namespaces", base, files{calc: ""})
	request.Secrets, request.Env = []string{filepath.Join(request.Root, ".env")}, append(request.Env, "GIVEN=1")
	want(t, judge(t, request), supported+": BASE's tests on the new code: 5 tests passed")
}

func TestPlugin(t *testing.T) {
	const recorder = `import sys
log = []
def start(tree, data): log.append(data + b" early" * ("calc" not in sys.modules))
def resume(): log[1:] = [b"resumed" + b" after the import" * ("calc" in sys.modules)]
def finish(): return b",".join(log)
`
	for name, c := range map[string]struct{ fault, recorded string }{
		"works":   {"", "input early,resumed after the import"},
		"raises":  {"def resume(): raise SystemExit\ndef finish(): 1 / 0\n", ""},
		"crashes": {"def resume(): __import__('os')._exit(1)\n", ""},
		"fails tests": {
			"def resume(): sys.settrace(lambda frame, *_: 1 / 0 if frame.f_code.co_name == 'double' else None)\n", "input early",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			request := requestFor(t, "namespaces", project, files{calc: "import sys\nassert 'proofmark_recorder' not in sys.modules\n" + wrongCalc})
			request.Plugin, request.PluginInput = map[string]string{"proofmark_recorder": recorder + c.fault}, []byte("input")
			g, err := Begin(t.Context(), request)
			must(t, err)
			if got := string(g.Recorded()); got != c.recorded {
				t.Errorf("recorded %q, want %q", got, c.recorded)
			}
			if passed := idsWhere(g.base, hasPassed); len(passed) != 2 {
				t.Errorf("at BASE only %v passed", passed)
			}
			if name == "works" {
				result, err := g.Judge(t.Context())
				must(t, err)
				want(t, result, "FAILED tests "+three, supported)
			}
		})
	}
}

func TestTimeOut(t *testing.T) {
	t.Parallel()
	g, err := Begin(t.Context(), requestFor(t, "namespaces", project, files{calc: "import time\ntime.sleep(600)\n"}))
	must(t, err)
	g.request.Timeout = time.Second
	result, err := g.Judge(t.Context())
	must(t, err)
	want(t, result, "UNRESOLVED tests tests: BASE's tests, on the new code, did not run to their end: it took longer than 1s")
}

func TestWithoutPytest(t *testing.T) {
	request := requestFor(t, "namespaces", project.with(files{calc: documented("double", "x * 2", "6")}), files{calc: documented("double", "x * x", "6")})
	venv, cache := filepath.Join(t.TempDir(), "venv"), t.TempDir()
	t.Setenv("XDG_CACHE_HOME", cache)
	must(t, exec.CommandContext(t.Context(), request.Interpreter.Path, "-m", "venv", "--without-pip", venv).Run())
	packages := request.Interpreter.PackageFolders()[0]
	var err error
	request.Interpreter, err = python.Find(t.Context(), venv, request.Root)
	must(t, err)
	request.Doctests = []string{calc}
	want(t, judge(t, request), "FAILED tests "+calc+"::calc.double", "NOT_RUN tests tests: pytest is not installed")

	provided := filepath.Join(cache, "proofmark", "pytest-"+pytest.Pinned)
	must(t, os.MkdirAll(provided, 0o700))
	must(t, os.Symlink(packages, filepath.Join(provided, "site-packages")))
	request.Doctests = nil
	want(t, judge(t, request), "FAILED tests "+three, supported)
}

func TestIsTestFile(t *testing.T) {
	for file, is := range map[string]bool{
		"tests/test_a.py": true, "a_test.py": true, "src/conftest.py": true, "pkg/tests/data/x.json": true, "test/helpers.py": true, "app/tests.py": true,
		"numpy/testing/utils.py": false, "django/test/client.py": false, "latest.py": false, "werkzeug/test.py": false, "contests/a.py": false,
	} {
		if IsTestFile(file) != is {
			t.Errorf("IsTestFile(%q) is not %v", file, is)
		}
	}
}
