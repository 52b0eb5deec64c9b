package model

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

func shell(ctx context.Context, line string) *exec.Cmd {
	process := exec.CommandContext(ctx, cmp.Or(os.Getenv("ComSpec"), "cmd.exe"))
	// cmd does not read its arguments as Go would quote them.
	process.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd /d /s /c "` + line + `"`}
	return process
}

func killAll(process *os.Process) error {
	if exec.Command("taskkill", "/t", "/f", "/pid", strconv.Itoa(process.Pid)).Run() == nil {
		return nil
	}
	return process.Kill()
}

func quoted(word string) string { return `"` + word + `"` }

// isNotFound knows cmd's code for a missing program.
func isNotFound(exitCode int) bool { return exitCode == 9009 }
