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
	// forms are the ways to call it, of which only a generic one has several, or none. The first is in use.
	forms  []*form
	misfit *lang.Problem
}

// form is a function with its types settled. A method's receiver is its first parameter.
type form struct {
	callee     string // as a call spells it
	instance   string // the type arguments, for a scope
	parameters []field
	results    []*shape // without a last error
	isVariadic bool
}

// simpleTypes are tried for a type parameter, in order.
var simpleTypes = []types.BasicKind{types.Int, types.String, types.Float64, types.Int64, types.Uint, types.Uint8, types.Bool}

const maxForms = 64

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
}

// settle works out a function's forms, which is left until it is wanted.
func (p *program) settle(f *function) *function {
	object, isFunction := p.named.checked.info.Defs[f.declaration.Name].(*types.Func)
	if f.forms != nil || !isFunction {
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
		f.forms = []*form{p.formOf(object, generic, nil)}
		return f
	}
	for _, arguments := range typeArguments(parameters) {
		if instance, err := types.Instantiate(nil, generic, arguments, true); err == nil {
			f.forms = append(f.forms, p.formOf(object, instance, arguments))
		}
	}
	return f
}

// formOf takes a function's signature, or a method's receiver, with any type arguments filled in.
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
		if _, isPointer := types.Unalias(signature.Recv().Type()).(*types.Pointer); isPointer {
			instance = types.NewPointer(instance)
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
		if t := signature.Results().At(i).Type(); i < signature.Results().Len()-1 || !types.Identical(t, types.Universe.Lookup("error").Type()) {
			made.results = append(made.results, p.shaper.of(t))
		}
	}
	made.isVariadic = signature.Variadic()
	return made
}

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

// typeArguments proposes lists of types. A parameter such as S ~[]E follows from the others.
func typeArguments(parameters *types.TypeParamList) [][]types.Type {
	lists := [][]types.Type{nil}
	for parameter := range parameters.TypeParams() {
		var options []types.Type
		if only := onlyTerm(parameter); only != nil {
			options = []types.Type{only}
		} else {
			for _, simple := range simpleTypes {
				if constraint, _ := parameter.Constraint().Underlying().(*types.Interface); constraint != nil && types.Satisfies(types.Typ[simple], constraint) {
					options = append(options, types.Typ[simple])
				}
			}
		}
		var longer [][]types.Type
		for _, list := range lists {
			for _, option := range options {
				longer = append(longer, append(slices.Clip(list), option))
			}
		}
		lists = longer[:min(len(longer), maxForms)]
	}
	for _, list := range lists {
		for i := range list {
			list[i] = substituted(list[i], list, len(list))
		}
	}
	return lists
}

func onlyTerm(parameter *types.TypeParam) types.Type {
	constraint, _ := parameter.Constraint().Underlying().(*types.Interface)
	if constraint == nil || constraint.NumEmbeddeds() != 1 {
		return nil
	}
	only := constraint.EmbeddedType(0)
	if union, isUnion := only.(*types.Union); isUnion && union.Len() == 1 {
		return union.Term(0).Type()
	} else if isUnion || types.IsInterface(only) {
		return nil
	}
	return only
}

func substituted(t types.Type, arguments []types.Type, hops int) types.Type {
	switch t := t.(type) {
	case *types.TypeParam:
		if hops == 0 {
			return types.Typ[types.Int] // it leads back to itself, and will be refused
		}
		return substituted(arguments[t.Index()], arguments, hops-1)
	case *types.Slice:
		return types.NewSlice(substituted(t.Elem(), arguments, hops))
	case *types.Pointer:
		return types.NewPointer(substituted(t.Elem(), arguments, hops))
	case *types.Map:
		return types.NewMap(substituted(t.Key(), arguments, hops), substituted(t.Elem(), arguments, hops))
	default:
		return t
	}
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
		if alike := p.namesakes(name); len(alike) > 0 {
			found = p.settle(alike[0])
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
