package patch

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
)

// ErrChanged is wrapped by Write when a file is no longer what the patch was made for.
var ErrChanged = errors.New("changed since it was read")

// Write changes every file or none. It refuses if any file is not as Old says.
func (p Patch) Write(root string) error { return p.write(root, (*os.Root).Rename) }

// write takes the step that makes a change visible, so that tests can fail it.
func (p Patch) write(root string, rename func(tree *os.Root, from, to string) error) error {
	tree, err := os.OpenRoot(root)
	if err != nil {
		return fmt.Errorf("cannot open the project (%w); check that its folder exists", err)
	}
	defer tree.Close()
	t := &transaction{tree: tree, rename: rename}
	defer t.tidy()

	for i, f := range p {
		if slices.ContainsFunc(p[:i], func(other File) bool { return other.Path == f.Path }) {
			return fmt.Errorf("the patch names %s twice; give each file once", f.Path)
		}
		if err := t.check(f); err != nil {
			return err
		}
	}
	for _, f := range p {
		if err := t.stage(f); err != nil {
			return cannotWrite(f, err)
		}
	}
	return t.commit()
}

type transaction struct {
	tree   *os.Root
	rename func(tree *os.Root, from, to string) error
	staged []staged
	made   []string // drafts and folders, in the order that they were made
}

// staged has its way back on disk too, so that a rollback needs no room.
type staged struct {
	File
	draft, backup string
}

func cannotWrite(f File, err error) error {
	return fmt.Errorf("cannot write %s (%w); check its folder's permissions and free space", f.Path, cause(err))
}

func (t *transaction) check(f File) error {
	target, err := Confine(t.tree.Name(), f.Path)
	if err != nil {
		return err
	}
	content, err := t.tree.ReadFile(target)
	exists := !errors.Is(err, fs.ErrNotExist)
	if exists && err != nil {
		return fmt.Errorf("cannot read %s (%w); check its permissions", f.Path, cause(err))
	}
	if target != f.Path || exists != (f.Old != nil) || exists && string(content) != *f.Old {
		return fmt.Errorf("%s %w; run the command again", f.Path, ErrChanged)
	}
	return nil
}

func (t *transaction) stage(f File) (err error) {
	if !f.changes() {
		return nil
	}
	if err := t.makeFolder(path.Dir(f.Path)); err != nil {
		return err
	}
	s := staged{File: f}
	if s.draft, err = t.draft(f.Path, f.New); err == nil && f.Old != nil {
		s.backup, err = t.draft(f.Path, *f.Old)
	}
	t.staged = append(t.staged, s)
	return err
}

// makeFolder is MkdirAll that remembers what it made.
func (t *transaction) makeFolder(folder string) error {
	if _, err := t.tree.Stat(folder); folder == "." || !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := t.makeFolder(path.Dir(folder)); err != nil {
		return err
	}
	if err := t.tree.Mkdir(folder, 0o777); err != nil {
		return err
	}
	t.made = append(t.made, folder)
	return nil
}

// draft writes content beside target, with target's mode if it exists.
func (t *transaction) draft(target, content string) (string, error) {
	name := path.Join(path.Dir(target), ".proofmark-"+rand.Text())
	file, err := t.tree.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return "", err
	}
	t.made = append(t.made, name)
	if old, err := t.tree.Stat(target); err == nil {
		_ = file.Chmod(old.Mode().Perm()) // not every file system has modes
	}
	_, err = file.WriteString(content)
	return name, errors.Join(err, file.Sync(), file.Close())
}

// commit checks each file again, since staging waits for the disk and an editor may have saved meanwhile.
func (t *transaction) commit() error {
	for i, s := range t.staged {
		err := t.check(s.File)
		if err == nil {
			if err = t.rename(t.tree, s.draft, s.Path); err != nil {
				err = cannotWrite(s.File, err)
			}
		}
		if err != nil {
			return errors.Join(err, t.rollBack(t.staged[:i]))
		}
	}
	return nil
}

func (t *transaction) rollBack(done []staged) error {
	var failures []error
	for _, s := range done {
		if s.Old == nil {
			if err := t.tree.Remove(s.Path); err != nil {
				failures = append(failures, fmt.Errorf("cannot take back the new %s (%w); remove it", s.Path, cause(err)))
			}
		} else if err := t.rename(t.tree, s.backup, s.Path); err != nil {
			t.made = slices.DeleteFunc(t.made, func(name string) bool { return name == s.backup })
			failures = append(failures, fmt.Errorf("cannot restore %s (%w); its old content is in %s", s.Path, cause(err), s.backup))
		}
	}
	return errors.Join(failures...)
}

// tidy fails to remove just what should stay: drafts that were renamed, and folders that hold them.
func (t *transaction) tidy() {
	for _, name := range slices.Backward(t.made) {
		_ = t.tree.Remove(name)
	}
}
