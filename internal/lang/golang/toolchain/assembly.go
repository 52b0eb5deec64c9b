package toolchain

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// compileWithAssembly takes the go command's steps: the assembler lists its symbols for the compiler, which writes a header for the assembler.
func (b *Builder) compileWithAssembly(ctx context.Context, p *Package, files map[string]string, compile []string, destination string) error {
	const header = "go_asm.h"
	// step runs a tool, and has what it made be among the files of the next.
	step := func(tool string, args []string, names ...string) error {
		products := map[string]string{}
		for _, name := range names {
			products[name] = destination + "." + name
			delete(files, name)
		}
		if err := b.run(ctx, tool, args, files, products); err != nil {
			return err
		}
		for name, path := range products {
			content, err := os.ReadFile(path)
			if err != nil {
				return err
			}
			files[name] = string(content)
		}
		return nil
	}
	assemble := []string{"-p", p.Path, "-I", ".", "-I", filepath.Join(b.Root, "pkg", "include"), "-D", "GOOS_" + b.OS, "-D", "GOARCH_" + b.Arch, "-D", "GOAMD64_v1"}
	files[header] = ""
	if err := step("asm", slices.Concat(assemble, []string{"-gensymabis", "-o", "symabis"}, inSourceFolder(p.Assembly)), "symabis"); err != nil {
		return err
	}
	if err := step("compile", slices.Concat(compile, []string{"-symabis", "symabis", "-asmhdr", header}, inSourceFolder(p.Go)), productName, header); err != nil {
		return err
	}
	archive := []byte(files[productName])
	for i, name := range inSourceFolder(p.Assembly) {
		if err := step("asm", slices.Concat(assemble, []string{"-o", "object", name}), "object"); err != nil {
			return err
		}
		object := files["object"]
		archive = fmt.Appendf(archive, "%-16s%-12d%-6d%-6d%-8o%-10d`\n%s", fmt.Sprint(i, ".o"), 0, 0, 0, 0o644, len(object), object)
		archive = append(archive, make([]byte, len(object)%2)...)
	}
	return os.WriteFile(destination, archive, 0o644)
}
