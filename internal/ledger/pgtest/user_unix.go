//go:build unix

package pgtest

import (
	"os"
	"syscall"
)

// nobody runs the server in root's place, which PostgreSQL refuses. The user postgres may own real clusters.
const nobody = 65534

// unprivileged also gives a process its own group, so that the sweeper outlives a kill of the tests' group.
func unprivileged() *syscall.SysProcAttr {
	attributes := &syscall.SysProcAttr{Setpgid: true}
	if os.Geteuid() == 0 {
		attributes.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	return attributes
}

func handOver(folder string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	return os.Chown(folder, nobody, nobody)
}
