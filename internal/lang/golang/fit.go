package golang

import (
	"fmt"
	"go/types"
	"slices"
	"strings"

	"proofmark/internal/lang"
)

// pairing lays a candidate's types beside its reference's.
type pairing struct {
	seen map[[2]*shape]bool
	// aliases has the reference's name for each of the candidate's types and fields, as "Type.field".
	aliases map[string]string
	// reshaped is a struct in a result whose unexported fields are not the reference's.
	reshaped *shape
}

// fitTo settles how each of a reference's functions is called here.
func (p *program) fitTo(reference *program) {
	for _, name := range reference.wanted {
		f, wanted := p.function(name), reference.form(name)
		if f == nil {
			continue
		}
		p.wanted = append(p.wanted, name)
		if wanted == nil || len(f.forms) == 0 {
			continue
		}
		if at := slices.IndexFunc(f.forms, func(own *form) bool { return own.instance == wanted.instance }); at > 0 {
			f.prefer(at)
		}
		if at := slices.IndexFunc(f.forms, func(own *form) bool { return p.misfitOf(own, wanted, reference, map[string]string{}) == nil }); at > 0 {
			f.prefer(at)
		}
		if f.misfit = p.misfitOf(f.forms[0], wanted, reference, p.aliases); f.misfit != nil && f.forms[0].instance != "" {
			f.misfit.IsObstacle = true // some other instance may fit
		}
	}
}

func (p *program) misfitOf(own, wanted *form, reference *program, aliases map[string]string) *lang.Problem {
	const cure = "give it the reference's parameters"
	if len(own.parameters) != len(wanted.parameters) || own.isVariadic != wanted.isVariadic {
		return &lang.Problem{Reason: fmt.Sprintf("takes (%s), where the reference takes (%s)", p.listed(own), reference.listed(wanted)), Cure: cure}
	}
	pair := pairing{seen: map[[2]*shape]bool{}, aliases: aliases}
	for i, parameter := range own.parameters {
		given := wanted.parameters[i]
		if pair.takes(parameter.shape, given.shape) {
			continue
		}
		problem := &lang.Problem{Cure: cure, Reason: fmt.Sprintf("takes %s as %s, which cannot hold every %s that the reference takes",
			parameter.name, p.spell(parameter.typ), reference.spell(given.typ))}
		if i == 0 && strings.HasPrefix(own.callee, "(*") && given.kind != pointer {
			problem.Reason, problem.Cure = "has a pointer receiver, so a plain "+reference.spell(given.typ)+" lacks the method", "give it a value receiver, as the reference does"
		}
		if parameter.kind == anything || parameter.kind == opaque && types.IsInterface(parameter.typ) {
			problem.Reason, problem.IsObstacle = fmt.Sprintf("takes %s as an interface, where the reference takes %s", parameter.name, reference.spell(given.typ)), true
		}
		return problem
	}
	pair.seen = map[[2]*shape]bool{}
	for i := range min(len(own.results), len(wanted.results)) {
		pair.gives(own.results[i], wanted.results[i])
	}
	if pair.reshaped != nil {
		return &lang.Problem{
			Reason: "returns a " + p.spell(pair.reshaped.typ) + " whose unexported fields are not those of the reference's, so the two cannot be compared",
			Cure:   "check functions that use the value and return plain data", IsObstacle: true,
		}
	}
	return nil
}

func (p *program) listed(f *form) string {
	var spelt []string
	for i, parameter := range f.parameters {
		if spelt = append(spelt, p.spell(parameter.typ)); f.isVariadic && i == len(f.parameters)-1 {
			spelt[i] = "..." + p.spell(parameter.elem.typ)
		}
	}
	return strings.Join(spelt, ", ")
}

func (pair *pairing) isNew(own, wanted *shape) bool {
	isSeen := pair.seen[[2]*shape{own, wanted}]
	pair.seen[[2]*shape{own, wanted}] = true
	return !isSeen && own != nil && wanted != nil
}

// takes reports whether one type can hold every value of another.
func (pair *pairing) takes(own, wanted *shape) bool {
	if !pair.isNew(own, wanted) {
		return true
	}
	if own.kind != wanted.kind || own.length != wanted.length || own.isClosed != wanted.isClosed || own.isBytes() != wanted.isBytes() || own.isSet() != wanted.isSet() {
		return false
	}
	switch own.kind {
	case integer:
		least, greatest := wanted.bounds()
		return own.holds(least) && own.holds(greatest)
	case float:
		return own.bits == wanted.bits // a wider one would be given what the reference gets rounded
	case structure:
		return !slices.ContainsFunc(wanted.fields, func(each field) bool {
			twin := pair.twin(own, wanted, each.name)
			return twin == nil || !pair.takes(twin.shape, each.shape)
		})
	default:
		return pair.takes(own.key, wanted.key) && pair.takes(own.elem, wanted.elem)
	}
}

// gives pairs the names in two results. Their values say whether they agree.
func (pair *pairing) gives(own, wanted *shape) {
	if own != nil && wanted != nil && (own.kind == pointer) != (wanted.kind == pointer) { // on the wire a pointer is what it points to
		if own.kind == pointer {
			own = own.elem
		} else {
			wanted = wanted.elem
		}
	}
	if !pair.isNew(own, wanted) {
		return
	}
	for _, each := range wanted.fields {
		if twin := pair.twin(own, wanted, each.name); twin != nil {
			pair.gives(twin.shape, each.shape)
		} else if !each.isExported && own.kind == structure {
			pair.reshaped = own
		}
	}
	pair.gives(own.key, wanted.key)
	pair.gives(own.elem, wanted.elem)
}

func (pair *pairing) twin(own, wanted *shape, name string) *field {
	twin := own.fieldFor(name)
	if twin != nil && twin.name != name {
		pair.aliases[own.name+"."+twin.name] = name
	}
	if own.kind == structure && own.name != wanted.name {
		pair.aliases[own.name] = wanted.name
	}
	return twin
}

// Misfit implements lang.Candidate.
func (p *program) Misfit(name string) *lang.Problem {
	f := p.function(name)
	switch alike := p.namesakes(name); {
	case f == nil:
		return nil
	case len(alike) > 1:
		return &lang.Problem{Reason: fmt.Sprintf("could be %s or %s", alike[0].name, alike[1].name), Cure: "rename one of them", IsObstacle: true}
	case len(f.forms) == 0:
		problem := noInstance
		return &problem
	default:
		return f.misfit
	}
}
