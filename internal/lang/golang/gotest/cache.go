package gotest

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang/golang/toolchain"
	"proofmark/internal/scratch"
)

const (
	maxSharedBytes = 2 << 30
	maxOwnBytes    = 1 << 30
	unusedFor      = 7 * 24 * time.Hour
)

// cache is a folder in the form of GOCACHE, which a sandbox only reads; or "" if there is nowhere to keep one.
type cache string

// caches keep the standard library and downloaded modules apart from a project's own packages, which no other project's tests may read.
type caches struct{ shared, own cache }

func openCaches(t *toolchain.Toolchain, root string) caches {
	parent, err := os.UserCacheDir()
	if err != nil {
		return caches{}
	}
	parent = filepath.Join(parent, "proofmark", "go-test")
	named := func(parts ...any) string {
		return filepath.Join(parent, strings.TrimPrefix(verdict.Digest(fmt.Sprint(parts...)), "sha256:")[:16])
	}
	opened := caches{openCache(named(t.Version), maxSharedBytes), openCache(named(t.Version, root), maxOwnBytes)}
	others, _ := os.ReadDir(parent)
	for _, other := range others {
		if info, err := other.Info(); err == nil && time.Since(info.ModTime()) > unusedFor {
			_ = os.RemoveAll(filepath.Join(parent, other.Name()))
		}
	}
	return opened
}

// openCache starts afresh once a cache has grown past its limit.
func openCache(folder string, limit int64) cache {
	_ = filepath.WalkDir(folder, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil
		}
		if info, err := entry.Info(); err == nil {
			limit -= info.Size()
		}
		return nil
	})
	if limit < 0 {
		_ = os.RemoveAll(folder)
	}
	if now := time.Now(); os.MkdirAll(folder, 0o700) != nil || os.Chtimes(folder, now, now) != nil {
		return ""
	}
	return cache(folder)
}

// link makes the entries appear in the sandbox's own GOCACHE.
func (c cache) link(s *shell) error {
	if c == "" {
		return nil
	}
	return s.do("cp -Rs "+quoted(string(c)+"/.")+` "$GOCACHE"`, ignore)
}

var listedEntry = regexp.MustCompile(`^\s*(\d+) \./([0-9a-f]{2}/[0-9a-f]{64}-[ad])$`)

// keep takes the entries that the sandbox has made since the last time. Outputs come before the actions that name them.
// Failing to write one costs only time.
func (c cache) keep(s *shell) error {
	if c == "" {
		return nil
	}
	var entries [][]string
	err := s.do(`cd "$GOCACHE"; echo none >>../kept
		{ find . -maxdepth 2 -type f -name '*-d'; find . -maxdepth 2 -type f -name '*-a'; } | grep -vxFf ../kept >../made
		cat ../made >>../kept; xargs wc -c <../made`, func(line string) {
		if match := listedEntry.FindStringSubmatch(line); match != nil {
			entries = append(entries, match)
		}
	})
	if err != nil || len(entries) == 0 {
		return err
	}
	if err := s.send("xargs cat <../made"); err != nil {
		return err
	}
	for _, entry := range entries {
		var size int64
		_, _ = fmt.Sscan(entry[1], &size)
		content, err := io.ReadAll(io.LimitReader(s.output, size))
		if err != nil || int64(len(content)) < size {
			return io.ErrUnexpectedEOF
		}
		if file := filepath.Join(string(c), entry[2]); isWhole(file, content) && os.MkdirAll(filepath.Dir(file), 0o700) == nil {
			_ = scratch.Replace(file, content)
		}
	}
	return s.hear(ignore)
}

// isWhole tells an entry from one whose build was stopped as it wrote. An output is named by its digest, and an action is one line.
func isWhole(file string, content []byte) bool {
	if digest, isOutput := strings.CutSuffix(filepath.Base(file), "-d"); isOutput {
		return fmt.Sprintf("%x", sha256.Sum256(content)) == digest
	}
	return bytes.HasSuffix(content, []byte("\n"))
}
