package helper

import (
	"errors"
	"os"
	"slices"
	"syscall"
	"unsafe"
)

// Landlock is called directly because only the thread that is about to exec
// needs confining. go-landlock confines every thread.

const (
	readFile   = mayReadFile | mayExecute
	listFolder = mayReadDir
	useDevice  = mayReadFile | mayWriteFile
	useScratch = useDevice | listFolder | mayTruncate | mayRefer |
		mayMakeFile | mayMakeDir | mayMakeSymlink |
		mayRemoveFile | mayRemoveDir
)

var devices = []string{"/dev/null", "/dev/zero", "/dev/random", "/dev/urandom"}

// LandlockABI returns the kernel's Landlock version, or 0 and the reason.
func LandlockABI() (int, error) {
	abi, _, errno := syscall.Syscall(sysLandlockCreateRuleset, 0, 0, landlockAskVersion)
	if errno != 0 {
		return 0, while("the kernel offers no Landlock", errno)
	}
	return int(abi), nil
}

// governedBy lists the rights that a version of Landlock takes away.
func governedBy(abi int) rulesetAttr {
	attr := rulesetAttr{files: mayMakeSymlink<<1 - 1}
	if abi >= 2 {
		attr.files |= mayRefer
	}
	if abi >= 3 {
		attr.files |= mayTruncate
	}
	if abi >= 4 {
		attr.network = mayBindTCP | mayConnectTCP
	}
	if abi >= 5 {
		attr.files |= mayIoctlDevice
	}
	if abi >= 6 {
		attr.scoped = scopeAbstractSocket | scopeSignal
	}
	return attr
}

type ruleset struct {
	fd       uintptr
	governed uint64
}

// enterLandlock confines the calling thread to the view, the devices and the scratch folder.
func enterLandlock(p *Plan, v *View) error {
	attr, writable := governedBy(int(p.LandlockABI)), uint64(useScratch)
	if p.HasInit() {
		attr.network = 0 // the only network is its own loopback
		writable |= readFile | mayMakeSocket | mayMakeFIFO | mayReachSocket
		if p.LandlockABI >= 9 {
			attr.files |= mayReachSocket
		}
	}
	fd, _, errno := syscall.Syscall(sysLandlockCreateRuleset, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return errno
	}
	rules := ruleset{fd, attr.files} // closed by exec
	err := rules.grant(p.Scratch, writable)
	for _, folder := range v.ownFolders {
		err = errors.Join(err, rules.grant(folder, writable))
	}
	for _, file := range v.ownFiles {
		err = errors.Join(err, rules.grant(file, readFile))
	}
	for _, device := range devices {
		err = errors.Join(err, rules.grant(device, useDevice))
	}
	for _, root := range v.Roots {
		err = errors.Join(err, rules.grantAround(root, v.Hidden))
	}
	if err != nil {
		return err
	}
	if _, _, errno := syscall.Syscall(sysLandlockRestrictSelf, fd, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

// grantAround makes path readable but for the hidden paths in it. Landlock
// cannot subtract, so their neighbours are granted one by one.
func (r ruleset) grantAround(path string, hidden []string) error {
	if slices.Contains(hidden, path) {
		return nil
	}
	if !slices.ContainsFunc(hidden, func(h string) bool { return within(h, path) }) {
		return r.grant(path, readFile|listFolder)
	}
	entries, err := os.ReadDir(path)
	if errors.Is(err, syscall.ENOTDIR) { // so the hidden path under it cannot exist
		return r.grant(path, readFile)
	}
	if errors.Is(err, syscall.ENOENT) { // it was out of reach, and so was not mounted
		return nil
	}
	err = r.grant(path, listFolder) // imports list their folder
	for _, entry := range entries {
		err = errors.Join(err, r.grantAround(path+"/"+entry.Name(), hidden))
	}
	return err
}

// grant skips what is missing or out of this user's reach, and symbolic links,
// whose targets have rights of their own.
func (r ruleset) grant(path string, access uint64) error {
	fd, err := syscall.Open(path, openPath|syscall.O_NOFOLLOW|syscall.O_CLOEXEC, 0)
	if err == syscall.ENOENT || err == syscall.EACCES {
		return nil
	} else if err != nil {
		return while(path, err)
	}
	defer func() { _ = syscall.Close(fd) }()
	var stat syscall.Stat_t
	if err := syscall.Fstat(fd, &stat); err != nil {
		return while(path, err)
	}
	if stat.Mode&syscall.S_IFMT != syscall.S_IFDIR {
		access &^= listFolder
	}
	if stat.Mode&syscall.S_IFMT == syscall.S_IFLNK || access == 0 {
		return nil
	}
	attr := pathBeneath{access: access & r.governed, fd: int32(fd)}
	_, _, errno := syscall.Syscall6(sysLandlockAddRule, r.fd, landlockPathBeneath, uintptr(unsafe.Pointer(&attr)), 0, 0, 0)
	if errno != 0 {
		return while(path, errno)
	}
	return nil
}
