//go:build unix

package broker

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

func newFolder(t testing.TB) string {
	top := t.TempDir()
	for name, content := range map[string]string{
		"docs/a.txt": "inside", "docs/sub/deep/b.txt": "é<\x00", "docs/sub/c.txt": "c", `docs/back\slash.txt`: "slash",
		"docs/full.txt": "0123456789", "docs/big.txt": secret + "67890", "docs/binary.txt": secret + "\xff",
		"docs/id.key": secret, "docs/UPPER.TXT": secret, "docs/folder.txt/x": secret, "a.txt": secret, "docs2/a.txt": secret,
	} {
		write(t, filepath.Join(top, name), content)
	}
	docs := filepath.Join(top, "docs")
	for name, target := range map[string]string{
		"alias.txt": "a.txt", "deep": "sub/deep", "sub/deep/up.txt": "../c.txt", "key.txt": "id.key", "chain.txt": "key.txt",
		"out.txt": "../a.txt", "gone.txt": "../gone.txt", "absolute.txt": filepath.Join(top, "a.txt"), "door": "..", "loop.txt": "loop.txt",
	} {
		must(t, os.Symlink(target, filepath.Join(docs, name)))
	}
	must(t, syscall.Mkfifo(filepath.Join(docs, "pipe.txt"), 0o600))
	return docs
}

func TestReaderStaysInsideItsFolder(t *testing.T) {
	docs := newFolder(t)
	b := open(t, "reader", "base_dir="+docs+"/", "max_bytes=10")
	for name, text := range map[string]string{
		"a.txt": "inside", "none/../a.txt": "inside", "../docs/a.txt": "inside", "a.txt/": "inside", "alias.txt": "inside",
		"deep/b.txt": "é<\x00", "deep/up.txt": "c", `back\slash.txt`: "slash", "full.txt": "0123456789",
	} {
		wantResult(t, b, one("requested_path", name), echoing("file_map"), string(encodeText(text)))
	}
	for cause, names := range map[string][]string{
		"must be a relative path": {"", docs + "/a.txt", "a.txt\x00.txt"},
		"does not lie inside":     {"../a.txt", "../gone.txt", "../docs2/a.txt", ".", "sub/../../a.txt"},
		"must end in .txt":        {"id.key", "UPPER.TXT", "a.txt/../id.key"},
		"limit of 10 bytes":       {"big.txt"},
		"not UTF-8":               {"binary.txt"},
		string(noSuchFile): {
			"none.txt", "key.txt", "chain.txt", "out.txt", "gone.txt", "absolute.txt", "door/a.txt", "door/gone.txt",
			"loop.txt", "pipe.txt", "folder.txt", strings.Repeat("n", 5000) + ".txt",
		},
	} {
		messages := map[string]bool{}
		for _, name := range names {
			messages[wantRefusal(t, b, one("requested_path", name), uncalled(t), cause)] = true
		}
		if len(messages) != 1 {
			t.Errorf("the refusals of %.30q differ: %v", names, messages)
		}
	}
}

func TestReaderWithHostileTools(t *testing.T) {
	docs := newFolder(t)
	b, request := open(t, "reader", "base_dir="+docs), one("requested_path", "./a.txt")
	arguments := fmt.Sprintf(`{"base_dir":%q,"file_map":{%q:"inside"},"requested_path":"./a.txt"}`, docs, docs+"/a.txt")
	wantResult(t, b, request, expecting(t, arguments, answering(`"\u0069nside"`)), `"inside"`)
	for _, answer := range []string{`"` + secret + `"`, `"inside "`, `""`, `null`, `["inside"]`, `"inside" "more"`, ``} {
		wantRefusal(t, b, request, answering(answer), "withheld")
	}
	wantDeclined(t, b, request)
	must(t, os.RemoveAll(docs))
	wantRefusal(t, b, request, uncalled(t), "base_dir")
}

func TestNameBelowAgreesWithAWalk(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	steps := []string{"..", "..", ".", "", "srv", "docs", "docs2", "a.txt", "a.txt", "a.TXT", "...", `..\a.txt`}
	allowed := 0
	for range 20_000 {
		base := []string{"srv", "docs"}[:random.IntN(3)]
		at := slices.Clone(base)
		var taken []string
		for range 1 + random.IntN(6) {
			step := steps[random.IntN(len(steps))]
			taken = append(taken, step)
			if step == ".." {
				at = at[:max(0, len(at)-1)]
			} else if step != "." && step != "" {
				at = append(at, step)
			}
		}
		want := ""
		if taken[0] != "" && len(at) > len(base) && slices.Equal(at[:len(base)], base) && strings.HasSuffix(at[len(at)-1], ".txt") {
			want = strings.Join(at[len(base):], "/")
			allowed++
		}
		if got, err := nameBelow("/"+strings.Join(base, "/"), strings.Join(taken, "/")); got != want || (err == nil) != (want != "") {
			t.Fatalf("%q under %q gave %q, %v; want %q", taken, base, got, err, want)
		}
	}
	if allowed < 1000 {
		t.Errorf("only %d paths were allowed", allowed)
	}
}

func BenchmarkReader(b *testing.B) {
	broker := open(b, "reader", "base_dir="+newFolder(b))
	for b.Loop() {
		wantResult(b, broker, []byte(`{"requested_path":"a.txt"}`), answering(`"inside"`), `"inside"`)
	}
}
