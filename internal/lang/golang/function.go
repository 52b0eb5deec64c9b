package golang

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"proofmark/internal/lang"
)

// function is a function or a method of a side's own package.
type function struct {
	name        string
	declaration *ast.FuncDecl
	file        string
	line        int
	// through is the type by which an alias or an embedded field gives callers a method that is declared on another.
	through *types.Named
	// forms are the ways to call it: one for each instance, and for each receiver that has it. The first is in use.
	forms  []*form
	misfit *lang.Problem
}

// form is a function with its types settled. A method's receiver is its first parameter.
type form struct {
	callee     string     // as a call spells it
	instance   string     // the type arguments, for a scope
	operand    types.Type // the first of those whose constraint gives it operators, or nil
	parameters []field
	results    []*shape // without a last error
	isVariadic bool
}

// prefer puts a form in use.
func (f *function) prefer(at int) { f.forms[0], f.forms[at] = f.forms[at], f.forms[0] }

func (p *program) declareFunctions() {
	c := p.named.checked
	p.shaper = &shaper{own: c.pkg, named: map[string]*shape{}}
	for i, file := range c.files {
		for _, declaration := range file.Decls {
			d, isFunction := declaration.(*ast.FuncDecl)
			if !isFunction || d.Name.Name == "_" || d.Recv == nil && d.Name.Name == "init" {
				continue
			}
			p.functions = append(p.functions, &function{name: nameOf(d), declaration: d, file: p.named.Go[i], line: c.position(d.Name.Pos()).Line})
		}
	}
	p.declareInherited()
}

// declareInherited lists a method again under each exported type that has it from another of the package's.
func (p *program) declareInherited() {
	c := p.named.checked
	methods, names := map[types.Object]*function{}, map[string]bool{}
	for _, f := range p.functions {
		methods[c.info.Defs[f.declaration.Name]], names[f.name] = f, true
	}
	for _, name := range c.pkg.Scope().Names() {
		declared, isType := c.pkg.Scope().Lookup(name).(*types.TypeName)
		if !isType || !declared.Exported() {
			continue
		}
		named, isNamed := types.Unalias(declared.Type()).(*types.Named)
		if !isNamed || named.TypeParams().Len() > named.TypeArgs().Len() {
			continue
		}
		for selected := range types.NewMethodSet(types.NewPointer(named)).Methods() {
			method := selected.Obj().(*types.Func).Origin()
			if f, inherited := methods[method], name+"."+method.Name(); f != nil && method.Exported() && !names[inherited] {
				p.functions = append(p.functions, &function{name: inherited, declaration: f.declaration, file: f.file, line: f.line, through: named})
			}
		}
	}
}

// settle works out a function's forms, which is left until it is wanted.
func (p *program) settle(f *function) *function {
	object, isFunction := p.named.checked.info.Defs[f.declaration.Name].(*types.Func)
	if f.forms != nil || !isFunction {
		return f
	}
	if f.through != nil {
		f.forms = p.formsOf(object, f.through, nil)
		return f
	}
	var generic types.Type = object.Signature()
	parameters := object.Signature().TypeParams()
	if receiver := object.Signature().Recv(); receiver != nil {
		base := types.Unalias(receiver.Type())
		if through, isPointer := base.(*types.Pointer); isPointer {
			base = types.Unalias(through.Elem())
		}
		named, isNamed := base.(*types.Named)
		if !isNamed || object.Signature().TypeParams().Len() > 0 {
			return f
		}
		generic, parameters = named.Origin(), named.Origin().TypeParams()
	}
	if parameters.Len() == 0 {
		f.forms = p.formsOf(object, generic, nil)
		return f
	}
	for _, arguments := range typeArguments(parameters) {
		if instance, err := types.Instantiate(nil, generic, arguments, true); err == nil {
			for _, made := range p.formsOf(object, instance, arguments) {
				made.operand, f.forms = operandOf(parameters, arguments), append(f.forms, made)
			}
		}
	}
	return f
}

