//go:build !linux

package z3

import "syscall"

// dieWithParent has no means here. An orphaned Z3 ends when its check times out and it finds its input closed.
func dieWithParent() *syscall.SysProcAttr { return nil }
