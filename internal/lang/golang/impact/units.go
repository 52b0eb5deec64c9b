package impact

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"path"
	"slices"
	"strconv"
	"strings"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
	"proofmark/internal/lang/reach"
)

// cutter makes the units of one file.
type cutter struct {
	*tree
	*file
	pkg       *pkg
	imports   map[string]string // import paths, by the name that the file gives them
	dotted    []*pkg
	platforms string
	values    map[string]string // of the package's constants
	taken     map[string]int    // keys
	qualified map[token.Pos]string
	scratch   []byte // for digests
}

func (t *tree) cut(p *pkg) {
	values, taken := constantsOf(p), map[string]int{}
	p.visible, p.meanings = map[*pkg]bool{}, map[string][]string{}
	t.see(p, p.visible)
	for _, f := range p.files {
		c := &cutter{tree: t, file: f, pkg: p, platforms: f.platforms(), values: values, taken: taken, qualified: map[token.Pos]string{}}
		if c.imports, c.dotted = t.importsOf(f); f.isBuilt && !IsTest(f.path) {
			t.Modules[f.path] = p.title()
		}
		c.addEffects()
		for _, declaration := range f.syntax.Decls {
			switch d := declaration.(type) {
			case *ast.FuncDecl:
				c.addFunction(d)
			case *ast.GenDecl:
				c.addGeneral(d)
			}
		}
	}
	for _, name := range t.Changed {
		if text, exists := reach.Read(t.root, name); exists && IsOtherSource(name) && path.Dir(name) == p.folder && !t.Sources[name] {
			t.Sources[name] = true
			t.Units = append(t.Units, &reach.Unit{
				Place: lang.Place{File: name, Line: 1}, Key: name, Names: []string{p.id + " bodies"}, Digest: verdict.Digest(text), IsSetting: true,
			})
		}
	}
}

func (p *pkg) title() string { return cmp.Or(p.importPath, p.name) }

func (t *tree) importsOf(f *file) (named map[string]string, dotted []*pkg) {
	named = map[string]string{}
	for _, spec := range f.syntax.Imports {
		importPath := importPathOf(spec)
		switch own := t.imported[importPath]; {
		case spec.Name != nil && spec.Name.Name == "." && own != nil:
			dotted = append(dotted, own)
		case spec.Name != nil:
			named[spec.Name.Name] = importPath
		case own != nil:
			named[own.name] = importPath
		default:
			named[guessName(importPath)] = importPath
		}
	}
	return named, dotted
}

// guessName follows the custom by which example.com/go-thing/v2 and example.com/thing.v2 hold the package thing.
func guessName(importPath string) string {
	name := path.Base(importPath)
	if _, err := strconv.Atoi(strings.TrimPrefix(name, "v")); err == nil {
		name = path.Base(path.Dir(importPath))
	}
	name, _, _ = strings.Cut(strings.TrimSuffix(strings.TrimPrefix(name, "go-"), "-go"), ".")
	return strings.ReplaceAll(name, "-", "")
}

func (c *cutter) newUnit(name string, sort lang.Sort, at ast.Node) *reach.Unit {
	unit := &reach.Unit{
		Place: lang.Place{File: c.path, Name: name, Line: c.line(at.Pos())}, Key: c.pkg.id + "." + name, Names: []string{c.pkg.id + "." + name},
		Module: c.pkg.title(), Sort: sort, Source: c.text(at), IsPublic: !slices.ContainsFunc(strings.Split(name, "."), func(part string) bool { return !ast.IsExported(part) }),
	}
	if !c.isBuilt && !c.isIgnored {
		unit.Key += " for " + c.platforms
	}
	if !c.isBuilt {
		unit.Obstacle = "its file is not built on this machine"
	}
	if c.taken[unit.Key]++; c.taken[unit.Key] > 1 {
		unit.Key += fmt.Sprint(" ", c.taken[unit.Key])
	}
	if m := c.pkg.module; m != nil {
		unit.Uses = append(unit.Uses, reach.Use{Name: m.language()})
	}
	c.Units = append(c.Units, unit)
	return unit
}

