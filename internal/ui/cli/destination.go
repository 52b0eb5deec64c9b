package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang/languages"
	"proofmark/internal/ledger"
	"proofmark/internal/scratch"
	"proofmark/internal/service"
)

// destination is a file that a command was asked to write.
type destination struct {
	flag, path string
}

// keepsake is a file that no output may replace, or a folder in which none may be.
type keepsake struct {
	path, what string
}

func evidenceOf(s *service.Service) []keepsake {
	kept := []keepsake{{s.Keys.File(), "the signing key"}}
	for _, path := range s.LedgerFiles() {
		kept = append(kept, keepsake{path, "a part of the ledger"})
	}
	return append(kept, keepsake{filepath.Join(s.Root, ".proofmark"), "in proofmark's own folder"})
}

const judgedSource = "a source that is judged"

func sourcesOf(result *verdict.Report, root string) (kept []keepsake) {
	for _, source := range result.Sources {
		path := source.Path
		if source.ProjectPath != "" {
			path = filepath.Join(root, filepath.FromSlash(source.ProjectPath))
		}
		kept = append(kept, keepsake{path, judgedSource})
	}
	return kept
}

func (d destination) spare(kept []keepsake) error {
	for _, k := range kept {
		if d.path != "" && k.path != "" && (sameFile(d.path, k.path) && !isFolder(k.path) || isInside(d.path, k.path)) {
			return fmt.Errorf("--%s %s is %s; name another file", d.flag, d.path, k.what)
		}
	}
	return nil
}

// spareSources keeps a slip from putting a report in the place of a source that this run does not judge.
func (d destination) spareSources() error {
	language := cmp.Or(languages.Known(strings.ToLower(d.path)), languages.Known(strings.ToLower(service.RealPath(d.path))))
	if _, err := os.Stat(d.path); err == nil && language != nil {
		return fmt.Errorf("--%s would overwrite the %s file %s; name another file", d.flag, language.Title, d.path)
	}
	return nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func isInside(path, folder string) bool {
	inside, err := filepath.Rel(service.RealPath(folder), service.RealPath(path))
	return err == nil && inside != "." && filepath.IsLocal(inside)
}

// sameFile also knows two names of a file that does not exist yet.
func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil && errB == nil {
		return os.SameFile(infoA, infoB)
	}
	return service.RealPath(a) == service.RealPath(b)
}

func (d destination) is(stream *os.File) bool {
	named, namedErr := os.Stat(d.path)
	open, openErr := stream.Stat()
	return namedErr == nil && openErr == nil && os.SameFile(named, open)
}

// isStream reports a pipe, a device or an open descriptor, which a rename would replace and not fill.
func (d destination) isStream() bool {
	info, err := os.Stat(d.path)
	return err == nil && !info.IsDir() && (!info.Mode().IsRegular() ||
		strings.HasPrefix(d.path, "/dev/std") || strings.HasPrefix(d.path, "/dev/fd/") || strings.HasPrefix(d.path, "/proc/"))
}

// prepare finds what would stop the write before any work is done. It leaves nothing behind.
func (d destination) prepare(kept []keepsake) error {
	if err := d.spare(kept); err != nil || d.path == "" || d.isStream() {
		return err
	}
	if isFolder(d.path) || os.IsPathSeparator(d.path[len(d.path)-1]) {
		return fmt.Errorf("--%s %s is a folder; name a file", d.flag, d.path)
	}
	// A rename would get round the permissions of a read-only file.
	existing, err := os.OpenFile(d.path, os.O_WRONLY, 0)
	if err == nil {
		existing.Close()
	} else if _, statErr := os.Stat(d.path); statErr == nil && errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("cannot write %s, which is read-only; change its permissions, or give --%s another file", d.path, d.flag)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return d.explain(err)
	}
	draft, err := scratch.DraftBeside(service.RealPath(d.path))
	if err != nil {
		return d.explain(err)
	}
	draft.Close()
	return d.explain(os.Remove(draft.Name()))
}

// write leaves either the old file or the whole new one.
func (d destination) write(content []byte) error {
	if d.isStream() {
		stream, err := os.OpenFile(d.path, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			return d.explain(err)
		}
		defer stream.Close()
		_, err = stream.Write(content)
		return d.explain(err)
	}
	return d.explain(scratch.Replace(service.RealPath(d.path), content))
}

func (d destination) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write %s (%w); give --%s a file in a folder that exists, is writable and has room", d.path, ledger.Cause(err), d.flag)
}
