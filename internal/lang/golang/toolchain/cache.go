package toolchain

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"proofmark/internal/scratch"
)

const (
	maxCacheBytes = 512 << 20
	trimInterval  = time.Minute
	// unusedFor is how long what another toolchain made is kept.
	unusedFor = 30 * 24 * time.Hour
)

// cache keeps what one toolchain has made. Only proofmark writes there, whole files at a time. A sandbox
// may read the standard library in it, and nothing else: what it needs of the rest is linked into its own folder.
type cache struct {
	path      string
	temporary *scratch.Folder // where the user has no cache folder; a later run sweeps it
}

func openCache(identity string) (*cache, error) {
	c := &cache{}
	parent, err := os.UserCacheDir()
	if err == nil {
		c.path = filepath.Join(parent, "proofmark", "go", identity)
		err = os.MkdirAll(c.made(""), 0o700)
	}
	if err == nil {
		err = isWritable(c.made(""))
	}
	if err != nil {
		if c.temporary, err = scratch.New(); err != nil {
			return nil, err
		}
		c.path = filepath.Join(c.temporary.Path, identity)
	}
	return c, os.MkdirAll(c.made(""), 0o700)
}

func isWritable(folder string) error {
	probe, err := os.CreateTemp(folder, "draft")
	if err != nil {
		return err
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

func (c *cache) made(key string) string { return filepath.Join(c.path, "made", key) }

func (c *cache) standard() string { return filepath.Join(c.path, "std") }

// fetch reports whether it has put what was kept under a key at a path.
func (c *cache) fetch(key, path string) bool {
	now := time.Now()
	return os.Chtimes(c.made(key), now, now) == nil && place(c.made(key), path) == nil
}

// keep may fail, which costs only time.
func (c *cache) keep(key, path string) {
	_ = os.MkdirAll(c.made(""), 0o700)
	_ = place(path, c.made(key))
	c.trim(maxCacheBytes)
}

// trim drops what was used longest ago. A check that is using it has a link or a copy of its own.
func (c *cache) trim(limit int64) {
	marker := filepath.Join(c.path, "trimmed")
	if info, err := os.Stat(marker); err == nil && time.Since(info.ModTime()).Abs() < trimInterval || scratch.Replace(marker, nil) != nil {
		return
	}
	entries, _ := os.ReadDir(c.made(""))
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, file := range files {
		if limit -= file.Size(); limit < 0 {
			_ = os.Remove(c.made(file.Name()))
		}
	}
	others, _ := filepath.Glob(filepath.Join(filepath.Dir(c.path), "*", "trimmed"))
	for _, other := range others {
		if info, err := os.Stat(other); err == nil && time.Since(info.ModTime()) > unusedFor {
			_ = os.RemoveAll(filepath.Dir(other))
		}
	}
}

// place makes a file appear whole at another path. One that is there already is as good.
func place(from, to string) error {
	if err := os.Link(from, to); err == nil || errors.Is(err, fs.ErrExist) {
		return nil
	}
	return copyWhole(from, to)
}

func copyWhole(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	draft, err := os.CreateTemp(filepath.Dir(to), "draft")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	_, err = io.Copy(draft, source)
	if err := errors.Join(err, draft.Chmod(0o555), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), to)
}

func digest(parts ...string) string {
	hash := sha256.New()
	for _, part := range parts {
		_, _ = fmt.Fprintf(hash, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(hash.Sum(nil))
}
