package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const folderPrefix = "proofmark-sandbox-"

// A folder is a private temporary folder. It stays locked while in use, so
// that a later run can tell that its owner was killed and sweep it.
type folder struct {
	path string
	lock *os.File
}

func newFolder() (*folder, error) {
	for {
		f, err := tryNewFolder()
		if f != nil {
			return f, nil
		}
		if err != nil {
			return nil, curable{fmt.Sprintf("no temporary folder: %v", err), "set TMPDIR to a folder that you can write to"}
		}
	}
}

// tryNewFolder returns nothing if another run swept the folder before it was locked.
func tryNewFolder() (*folder, error) {
	parent, _, _ := resolve(os.TempDir())
	path, err := os.MkdirTemp(parent, folderPrefix)
	if err != nil {
		return nil, err
	}
	lock, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	claim(lock)
	if _, err := os.Lstat(path); err != nil {
		return nil, lock.Close()
	}
	return &folder{path, lock}, nil
}

// remove does nothing on a nil folder.
func (f *folder) remove() {
	if f == nil {
		return
	}
	if os.RemoveAll(f.path) != nil {
		if root, err := os.OpenRoot(f.path); err == nil {
			makeRemovable(root)
		}
		closeAll(f.lock) // Windows cannot remove an open folder
		_ = os.RemoveAll(f.path)
	}
	closeAll(f.lock)
}

// makeRemovable opens up the folders that a guest made without read permission, and closes root.
func makeRemovable(root *os.Root) {
	defer func() { _ = root.Close() }()
	entries, _ := fs.ReadDir(root.FS(), ".")
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		_ = root.Chmod(entry.Name(), 0o700)
		if child, err := root.OpenRoot(entry.Name()); err == nil {
			makeRemovable(child)
		}
	}
}

// sweepStaleFolders removes what killed runs of this user left behind.
func sweepStaleFolders() {
	temp, err := os.Open(os.TempDir())
	if err != nil {
		return
	}
	defer closeAll(temp)
	names, _ := temp.Readdirnames(-1)
	for _, name := range names {
		suffix, ok := strings.CutPrefix(name, folderPrefix)
		if !ok || strings.Trim(suffix, "0123456789") != "" {
			continue
		}
		path := filepath.Join(temp.Name(), name)
		if lock := claimAbandoned(path); lock != nil {
			(&folder{path, lock}).remove()
		}
	}
}
