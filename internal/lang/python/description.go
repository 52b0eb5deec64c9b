package python

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"proofmark/internal/core/value"
)

// description is what the probe said of an interpreter, with the worker's modules compiled for it.
// Checks share it: it holds nothing of theirs.
type description struct {
	stamp     string
	facts     value.Value
	greetings sync.Map // by role
}

// descriptions has, by the cache's name, those that this process has read.
var descriptions sync.Map

// greeting returns a worker's first message: its role, and only the modules which that can come to import.
func (d *description) greeting(role string) []byte {
	if known, is := d.greetings.Load(role); is {
		return known.([]byte)
	}
	names := []string{"channel", role}
	if role == "parser_worker" {
		names = append(names, "spec_worker") // which it may become
	}
	programs, size := value.Of(value.Dict), 0
	for i := 0; i < len(names); i++ { // the list grows
		for _, name := range d.facts.Get("imports").Get(names[i]).Texts() {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
		program := d.facts.Get("programs").Get(names[i])
		programs.Items, size = append(programs.Items, value.OfStr(names[i]), program), size+len(program.Text)
	}
	const roomForNames = 4 << 10
	message := value.Of(value.Tuple, value.OfStr(role), programs)
	greeting := message.Append(make([]byte, 0, size+roomForNames))
	d.greetings.Store(role, greeting)
	return greeting
}

// cache keeps a description, in memory and on disk. It only saves time, so its errors are ignored.
type cache struct{ name, stamp string }

var workerDigest = sync.OnceValue(func() string {
	digest, buffer := sha256.New(), make([]byte, 32<<10)
	entries, _ := workerFiles.ReadDir("worker")
	for _, entry := range entries {
		file, _ := workerFiles.Open("worker/" + entry.Name()) // embedded, so it is there
		size, _ := io.CopyBuffer(digest, file, buffer)
		_, _ = fmt.Fprintln(digest, entry.Name(), size)
	}
	return string(digest.Sum(nil))
})

func cacheFor(path string) cache {
	stamp := sha256.New()
	_, _ = fmt.Fprintln(stamp, workerDigest(), os.Getenv("HOME"), os.Getenv("PYTHONUSERBASE"))
	for _, file := range []string{path, filepath.Join(path, "../../pyvenv.cfg")} {
		if info, err := os.Stat(file); err == nil {
			_, _ = fmt.Fprintln(stamp, info.Size(), info.ModTime().UnixNano())
		}
	}
	return cache{path, string(stamp.Sum(nil))}
}

// file is empty if the user has no cache folder.
func (c cache) file() string {
	folder, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(folder, "proofmark", fmt.Sprintf("python-%.8x", sha256.Sum256([]byte(c.name))))
}

// read returns nil unless it has a current description.
func (c cache) read() *description {
	if known, is := descriptions.Load(c.name); is && known.(*description).stamp == c.stamp {
		return known.(*description)
	}
	file, err := os.Open(c.file())
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	var content strings.Builder // which, unlike ReadFile, makes a string with no second copy
	if info, err := file.Stat(); err == nil {
		content.Grow(int(min(info.Size(), maxFactsBytes)))
	}
	_, err = io.Copy(&content, file)
	facts, isCurrent := strings.CutPrefix(content.String(), c.stamp)
	if err != nil || !isCurrent {
		return nil
	}
	return c.remember(value.Encoded(facts))
}

func (c cache) remember(encoded value.Encoded) *description {
	facts, err := encoded.Decode()
	if err != nil || facts.Get("version").Text == "" {
		return nil
	}
	known := &description{stamp: c.stamp, facts: facts}
	descriptions.Store(c.name, known)
	return known
}

// write returns nil if a probe's output is no description.
func (c cache) write(output []byte) *description {
	known, file := c.remember(value.Encoded(output)), c.file()
	if known == nil || file == "" || os.MkdirAll(filepath.Dir(file), 0o700) != nil {
		return known
	}
	draft, err := os.CreateTemp(filepath.Dir(file), "draft-")
	if err != nil {
		return known
	}
	_, err = draft.Write(append([]byte(c.stamp), output...))
	if draft.Close() != nil || err != nil || os.Rename(draft.Name(), file) != nil {
		_ = os.Remove(draft.Name())
	}
	return known
}