// formsOf takes a function's signature, or a method's receiver, with any type arguments filled in. A pointer has its value's methods too.
func (p *program) formsOf(object *types.Func, instance types.Type, arguments []types.Type) (forms []*form) {
	if object.Signature().Recv() == nil {
		return []*form{p.formOf(object, instance, arguments)}
	}
	for _, receiver := range []types.Type{instance, types.NewPointer(instance)} {
		if types.NewMethodSet(receiver).Lookup(object.Pkg(), object.Name()) != nil {
			forms = append(forms, p.formOf(object, receiver, arguments))
		}
	}
	return forms
}

func (p *program) formOf(object *types.Func, instance types.Type, arguments []types.Type) *form {
	var names []string
	for _, argument := range arguments {
		names = append(names, p.spell(argument))
	}
	made := &form{callee: object.Name(), instance: strings.Join(names, ", ")}
	signature, isFunction := instance.(*types.Signature)
	if !isFunction {
		method, _, _ := types.LookupFieldOrMethod(instance, true, object.Pkg(), object.Name())
		signature = method.Type().(*types.Signature)
		made.callee = p.spell(instance) + "." + object.Name()
		if _, isPointer := instance.(*types.Pointer); isPointer {
			made.callee = "(" + p.spell(instance) + ")." + object.Name()
		}
		made.add(signature.Recv().Name(), p.shaper.of(instance))
	} else if arguments != nil {
		made.callee += "[" + made.instance + "]"
	}
	for each := range signature.Params().Variables() {
		made.add(each.Name(), p.shaper.of(each.Type()))
	}
	for i := range signature.Results().Len() {
		if t := signature.Results().At(i).Type(); i < signature.Results().Len()-1 || !isError(t) {
			made.results = append(made.results, p.shaper.of(t))
		}
	}
	made.isVariadic = signature.Variadic()
	return made
}

func isError(t types.Type) bool { return types.Identical(t, types.Universe.Lookup("error").Type()) }

func (f *form) add(name string, s *shape) {
	if name == "" || name == "_" {
		name = fmt.Sprint("_", len(f.parameters)+1)
	}
	f.parameters = append(f.parameters, field{name: name, shape: s})
}

// spell writes a type as the package's own code would.
func (p *program) spell(t types.Type) string {
	return types.TypeString(t, func(other *types.Package) string {
		if other == p.shaper.own {
			return ""
		}
		return other.Name()
	})
}

// namesakes returns the functions that may stand for a spec's name. A port's exported function goes before a helper that is spelt like the spec's.
func (p *program) namesakes(name string) []*function {
	var all, exported []string
	for _, f := range p.functions {
		if all = append(all, f.name); f.declaration.Name.IsExported() {
			exported = append(exported, f.name)
		}
	}
	alike := lang.Namesakes(name, all)
	if public := lang.Namesakes(name, exported); len(public) > 0 && (p.isPort || len(alike) > 1) {
		alike = public
	}
	if p.subjects != nil { // a caller of the old name does not find another
		alike = []string{name}
	}
	return slices.DeleteFunc(slices.Clone(p.functions), func(f *function) bool { return !slices.Contains(alike, f.name) })
}

// function returns the one that stands for a name, or nil.
func (p *program) function(name string) *function {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	found, isKnown := p.found[name]
	if !isKnown {
		plain, arguments, isInstance := strings.Cut(name, "[")
		if alike := p.namesakes(plain); len(alike) > 0 {
			if found = p.settle(alike[0]); isInstance {
				found = found.instantiated(strings.TrimSuffix(arguments, "]"))
			}
		}
		p.found[name] = found
	}
	return found
}

// form returns nil for a function that is lacking, or cannot be instantiated.
func (p *program) form(name string) *form {
	if f := p.function(name); f != nil && len(f.forms) > 0 {
		return f.forms[0]
	}
	return nil
}
