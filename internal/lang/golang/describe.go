package golang

import (
	"fmt"
	"slices"
	"strings"

	"proofmark/internal/core/domain"
	"proofmark/internal/core/value"
	"proofmark/internal/lang"
)

const typeCure = "check a function that takes plain data and makes that value from it"

var noInstance = lang.Problem{
	Reason: "it is generic, and no simple type meets its constraints", Cure: "check a function that instantiates it", IsObstacle: true,
}

// Describe implements lang.Program.
func (p *program) Describe(_ value.Value, options lang.Options) (*lang.Spec, error) {
	spec := &lang.Spec{IsReference: true, Notes: p.notes, Mismatches: p.mismatches(options.Tolerance)}
	for _, name := range p.wanted {
		f := p.function(name)
		at := p.File(f.file).Position(f.line, 0, 0)
		arguments, scope, fault := p.domainOf(f)
		if fault != nil {
			spec.Subjects = append(spec.Subjects, &lang.Subject{Statement: lang.Statement{Name: name, At: at, Fault: fault}})
			continue
		}
		subject := options.Oracle(name, at, arguments, scope)
		subject.Sampled = f.forms[0].instance != "" || slices.ContainsFunc(f.forms[0].parameters, func(each field) bool {
			return each.find(map[*shape]bool{}, func(s *shape) bool { return s.kind == anything || s.kind == moment || s.kind == background }) != nil
		})
		spec.Subjects = append(spec.Subjects, subject)
	}
	return spec, nil
}

func (p *program) domainOf(f *function) (arguments *domain.Domain, scope string, fault *lang.Problem) {
	if len(f.forms) == 0 {
		return nil, "", &lang.Problem{Reason: noInstance.Reason, Cure: noInstance.Cure}
	}
	called, all := f.forms[0], domains{}
	arguments = &domain.Domain{Form: domain.Arguments}
	var declared []string
	for i, parameter := range called.parameters {
		spelt := p.spell(parameter.typ)
		if part := parameter.unmakeable(); part != nil {
			reason := fmt.Sprintf("no value can be generated for the parameter %s, of type %s", parameter.name, spelt)
			if part != parameter.shape {
				reason += ", which holds a " + p.spell(part.typ)
			}
			return nil, "", &lang.Problem{Reason: reason, Cure: typeCure}
		}
		part := all.of(parameter.shape)
		if i == 0 && f.declaration.Recv != nil && parameter.kind == pointer {
			part, spelt = all.present(parameter.shape), spelt+" (not nil)" // few methods are meant for a nil receiver
		}
		if called.isVariadic && i == len(called.parameters)-1 {
			spelt = "..." + p.spell(parameter.elem.typ)
		}
		arguments.Parts, arguments.Fields = append(arguments.Parts, part), append(arguments.Fields, domain.Field{Name: parameter.name, PositionalOnly: true})
		declared = append(declared, parameter.name+" "+spelt)
	}
	if scope = strings.Join(declared, ", "); scope == "" {
		scope = "no arguments"
	}
	if called.instance != "" {
		scope += ", only as " + called.callee
	}
	return arguments, scope, nil
}

// domains has the values of each shape but nil.
type domains map[*shape]*domain.Domain

func newDomain(form domain.Form, parts ...*domain.Domain) *domain.Domain {
	return &domain.Domain{Form: form, Parts: parts, MaxLength: domain.Unbounded}
}

func literal(v value.Value) *domain.Domain { return &domain.Domain{Form: domain.Literal, Value: v} }

func booleans() *domain.Domain {
	return newDomain(domain.Union, literal(value.OfBool(false)), literal(value.OfBool(true)))
}

func (all domains) of(s *shape) *domain.Domain {
	if s.kind != slice && s.kind != table && s.kind != pointer && s.kind != anything {
		return all.present(s)
	}
	either := newDomain(domain.Union, literal(value.Value{}), all.present(s))
	either.IsFirstRare = s.kind != pointer
	return either
}

func (all domains) present(s *shape) *domain.Domain {
	if known := all[s]; known != nil {
		return known
	}
	d := newDomain(domain.Union)
	all[s] = d
	switch {
	case s.kind == boolean:
		*d = *booleans()
	case s.kind == integer:
		least, greatest := s.bounds()
		d.Form, d.Min, d.Max = domain.Int, value.OfInteger(least), value.OfInteger(greatest)
	case s.kind == bigInteger:
		d.Form = domain.Int
	case s.kind == float:
		d.Form = domain.Float
	case s.kind == text:
		d.Form = domain.Str
	case s.kind == moment:
		*d = *moments()
	case s.kind == background:
		*d = *literal(value.OfBool(true))
	case s.isBytes():
		d.Form = domain.Bytes
	case s.kind == slice, s.kind == array:
		d.Form, d.Parts = domain.List, []*domain.Domain{all.of(s.elem)}
	case s.isSet():
		d.Form, d.Parts = domain.Set, []*domain.Domain{all.keys(s.key)}
	case s.kind == table:
		d.Form, d.Parts = domain.Dict, []*domain.Domain{all.keys(s.key), all.of(s.elem)}
	case s.kind == pointer:
		d.Parts = []*domain.Domain{all.present(s.elem)}
	case s.kind == structure:
		d.Form, d.Name = domain.Record, s.name
		for _, each := range s.fields {
			d.Parts, d.Fields = append(d.Parts, all.of(each.shape)), append(d.Fields, domain.Field{Name: each.name})
		}
	case s.kind == anything:
		item := newDomain(domain.Union, append(scalars(), literal(value.Value{}))...)
		d.Parts = append(scalars(), newDomain(domain.List, item), newDomain(domain.Dict, newDomain(domain.Str), item))
	}
	if s.kind == array {
		d.MinLength, d.MaxLength = s.length, s.length
	}
	return d
}

// keys leaves out what no map can hold, and NaN, which none can find.
func (all domains) keys(s *shape) *domain.Domain {
	finite := &domain.Domain{Form: domain.Float, Finite: true}
	switch {
	case s.kind == float:
		return finite
	case s.kind == anything:
		return newDomain(domain.Union, scalars()[0], newDomain(domain.Str), finite, booleans())
	case s.kind == structure:
		d := newDomain(domain.Record)
		d.Name = s.name
		for _, each := range s.fields {
			d.Parts, d.Fields = append(d.Parts, all.keys(each.shape)), append(d.Fields, domain.Field{Name: each.name})
		}
		return d
	case s.kind == array && !s.isBytes():
		return &domain.Domain{Form: domain.List, Parts: []*domain.Domain{all.keys(s.elem)}, MinLength: s.length, MaxLength: s.length}
	default:
		return all.of(s)
	}
}

// plainInt is what an interface holds an integer as.
var plainInt = &shape{kind: integer, bits: 64, isSigned: true}

func scalars() []*domain.Domain {
	return []*domain.Domain{domains{}.present(plainInt), newDomain(domain.Str), newDomain(domain.Float), booleans()}
}
