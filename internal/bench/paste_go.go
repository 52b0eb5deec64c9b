package bench

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang/golang/toolchain"
	"proofmark/internal/lang/languages"
	"proofmark/internal/sandbox"
	"proofmark/internal/scratch"
)

func (p *paster) goJob(ctx context.Context, folder string, files map[string]string, call pasting) (sandbox.Job, error) {
	if !p.sandbox.ContainsSuites() {
		return sandbox.Job{}, fmt.Errorf("go run starts processes, which the %s sandbox does not allow; use namespaces", p.sandbox.Name())
	}
	tools, err := toolchain.Find(ctx)
	if err == nil && p.goCache == nil {
		err = p.warm(ctx, tools)
	}
	if err != nil {
		return sandbox.Job{}, err
	}
	return goCommand(tools, folder, p.goCache.Path, "run", "."), layOut(folder, goModule(tools, files[call.File], call))
}

// goModule has the call in a file of the source's own package.
func goModule(tools *toolchain.Toolchain, source string, call pasting) map[string]string {
	call.Heading, call.IsVoid = languages.AuthorOf(call.File).Blank(source), call.Call == ""
	if syntax, _ := parser.ParseFile(token.NewFileSet(), "", source, parser.SkipObjectResolution); syntax != nil {
		call.IsVoid = call.IsVoid || slices.ContainsFunc(syntax.Decls, func(declaration ast.Decl) bool {
			function, is := declaration.(*ast.FuncDecl)
			return is && function.Recv == nil && function.Name.Name == call.Function && function.Type.Results == nil
		})
		if syntax.Name.Name == "main" { // which cannot be imported
			at := int(syntax.Name.Pos() - syntax.FileStart)
			source, call.Heading = source[:at]+"subject"+source[at+len("main"):], "package subject\n"
		}
	}
	return map[string]string{
		"go.mod":  "module task\n\ngo " + strings.TrimPrefix(tools.Language(), "go") + "\n",
		"main.go": call.fill("main.go"), "subject/source.go": source, "subject/call.go": call.fill("call.go"),
	}
}

func goCommand(tools *toolchain.Toolchain, folder, warm string, args ...string) sandbox.Job {
	script, _ := plainFiles.ReadFile("plain/go.sh") // it is embedded
	return sandbox.Job{
		Path: "/bin/sh", Args: append([]string{"-c", string(script), "sh", folder, warm}, args...), Suite: true,
		Env:  append(tools.Env(), "PATH="+filepath.Join(tools.Root, "bin")+":/usr/bin:/bin", "GOFLAGS=-buildvcs=false"),
		Read: slices.DeleteFunc([]string{tools.Root, folder, warm}, func(path string) bool { return path == "" }), Limits: sandbox.Limits{IsResident: true},
	}
}

// warm compiles the standard library once, in a sandbox that holds no task's code.
func (p *paster) warm(ctx context.Context, tools *toolchain.Toolchain) error {
	folder, err := scratch.New()
	if err != nil {
		return err
	}
	defer folder.Remove()
	call := pasting{Counterexample: &verdict.Counterexample{}, Function: "F", File: "source.go"}
	if err := layOut(folder.Path, goModule(tools, "package subject\n\nfunc F() {}\n", call)); err != nil {
		return err
	}
	limited, cancel := context.WithTimeout(ctx, startTime)
	defer cancel()
	process, err := p.sandbox.Start(limited, goCommand(tools, folder.Path, "", "build", "-o", "/dev/null", "."))
	if err != nil {
		return err
	}
	cache, err := scratch.New()
	if err == nil {
		err = unpack(process.Stdout, cache.Path)
	}
	_, _ = io.Copy(io.Discard, process.Stdout)
	if exit := process.Wait(); exit.Code != 0 && limited.Err() != nil {
		err = fmt.Errorf("the standard library did not compile within %s; run again when the machine is less busy", startTime)
	} else if exit.Code != 0 {
		err = fmt.Errorf("go build failed in the sandbox: %s%s", exit.Limit, exit.Stderr)
	}
	if err == nil {
		p.goCache = cache
	} else if cache != nil {
		cache.Remove()
	}
	return err
}

func unpack(archive io.Reader, folder string) error {
	for files := tar.NewReader(archive); ; {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if header.Typeflag != tar.TypeReg || !filepath.IsLocal(header.Name) {
			continue
		}
		content, err := io.ReadAll(files)
		if err = errors.Join(err, layOut(folder, map[string]string{header.Name: string(content)})); err != nil {
			return err
		}
	}
}
