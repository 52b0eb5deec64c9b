package golang

import (
	"context"
	"embed"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/version"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"text/template"

	"proofmark/internal/lang/golang/toolchain"
)

// The import paths of the worker's packages. Go initialises whichever package sorts first among those that are ready.
const (
	workerPath  = "0proofmark/worker"
	streamsPath = "0proofmark/streams"
)

// genericsSince is the least language version that can use the worker. Older code means the same in it.
const genericsSince = "go1.18"

//go:embed worker/*.go worker/streams/streams.go harness.tmpl
var embedded embed.FS

var harness = sync.OnceValue(func() *template.Template { return template.Must(template.ParseFS(embedded, "harness.tmpl")) })

func render(name string, data any) string {
	var text strings.Builder
	if err := harness().ExecuteTemplate(&text, name, data); err != nil {
		panic(err)
	}
	return text.String()
}

// embeddedPackage returns one of the worker's packages.
func embeddedPackage(importPath, folder string) *toolchain.Package {
	p := &toolchain.Package{Path: importPath, Language: toolchain.Oldest, Files: map[string]string{}}
	names, _ := fs.Glob(embedded, folder+"/*.go")
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		content, _ := embedded.ReadFile(name)
		placed := path.Join(importPath, path.Base(name))
		p.Go, p.Files[placed] = append(p.Go, placed), string(content)
		header, _ := parser.ParseFile(token.NewFileSet(), name, content, parser.ImportsOnly)
		for _, spec := range header.Imports {
			if imported, _ := strconv.Unquote(spec.Path.Value); imported != "unsafe" {
				p.Standard = append(p.Standard, imported)
			}
		}
	}
	return p
}

// writtenCall is the text of a call, split before its arguments.
type writtenCall struct{ Callee, Arguments string }

func splitCall(text string) (writtenCall, error) {
	places := token.NewFileSet()
	expression, err := parser.ParseExprFrom(places, "", text, parser.SkipObjectResolution)
	call, isCall := expression.(*ast.CallExpr)
	if err != nil || !isCall {
		return writtenCall{}, fmt.Errorf("%.200s is not a call", text)
	}
	at := places.Position(call.Lparen).Offset
	return writtenCall{text[:at], text[at:]}, nil
}

// link builds a worker from the program's packages, each with some of its files rewritten. Only a plain one knows the calls' texts.
func (p *program) link(ctx context.Context, rewritten map[string]string) (string, error) {
	worker, err := p.builder.Compile(ctx, embeddedPackage(workerPath, "worker"))
	if err != nil {
		return "", err
	}
	streams, err := p.builder.Compile(ctx, embeddedPackage(streamsPath, "worker/streams"))
	if err != nil {
		return "", err
	}
	archives := map[*unit]*toolchain.Archive{}
	for _, u := range p.units {
		changed := u.Package
		changed.Files, changed.Imports = maps.Clone(u.Files), nil
		for _, imported := range u.imports {
			changed.Imports = append(changed.Imports, archives[imported])
		}
		usesWorker := u == p.named
		for i, name := range u.Go {
			if text, has := rewritten[name]; has { // it may be embedded too, and must be so as it was
				changed.Go = slices.Clone(changed.Go)
				changed.Go[i], usesWorker = rewrittenFolder+name, true
				changed.Files[rewrittenFolder+name] = text
			}
		}
		if u == p.named {
			p.addHarness(&changed, archives, rewritten == nil)
		}
		if usesWorker {
			changed.Imports = append(changed.Imports, worker)
			changed.Language = slices.MaxFunc([]string{u.Language, genericsSince}, version.Compare)
		}
		if archives[u], err = p.builder.Compile(ctx, &changed); err != nil {
			return "", err
		}
	}
	main := &toolchain.Package{Path: "main", Language: toolchain.Oldest, Go: []string{"main.go"}, Imports: []*toolchain.Archive{worker, streams}}
	data := map[string]string{"Worker": workerPath, "Streams": streamsPath, "Named": "", "Zones": ""}
	if p.named != nil {
		main.Imports, data["Named"] = append(main.Imports, archives[p.named]), p.named.Path
	}
	if p.named != nil && p.needsZones() {
		main.Standard, data["Zones"] = []string{"time/tzdata"}, "time/tzdata"
	}
	main.Files = map[string]string{"main.go": render("main", data)}
	archive, err := p.builder.Compile(ctx, main)
	if err != nil {
		return "", err
	}
	return p.builder.Link(ctx, archive)
}

// rewrittenFolder comes before the name of an instrumented file.
const rewrittenFolder = "_instrumented/"

// addHarness adds the file that tells the worker of the package's functions.
func (p *program) addHarness(named *toolchain.Package, archives map[*unit]*toolchain.Archive, isPlain bool) {
	const name = "_proofmark/harness.go"
	data := struct {
		Package, Meter, Worker string
		Imports                []string
		Functions              map[string]string
		Calls                  []writtenCall
	}{Package: p.named.name, Meter: meterName, Worker: workerPath, Functions: map[string]string{}}
	for _, wanted := range p.wanted {
		if f := p.function(wanted); f != nil && len(f.forms) > 0 {
			data.Functions[f.name] = f.forms[0].callee
		}
	}
	if isPlain {
		data.Imports, data.Calls = p.written.imports, p.written.calls
	}
	for _, line := range data.Imports {
		imported, _ := strconv.Unquote(strings.TrimPrefix(line, "import "))
		if at := slices.IndexFunc(p.units, func(u *unit) bool { return u.Path == imported }); at >= 0 {
			named.Imports = append(named.Imports, archives[p.units[at]])
		} else {
			named.Standard = append(slices.Clip(named.Standard), imported)
		}
	}
	named.Go, named.Files[name] = append(slices.Clip(named.Go), name), render("harness", data)
}
