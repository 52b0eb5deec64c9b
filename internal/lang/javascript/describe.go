package javascript

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"proofmark/internal/core/domain"
	"proofmark/internal/core/value"
	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
	"proofmark/internal/lang/javascript/strip"
)

// unnamedExport is what a default export is called that has no name of its own.
const unnamedExport = "defaultExport"

const plainDataCure = "check a function that takes plain data, and builds the rest from that"

// offer is a function that a file has: what it is called, and the key under which it is exported.
type offer struct{ name, key string }

func (p *program) Describe(loaded value.Value, options lang.Options) (*lang.Spec, error) {
	spec := &lang.Spec{IsReference: true, Classes: value.Of(value.Dict)}
	offers := p.offers(loaded)
	if at := slices.IndexFunc(offers, func(o offer) bool { return o.key == "default" }); at >= 0 {
		p.mainName = offers[at].name
	}
	for _, affected := range p.subjects {
		at := slices.IndexFunc(offers, func(o offer) bool { return o.key == affected.Name || o.name == affected.Name })
		if at < 0 {
			fault := &lang.Problem{Reason: "only functions are compared in " + p.Language().Title, Cure: "cover it with a test"}
			spec.Subjects = append(spec.Subjects, &lang.Subject{Statement: lang.Statement{Name: affected.Name, Fault: fault}})
			continue
		}
		spec.Subjects = append(spec.Subjects, p.subject(offer{affected.Name, offers[at].key}, options))
	}
	if p.subjects != nil {
		return spec, nil
	}
	for _, o := range offers {
		if !slices.ContainsFunc(spec.Subjects, func(known *lang.Subject) bool { return known.Name == o.name }) {
			spec.Subjects = append(spec.Subjects, p.subject(o, options))
		}
	}
	for _, name := range loaded.Get("uncalled").Texts() {
		spec.Subjects = append(spec.Subjects, p.uncalled(name))
	}
	// A module lists its exports by name, and a reader expects the order of the file.
	slices.SortStableFunc(spec.Subjects, func(a, b *lang.Subject) int {
		return cmp.Compare(cmp.Or(a.At, &verdict.Position{}).Line, cmp.Or(b.At, &verdict.Position{}).Line)
	})
	// They come first, since a function may change one.
	var constants []*lang.Subject
	p.constants = loaded.Get("constants").Texts()
	for _, name := range p.constants {
		constant := withWholes(options, value.SafeWholes).Oracle(name, p.Files[0].Position(p.Line(name), 0, 0), of(domain.Arguments), "its value")
		constant.IsOptional, constants = true, append(constants, constant)
	}
	spec.Subjects = append(constants, spec.Subjects...)
	return spec, nil
}

// withWholes leaves alone a tolerance that the user has chosen, and by which whole numbers may differ.
func withWholes(options lang.Options, wholes value.Wholeness) lang.Options {
	if options.Tolerance.Relative == lang.DefaultRelTol && options.Tolerance.Absolute < 1 {
		options.Tolerance.Wholes = wholes
	}
	return options
}

// uncalled keeps a run from being accepted while the reference exports code that nothing compares.
func (p *program) uncalled(name string) *lang.Subject {
	at := p.Files[0].Position(p.Line(name), 0, 0)
	if name == "default" {
		name = unnamedExport
	}
	return &lang.Subject{Statement: lang.Statement{Name: name, At: at, Fault: &lang.Problem{
		Reason: "it is a class or holds functions, and only exported functions and constants are compared in " + p.Language().Title,
		Cure:   "have the reference export functions that use it, in its place",
	}}}
}

// offers go by what loading showed, so that no function escapes the check by hiding from the compiler.
func (p *program) offers(loaded value.Value) (offers []offer) {
	for _, o := range loaded.Get("offers").Items {
		offers = append(offers, offer{o.At(0).Text, o.At(1).Text})
	}
	if !p.isBare {
		return offers
	}
	for _, s := range p.Signatures {
		if offers = append(offers, offer{s.Key, s.Key}); s.Key == "default" {
			offers[len(offers)-1].name = cmp.Or(s.Name, unnamedExport)
		}
	}
	return offers
}

