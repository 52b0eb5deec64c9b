package javascript

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/evanw/esbuild/pkg/api"

	"proofmark/internal/lang"
	"proofmark/internal/lang/frozen"
)

// The formats in which a worker loads a file.
const (
	formatModule   = "module"
	formatCommonJS = "commonjs"
	formatJSON     = "json"
)

// unit is a frozen file, with the code that runs in its place.
type unit struct {
	file *frozen.File
	path string // where it was found, with slashes

	format, code, sourceMap string // all empty for a file that only has types or settings
	imports                 []reference
	problem                 *lang.Problem // it does not parse

	links        map[string]*unit
	declarations *unit // a .d.ts beside it
	isRequired   bool
}

// reference is one import.
type reference struct {
	Path, Kind string
}

func isTypeScript(name string) bool {
	return slices.Contains([]string{".ts", ".mts", ".cts", ".tsx"}, path.Ext(name))
}

func isDeclarations(name string) bool {
	return isTypeScript(name) && path.Ext(strings.TrimSuffix(name, path.Ext(name))) == ".d"
}

func (u *unit) source() string { return strings.TrimPrefix(u.file.Content, "\ufeff") }

// transform fills in what is to run. JavaScript runs as it was written, unless it is an ES module that must be required.
func (u *unit) transform(node *Node, tsconfig string) {
	u.format, u.code, u.sourceMap, u.imports = formatCommonJS, u.source(), "", nil
	if path.Ext(u.path) == ".json" {
		u.format = formatJSON
		return
	}
	if u.problem = u.tooDeep(); u.problem != nil {
		return
	}
	options := api.TransformOptions{
		Loader: api.LoaderJS, Sourcefile: path.Base(u.path), TsconfigRaw: tsconfig, Charset: api.CharsetUTF8, Platform: api.PlatformNode,
		Sourcemap: api.SourceMapExternal, SourcesContent: api.SourcesContentExclude, Engines: []api.Engine{{Name: api.EngineNode, Version: node.release()}},
	}
	if isDeclarations(u.path) {
		u.code = "export {}"
	} else if isTypeScript(u.path) {
		if options.Loader = api.LoaderTS; path.Ext(u.path) == ".tsx" {
			options.Loader = api.LoaderTSX
		}
		if u.problem = u.convert(options); u.problem != nil {
			return
		}
	}
	found, messages := scan(u.code)
	if len(messages) > 0 && u.sourceMap == "" {
		u.problem = u.problemOf(messages[0])
		return
	}
	u.imports = found.imports
	isModule := found.isModule || path.Ext(u.path) == ".mjs" && !found.isCommonJS
	if isTypeScript(u.path) && !found.isCommonJS && moduleSyntax().MatchString(u.source()) && !isModule {
		u.code = `"use strict";` + u.code // all that made it a module was stripped
	}
	if !isModule {
		return
	}
	if u.format = formatModule; u.isRequired || isTypeScript(u.path) && !isDeclarations(u.path) && usesCommonJS().MatchString(u.code) {
		if options.Format = api.FormatCommonJS; !strings.Contains(u.code, "import.meta") && u.convert(options) == nil {
			u.format, u.code = formatCommonJS, `"use strict";`+u.code
			for i := range u.imports {
				u.imports[i].Kind = strings.Replace(u.imports[i].Kind, "import-statement", "require-call", 1)
			}
			return
		}
	}
	if isTypeScript(u.path) {
		u.code += typeStubs(u.source(), found.exports)
	}
}

var (
	moduleSyntax = lazyPattern(`(?m)^\s*(import|export)\s+(type|interface|\{)`)
	usesCommonJS = lazyPattern(`\brequire\(|\b__dirname\b|\b__filename\b|\bmodule\.exports\b|\brequire\.main\b`)
	typeExports  = lazyPattern(`(?m)^\s*export\s+(?:declare\s+)?(?:(?:interface|type|namespace)\s+([\w$]+)|(?:type\s*)?\{([^}]*)\})`)
	lastWord     = lazyPattern(`[A-Za-z_$][\w$]*\s*$`)
	mentions     = lazyPattern(`(?:\bfrom|\bimport\s*\(|\brequire\s*\(|\.url\)\()\s*["']([^"'\n]+)["']`)
)

