//go:build unix

package model

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"syscall"
)

func shell(ctx context.Context, line string) *exec.Cmd {
	process := exec.CommandContext(ctx, "/bin/sh", "-c", line)
	// A session is a process group with no terminal, so a command that asks to sign in fails and does not hang.
	process.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return process
}

func killAll(process *os.Process) error {
	err := syscall.Kill(-process.Pid, syscall.SIGKILL)
	if errors.Is(err, syscall.ESRCH) {
		return os.ErrProcessDone
	}
	return err
}

func quoted(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

// isNotFound knows the shell's codes for a program that is missing or not executable.
func isNotFound(exitCode int) bool { return exitCode == 126 || exitCode == 127 }