// addEffects stands for what a file does by its imports alone.
func (c *cutter) addEffects() {
	for _, spec := range c.syntax.Imports {
		name := importPathOf(spec)
		if isForEffect := spec.Name != nil && (spec.Name.Name == "_" || spec.Name.Name == "."); !isForEffect && name != "C" || name == "embed" {
			continue
		}
		c.addSetting("import "+name, name, spec)
	}
	for _, group := range c.syntax.Comments {
		isPreamble := c.file.imports("C") && slices.ContainsFunc(c.syntax.Decls, func(d ast.Decl) bool {
			general, isGeneral := d.(*ast.GenDecl)
			return isGeneral && general.Tok == token.IMPORT && general.Doc == group
		})
		for _, directive := range directives(group) {
			if strings.HasPrefix(directive, "//go:debug") || strings.HasPrefix(directive, "//go:linkname") {
				c.addSetting(directive, directive, group)
			}
		}
		if isPreamble {
			c.addSetting("preamble of "+c.path, c.text(group), group)
		}
	}
}

func (c *cutter) addSetting(name, meaning string, at ast.Node) {
	unit := c.newUnit(name, "", at)
	unit.Name, unit.Names, unit.IsPublic, unit.IsSetting, unit.Uses = "", []string{c.pkg.id + " imports"}, false, true, nil
	unit.Digest = verdict.Digest(c.platforms + meaning)
}

func (c *cutter) addFunction(d *ast.FuncDecl) {
	name := d.Name.Name
	if d.Recv != nil && len(d.Recv.List) > 0 {
		name = baseName(d.Recv.List[0].Type) + "." + name
	}
	unit := c.newUnit(name, lang.Function, d)
	switch receiver, method, isMethod := strings.Cut(name, "."); {
	case isMethod:
		unit.Names = []string{c.pkg.methodName(method)}
		// Whoever has a value of a private type can call what it exports, and nothing else stands for that method.
		if c.tree.dispatched[method] || ast.IsExported(method) && !ast.IsExported(receiver) {
			unit.Names = append(unit.Names, c.pkg.id+"."+receiver+" methods")
		}
		unit.Takes = c.typesIn(d.Recv)
	case name == "init":
		unit.Runs, unit.Names = true, nil
	case name == "main" && c.pkg.name == "main":
		unit.Runs = true
	}
	if d.Body == nil {
		unit.Uses = append(unit.Uses, reach.Use{Name: c.pkg.id + " bodies"})
	}
	unit.Uses = append(unit.Uses, reach.Use{Name: c.pkg.id + " imports"})
	unit.Takes, unit.Gives = append(unit.Takes, c.typesIn(d.Type.Params)...), c.typesIn(d.Type.Results)
	unit.Signature = c.signatureOf(d)
	c.walk(unit, d)
	unit.Digest = c.digest(d, directives(d.Doc)...)
}

func (p *pkg) methodName(method string) string { return p.id + " method " + method }

func baseName(receiver ast.Expr) (name string) {
	ast.Inspect(receiver, func(n ast.Node) bool {
		if selector, isSelector := n.(*ast.SelectorExpr); isSelector && name == "" {
			name = selector.Sel.Name
		} else if identifier, isName := n.(*ast.Ident); isName && name == "" {
			name = identifier.Name
		}
		return name == ""
	})
	return name
}

func (c *cutter) addGeneral(d *ast.GenDecl) {
	var repeated *ast.ValueSpec // a constant with no value repeats the last that has one
	for i, spec := range d.Specs {
		switch s := spec.(type) {
		case *ast.TypeSpec:
			c.addType(s)
		case *ast.ValueSpec:
			if d.Tok == token.VAR || len(s.Values) > 0 || repeated == nil {
				repeated = s
			}
			for _, name := range s.Names {
				c.addValue(d, name, s, repeated, i)
			}
		}
	}
}

