package javascript

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"proofmark/internal/core/domain"
	"proofmark/internal/core/value"
	"proofmark/internal/lang"
)

// portCall is how one function takes the arguments of a spec in another language.
type portCall struct {
	overload                // empty if it declares no types
	domain   *domain.Domain // the spec's
	isTyped  bool
}

func (p *program) port(function string) *portCall {
	if p.ports[function] != nil {
		return p.ports[function]
	}
	call := &portCall{}
	var keys []string
	for _, s := range p.Signatures {
		keys = append(keys, s.Key)
	}
	s := p.signatureOf(append(lang.Namesakes(function, keys), "default")[0])
	if s != nil && (s.Key != "default" || s.Name == "" || lang.Folded(s.Name) == lang.Folded(function)) {
		call.overload, call.isTyped = s.Overloads[len(s.Overloads)-1], true
	}
	if p.ports == nil {
		p.ports = map[string]*portCall{}
	}
	p.ports[function] = call
	return call
}

func (c *portCall) takesBigint() bool {
	return slices.ContainsFunc(c.Parameters, func(p parameter) bool { return bigintWord().MatchString(p.Text) })
}

var bigintWord = lang.LazyPattern(`\bbigint\b`)

// declaredAt returns the type of the argument at a position, or nil.
func (c *portCall) declaredAt(i int) *typeRow {
	for at, p := range c.Parameters {
		if p.Rest {
			return p.declared.item(i - at)
		} else if at == i {
			return p.declared
		}
	}
	return nil
}

// item returns the type of an array's item, or nil.
func (t *typeRow) item(i int) *typeRow {
	list := t.option(kindArray, kindTuple, kindIterable, kindSet)
	switch {
	case list == nil:
		return nil
	case list.Kind != kindTuple:
		return list.parts[0]
	case len(list.parts) == 0:
		return nil
	}
	if part := list.parts[min(i, len(list.parts)-1)]; part.Kind != kindRest {
		return part
	}
	return list.parts[len(list.parts)-1].parts[0].item(0)
}

// entry returns the types of a dict's keys and values, or nil.
func (t *typeRow) entry() (key, item *typeRow) {
	if table := t.option(kindMap, kindRecord); table != nil {
		return table.parts[0], table.parts[1]
	}
	return nil, nil
}

// field returns the declared spelling and type of one of a spec's fields, or else the spec's spelling.
func (t *typeRow) field(name string) (string, *typeRow) {
	for _, object := range t.options() {
		var names []string
		for _, field := range object.Fields {
			names = append(names, field.Name)
		}
		if alike := lang.Namesakes(name, names); object.Kind == kindObject && len(alike) == 1 {
			return alike[0], object.parts[slices.Index(names, alike[0])]
		}
	}
	_, item := t.entry()
	return name, item
}

func (t *typeRow) takesBigint() bool { return t.option(kindBigint, kindBigintLiteral) != nil }

// takes reports whether a type admits plain data of one of some kinds, or may do so.
func (t *typeRow) takes(kinds []typeKind) bool {
	isMethod := func(part *typeRow) bool { return part.Kind == kindOther && strings.Contains(part.Text, "=>") }
	return len(t.options()) == 0 || slices.ContainsFunc(t.options(), func(each *typeRow) bool {
		isOpen := each.Kind == kindAny || each.Kind == kindUnknown || each.Kind == kindNumber && each.Text != "" // the last is a type parameter
		return isOpen || slices.Contains(kinds, each.Kind) && !slices.ContainsFunc(each.parts, isMethod)
	})
}

// fits says which declared types can stand for each form of a spec's.
var fits = map[domain.Form][]typeKind{
	domain.Int:        {kindNumber, kindNumberLiteral, kindBigint, kindBigintLiteral},
	domain.Float:      {kindNumber},
	domain.Str:        {kindString, kindStringLiteral},
	domain.Bytes:      {kindBytes},
	domain.List:       {kindArray, kindTuple, kindIterable},
	domain.VarTuple:   {kindArray, kindTuple, kindIterable},
	domain.Tuple:      {kindArray, kindTuple, kindIterable},
	domain.NamedTuple: {kindArray, kindTuple, kindIterable, kindObject},
	domain.Set:        {kindSet, kindIterable},
	domain.FrozenSet:  {kindSet, kindIterable},
	domain.Dict:       {kindRecord, kindMap, kindObject},
	domain.TypedDict:  {kindRecord, kindMap, kindObject},
	domain.Record:     {kindRecord, kindObject},
}

