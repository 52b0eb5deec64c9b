package lean

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// replay has leanchecker put the declarations of some modules through the kernel again, in a process that runs none
// of their code. It returns nil if every one of them passed.
func (b *Base) replay(ctx context.Context, build *Build, modules []string) (*fault, error) {
	if len(modules) == 0 {
		return nil, nil
	}
	// leanchecker takes a name for all the modules under it, and searches every library for each name.
	args := []string{"--verbose"}
	for _, name := range modules {
		if top, _, _ := strings.Cut(name, "."); !slices.Contains(args, "«"+top+"»") {
			args = append(args, "«"+top+"»")
		}
	}
	result, err := b.complete(ctx, Job{program: "leanchecker", Args: args, Build: build})
	if err != nil {
		return nil, err
	}
	defer result.close()
	f := &fault{rule: ruleKernel, undecided: result.Limit != ""}
	for _, name := range modules {
		f.at.File = build.byName[name].file
		if _, message, ok := strings.Cut(unquoted(result.Stderr), "found a problem in "+name+"\n"); ok {
			f.reason = "Lean's kernel rejects " + name + ": " + strings.TrimSpace(strings.TrimPrefix(message, "uncaught exception: "))
			f.cure = "add declarations only through the kernel, without debug.skipKernelTC"
			return f, nil
		}
	}
	if !result.succeeded() {
		f.reason = "leanchecker did not pass the submission: " + result.complaint()
		return f, nil
	}
	for _, name := range modules {
		if !strings.Contains("\n"+unquoted(result.stdout), "\nreplaying "+name+"\n") {
			f.reason, f.undecided = fmt.Sprintf("leanchecker passed over %s", name), true
			return f, nil
		}
	}
	return nil, nil
}
