package frontend

import (
	"embed"
	"go/ast"
	"go/parser"
	"go/types"
	"path"
	"slices"
	"strings"
)

// library declares the pure functions of the standard library. One that has a body is translated from it.
//
//go:embed library
var library embed.FS

// harmless are the packages whose import runs nothing that matters, and that cannot reach a variable that they are not given.
var harmless = strings.Fields(`bufio bytes cmp container/heap container/list container/ring context crypto/md5 crypto/sha1 crypto/sha256
	encoding/base64 encoding/binary encoding/hex encoding/json errors fmt hash/crc32 hash/fnv io iter log maps math math/big math/bits
	math/cmplx math/rand math/rand/v2 os path path/filepath regexp slices sort strconv strings sync sync/atomic time unicode
	unicode/utf16 unicode/utf8`)

// Import implements types.Importer, with what the library holds of a package.
func (p *program) Import(name string) (*types.Package, error) {
	if p.models[name] != nil {
		return p.models[name], nil
	}
	text, err := library.ReadFile("library/" + strings.ReplaceAll(name, "/", "_") + ".txt")
	if err != nil {
		text = []byte("package " + path.Base(strings.TrimSuffix(name, "/v2")))
	}
	file, err := parser.ParseFile(p.files, name, text, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	config := types.Config{Importer: p, Sizes: sizes, Error: func(err error) {
		if fault := err.(types.Error); !strings.Contains(fault.Msg, "missing function body") { //nolint:errorlint // go/types says so
			p.faults = append(p.faults, fault.Pos)
		}
	}}
	p.models[name], _ = config.Check(name, p.files, []*ast.File{file}, p.info) // its errors have been noted
	p.models[name].MarkComplete()
	p.index(file)
	return p.models[name], nil
}

// isLibrary reports whether an object is one of the standard library's, as "errors.New" is. With no names, any will do.
func (p *program) isLibrary(object types.Object, names ...string) bool {
	return object != nil && object.Pkg() != nil && object.Pkg() != p.pkg &&
		(len(names) == 0 || slices.Contains(names, object.Pkg().Path()+"."+object.Name()))
}

// callee returns the function, builtin or variable that a call names, or nil.
func (p *program) callee(call *ast.CallExpr) types.Object {
	if name := calledName(call.Fun); name != nil {
		return p.info.Uses[name]
	}
	return nil
}

func calledName(e ast.Expr) *ast.Ident {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return e
	case *ast.SelectorExpr:
		return e.Sel
	case *ast.IndexExpr:
		return calledName(e.X)
	case *ast.IndexListExpr:
		return calledName(e.X)
	default:
		return nil
	}
}

// builtin returns the name of the builtin that an expression calls, or "".
func (p *program) builtin(e ast.Node) string {
	if call, isCall := e.(*ast.CallExpr); isCall {
		if builtin, isBuiltin := p.callee(call).(*types.Builtin); isBuiltin {
			return builtin.Name()
		}
	}
	return ""
}

func (p *program) isConversion(call *ast.CallExpr) bool { return p.info.Types[call.Fun].IsType() }
