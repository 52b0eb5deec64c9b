package impact

import (
	"errors"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// Constants are worked out in proofmark's own process, where forty that each double a string would end it.
const (
	maxConstants     = 50_000
	maxConstantBytes = 32 << 20
)

type noImporter struct{}

func (noImporter) Import(string) (*types.Package, error) { return nil, errors.ErrUnsupported }

// constantsOf returns the values of those of a package's constants that need no other package.
func constantsOf(p *pkg) map[string]string {
	var files []*ast.File
	for _, f := range p.files {
		if f.isBuilt && !IsTest(f.path) {
			files = append(files, onlyConstants(f.syntax))
		}
	}
	values := map[string]string{}
	if areTooLarge(files) {
		return values
	}
	config := types.Config{Importer: noImporter{}, IgnoreFuncBodies: true, Error: func(error) {}}
	checked, _ := config.Check(p.name, p.files[0].positions, files, nil) // what needs an import is an error, and is left out
	for _, name := range checked.Scope().Names() {
		declared, isConstant := checked.Scope().Lookup(name).(*types.Const)
		if !isConstant || declared.Val().Kind() == constant.Unknown {
			continue
		}
		if values[name] = declared.Val().ExactString(); declared.Val().Kind() == constant.Float && !strings.ContainsAny(values[name], "/.e") {
			values[name] += ".0"
		}
	}
	return values
}

// onlyConstants also keeps the imports, and the types that a constant may have.
func onlyConstants(f *ast.File) *ast.File {
	kept := *f
	kept.Decls = nil
	for _, declaration := range f.Decls {
		if general, isGeneral := declaration.(*ast.GenDecl); isGeneral && general.Tok != token.VAR {
			part := *general
			part.Specs = slices.DeleteFunc(slices.Clone(general.Specs), func(spec ast.Spec) bool {
				declared, isType := spec.(*ast.TypeSpec)
				if !isType {
					return false
				}
				_, isName := declared.Type.(*ast.Ident)
				return !isName || declared.TypeParams != nil
			})
			if len(part.Specs) > 0 {
				kept.Decls = append(kept.Decls, &part)
			}
		}
	}
	return &kept
}

// areTooLarge takes each constant to be as long as all the literals and constants in it.
func areTooLarge(files []*ast.File) bool {
	definitions, count := map[string][]*ast.ValueSpec{}, 0
	for _, f := range files {
		var given *ast.ValueSpec // a constant with no value repeats the last that has one
		ast.Inspect(f, func(n ast.Node) bool {
			if _, isSpec := n.(ast.Spec); isSpec {
				count++
			}
			spec, isValue := n.(*ast.ValueSpec)
			if isValue && (len(spec.Values) > 0 || given == nil) {
				given = spec
			}
			for i := 0; isValue && i < len(spec.Names); i++ {
				definitions[spec.Names[i].Name] = append(definitions[spec.Names[i].Name], given)
			}
			return !isValue
		})
	}
	sizes, total := map[string]int{}, 0
	var sizeOf func(name string) int
	sizeOf = func(name string) int {
		size, isKnown := sizes[name]
		if isKnown {
			return size
		}
		sizes[name] = 0 // in a cycle it has no value
		for _, spec := range definitions[name] {
			for _, value := range spec.Values {
				for n := range ast.Preorder(value) {
					if literal, isLiteral := n.(*ast.BasicLit); isLiteral {
						size += len(literal.Value)
					} else if other, isName := n.(*ast.Ident); isName {
						size = min(size+1+sizeOf(other.Name), maxConstantBytes+1)
					}
				}
			}
		}
		sizes[name] = size
		return size
	}
	for name := range definitions {
		if count > maxConstants || total > maxConstantBytes {
			break
		}
		total += sizeOf(name)
	}
	return count > maxConstants || total > maxConstantBytes
}
