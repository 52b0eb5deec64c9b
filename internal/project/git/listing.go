package git

import (
	"context"
	"os"
)

// Listing is a project's files as they are now. The project need not be a repository.
type Listing struct {
	// Files are those that git does not ignore, less environments and caches. They are sorted, from the root and with slashes.
	Files []string

	work *workTree
}

// List reads a project's names, and no file.
func List(ctx context.Context, root string) (*Listing, error) {
	w := repository{ctx, root}.newWorkTree()
	if _, err := os.Lstat(w.path(".git")); err == nil {
		if err := w.addListed(); err != nil {
			return nil, err
		}
		for _, name := range w.conflicts {
			w.add(w.files, name)
		}
	} else {
		children, _ := os.ReadDir(root)
		for _, child := range children {
			w.addUntracked(w.files, child.Name()+map[bool]string{true: "/"}[child.IsDir()])
		}
	}
	l := &Listing{work: w}
	for _, name := range sortedNames(w.files) {
		if w.files[name].onDisk {
			l.Files = append(l.Files, name)
		}
	}
	return l, mustBeFew(len(l.Files))
}

// Ignores reports whether git would leave out a file, which need not exist.
func (l *Listing) Ignores(file string) bool {
	if _, err := os.Lstat(l.work.path(".git")); err != nil {
		return false
	}
	ignored, _ := l.work.feed(file+"\x00", "check-ignore", "-z", "--stdin") // it fails if there is none
	return ignored != ""
}

// Copy writes the files, with the ignored ones that imports need, as the new side of some trees.
func (l *Listing) Copy() (*Trees, error) { return l.copyWith(nil) }

// CopyTwice writes them as both sides.
func (l *Listing) CopyTwice() (*Trees, error) { return l.copyWith(l.work.files) }

func (l *Listing) copyWith(old tree) (*Trees, error) {
	w := l.work
	if _, err := os.Lstat(w.path(".git")); err == nil {
		if err := w.addIgnored(w.files); err != nil {
			return nil, err
		}
	}
	w.files.include(w.shared)
	return w.write(old, w.files)
}
