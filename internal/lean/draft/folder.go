package draft

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lean"
	"proofmark/internal/scratch"
)

const (
	recordFile    = ".proofmark-prove.json"
	recordVersion = 1
)

// A record marks a folder as a prover's. The proofs are not in it: the sources are the state, so users may edit them.
type record struct {
	Version int       `json:"version"`
	Base    string    `json:"base"` // a digest
	Mode    lean.Mode `json:"mode"`
	Swapped []string  `json:"swapped,omitempty"`
	// Pending is a change that may be only partly written.
	Pending []change `json:"pending,omitempty"`
}

type change struct {
	File string `json:"file"`
	Was  string `json:"was"` // a digest
	Text []byte `json:"text"`
}

type folder struct {
	path    string
	claim   *os.File
	record  record
	resumed bool
}

func openFolder(path string, base *lean.Base) (*folder, error) {
	if err := os.MkdirAll(path, 0o755); err != nil {
		return nil, fmt.Errorf("cannot make the folder %s (%w); name another --out", path, errors.Unwrap(err))
	}
	claim, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f := &folder{path: path, claim: claim}
	if !scratch.TryClaim(claim) {
		err = fmt.Errorf("another run is writing to %s; wait for it, or name another --out", path)
	} else {
		err = f.start(base)
	}
	if err != nil {
		f.close()
		return nil, err
	}
	return f, nil
}

func (f *folder) close() { _ = f.claim.Close() }

func (f *folder) start(base *lean.Base) error {
	fresh := record{Version: recordVersion, Base: digest(sources(base.Files())), Mode: base.Mode()}
	content, err := os.ReadFile(filepath.Join(f.path, recordFile))
	if errors.Is(err, fs.ErrNotExist) {
		entries, err := os.ReadDir(f.path)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !strings.HasPrefix(e.Name(), ".") }) {
			return fmt.Errorf("%s is not empty, and `lean prove` did not make it; name a new folder with --out", f.path)
		}
		f.record = fresh
		return f.write(nil, base.Files(), nil, nil)
	}
	if err == nil {
		err = json.Unmarshal(content, &f.record)
	}
	switch {
	case err != nil:
		return fmt.Errorf("cannot read %s (%w); name another --out", filepath.Join(f.path, recordFile), err)
	case f.record.Version > recordVersion:
		return fmt.Errorf("a newer proofmark made %s; use that one, or name another --out", f.path)
	case f.record.Mode != fresh.Mode:
		return fmt.Errorf("%s was begun in mode %s; pass --mode %[2]s, or name another --out", f.path, f.record.Mode)
	case f.record.Base != fresh.Base:
		return fmt.Errorf("%s was begun from another base, or the base has changed since; name another --out", f.path)
	}
	f.resumed = true
	return f.finish()
}

func digest(files lean.Files) string {
	var all strings.Builder
	for _, name := range slices.Sorted(maps.Keys(files)) {
		fmt.Fprintln(&all, name, verdict.Digest(files[name]))
	}
	return verdict.Digest(all.String())
}

// sources leaves out the settings, which Lake may write at any time and the gate takes from the base.
func sources(files lean.Files) lean.Files {
	files = maps.Clone(files)
	maps.DeleteFunc(files, func(name, _ string) bool { return !strings.HasSuffix(name, ".lean") })
	return files
}

// write records a change before it makes it. Imports go first, so that a kill between two files leaves no proof without its lemma.
func (f *folder) write(was, now lean.Files, order []lean.Module, swapped []string) error {
	names := slices.Sorted(maps.Keys(now))
	rank := func(name string) int {
		return slices.IndexFunc(order, func(m lean.Module) bool { return m.File == name })
	}
	slices.SortStableFunc(names, func(a, b string) int { return rank(a) - rank(b) })
	next := f.record
	next.Swapped = slices.Compact(slices.Sorted(slices.Values(slices.Concat(next.Swapped, swapped))))
	for _, name := range names {
		if old, isOld := was[name]; !isOld || old != now[name] {
			next.Pending = append(next.Pending, change{name, verdict.Digest(old), []byte(now[name])})
		}
	}
	if err := f.checkUntouched(next.Pending); err != nil {
		return err
	}
	if err := f.save(next); err != nil {
		return err
	}
	return f.finish()
}

// checkUntouched keeps a user's edit from being overwritten.
func (f *folder) checkUntouched(changes []change) error {
	for _, c := range changes {
		if !filepath.IsLocal(c.File) {
			return fmt.Errorf("%s names %s, which is outside it; name another --out", filepath.Join(f.path, recordFile), c.File)
		}
		path := filepath.Join(f.path, c.File)
		content, err := os.ReadFile(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if verdict.Digest(string(content)) != c.Was && !slices.Equal(content, c.Text) {
			return &EditedError{path}
		}
	}
	return nil
}

// EditedError says that someone else changed a file while the prover had it.
type EditedError struct{ Path string }

func (e *EditedError) Error() string {
	return e.Path + " was edited during the run, and is left as it is; run again to go on from it"
}

// finish gives up a pending change if the user has since edited one of its files: the next check says if the rest fits.
func (f *folder) finish() error {
	done := f.record
	if done.Pending = nil; len(f.record.Pending) == 0 {
		return nil
	}
	err := f.checkUntouched(f.record.Pending)
	if _, isEdited := errors.AsType[*EditedError](err); isEdited {
		return f.save(done)
	} else if err != nil {
		return err
	}
	root, err := os.OpenRoot(f.path)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, c := range f.record.Pending {
		if err := root.MkdirAll(filepath.Dir(c.File), 0o755); err != nil { // refuses a link that leads out
			return err
		}
		if err := scratch.Replace(filepath.Join(f.path, c.File), c.Text); err != nil {
			return err
		}
	}
	return f.save(done)
}

func (f *folder) save(r record) error {
	content, err := json.Marshal(r)
	if err == nil {
		err = scratch.Replace(filepath.Join(f.path, recordFile), append(content, '\n'))
	}
	if err == nil {
		f.record = r
	}
	return err
}
