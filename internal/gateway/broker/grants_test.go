package broker

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func TestParseGrants(t *testing.T) {
	folder := t.TempDir()
	t.Chdir(folder)
	g, err := ParseGrants([]string{"base_dir=.", "host=OK.test", "host=b.test", "log=a=b.log", "max_bytes=1048576"})
	must(t, err)
	for lane, want := range map[string]Grants{
		"reader": {"base_dir": {folder}, "max_bytes": {"1048576"}},
		"api":    {"host": {"ok.test", "b.test"}, "max_bytes": {"1048576"}},
		"logger": {"log": {filepath.Join(folder, "a=b.log")}, "max_bytes": {"1048576"}},
		"sql":    {}, "pii": {}, "evaluator": {}, "": {},
	} {
		if got := g.For(lane); !reflect.DeepEqual(got, want) {
			t.Errorf("lane %q uses %v, want %v", lane, got, want)
		}
	}
	if got := Describe("api", g); !strings.Contains(got, "ok.test, b.test") || !strings.Contains(got, "1048576") {
		t.Errorf("the api lane is described as %q", got)
	}
}

func TestBadGrants(t *testing.T) {
	database, _ := newDatabase(t, "CREATE TABLE t(a INT); CREATE TABLE words(w TEXT); CREATE INDEX i ON t(a)")
	t.Chdir(t.TempDir())
	write(t, "plain", "This is no database, only some words.")
	must(t, os.Symlink("plain", "link"))
	cases := map[string]string{
		"colour=red": "unknown key", "base_dir": "no value", "base_dir=": "no value",
		"base_dir=absent": "not a folder", "base_dir=plain": "not a folder", "base_dir=. base_dir=..": "repeated",
		"host=a.test host=A.test": "repeated", "log=absent/a": "not a folder", "log=link": "is a link", "log=.": "folder",
		"max_bytes=0": "from 1", "max_bytes=1048577": "from 1", "max_bytes=4k": "from 1", "max_nodes=-1": "from 1",
		"table=t": "give both", "database=plain": "give both", "database=absent table=t": "not a file",
		"database=plain table=t":                "not a database",
		"database=" + database + " table=u":     "no table or view",
		"database=" + database + " table=i":     "no table or view",
		"database=" + database + " table=words": "no integer column",
	}
	for _, host := range []string{
		"localhost", "a.LOCALHOST", "127.0.0.1", "2130706433", "0x7f000001", "[::1]", "::1", "*.a.test", "https://a.test",
		"a.test:443", "a.test.", ".a.test", "a.test/", "u@a.test", "o\u212a.test",
	} {
		cases["host="+host] = "exact ASCII host name"
	}
	for pairs, cause := range cases {
		if _, err := ParseGrants(strings.Fields(pairs)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s gave %v, want %q", pairs, err, cause)
		}
	}
}

func TestNewChecksStoredGrantsAgain(t *testing.T) {
	for lane, g := range map[string]Grants{
		"reader": {"base_dir": {"relative"}}, "api": {"host": {"localhost"}}, "sql": {"table": {"t"}},
		"logger": {"max_bytes": {"99999999"}}, "shell": {},
	} {
		if _, err := New(lane, g, Options{}); err == nil {
			t.Errorf("lane %s took %v", lane, g)
		}
	}
}
