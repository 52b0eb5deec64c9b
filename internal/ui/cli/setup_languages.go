package cli

import (
	"context"
	"errors"

	"proofmark/internal/lang"
	"proofmark/internal/lang/golang/toolchain"
	"proofmark/internal/lang/javascript"
	"proofmark/internal/pip"
)

// prepareGo returns nil on a machine without Go. A failure is only remarked on, since the user may check no Go.
func (run *invocation) prepareGo(ctx context.Context) *pip.Installation {
	tool, err := toolchain.Find(ctx)
	if err != nil {
		return nil
	}
	if isTerminal(run.stderr) {
		run.remark("compiling Go's standard library")
	}
	if err := tool.Warm(ctx); err != nil {
		run.remark("Go cannot be checked yet: " + err.Error())
		return nil
	}
	return &pip.Installation{Path: tool.Path, Version: tool.Version}
}

// prepareTypeScript is the same for a machine without Node or npm.
func (run *invocation) prepareTypeScript(ctx context.Context) *pip.Installation {
	if _, err := javascript.FindNode(ctx); err != nil {
		return nil
	}
	compiler, err := javascript.InstallCompiler(ctx)
	if err == nil {
		return &compiler
	}
	if !errors.As(err, new(*lang.Unavailable)) {
		run.remark("JavaScript and TypeScript may not be checked yet: " + err.Error())
	}
	return nil
}
