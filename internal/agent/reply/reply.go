// Package reply reads the files out of a model's reply: whole files in fenced blocks, bare code,
// search/replace blocks and unified diffs. Its errors are written to be fed back to the model.
package reply

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

const (
	maxFileBytes  = 1 << 20
	maxReplyBytes = 4 << 20
	maxReplyLines = 100_000
	maxFiles      = 20
	maxBlocks     = 200 // and edits: each may read the rest of the reply, or a whole file
)

// Context is what the request said, and the reply may take for granted.
type Context struct {
	Default string   // the file that an unnamed block is for; may be ""
	Defines []string // names that Default must define, which tell its code from examples of its use
	// Read gives the version that edits apply to. Its error is returned wrapped. With nil, no file exists.
	Read func(path string) (content string, exists bool, err error)
}

// ErrNoCode is wrapped when a reply proposes nothing.
var ErrNoCode = errors.New("the reply holds no code")

// Parse returns the whole new content of each file, under its path as the model first wrote it. Any
// spelling of Default is returned as Default. A named block is returned whatever its path.
func Parse(text string, c Context) (map[string]string, error) {
	if len(text) > maxReplyBytes || strings.Count(text, "\n") > maxReplyLines {
		return nil, fmt.Errorf("the reply is over %d MiB or %d lines; send only the code that is needed", maxReplyBytes>>20, maxReplyLines)
	}
	blocks, err := dialectOf(c.Default).scan(splitLines(strings.TrimPrefix(text, byteOrderMark)))
	if err != nil {
		return nil, err
	}
	changes, err := c.changes(blocks)
	if err != nil {
		return nil, err
	}
	if len(changes) == 0 {
		return nil, fmt.Errorf("%w; send the whole file in one fenced block", ErrNoCode)
	}
	return c.apply(changes)
}

// change is a whole file, or else one edit.
type change struct {
	path    string
	whole   []string
	comment string // that named the file, and was taken off the top of whole
	edit    *edit
}

func (c change) isReplacedBy(later change) bool {
	return later.edit == nil && path.Clean(later.path) == path.Clean(c.path)
}

func (c Context) apply(changes []change) (map[string]string, error) {
	if len(changes) > maxBlocks {
		return nil, tooManyBlocks()
	}
	var files []*file
	byPath := map[string]*file{}
	for i, change := range changes {
		f := byPath[path.Clean(change.path)]
		if f == nil {
			if len(files) == maxFiles {
				return nil, fmt.Errorf("the reply has more than %d files; change only those that must change", maxFiles)
			}
			var err error
			if f, err = c.open(change.path); err != nil {
				return nil, err
			}
			files, byPath[path.Clean(change.path)] = append(files, f), f
		}
		if change.edit == nil {
			f.rewrite(change.comment, change.whole)
		} else if !slices.ContainsFunc(changes[i:], change.isReplacedBy) {
			if err := change.edit.apply(f); err != nil {
				return nil, err
			}
		}
	}
	contents := map[string]string{}
	for _, f := range files {
		if line := placeholder(f); line != "" {
			return nil, fmt.Errorf("%s leaves code out at %q; write every line of it", f.path, clip(line))
		}
		if contents[f.path] = f.content(); len(contents[f.path]) > maxFileBytes {
			return nil, fmt.Errorf("%s is over %d MiB; send only the code that is needed", f.path, maxFileBytes>>20)
		}
	}
	return contents, nil
}

func (c Context) isDefault(name string) bool {
	return c.Default != "" && name != "" && path.Clean(name) == path.Clean(c.Default)
}

func tooManyBlocks() error {
	return fmt.Errorf("the reply has more than %d blocks; send each file once, whole", maxBlocks)
}
