package outline

import (
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strconv"
	"strings"

	"proofmark/internal/lang"
)

const lazyBody = "return the zero value"

// Brief describes some functions of a reference.
func Brief(source string, subjects []*lang.Subject) lang.Brief {
	f := parse(source)
	if f == nil {
		return lang.Brief{}
	}
	var names, headers []string
	for _, subject := range subjects {
		names = append(names, subject.Name)
	}
	functions, needed := f.functions(names), map[string]bool{}
	for _, function := range functions {
		headers = append(headers, f.header(function))
		mention(function.Type, needed)
	}
	declared := f.typesAmong(needed)
	// A candidate that declares a type must have its exported methods, which may bring in further types.
	for shown := slices.Clone(functions); ; declared = f.typesAmong(needed) {
		method := f.methodAmong(needed, shown)
		if method == nil {
			break
		}
		shown, headers = append(shown, method), append(headers, f.header(method))
		mention(method.Type, needed)
	}
	parts := slices.Concat(f.importsAmong(needed), declared, headers)
	return lang.Brief{Signatures: strings.Join(parts, "\n\n") + "\n", Lazy: []lang.Lazy{f.lazy(functions)}}
}

// methodAmong returns an exported method of one of the named types that is not shown yet, or nil.
func (f *file) methodAmong(names map[string]bool, shown []*ast.FuncDecl) *ast.FuncDecl {
	for _, declaration := range f.Decls {
		method, _ := declaration.(*ast.FuncDecl)
		if method == nil || method.Recv.NumFields() == 0 || !method.Name.IsExported() || slices.Contains(shown, method) {
			continue
		}
		receiver, _, _ := strings.Cut(strings.TrimLeft(types.ExprString(method.Recv.List[0].Type), "(*"), "[")
		if names[receiver] && ast.IsExported(receiver) {
			return method
		}
	}
	return nil
}

// mention adds the names that some syntax uses, and reports whether any is new.
func mention(node ast.Node, names map[string]bool) bool {
	before := len(names)
	ast.Inspect(node, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.Field:
			mention(node.Type, names)
			return false
		case *ast.Ident:
			names[node.Name] = true
		}
		return true
	})
	return len(names) > before
}

// typesAmong returns the declarations of the named types, and of all that those need: other types, the lengths of arrays,
// and the constants that make a type an enumeration.
func (f *file) typesAmong(names map[string]bool) (texts []string) {
	chosen := map[ast.Node]bool{}
	for grew := true; grew; {
		grew = false
		for _, declaration := range f.Decls {
			group, _ := declaration.(*ast.GenDecl)
			for _, part := range partsOf(group) {
				if !chosen[part] && isWanted(part, names) {
					chosen[part], grew = true, mention(part, names) || grew
				}
			}
		}
	}
	for _, declaration := range f.Decls {
		group, _ := declaration.(*ast.GenDecl)
		for _, part := range partsOf(group) {
			switch {
			case !chosen[part]:
			case group.Tok == token.TYPE && group.Lparen.IsValid():
				texts = append(texts, f.documented(part.(*ast.TypeSpec).Doc, "type "+f.text(part)))
			default:
				texts = append(texts, f.documented(group.Doc, f.text(group)))
			}
		}
	}
	return texts
}

// partsOf keeps constants together, since iota counts through them.
func partsOf(group *ast.GenDecl) (parts []ast.Node) {
	if group != nil && group.Tok == token.CONST {
		return []ast.Node{group}
	}
	if group != nil && group.Tok == token.TYPE {
		for _, spec := range group.Specs {
			parts = append(parts, spec)
		}
	}
	return parts
}

func isWanted(part ast.Node, names map[string]bool) bool {
	if declared, isType := part.(*ast.TypeSpec); isType {
		return names[declared.Name.Name]
	}
	return slices.ContainsFunc(part.(*ast.GenDecl).Specs, func(spec ast.Spec) bool {
		constant := spec.(*ast.ValueSpec)
		of, isNamed := constant.Type.(*ast.Ident)
		return isNamed && names[of.Name] && types.Universe.Lookup(of.Name) == nil ||
			slices.ContainsFunc(constant.Names, func(name *ast.Ident) bool { return names[name.Name] })
	})
}

func (f *file) importsAmong(names map[string]bool) (texts []string) {
	for _, imported := range f.Imports {
		name, _ := strconv.Unquote(imported.Path.Value)
		if names[path.Base(name)] || imported.Name != nil && names[imported.Name.Name] {
			texts = append(texts, "import "+f.text(imported))
		}
	}
	return texts
}

// lazy returns before each body, which stays so that the imports are still used.
func (f *file) lazy(functions []*ast.FuncDecl) lang.Lazy {
	lazy := lang.Lazy{Source: f.source, Bodies: map[string]string{}, IsEmpty: true}
	for _, function := range slices.Backward(functions) {
		var zeros []string
		if results := function.Type.Results; results != nil {
			for _, field := range results.List {
				zeros = append(zeros, slices.Repeat([]string{"*new(" + f.text(field.Type) + ")"}, max(len(field.Names), 1))...)
			}
		}
		at := f.offset(function.Body.Lbrace) + 1
		lazy.Source = lazy.Source[:at] + " return " + strings.Join(zeros, ", ") + ";" + lazy.Source[at:]
		lazy.Bodies[function.Name.Name] = lazyBody
	}
	return lazy
}
