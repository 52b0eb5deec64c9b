package sandbox

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// TooMuchMemory is the Exit.Limit of a guest that passed its bound in a workshop.
const TooMuchMemory = "it took too much memory"

// workshopAddressSpace is ample for a compiler that maps its libraries and reserves huge stacks.
const workshopAddressSpace = 1 << 40

// A Workshop is a scratch folder that outlasts its one guest, so that what a compiler made can leave the sandbox.
type Workshop struct{ folder *folder }

// HasWorkshops reports whether a Job may have a Workshop.
func (s *Sandbox) HasWorkshops() bool {
	_, isContainer := s.backend.(*container)
	return !isContainer
}

// NewWorkshop makes an empty workshop. The caller must call Remove.
func NewWorkshop() (*Workshop, error) {
	f, err := newFolder()
	if err != nil {
		return nil, err
	}
	return &Workshop{f}, nil
}

// Remove deletes all that was not taken.
func (w *Workshop) Remove() { w.folder.Remove() }

// Put writes a file for the guest to find. Call it only before Start.
func (w *Workshop) Put(name, content string) error {
	if !filepath.IsLocal(name) {
		return fmt.Errorf("%s lies outside the workshop", name)
	}
	path := filepath.Join(w.folder.Path, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(content), 0o644)
}

// Names lists what the guest left at the top of the folder.
func (w *Workshop) Names() ([]string, error) {
	entries, err := os.ReadDir(w.folder.Path)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names, err
}

// Take moves one of Names into the host's temporary folder. Call it only after Wait, when nothing can swap the file.
// It refuses all but a plain file, since a link would be followed with the host's rights.
func (w *Workshop) Take(name, destination string) error {
	path := filepath.Join(w.folder.Path, filepath.Base(name))
	info, err := os.Lstat(path)
	if err != nil {
		return err
	}
	if info.Mode()&fs.ModeType != 0 {
		return fmt.Errorf("%s is not a plain file", name)
	}
	return os.Rename(path, destination)
}