// typeStubs exports a nothing under the name of each type, since a file that passes one on cannot know that it is no value.
func typeStubs(source string, exported []string) string {
	var stubs []string
	for _, match := range typeExports().FindAllStringSubmatch(source, -1) {
		for item := range strings.SplitSeq(match[1]+match[2], ",") {
			if name := strings.TrimSpace(lastWord().FindString(item)); name != "" && !slices.Contains(exported, name) {
				exported, stubs = append(exported, name), append(stubs, "__proofmarkType as "+name)
			}
		}
	}
	if len(stubs) == 0 {
		return ""
	}
	return "\nvar __proofmarkType; export {" + strings.Join(stubs, ", ") + "};\n"
}

func (u *unit) convert(options api.TransformOptions) *lang.Problem {
	result := api.Transform(u.source(), options)
	if len(result.Errors) > 0 {
		return u.problemOf(result.Errors[0])
	}
	u.code, u.sourceMap = string(result.Code), string(result.Map)
	return nil
}

func (u *unit) problemOf(message api.Message) *lang.Problem {
	at := cmp.Or(message.Location, &api.Location{Line: 1})
	position := u.file.Position(at.Line, at.Column+1, at.Column+1+at.Length)
	return &lang.Problem{Reason: message.Text, At: cmp.Or(position, u.file.Position(1, 0, 0))}
}

// scanned is what some JavaScript's syntax shows.
type scanned struct {
	isModule, isCommonJS bool
	imports              []reference
	exports              []string
}

// scan reads code as an ES module, and else as a script, which may be sloppy.
func scan(code string) (found scanned, messages []api.Message) {
	for _, format := range []api.Format{api.FormatESModule, api.FormatCommonJS} {
		result := api.Build(api.BuildOptions{Stdin: &api.StdinOptions{Contents: code}, Format: format, Metafile: true, Platform: api.PlatformNode, TsconfigRaw: "{}"})
		if len(result.Errors) > 0 {
			if len(messages) == 0 || !strings.Contains(result.Errors[0].Text, "output format") {
				messages = result.Errors
			}
			continue
		}
		var meta struct {
			Inputs  map[string]struct{ Format string }
			Outputs map[string]struct {
				Imports []reference
				Exports []string
			}
		}
		_ = json.Unmarshal([]byte(result.Metafile), &meta)
		for _, input := range meta.Inputs {
			found.isModule, found.isCommonJS = input.Format == "esm", input.Format == "cjs"
		}
		for _, output := range meta.Outputs {
			found.imports, found.exports = output.Imports, output.Exports
		}
		return found, nil
	}
	return found, messages
}

// maxNesting keeps esbuild, which recurses, within Go's stack. V8 gives up far sooner.
const maxNesting = 10_000

// tooDeep errs on the high side: brackets count in strings too, and so do all the operators of one expression.
func (u *unit) tooDeep() *lang.Problem {
	chains, depth := []int{0}, 0
	for at, c := range []byte(u.code) {
		last := len(chains) - 1
		switch {
		case c == '(' || c == '[' || c == '{':
			chains, depth = append(chains, 0), depth+1
		case (c == ')' || c == ']' || c == '}') && last > 0:
			chains, depth = chains[:last], depth-1-chains[last]
		case c == ';' || c == ',':
			chains[last], depth = 0, depth-chains[last]
		case strings.IndexByte("!~=?<*", c) >= 0:
			chains[last], depth = chains[last]+1, depth+1
		}
		if depth > 10*maxNesting {
			line := 1 + strings.Count(u.code[:at], "\n")
			return &lang.Problem{Reason: fmt.Sprintf("it nests more than %d deep", maxNesting), At: u.file.Position(line, 0, 0)}
		}
	}
	return nil
}

// lazyPattern compiles on first use, as every start of a sandbox would pay for it otherwise.
func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
