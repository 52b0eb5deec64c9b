package golang

import (
	"fmt"
	"go/ast"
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
		case f.through != nil && !candidate.declares(f.name): // it is checked where it is declared
		case f.declaration.Recv == nil:
			p.wanted = append(append(p.wanted, f.name), p.function(f.name).otherInstances()...)
		case f.declaration.Name.Name == "Error": // no error's message is compared
		case candidate.named != nil && candidate.function(f.name) == nil && candidate.missesMethod(p, f.name):
			p.lacked = append(p.lacked, p.lackedMethod(f, candidate))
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
		p.note("not checked, as the candidate declares no such method", lacking)
		p.pairData(candidate)
	}
}

func (p *program) declares(name string) bool {
	f := p.function(name)
	return f != nil && f.through == nil
}

func hasOpenReceiver(method *form) bool {
	hasSecret := func(s *shape) bool { return slices.ContainsFunc(s.fields, func(f field) bool { return !f.isExported }) }
	return method != nil && method.parameters[0].unmakeable() == nil && method.parameters[0].find(map[*shape]bool{}, hasSecret) == nil
}

func (p *program) note(heading string, names []string) {
	if more := len(names) - maxNamesInNote; more > 0 {
		names = append(names[:maxNamesInNote], fmt.Sprintf("and %d more", more))
	}
	if len(names) > 0 {
		p.notes = append(p.notes, heading+": "+strings.Join(names, ", "))
	}
}
