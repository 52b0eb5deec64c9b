// Package strip makes a source file ready for Node, with esbuild: it takes out types, and finds the imports and the kind of module.
package strip

import (
	"cmp"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

// Request is one file.
type Request struct {
	Name, Source string
	Tsconfig     string // as JSON
	Node         string // the version that is to run it
	IsRequired   bool   // so it must be CommonJS, if it can
	IsReprint    bool   // it is not to be run, but put in the one form that all its layouts share
}

// Result is what runs in a file's place.
type Result struct {
	IsModule        bool
	Code, SourceMap string // there is no map if the code is the source
	Imports         []Import
	Fault           *Fault
}

// Import is a literal specifier that the code loads.
type Import struct {
	Path      string
	IsRequire bool
}

// Fault is why a file does not parse. Its columns count bytes from 1.
type Fault struct {
	Message                 string
	Line, Column, EndColumn int
}

// IsTypeScript goes by a file's extension.
func IsTypeScript(name string) bool {
	return slices.Contains([]string{".ts", ".mts", ".cts", ".tsx"}, path.Ext(name))
}

// IsDeclarations reports whether a file has only types.
func IsDeclarations(name string) bool {
	return IsTypeScript(name) && path.Ext(strings.TrimSuffix(name, path.Ext(name))) == ".d"
}

// stripper holds the patterns, which only its own process needs to compile.
type stripper struct{ moduleSyntax, usesCommonJS, typeExports, lastWord *regexp.Regexp }

func newStripper() *stripper {
	return &stripper{
		moduleSyntax: regexp.MustCompile(`(?m)^\s*(import|export)\s+(type|interface|\{)`),
		usesCommonJS: regexp.MustCompile(`\brequire\(|\b__dirname\b|\b__filename\b|\bmodule\.exports\b|\brequire\.main\b`),
		typeExports:  regexp.MustCompile(`(?m)^\s*export\s+(?:declare\s+)?(?:(?:interface|type|namespace)\s+([\w$]+)|(?:type\s*)?\{([^}]*)\})`),
		lastWord:     regexp.MustCompile(`[A-Za-z_$][\w$]*\s*$`),
	}
}

// strip leaves JavaScript as it was written, unless it is an ES module that must be required.
func (s *stripper) strip(request Request) Result {
	if request.IsReprint {
		return reprint(request)
	}
	options := api.TransformOptions{
		Loader: api.LoaderJS, Sourcefile: request.Name, TsconfigRaw: request.Tsconfig, Charset: api.CharsetUTF8, Platform: api.PlatformNode,
		Sourcemap: api.SourceMapExternal, SourcesContent: api.SourcesContentExclude, Engines: []api.Engine{{Name: api.EngineNode, Version: request.Node}},
	}
	result, isTyped := Result{Code: request.Source}, IsTypeScript(request.Name)
	if IsDeclarations(request.Name) {
		return Result{IsModule: !request.IsRequired, Code: s.typeStubs(request, nil)}
	}
	if isTyped {
		if options.Loader = api.LoaderTS; path.Ext(request.Name) == ".tsx" {
			options.Loader = api.LoaderTSX
		}
		if result = convert(request.Source, options); result.Fault != nil {
			return result
		}
	}
	found, fault := scan(result.Code)
	if fault != nil && !isTyped {
		return Result{Fault: fault}
	}
	result.Imports, result.IsModule = found.imports, found.isModule || path.Ext(request.Name) == ".mjs" && !found.isCommonJS
	if isTyped && !found.isCommonJS && s.moduleSyntax.MatchString(request.Source) { // all that made it a module may be gone
		result.IsModule = true
	}
	// TypeScript is often compiled to CommonJS, and may rely on that.
	if result.IsModule && (request.IsRequired || isTyped && s.usesCommonJS.MatchString(result.Code)) && !strings.Contains(result.Code, "import.meta") {
		options.Format = api.FormatCommonJS
		if required := convert(request.Source, options); required.Fault == nil {
			if rest, hasShebang := strings.CutPrefix(required.Code, "#!"); hasShebang {
				required.Code = "//" + rest
			}
			found, _ = scan(required.Code)
			return Result{Code: `"use strict";` + required.Code, SourceMap: required.SourceMap, Imports: found.imports}
		}
	}
	if isTyped && result.IsModule {
		request.IsRequired = false
		result.Code += s.typeStubs(request, found.exports)
	}
	return result
}

// typeStubs exports a nothing under the name of each type, since a file that passes one on cannot know that it is no value.
func (s *stripper) typeStubs(request Request, exported []string) string {
	var stubs []string
	for _, match := range s.typeExports.FindAllStringSubmatch(request.Source, -1) {
		for item := range strings.SplitSeq(match[1]+match[2], ",") {
			if name := strings.TrimSpace(s.lastWord.FindString(item)); name != "" && !slices.Contains(exported, name) {
				exported, stubs = append(exported, name), append(stubs, "__proofmarkType as "+name)
			}
		}
	}
	if len(stubs) == 0 || request.IsRequired {
		return ""
	}
	return "\nvar __proofmarkType; export {" + strings.Join(stubs, ", ") + "};\n"
}

func convert(source string, options api.TransformOptions) Result {
	converted := api.Transform(source, options)
	if len(converted.Errors) > 0 {
		return Result{Fault: faultOf(converted.Errors[0])}
	}
	return Result{Code: string(converted.Code), SourceMap: string(converted.Map)}
}

func faultOf(message api.Message) *Fault {
	at := cmp.Or(message.Location, &api.Location{Line: 1})
	return &Fault{Message: message.Text, Line: at.Line, Column: at.Column + 1, EndColumn: at.Column + 1 + at.Length}
}

// scanned is what some JavaScript's syntax shows.
type scanned struct {
	isModule, isCommonJS bool
	imports              []Import
	exports              []string
}

// scan reads code as an ES module, and else as a script, which may be sloppy.
func scan(code string) (found scanned, fault *Fault) {
	for _, format := range []api.Format{api.FormatESModule, api.FormatCommonJS} {
		built := api.Build(api.BuildOptions{Stdin: &api.StdinOptions{Contents: code}, Format: format, Metafile: true, Platform: api.PlatformNode, TsconfigRaw: "{}"})
		if len(built.Errors) > 0 {
			if fault == nil || !strings.Contains(built.Errors[0].Text, "output format") {
				fault = faultOf(built.Errors[0])
			}
			continue
		}
		var meta struct {
			Inputs  map[string]struct{ Format string }
			Outputs map[string]struct {
				Imports []struct{ Path, Kind string }
				Exports []string
			}
		}
		_ = json.Unmarshal([]byte(built.Metafile), &meta)
		for _, input := range meta.Inputs {
			found.isModule, found.isCommonJS = input.Format == "esm", input.Format == "cjs"
		}
		for _, output := range meta.Outputs {
			found.exports = output.Exports
			for _, each := range output.Imports {
				found.imports = append(found.imports, Import{each.Path, each.Kind == "require-call"})
			}
		}
		return found, nil
	}
	return found, fault
}