func (p *program) signatureOf(key string) *signature {
	if at := slices.IndexFunc(p.Signatures, func(s *signature) bool { return s.Key == key }); at >= 0 {
		return p.Signatures[at]
	}
	return nil
}

func (p *program) subject(o offer, options lang.Options) *lang.Subject {
	s := p.signatureOf(o.key)
	at := p.Files[0].Position(p.Line(o.name), 0, 0)
	faulty := func(reason, cure string, isBare bool) *lang.Subject {
		return &lang.Subject{Statement: lang.Statement{Name: o.name, At: at, Fault: &lang.Problem{Reason: reason, Cure: cure}}, IsBare: isBare}
	}
	if s == nil {
		return faulty("the compiler finds no declared type for "+o.name, p.typeCure("name"), true)
	}
	if i := slices.IndexFunc(p.units, func(u *unit) bool { return p.disk.home(u.path) == s.Path }); i >= 0 {
		at = p.units[i].file.Position(s.Line, 0, 0)
	}
	declared, whole := newDomains(false), newDomains(true)
	var exact, searched []*domain.Domain
	var scopes []string
	for _, each := range s.Overloads {
		if i := slices.IndexFunc(each.Parameters, parameter.isBlocked); i >= 0 {
			blocker := each.Parameters[i].declared.blocker
			reason, cure := p.refusal(&each.Parameters[i], blocker)
			return faulty(reason, cure, blocker.Kind == kindUndeclared)
		}
		exact, searched, scopes = append(exact, declared.arguments(each)), append(searched, whole.arguments(each)), append(scopes, cmp.Or(each.String(), "no arguments"))
	}
	subject := withWholes(options, p.wholeNumbers(o.name)).Oracle(o.name, at, exact[0], strings.Join(scopes, "; or "))
	if subject.Sampled = declared.isSampled; len(exact) > 1 {
		subject.Domain = of(domain.Union, exact...)
	}
	if declared.leftOut != nil {
		subject.Sampled, subject.Gap = true, &lang.Problem{
			Reason: "no values can be generated for " + declared.leftOut.name() + ", so it was checked only without any", Cure: plainDataCure,
		}
	}
	if !declared.hasNumbers { // most code means integers by them, and a long list of doubles is hardly ever all whole
		searched = nil
	}
	// Nor is a list of strings all tokens or commands, without which such code may do nothing of interest.
	if spoken := newDomains(true); declared.hasWords {
		if spoken.words = p.vocabulary(o.name); spoken.words != nil {
			for _, each := range s.Overloads {
				searched = append(searched, spoken.arguments(each))
			}
		}
	}
	// Nor does an object of any keys have the ones that the code reads.
	if keyed := newDomains(false); declared.hasOpenKeys {
		keyed.keys = p.keys(o.name)
		for _, each := range s.Overloads {
			searched = append(searched, keyed.arguments(each))
		}
	}
	if len(searched) > 0 {
		subject.Searched = of(domain.Union, append(searched, exact...)...)
	}
	return subject
}

func (p *program) refusal(of *parameter, t *typeRow) (reason, cure string) {
	switch t.Kind {
	case kindUndeclared:
		return "its parameter " + of.Name + " has no declared type, so there is no domain to search", p.typeCure(of.Name)
	case kindUnknown:
		return fmt.Sprintf("its parameter %s is of a type that cannot be found or generated: %s", of.Name, cmp.Or(t.Text, of.Text)),
			"define or import that type, install the package that has it, or declare plain data"
	default:
		return fmt.Sprintf("no values can be generated for %s, in its parameter %s", t.name(), of.Name), plainDataCure
	}
}

func (p *program) typeCure(parameter string) string {
	if strip.IsTypeScript(p.units[0].path) {
		return "annotate each parameter, as in `" + parameter + ": number`"
	}
	return "give each parameter a JSDoc type, as in `/** @param {number} " + parameter + " */`"
}
