package lean_test

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"proofmark/internal/lean"
	"proofmark/internal/lean/leantest"
)

func TestUnusableBases(t *testing.T) {
	box := leantest.Sandbox(t)
	for words, files := range map[string]lean.Files{
		"no lakefile":                    {"A.lean": ""},
		"lakefile cannot be read":        {"lakefile.toml": "name = "},
		"no modules":                     {"lakefile.toml": plainLakefile},
		"does not build: A.lean:1:16":    {"lakefile.toml": plainLakefile, "A.lean": "def a : Nat := b\n"},
		"no theorem or definition in it": {"lakefile.toml": plainLakefile, "A.lean": "def a := 1 -- sorry\n"},
		"not a manifest of Vero's":       {"lakefile.toml": plainLakefile, "manifest.json": `{"root_package": 1}`},
		"A/Harness.lean, which is miss":  {"lakefile.toml": plainLakefile, "manifest.json": `{"root_package": "A"}`},
	} {
		if _, err := lean.Judge(t.Context(), lean.Request{Files: files, Sandbox: box}, files, time.Hour); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("the error is %v, want one with %q", err, words)
		}
	}
}

func TestWhatTheMachineLacksIsNeverAPass(t *testing.T) {
	box := leantest.Sandbox(t)
	judge := func(files lean.Files, maxTime time.Duration, status, words string) {
		t.Helper()
		report, err := lean.Judge(t.Context(), lean.Request{Files: with(lean.Files{"lakefile.toml": plainLakefile}, files), Sandbox: box}, files, maxTime)
		must(t, err)
		if c := report.Claims[0]; report.Accepted || string(report.Status) != status || !strings.Contains(c.Reason, words) {
			t.Errorf("the run is %s because %s; want %s with %q", report.Status, c.Reason, status, words)
		}
	}
	judge(lean.Files{"lakefile.toml": plainLakefile + "[[require]]\nname = \"far\"\n", "A.lean": "import Far\n"}, time.Hour, "NOT_RUN", "no build of far")
	judge(lean.Files{"lean-toolchain": "leanprover/lean4:v4.1.0\n", "A.lean": "def a : Nat := b\n"}, time.Hour, "NOT_RUN", "pins Lean 4.1.0")
	judge(lean.Files{"A.lean": ""}, time.Nanosecond, "UNRESOLVED", "did not end within")
	for _, name := range []string{"PATH", "HOME", "ELAN_HOME", "XDG_CACHE_HOME"} {
		t.Setenv(name, t.TempDir())
	}
	judge(lean.Files{"A.lean": ""}, time.Hour, "NOT_RUN", "Lean is not installed")
	if _, _, err := lean.Install(t.Context(), func() {}); err == nil || !strings.Contains(err.Error(), "elan toolchain install") {
		t.Errorf("with no micromamba, Install says %v", err)
	}
}

func TestReadFiles(t *testing.T) {
	folder := t.TempDir()
	want := lean.Files{"lakefile.toml": "", "A/B.lean": `def s := include_str "../data.txt"`, "data.txt": "text"}
	must(t, with(want, lean.Files{".lake/build/A.lean": "", "notes.md": "", "vendor/lakefile.toml": "", "vendor/V.lean": ""}).Write(folder))
	if got, err := lean.ReadFiles(folder); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("read %v (%v), want %v", got, err, want)
	}
	for link, target := range map[string]string{"C.lean": "data.txt", "D": "A"} {
		if os.Symlink(target, filepath.Join(folder, link)) != nil {
			t.Skip("no symbolic links")
		}
		if _, err := lean.ReadFiles(folder); err == nil || !strings.Contains(err.Error(), link+" is a symbolic link") {
			t.Errorf("with the link %s, the error is %v", link, err)
		}
		must(t, os.Remove(filepath.Join(folder, link)))
	}
	if (lean.Files{"../out.lean": ""}).Write(filepath.Join(folder, "A")) == nil {
		t.Error("a file was written outside its folder")
	}
}
