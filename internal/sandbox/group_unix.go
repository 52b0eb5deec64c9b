//go:build unix

package sandbox

import "syscall"

// ownProcessGroup keeps Ctrl-C from an engine's client, which must live to remove its container.
func ownProcessGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
