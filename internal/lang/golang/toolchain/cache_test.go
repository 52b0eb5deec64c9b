package toolchain

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestTrimmingKeepsWhatWasUsedLastAndSparesItsUsers(t *testing.T) {
	c, own := &cache{path: filepath.Join(t.TempDir(), "toolchain")}, t.TempDir()
	if err := os.MkdirAll(c.made(""), 0o700); err != nil {
		t.Fatal(err)
	}
	for age, key := range []string{"new", "old", "oldest"} {
		if err := os.WriteFile(c.made(key), []byte("12345"), 0o600); err != nil {
			t.Fatal(err)
		}
		if key == "old" && !c.fetch(key, filepath.Join(own, key)) {
			t.Fatal("what was kept is not there")
		}
		if err := os.Chtimes(c.made(key), time.Time{}, time.Now().Add(-time.Duration(age+1)*time.Hour)); err != nil {
			t.Fatal(err)
		}
	}
	c.fetch("oldest", filepath.Join(own, "oldest"))
	c.trim(10)
	for key, want := range map[string]bool{"new": true, "old": false, "oldest": true} {
		if _, err := os.Stat(c.made(key)); (err == nil) != want {
			t.Errorf("%s: %v", key, err)
		}
	}
	if content, err := os.ReadFile(filepath.Join(own, "old")); string(content) != "12345" {
		t.Errorf("a user of what was dropped has %q, %v", content, err)
	}
}

func TestLanguageOfAVersion(t *testing.T) {
	for said, want := range map[string]string{"go1.26.8": "go1.26", "go1.27rc1": "go1.27", "devel go1.27-abcdef Mon": "go1.27", "go1.25.0 X:jsonv2": "go1.25", "gcc": ""} {
		if got := (&Toolchain{Version: said}).Language(); got != want {
			t.Errorf("%s: got %q, want %q", said, got, want)
		}
	}
}
