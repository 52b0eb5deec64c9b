package golang

import (
	"bufio"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"

	"golang.org/x/tools/go/gcexportdata"
)

// checked is a package's syntax and types. Only sources that the compiler has taken, within its limits, are read so.
type checked struct {
	places *token.FileSet
	files  []*ast.File // in the order of the unit's Go
	info   *types.Info
	pkg    *types.Package

	startsGoroutines bool
}

// importer reads what the compiler wrote of each package.
type importer struct {
	places   *token.FileSet
	archives map[string]string
	packages map[string]*types.Package
}

// Import implements types.Importer.
func (i *importer) Import(path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	if known := i.packages[path]; known != nil && known.Complete() {
		return known, nil
	}
	file, err := os.Open(i.archives[path])
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	exported, err := gcexportdata.NewReader(bufio.NewReader(file)) //nolint:staticcheck // nothing else reads an archive
	if err != nil {
		return nil, err
	}
	return gcexportdata.Read(exported, i.places, i.packages, path)
}

// check reads all that it can. What a newer toolchain knows and go/types does not is left without a type, and so is neither generated nor traced.
func (i *importer) check(u *unit) (c *checked, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			c, err = nil, fmt.Errorf("%v", cause)
		}
	}()
	c = &checked{places: i.places, info: &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
	}}
	for _, name := range u.Go {
		file, err := parser.ParseFile(i.places, name, u.Files[name], parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		c.files, c.startsGoroutines = append(c.files, file), c.startsGoroutines || hasGoStatement(file)
	}
	config := types.Config{Importer: i, Error: func(error) {}, Sizes: types.SizesFor("gc", "amd64")} // every sandbox is on 64 bits
	c.pkg, _ = config.Check(u.Path, i.places, c.files, c.info)
	return c, nil
}

// position ignores //line comments, since it is the file itself that a report shows.
func (c *checked) position(at token.Pos) token.Position { return c.places.PositionFor(at, false) }

// nameOf is a function's name, or a method's as "Type.Method".
func nameOf(f *ast.FuncDecl) string {
	receiver := ""
	if f.Recv != nil && len(f.Recv.List) > 0 {
		ast.Inspect(f.Recv.List[0].Type, func(n ast.Node) bool {
			if name, isName := n.(*ast.Ident); isName && receiver == "" {
				receiver = name.Name + "."
			}
			return true
		})
	}
	return receiver + f.Name.Name
}
