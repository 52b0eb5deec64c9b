package impact

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"proofmark/internal/lang/reach"
)

// alias is another name for a type.
type alias struct {
	file   *file
	target ast.Expr
}

// maxAliases bounds how many are spelt out in one type. Each may name several others or, in code that does not compile, itself.
const maxAliases = 64

var synonyms = map[string]string{"byte": "uint8", "rune": "int32"}

// speller writes types as callers see them: without the names of parameters, aliases or private types.
type speller struct {
	*cutter
	imports    map[string]string
	parameters []string // of a generic declaration
	aliases    int      // how many it has spelt out
}

func (c *cutter) typeText(t ast.Expr) string {
	return (&speller{cutter: c, imports: c.imports}).spell(t)
}

func (c *cutter) signatureOf(d *ast.FuncDecl) string {
	s, text := &speller{cutter: c, imports: c.imports}, "func"
	if d.Recv != nil && len(d.Recv.List) > 0 {
		ast.Inspect(d.Recv.List[0].Type, func(n ast.Node) bool {
			if name, isName := n.(*ast.Ident); isName && name.Name != baseName(d.Recv.List[0].Type) {
				s.parameters = append(s.parameters, name.Name)
			}
			return true
		})
		text += " (" + s.spell(d.Recv.List[0].Type) + ") "
	}
	return text + s.generic(d.Type.TypeParams) + strings.TrimPrefix(s.spell(d.Type), "func")
}

// describeType lets a struct gain fields. An interface may not gain methods, since others implement it.
func (c *cutter) describeType(unit *reach.Unit, spec *ast.TypeSpec) {
	s := &speller{cutter: c, imports: c.imports}
	generic := s.generic(spec.TypeParams)
	fields, isStruct := spec.Type.(*ast.StructType)
	if !isStruct {
		unit.Signature = generic + s.spell(spec.Type)
		unit.Shape = unit.Signature
		return
	}
	unit.Signature, unit.Traits = generic+"struct", []string{}
	var shape []string
	for _, field := range fields.Fields.List {
		names := []string{baseName(field.Type)}
		if len(field.Names) > 0 {
			names = nil
		}
		for _, name := range field.Names {
			names = append(names, name.Name)
		}
		for _, name := range names {
			trait := name + " " + s.spell(field.Type)
			if shape = append(shape, trait); !ast.IsExported(name) {
				unit.HasPrivate = true
			} else if unit.Traits = append(unit.Traits, trait); field.Tag != nil {
				unit.Traits = append(unit.Traits, name+" "+strings.Trim(field.Tag.Value, "`"))
			}
		}
	}
	unit.Shape = strings.Join(shape, ";")
}

func (s *speller) generic(parameters *ast.FieldList) string {
	if parameters == nil {
		return ""
	}
	for _, field := range parameters.List {
		for _, name := range field.Names {
			s.parameters = append(s.parameters, name.Name)
		}
	}
	return "[" + s.list(parameters) + "]"
}

func (s *speller) list(fields *ast.FieldList) string {
	var spelt []string
	for i := 0; fields != nil && i < len(fields.List); i++ {
		spelt = append(spelt, slices.Repeat([]string{s.spell(fields.List[i].Type)}, max(len(fields.List[i].Names), 1))...)
	}
	return strings.Join(spelt, ", ")
}

func (s *speller) members(fields *ast.FieldList) (spelt []string) {
	for _, field := range fields.List {
		if len(field.Names) == 0 {
			spelt = append(spelt, s.spell(field.Type))
		}
		for _, name := range field.Names {
			spelt = append(spelt, name.Name+" "+s.spell(field.Type))
		}
	}
	return spelt
}

func (s *speller) spell(t ast.Expr) string {
	switch x := t.(type) {
	case nil:
		return ""
	case *ast.Ident:
		return s.name(x.Name)
	case *ast.SelectorExpr:
		if importPath := s.imports[types.ExprString(x.X)]; importPath != "" {
			return importPath + "." + x.Sel.Name
		}
	case *ast.ParenExpr:
		return s.spell(x.X)
	case *ast.StarExpr:
		return "*" + s.spell(x.X)
	case *ast.Ellipsis:
		return "..." + s.spell(x.Elt)
	case *ast.ArrayType:
		return "[" + s.spell(x.Len) + "]" + s.spell(x.Elt)
	case *ast.MapType:
		return "map[" + s.spell(x.Key) + "]" + s.spell(x.Value)
	case *ast.ChanType:
		return map[ast.ChanDir]string{ast.SEND: "chan<- ", ast.RECV: "<-chan ", ast.SEND | ast.RECV: "chan "}[x.Dir] + s.spell(x.Value)
	case *ast.IndexExpr:
		return s.spell(x.X) + "[" + s.spell(x.Index) + "]"
	case *ast.IndexListExpr:
		var arguments []string
		for _, argument := range x.Indices {
			arguments = append(arguments, s.spell(argument))
		}
		return s.spell(x.X) + "[" + strings.Join(arguments, ", ") + "]"
	case *ast.UnaryExpr:
		return x.Op.String() + s.spell(x.X)
	case *ast.BinaryExpr:
		return s.spell(x.X) + " " + x.Op.String() + " " + s.spell(x.Y)
	case *ast.FuncType:
		results := s.list(x.Results)
		if x.Results.NumFields() > 1 {
			results = "(" + results + ")"
		}
		return strings.TrimSpace("func(" + s.list(x.Params) + ") " + results)
	case *ast.StructType:
		return "struct{" + strings.Join(s.members(x.Fields), "; ") + "}"
	case *ast.InterfaceType:
		if x.Methods.NumFields() == 0 {
			return "any"
		}
		methods := slices.DeleteFunc(s.members(x.Methods), func(method string) bool { return strings.Contains(method, " func(") && !ast.IsExported(method) })
		return "interface{" + strings.Join(slices.Sorted(slices.Values(methods)), "; ") + "}"
	}
	return types.ExprString(t)
}

func (s *speller) name(name string) string {
	other, isAlias := s.pkg.aliases[name]
	switch at := slices.Index(s.parameters, name); {
	case at >= 0:
		return fmt.Sprint("T", at+1)
	case isAlias && s.aliases < maxAliases:
		inner := &speller{cutter: s.cutter, aliases: s.aliases + 1}
		inner.imports, _ = s.importsOf(other.file)
		spelt := inner.spell(other.target)
		s.aliases = inner.aliases
		return spelt
	case s.values[name] != "" && s.values[name][0] != '"': // the length of an array
		return s.values[name]
	case synonyms[name] != "":
		return synonyms[name]
	case !ast.IsExported(name) && types.Universe.Lookup(name) == nil:
		return "(private)"
	default:
		return name
	}
}

// typesIn returns the names of the project's types that a node may mention.
func (c *cutter) typesIn(n ast.Node) (names []string) {
	if n == (*ast.FieldList)(nil) {
		return nil
	}
	ast.Inspect(n, func(n ast.Node) bool {
		switch x := n.(type) {
		case *ast.SelectorExpr:
			if own := c.imported[c.importOf(x)]; own != nil {
				names = append(names, own.id+"."+x.Sel.Name)
			}
			return false
		case *ast.Ident:
			names = append(names, c.namesOf(x)...)
		}
		return true
	})
	return names
}
