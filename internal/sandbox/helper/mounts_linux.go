package helper

import (
	"errors"
	"io/fs"
	"os"
	paths "path"
	"slices"
	"strconv"
	"syscall"
)

// The new root is assembled over /proc, which always exists and is never granted.
const (
	newRoot    = "/proc"
	fileMask   = newRoot + "/.hidden-file"
	folderMask = newRoot + "/.hidden-folder"
)

// enterView gives the guest its own mounts if it is to have them, and returns what it may see.
func enterView(p *Plan) (*View, error) {
	if !p.OwnMounts {
		return &p.View, nil
	}
	if err := mapIDs(p); err != nil {
		return nil, while("entering new namespaces", err)
	}
	return enterRoot(p)
}

// mapIDs gives the helper's user and group, and no others, a number in its new user namespace.
func mapIDs(p *Plan) error {
	err := writeOwn("setgroups", "deny")
	if err == nil {
		err = writeOwn("gid_map", GuestID+" "+strconv.FormatInt(p.Group, 10)+" 1")
	}
	if err == nil {
		err = writeOwn("uid_map", GuestID+" "+strconv.FormatInt(p.User, 10)+" 1")
	}
	return err
}

// enterRoot replaces the root of this mount namespace with a read-only one
// that holds only the view, the devices and a scratch tmpfs.
func enterRoot(p *Plan) (*View, error) {
	v := &p.View
	if err := mountScratch(p); err != nil {
		return v, err
	}
	if p.Tree != "" && overlay(p) != nil {
		v = &p.ViewWithTree
	}
	if v.touches(p.Scratch) {
		return v, errors.New("a granted path lies in " + p.Scratch + ", where it would be writable")
	}
	if err := fillRoot(v); err != nil {
		return v, err
	}
	if p.Suite {
		if err := furnish(p, v); err != nil {
			return v, while("making room for a test suite", err)
		}
	}
	if err := changeMounts(newRoot, mountAttr{set: mountReadOnly | mountNoSUID}); err != nil {
		return v, while("making the root read-only", err)
	}
	for _, folder := range append(v.ownFolders, p.Scratch) {
		if err := changeMounts(newRoot+folder, mountAttr{clear: mountReadOnly}); err != nil {
			return v, while("making "+folder+" writable", err)
		}
	}
	return v, pivot()
}

func mountScratch(p *Plan) error {
	if err := syscall.Mount("tmpfs", newRoot, "tmpfs", syscall.MS_NOSUID|syscall.MS_NODEV, "mode=755"); err != nil {
		return while("mounting a tmpfs", err)
	}
	if err := os.Mkdir(newRoot+p.Scratch, 0o755); err != nil {
		return err
	}
	if p.Workshop != "" {
		return while("mounting the workshop", mountWorkshop(p))
	}
	options := "mode=700,size=" + strconv.FormatInt(p.ScratchBytes, 10) + ",nr_inodes=" + strconv.FormatInt(p.ScratchFiles, 10)
	if err := syscall.Mount("tmpfs", newRoot+p.Scratch, "tmpfs", syscall.MS_NOSUID|syscall.MS_NODEV, options); err != nil {
		return while("mounting the scratch folder", err)
	}
	return nil
}

// mountWorkshop also makes the only part of /proc that a compiler needs: the link by which it finds its own files.
func mountWorkshop(p *Plan) error {
	for _, process := range []string{"self", strconv.Itoa(os.Getpid())} {
		folder := newRoot + "/proc/" + process
		if err := errors.Join(os.MkdirAll(folder, 0o755), os.Symlink(p.Argv[0], folder+"/exe")); err != nil {
			return err
		}
	}
	return syscall.Mount(p.Workshop, newRoot+p.Scratch, "", syscall.MS_BIND, "")
}

func pivot() error {
	if err := syscall.Chdir(newRoot); err != nil {
		return err
	}
	// Pivoting onto itself stacks the old root on top, from where it is detached.
	if err := syscall.PivotRoot(".", "."); err != nil {
		return while("pivot_root", err)
	}
	return syscall.Unmount(".", syscall.MNT_DETACH)
}

func fillRoot(v *View) error {
	for link := range slices.Chunk(v.Links, 2) {
		path, target := link[0], link[1]
		if v.shows(path) {
			continue
		}
		if err := os.MkdirAll(paths.Dir(newRoot+path), 0o755); err != nil {
			return err
		}
		if err := os.Symlink(target, newRoot+path); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	for _, path := range slices.Concat(v.Roots, slices.DeleteFunc(slices.Clone(devices), v.shows)) {
		if err := expose(path); err != nil {
			return while("mounting "+path, err)
		}
	}
	if len(v.Hidden) == 0 {
		return nil
	}
	if err := errors.Join(syscall.Mknod(fileMask, syscall.S_IFREG, 0), syscall.Mkdir(folderMask, 0)); err != nil {
		return err
	}
	for _, path := range v.Hidden {
		if err := mask(path); err != nil {
			return while("hiding "+path, err)
		}
	}
	return nil
}

// expose mounts a host path at the same place in the new root.
func expose(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return nil // missing or out of reach, so the guest goes without
	}
	target := newRoot + path
	if info.IsDir() {
		err = os.MkdirAll(target, 0o755)
	} else if err = os.MkdirAll(paths.Dir(target), 0o755); err == nil {
		err = syscall.Mknod(target, syscall.S_IFREG, 0)
	}
	if err != nil {
		return err
	}
	return syscall.Mount(path, target, "", syscall.MS_BIND|syscall.MS_REC, "")
}

// mask covers a path with an empty one that nobody may open.
func mask(path string) error {
	info, err := os.Lstat(newRoot + path)
	if err != nil {
		return nil // nothing there that the guest could reach
	}
	source := fileMask
	if info.IsDir() {
		source = folderMask
	}
	return syscall.Mount(source, newRoot+path, "", syscall.MS_BIND, "")
}
