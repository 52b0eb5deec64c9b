package service

import (
	"context"
	"errors"
	"slices"
	"strings"

	"proofmark/internal/lang/golang/toolchain"
	"proofmark/internal/lang/javascript"
	"proofmark/internal/sandbox"
)

// Toolchain is what a language other than Python runs on. None is needed but by that language.
type Toolchain struct {
	Component
	Path string // for the machine's own user
}

// The names of the toolchains, in the order of FindToolchains.
const (
	PartGo         = "go"
	PartNode       = "node"
	PartTypeScript = "typescript"
)

// ToolchainNames lists them.
func ToolchainNames() []string { return []string{PartGo, PartNode, PartTypeScript} }

// FindToolchains looks for Go, Node and the TypeScript compiler. The sandbox may be nil.
func FindToolchains(ctx context.Context, root string, box *sandbox.Sandbox) []Toolchain {
	found := make([]Toolchain, 3)
	if tool, err := toolchain.Find(ctx); err != nil {
		found[0] = lacking(PartGo, err)
	} else {
		found[0] = Toolchain{Working(PartGo, tool.Version), tool.Path}
	}
	if node, err := javascript.FindNode(ctx); err != nil {
		found[1] = lacking(PartNode, err)
	} else {
		found[1] = Toolchain{Working(PartNode, node.Version), node.Path}
	}
	if compiler, err := javascript.FindCompiler(root); err != nil {
		found[2] = lacking(PartTypeScript, err)
	} else {
		found[2] = Toolchain{Working(PartTypeScript, compiler.Version), compiler.Folder}
	}
	for i, each := range found {
		if box != nil && !box.HasWorkshops() && !each.IsBroken() {
			found[i].Component = Broken(each.Name, each.Detail+", but the "+box.Name()+" sandbox cannot run it", "use the namespaces or the landlock sandbox, on Linux")
		}
	}
	return found
}

// lacking takes an error that ends with its cure.
func lacking(name string, err error) Toolchain {
	cause, cure := err.Error(), ""
	if at := strings.LastIndex(cause, "; "); at >= 0 {
		cause, cure = cause[:at], cause[at+2:]
	}
	return Toolchain{Component: Broken(name, cause, cure)}
}

// Works reports whether a toolchain of some name is among them, and of use.
func Works(toolchains []Toolchain, name string) bool {
	return slices.ContainsFunc(toolchains, func(each Toolchain) bool { return each.Name == name && !each.IsBroken() })
}

// ReadyForAny is like Ready, but does without a Python that nobody named if Go or Node is there.
func (d *Desk) ReadyForAny(ctx context.Context) error {
	_, err := d.Ready(ctx)
	if err == nil || d.Python != "" || errors.As(err, new(NoSandboxError)) {
		return err
	}
	box, _, _ := d.readyFor(ctx, false) // it has just been opened
	if found := FindToolchains(ctx, d.Root, box); Works(found, PartGo) || Works(found, PartNode) {
		return nil
	}
	return err
}