func (c *cutter) addType(s *ast.TypeSpec) {
	unit := c.newUnit(s.Name.Name, lang.Class, s)
	unit.Obstacle, unit.Takes = "it is a type", c.typesIn(s.Type)
	unit.Uses = append(unit.Uses, reach.Use{Name: c.pkg.id + "." + s.Name.Name + " methods"})
	c.describeType(unit, s)
	c.walk(unit, s)
	unit.Digest = c.digest(s)
}

func (c *cutter) addValue(d *ast.GenDecl, name *ast.Ident, s, given *ast.ValueSpec, index int) {
	unit := c.newUnit(name.Name, lang.Constant, s)
	unit.Obstacle = map[bool]string{true: "it is a variable", false: "it is a constant"}[d.Tok == token.VAR]
	c.walk(unit, given)
	more := append(directives(d.Doc, s.Doc), d.Tok.String(), name.Name)
	if d.Tok == token.CONST {
		if unit.Value = c.values[name.Name]; !c.isBuilt {
			unit.Value = ""
		}
		if strings.Contains(c.text(given), "iota") {
			more = append(more, strconv.Itoa(index))
		}
	}
	if len(s.Values) == 1 && d.Tok == token.VAR {
		if literal, isLiteral := s.Values[0].(*ast.BasicLit); isLiteral && literal.Kind != token.FLOAT {
			unit.Value = constant.MakeFromLiteral(literal.Value, literal.Kind, 0).ExactString()
		}
	}
	if given.Type != nil {
		unit.Signature = c.typeText(given.Type)
	}
	if d.Tok == token.VAR && hasCall(given) {
		unit.Rank, unit.Runs = c.line(s.Pos()), slices.ContainsFunc(given.Values, c.mayHaveEffects)
	}
	if d.Tok == token.VAR && c.isBuilt && name.Name != "_" && c.mayHoldMap(given) {
		unit.Peek = fmt.Sprintf("func %s() interface{} { return %s }\n", reach.PeekAt(name.Name), name.Name)
	}
	unit.Embeds = c.embeds(directives(d.Doc, s.Doc))
	unit.Digest = c.digestOf(given.Names[len(given.Names)-1].End(), given.End(), nil, append(more, strconv.Itoa(slices.Index(s.Names, name)))...)
}

// embeds returns nil unless some directives embed files.
func (c *cutter) embeds(directives []string) func(string) bool {
	var patterns []string
	for _, directive := range directives {
		if listed, isEmbed := strings.CutPrefix(directive, "//go:embed"); isEmbed {
			for pattern := range strings.FieldsSeq(listed) {
				if strings.ContainsAny(pattern, "\"`") { // it may hold spaces
					pattern = "*"
				}
				patterns = append(patterns, strings.TrimPrefix(pattern, "all:"))
			}
		}
	}
	if patterns == nil {
		return nil
	}
	return func(file string) bool {
		within, isWithin := strings.CutPrefix(file, strings.TrimPrefix(c.pkg.folder+"/", "./"))
		for ; isWithin && within != "."; within = path.Dir(within) {
			if slices.ContainsFunc(patterns, func(pattern string) bool { matches, _ := path.Match(pattern, within); return matches }) {
				return true
			}
		}
		return false
	}
}

func (c *cutter) digest(n ast.Node, more ...string) string {
	return c.digestOf(n.Pos(), n.End(), nil, append(more, c.platforms)...)
}

// digestOf leaves out some parts of a span. A package goes by its path, whatever the file calls it.
func (c *cutter) digestOf(from, to token.Pos, without []ast.Node, more ...string) string {
	text := c.scratch[:0]
	write := func(words []word) {
		for _, w := range words {
			text = append(append(text, cmp.Or(c.qualified[w.at], w.text)...), ' ')
		}
	}
	for _, part := range without {
		write(c.between(from, part.Pos()))
		from = part.End()
	}
	write(c.between(from, to))
	text = append(text, strings.Join(more, "\n")...)
	digest := sha256.Sum256(text)
	c.scratch = text
	return string(digest[:])
}
