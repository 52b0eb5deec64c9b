package golang

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

const maxNamesInNote = 12

// chooseOracles lists the exported functions of the named file, and notes what else it exports.
// A method is an oracle if the candidate has it too, and anyone can make its receiver.
func (p *program) chooseOracles(candidate *program) {
	for _, subject := range p.subjects {
		if p.function(subject.Name) != nil {
			p.wanted = append(p.wanted, subject.Name)
		}
	}
	if p.subjects != nil || p.named == nil {
		return
	}
	var closed, lacking []string
	for _, f := range p.functions {
		switch {
		case f.file != p.Files[0].Name || !ast.IsExported(f.name) || !f.declaration.Name.IsExported():
		case f.declaration.Recv == nil:
			p.wanted = append(append(p.wanted, f.name), p.function(f.name).otherInstances()...)
		case f.declaration.Name.Name == "Error": // no error's message is compared
		case !hasOpenReceiver(p.form(f.name)):
			closed = append(closed, f.name)
		case candidate.function(f.name) == nil:
			lacking = append(lacking, f.name)
		default:
			p.wanted = append(p.wanted, f.name)
		}
	}
	p.note("not checked, as not every value of the receiver need be valid (export a function that makes one and calls them)", closed)
	if candidate != p && candidate.named != nil {
		variables, constants := p.uncheckedData(candidate.named.checked.pkg.Scope())
		p.note("methods that the candidate lacks, which does not fail it", lacking)
		p.note("constants that differ from the reference's, which does not fail the candidate", constants)
		p.note("variables are not checked", variables)
	}
}

func hasOpenReceiver(method *form) bool {
	hasSecret := func(s *shape) bool { return slices.ContainsFunc(s.fields, func(f field) bool { return !f.isExported }) }
	return method != nil && method.parameters[0].unmakeable() == nil && method.parameters[0].find(map[*shape]bool{}, hasSecret) == nil
}

// uncheckedData names the file's exported variables, and those of its exported constants that a candidate does not share.
func (p *program) uncheckedData(candidate *types.Scope) (variables, constants []string) {
	c := p.named.checked
	for _, name := range c.pkg.Scope().Names() {
		object, twin := c.pkg.Scope().Lookup(name), candidate.Lookup(name)
		if !object.Exported() || c.position(object.Pos()).Filename != p.Files[0].Name {
			continue
		}
		switch object := object.(type) {
		case *types.Var:
			if twin == nil || !isError(object.Type()) || !isError(twin.Type()) {
				variables = append(variables, name)
			}
		case *types.Const:
			if own, isConstant := twin.(*types.Const); !isConstant {
				constants = append(constants, name+" (lacking)")
			} else if !areEqual(own.Val(), object.Val()) {
				constants = append(constants, fmt.Sprintf("%s (%s, not %s)", name, own.Val(), object.Val()))
			}
		}
	}
	return variables, constants
}

func areEqual(a, b constant.Value) bool {
	isComparable := a.Kind() == b.Kind() || a.Kind() >= constant.Int && b.Kind() >= constant.Int
	return isComparable && constant.Compare(a, token.EQL, b)
}

func (p *program) note(heading string, names []string) {
	if more := len(names) - maxNamesInNote; more > 0 {
		names = append(names[:maxNamesInNote], fmt.Sprintf("and %d more", more))
	}
	if len(names) > 0 {
		p.notes = append(p.notes, heading+": "+strings.Join(names, ", "))
	}
}
