package javascript

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"time"

	"proofmark/internal/core/verdict"
	"proofmark/internal/scratch"
)

// cacheLife is how long an entry is kept. Losing one costs only time.
const cacheLife = 14 * 24 * time.Hour

// cached is the path of an entry in the user's cache folder, or empty if there is no such folder.
type cached string

func cacheEntry(kind string, key ...string) cached {
	folder, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return cached(filepath.Join(folder, "proofmark", "javascript", kind+"-"+verdict.Digest(strings.Join(key, "\x00"))[:40]))
}

func (c cached) read(into any) bool {
	content, err := os.ReadFile(string(c))
	return err == nil && json.Unmarshal(content, into) == nil
}

func (c cached) write(data any) {
	if content, err := json.Marshal(data); err == nil {
		c.writeBytes(content)
	}
}

func (c cached) writeBytes(content []byte) {
	folder := filepath.Dir(string(c))
	if c == "" || os.MkdirAll(folder, 0o700) != nil || scratch.Replace(string(c), content) != nil {
		return
	}
	if !strings.HasSuffix(string(c), "0") { // one write in sixteen tidies up
		return
	}
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > cacheLife {
			_ = os.Remove(filepath.Join(folder, entry.Name()))
		}
	}
}