// intake copies a domain, with bounds on the integers that become numbers.
type intake struct {
	known      map[intakeKey]*domain.Domain
	isNarrowed bool
	problem    *lang.Problem
}

type intakeKey struct {
	domain   *domain.Domain
	declared *typeRow
}

func (p *program) Intake(function string, arguments *domain.Domain) (lang.Intake, *lang.Problem) {
	call, in := p.port(function), &intake{known: map[intakeKey]*domain.Domain{}}
	call.domain = cmp.Or(call.domain, arguments)
	taken := lang.Intake{Domain: in.call(arguments, call)}
	if in.isNarrowed {
		taken.Limit = "safe integers"
	}
	return taken, in.problem
}

func (in *intake) call(d *domain.Domain, call *portCall) *domain.Domain {
	narrowed := *d
	narrowed.Parts = slices.Clone(d.Parts)
	for i, part := range d.Parts {
		switch d.Form {
		case domain.Union:
			narrowed.Parts[i] = in.call(part, call)
		case domain.Arguments:
			narrowed.Parts[i] = in.of(part, call.declaredAt(i), d.Fields[i].Name)
		default:
		}
	}
	return &narrowed
}

func (in *intake) refuse(reason, cure string) {
	in.problem = cmp.Or(in.problem, &lang.Problem{Reason: reason, Cure: cure, IsObstacle: true})
}

func (in *intake) of(d *domain.Domain, t *typeRow, parameter string) *domain.Domain {
	if known := in.known[intakeKey{d, t}]; known != nil {
		return known
	}
	if d.Form == domain.Built {
		return d
	}
	narrowed := *d
	in.known[intakeKey{d, t}], narrowed.Parts = &narrowed, slices.Clone(d.Parts)
	kinds, isPortable := fits[d.Form]
	switch {
	case d.Form == domain.Literal:
		if _, err := carry(d.Value, nil, t); errors.Is(err, lang.ErrOutOfRange) {
			narrowed, in.isNarrowed = *of(domain.Union), true
		} else if err != nil {
			in.refuse(fmt.Sprintf("in the spec's parameter %s, %v", parameter, err), plainCure)
		}
	case d.Form != domain.Union && !isPortable:
		in.refuse(fmt.Sprintf("the spec's parameter %s holds a %s, which has no counterpart in JavaScript", parameter, d.Form), plainCure)
	case isPortable && !t.takes(kinds):
		in.refuse(fmt.Sprintf("the type that is declared for %s cannot take the spec's %s", parameter, d.Form), "declare the type that stands for it: see docs/languages.md")
	case d.Form == domain.Int && !t.takesBigint():
		in.bound(&narrowed)
	}
	for i, part := range d.Parts {
		narrowed.Parts[i] = in.of(part, declaredPart(d, t, i), parameter)
	}
	return &narrowed
}

const plainCure = "have the spec take booleans, numbers, strings, bytes, containers or dataclasses"

func (in *intake) bound(d *domain.Domain) {
	if d.Min.Kind == value.None || d.Min.Int.Cmp(value.Small(int64(-maxSafe))) < 0 {
		d.Min, in.isNarrowed = value.OfInt(int64(-maxSafe)), true
	}
	if d.Max.Kind == value.None || d.Max.Int.Cmp(value.Small(int64(maxSafe))) > 0 {
		d.Max, in.isNarrowed = value.OfInt(int64(maxSafe)), true
	}
}

// declaredPart returns the type that stands for one part of a domain.
func declaredPart(d *domain.Domain, t *typeRow, i int) *typeRow {
	switch {
	case d.Form == domain.Union:
		return t
	case d.Form == domain.Dict:
		key, item := t.entry()
		return []*typeRow{key, item}[i]
	case i < len(d.Fields) && (d.Form != domain.NamedTuple || t.option(kindObject) != nil):
		_, field := t.field(d.Fields[i].Name)
		return field
	default:
		return t.item(i)
	}
}
