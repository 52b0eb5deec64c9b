package sandbox

import "syscall"

// ownProcessGroup keeps Ctrl-C from an engine's client, which must live to remove its container.
func ownProcessGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}
