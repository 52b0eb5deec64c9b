//go:build unix

package broker

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
)

// appending is right about the separator and enforces nothing.
func appending(_ context.Context, arguments map[string]any) (json.RawMessage, error) {
	log := arguments["existing"].(string)
	if log != "" && !strings.HasSuffix(log, "\n") {
		log += "\n"
	}
	return json.Marshal(log + arguments["new_entry"].(string))
}

func wantFile(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("the file holds %q, %v; want %q", got, err, want)
	}
}

func TestLoggerAppendsUpToItsCap(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	b := open(t, "logger", "log="+path, "max_bytes=6")
	wantResult(t, b, one("new_entry", "a"), expecting(t, `{"existing":"","max_bytes":6,"new_entry":"a"}`, appending), `"a"`)
	for _, entry := range []string{"b\n", "b\r", "\x00", "ééx", "1234567"} {
		wantRefusal(t, b, one("new_entry", entry), uncalled(t), "new_entry")
	}
	wantResult(t, b, one("new_entry", ""), appending, `"a\n"`)
	wantResult(t, b, one("new_entry", "éé"), appending, `"a\néé"`)
	wantRefusal(t, b, one("new_entry", ""), uncalled(t), "limit of 6")
	wantFile(t, path, "a\néé")
	for content, cause := range map[string]string{secret + "!": "limit of 6", "\xff": "not UTF-8"} {
		write(t, path, content)
		wantRefusal(t, b, one("new_entry", ""), uncalled(t), cause)
		wantFile(t, path, content)
	}
}

func TestLoggerWithHostileTools(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	write(t, path, "old")
	b, request := open(t, "logger", "log="+path), one("new_entry", "new")
	for _, answer := range []string{`""`, `"new"`, `"old"`, `"oldnew"`, `"odd\nnew"`, `"old\nnew\n"`, `"old\nnew\nforged"`, `null`, ``} {
		wantRefusal(t, b, request, answering(answer), "withheld")
	}
	wantDeclined(t, b, request)
	wantFile(t, path, "old")
}

func TestLoggerNoticesOtherWriters(t *testing.T) {
	for name, meddle := range map[string]func(string){
		"grown":   func(path string) { write(t, path, "older") },
		"rotated": func(path string) { must(t, os.Rename(path, path+".1")); write(t, path, "older") },
	} {
		path := filepath.Join(t.TempDir(), name)
		write(t, path, "old")
		wantRefusal(t, open(t, "logger", "log="+path), one("new_entry", "new"), func(ctx context.Context, arguments map[string]any) (json.RawMessage, error) {
			meddle(path)
			return appending(ctx, arguments)
		}, "changed")
		wantFile(t, path, "older")
	}
}

func TestLoggerTakesOnlyARegularFile(t *testing.T) {
	folder := t.TempDir()
	other, absent, path := filepath.Join(folder, "other"), filepath.Join(folder, "absent"), filepath.Join(folder, "log")
	write(t, other, secret)
	b := open(t, "logger", "log="+path)
	for _, plant := range []func() error{
		func() error { return os.Symlink(other, path) },
		func() error { return os.Symlink(absent, path) },
		func() error { return syscall.Mkfifo(path, 0o600) },
		func() error { return os.Mkdir(path, 0o700) },
	} {
		must(t, plant())
		wantRefusal(t, b, one("new_entry", "x"), uncalled(t), "regular file")
		must(t, os.Remove(path))
	}
	wantFile(t, other, secret)
	if _, err := os.Lstat(absent); err == nil {
		t.Error("a file was made through a link")
	}
}

// Separate brokers share nothing but the file's lock, just as separate processes do.
func TestLoggersShareOneCap(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	var group sync.WaitGroup
	for range 4 {
		b := open(t, "logger", "log="+path, "max_bytes=99")
		for range 20 {
			group.Go(func() {
				if _, err := b.Serve(t.Context(), one("new_entry", "x"), appending); err != nil && !strings.Contains(err.Error(), "limit of 99") {
					t.Error(err)
				}
			})
		}
	}
	group.Wait()
	wantFile(t, path, strings.Repeat("x\n", 49)+"x")
}

func TestWaitingForTheLockCanBeCancelled(t *testing.T) {
	l := logger{path: filepath.Join(t.TempDir(), "log")}
	held, err := l.openLocked(t.Context())
	must(t, err)
	defer held.Close()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := l.openLocked(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("a second lock gave %v", err)
	}
}

func BenchmarkLogger(b *testing.B) {
	broker := open(b, "logger", "log="+filepath.Join(b.TempDir(), "log"))
	for b.Loop() {
		wantResult(b, broker, []byte(`{"new_entry":""}`), answering(`""`), `""`)
	}
}
