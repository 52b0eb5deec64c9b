package frontend

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"proofmark/internal/core/domain"
	"proofmark/internal/core/ir"
	"proofmark/internal/lang"
)

const (
	maxFunctions  = 200
	maxStatements = 20_000
	maxFrameBytes = 1 << 30
)

// translator makes one entry function, and all that it calls.
type translator struct {
	*program
	made       map[instance]*ir.Function
	statements int
}

type instance struct {
	function *types.Func
	typeArgs string
}

// function is the translation of one body.
type function struct {
	*translator
	ownership
	typeArgs map[*types.TypeParam]types.Type
	results  []*types.Var
	// isEntry says that the spec's caller calls this very body, which can then write to a slice of the caller's and test it for nil.
	isEntry bool

	out         []ir.Stmt
	at          ir.Position
	names       map[*types.Var]string
	temporaries int
	targets     []*target
	bytes       int // no less than its frame takes, with all that might be inlined
}

func (t *translator) begin(decl *ast.FuncDecl) *function {
	t.admitChecked(decl)
	return &function{translator: t, ownership: ownership{t.program}, at: t.position(decl), names: map[*types.Var]string{}}
}

func (f *function) name(v *types.Var) string {
	if f.names[v] == "" {
		f.names[v] = fmt.Sprint(v.Name(), "#", len(f.names))
	}
	return f.names[v]
}

func parametersOf(signature *types.Signature) []*types.Var {
	params := slices.Collect(signature.Params().Variables())
	if signature.Recv() != nil {
		return append([]*types.Var{signature.Recv()}, params...)
	}
	return params
}

// helper returns a function as others call it: an error is a result like any other.
func (t *translator) helper(declared *types.Func, typeArgs []types.Type, call ast.Node) *ir.Function {
	decl, key := t.decls[declared], instance{declared, fmt.Sprint(typeArgs)}
	if t.made[key] != nil {
		return t.made[key]
	}
	if decl == nil || decl.Body == nil || len(t.made) > maxFunctions || declared.Signature().TypeParams().Len() != len(typeArgs) {
		t.refuse(call, "a call of "+declared.Name())
	}
	f := t.begin(decl)
	f.typeArgs = map[*types.TypeParam]types.Type{}
	for i, actual := range typeArgs {
		f.typeArgs[declared.Signature().TypeParams().At(i)] = actual
	}
	made := f.header(declared)
	t.made[key] = made
	f.body(declared)
	return f.finish(made)
}

func (f *function) header(declared *types.Func) *ir.Function {
	made := &ir.Function{Name: declared.Name(), At: f.at, FixedWidth: true}
	for _, param := range parametersOf(declared.Signature()) {
		f.admitted(param.Type(), f.decls[declared])
		made.Params = append(made.Params, ir.Param{Name: f.name(param), PositionalOnly: true})
	}
	f.results = slices.Collect(declared.Signature().Results().Variables())
	return made
}

func (f *function) body(declared *types.Func) {
	for _, result := range f.results {
		if t := f.admitted(result.Type(), f.decls[declared]); result.Name() != "" {
			f.set(f.name(result), zero(t))
		}
	}
	f.block(f.decls[declared].Body.List)
}

func (f *function) finish(made *ir.Function) *ir.Function {
	made.Body, f.frames[made] = f.out, min(f.bytes, maxFrameBytes)
	return made
}

// entry returns a function as a worker calls it: nil may be passed for a slice, and an error is raised.
func (p *program) entry(declared *types.Func) (*ir.Function, *lang.Signature) {
	decl, params := p.decls[declared], parametersOf(declared.Signature())
	f := (&translator{program: p, made: map[instance]*ir.Function{}}).begin(decl)
	if declared.Signature().Variadic() || declared.Signature().TypeParams().Len() > 0 {
		p.refuse(decl, "a variadic or generic function")
	}
	made, signature := f.header(declared), f.signature(declared)
	f.isEntry = true
	var args []ir.Expr
	isInline := false
	for i, param := range params {
		arg := f.read(f.name(param))
		if args = append(args, arg); !isSlice(param.Type()) {
			continue
		}
		made.Params[i].InPlace, signature.TestsNil[i] = f.isWritten(param), f.isTestedForNil(param)
		isInline = isInline || made.Params[i].InPlace || signature.TestsNil[i]
		f.set(f.nilFlag(param), f.prim(ir.Is, arg, none))
		f.set(arg.Name, &ir.Cond{Test: f.read(f.nilFlag(param)), Then: zero(param.Type()), Else: f.prim(ir.Items, arg)})
	}
	if isInline {
		f.body(declared)
	} else {
		f.giveBack(f.unpack(f.keep(&ir.Call{Function: f.helper(declared, nil, decl), Args: args, At: f.at}), len(f.results)))
	}
	return f.finish(made), signature
}

func (f *function) nilFlag(param *types.Var) string { return f.name(param) + " is nil" }

func (f *function) endsInError() bool {
	return len(f.results) > 0 && isError(f.results[len(f.results)-1].Type())
}

func (f *function) signature(declared *types.Func) *lang.Signature {
	decl, results := f.decls[declared], f.results
	signature := &lang.Signature{Failure: panicked[0], Result: &domain.Domain{Form: domain.Tuple}, At: f.at}
	for _, param := range parametersOf(declared.Signature()) {
		signature.Params, signature.TestsNil = append(signature.Params, f.domainOf(param.Type(), decl, 0)), append(signature.TestsNil, false)
	}
	if f.endsInError() {
		signature.Failure, results = failed[0], results[:len(results)-1]
	}
	for _, result := range results {
		signature.Result.Parts = append(signature.Result.Parts, f.domainOf(result.Type(), decl, 0))
		signature.Results = append(signature.Results, spelling(result.Type()))
	}
	if len(results) == 0 {
		signature.Result.Form = domain.Literal
	} else if len(results) == 1 {
		signature.Result = signature.Result.Parts[0]
	}
	return signature
}

// spelling tells apart types that the IR holds alike but a worker does not.
func spelling(t types.Type) string {
	return types.TypeString(t.Underlying(), func(*types.Package) string { return "" })
}

// unpack returns each of the results of a call.
func (f *function) unpack(results ir.Expr, count int) (each []ir.Expr) {
	if count == 1 {
		return []ir.Expr{results}
	}
	for i := range count {
		each = append(each, f.prim(ir.Index, results, number(i)))
	}
	return each
}

func (f *function) giveBack(results []ir.Expr) {
	if f.isEntry && f.endsInError() {
		for i, result := range results {
			results[i] = f.share(result) // any of them may panic first
		}
		last := len(results) - 1
		f.emit(&ir.If{Test: results[last], Then: []ir.Stmt{&ir.Raise{Exception: failed, At: f.at}}})
		results = results[:last]
	}
	switch len(results) {
	case 0:
		f.emit(&ir.Return{Value: none})
	case 1:
		f.emit(&ir.Return{Value: results[0]})
	default:
		f.emit(&ir.Return{Value: f.prim(ir.MakeTuple, results...)})
	}
}
