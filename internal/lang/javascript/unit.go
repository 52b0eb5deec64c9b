package javascript

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"proofmark/internal/lang"
	"proofmark/internal/lang/frozen"
	"proofmark/internal/lang/javascript/strip"
)

// The formats in which a worker loads a file.
const (
	formatModule   = "module"
	formatCommonJS = "commonjs"
	formatJSON     = "json"
)

// foreignEndings are those of files that only a bundler, or no frozen source, can load.
var foreignEndings = []string{
	".node", ".wasm", ".jsx", ".vue", ".svelte", ".css", ".scss", ".less", ".html", ".svg", ".png", ".jpg", ".txt", ".md", ".csv", ".yaml", ".yml", ".toml", ".graphql", ".sql",
}

// unit is a frozen file, with the code that runs in its place.
type unit struct {
	file *frozen.File
	path string // where it was found, with slashes

	format, code, sourceMap string        // all empty for a file that only has types or settings
	problem                 *lang.Problem // it cannot be loaded

	links        map[string]*unit
	declarations *unit // a .d.ts beside it
	isRequired   bool
}

func (u *unit) source() string { return strings.TrimPrefix(u.file.Content, "\ufeff") }

// prepare fills in what is to run, and returns what that imports.
func (s *snapshot) prepare(u *unit) []strip.Import {
	request := strip.Request{Name: path.Base(u.path), Source: u.source(), Node: s.node.release(), IsRequired: u.isRequired}
	switch u.format = formatCommonJS; {
	case path.Ext(u.path) == ".json":
		u.format, u.code = formatJSON, request.Source
		return nil
	case slices.Contains(foreignEndings, path.Ext(u.path)):
		u.problem = &lang.Problem{
			Reason: fmt.Sprintf("the %s imports %s, which is no JavaScript, TypeScript or JSON", s.Role, request.Name),
			Cure:   "move the functions to a file that does without it", IsObstacle: true,
		}
		return nil
	case strip.IsTypeScript(u.path):
		request.Tsconfig = s.tsconfigFor(u.path).raw()
	}
	result, err := s.stripper.Strip(request)
	if err != nil {
		s.err = cmp.Or(s.err, fmt.Errorf("cannot read %s (%w); split or simplify it", u.file.Path, err))
	}
	if u.code, u.sourceMap = result.Code, result.SourceMap; result.IsModule {
		u.format = formatModule
	}
	if f := result.Fault; f != nil {
		u.problem = &lang.Problem{Reason: f.Message, At: cmp.Or(u.file.Position(f.Line, f.Column, f.EndColumn), u.file.Position(1, 0, 0))}
	}
	return result.Imports
}
