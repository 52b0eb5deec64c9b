package strip

import "syscall"

// forbidFiles leaves the process only the descriptors that it has.
func forbidFiles() error { return syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{}) }
