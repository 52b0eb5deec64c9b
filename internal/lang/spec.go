package lang

import (
	"errors"
	"slices"

	"proofmark/internal/core/domain"
	"proofmark/internal/core/value"
	"proofmark/internal/core/verdict"
)

// Spec is what a spec's worker found in it.
type Spec struct {
	Subjects []*Subject
	Laws     []*Law
	Classes  value.Value // for the candidate's load request

	IsReference bool     // every public function of it is an oracle
	Notes       []string // on what it has that is not checked
	Mismatches  []*Mismatch
}

// Mismatch is a name that a reference exports, and that the candidate's declarations alone show to be wrong. The Problem is At the candidate's.
type Mismatch struct {
	Name   string
	SpecAt *verdict.Position
	Problem
}

// Statement is what subjects and laws have in common: a claim over a domain of arguments.
type Statement struct {
	Name   string
	At     *verdict.Position
	Fault  *Problem // if set, nothing else is
	Domain *domain.Domain
	Scope  string
	// Sampled says that Domain is only part of what is declared, as lists are of sequences.
	Sampled bool
	// Gap, if set, is what Domain lacks that the function may well depend on. A search can then refuse, and not verify.
	Gap *Problem
	// Searched, if set, is Domain together with the recipes by which the spec proposes whole calls within it.
	Searched *domain.Domain
}

// Subject is all that a spec says of one function.
type Subject struct {
	Statement
	Parameters  []string       // in order, and then any *args
	Result      *domain.Domain // as it is declared, if a port asked
	Narrowed    string         // what a port's types leave of the domain, for the end of its scope
	Defaults    value.Value    // a dict, by parameter
	HasRest     bool           // the last parameter takes all further positional arguments
	Positional  int            // parameters that may be passed by position
	HasKeywords bool           // a parameter after that takes all further keywords
	// IsSequence says that its one argument is a value.Script. Observed is the class, if any, whose instances that makes calls on.
	IsSequence     bool
	Observed       string
	Unused         map[string]string // why each of that class's other members cannot be called
	Seeds          []value.Encoded   // the arguments of real calls
	HasOracle      bool
	IsConstant     bool // its oracle never looks at its arguments
	IsOptional     bool // a candidate may lack it, which a note then says
	IsBare         bool // it has parameters and no annotations
	Async, Yields  bool
	Watch          bool // the arguments matter after the call
	Partial        bool
	IgnoreMutation bool
	Tolerance      value.Tolerance

	Requires, Ensures, Raises []Predicate
	Examples                  []Example
}

// Predicate is a requires, an ensures or a raises.
type Predicate struct {
	Name, Text string
	At         *verdict.Position
	TakesAfter bool
	Picks      []int    // for each of its parameters, which it gets of the subject's, then the result, then `after`
	Keywords   []string // the names of its parameters, if they cannot be passed by position
	Class      string   // of a raises
}

// Example is one call with its outcome.
type Example struct {
	Arguments, Returns value.Encoded
	Raises             string
	At                 *verdict.Position
}

// Law is a property of several calls.
type Law struct {
	Statement
	Functions []string
	Text      string
	Async     bool
}

// DecodeSpec reads a spec worker's reply to its load request.
func DecodeSpec(loaded value.Value, program Program) (*Spec, error) {
	spec := &Spec{Classes: loaded.Get("classes"), IsReference: loaded.Get("reference").True()}
	var failed error
	for _, v := range loaded.Get("subjects").Items {
		statement, err := decodeStatement(v, program)
		failed = errors.Join(failed, err)
		subject := &Subject{
			Statement: statement, HasOracle: v.Get("oracle").True(), Async: v.Get("async").True(), Yields: v.Get("yields").True(),
			Parameters: v.Get("parameters").Texts(), Defaults: v.Get("defaults"), HasRest: v.Get("rest").True(), Positional: v.Get("positional").Int.Int(),
			IsConstant: v.Get("constant").True(), IsBare: v.Get("bare").True(),
			Watch: v.Get("watch").True(), Partial: v.Get("partial").True(), IgnoreMutation: v.Get("ignore_mutation").True(),
			Tolerance: value.Tolerance{Relative: v.Get("rel_tol").Float(), Absolute: v.Get("abs_tol").Float()},
			Requires:  decodePredicates(v.Get("requires"), program),
			Ensures:   decodePredicates(v.Get("ensures"), program),
			Raises:    decodePredicates(v.Get("raises"), program),
		}
		if results, err := domain.Decode(v.Get("result")); err == nil && len(results) > 0 {
			subject.Result = results[0]
		}
		subject.HasKeywords, subject.Unused = v.Get("keywords").True(), map[string]string{}
		subject.IsSequence, subject.Observed = v.Get("sequence").Kind == value.Str, v.Get("sequence").Text
		for entry := range slices.Chunk(v.Get("unused").Items, 2) {
			subject.Unused[entry[0].Text] = entry[len(entry)-1].Text
		}
		for _, seed := range v.Get("seeds").Items {
			subject.Seeds = append(subject.Seeds, value.Encoded(seed.Text))
		}
		for _, example := range v.Get("examples").Items {
			subject.Examples = append(subject.Examples, Example{
				Arguments: value.Encoded(example.Get("arguments").Text), Returns: value.Encoded(example.Get("returns").Text),
				Raises: example.Get("raises").Text, At: program.Position(example.Get("at")),
			})
		}
		spec.Subjects = append(spec.Subjects, subject)
	}
	for _, v := range loaded.Get("laws").Items {
		statement, err := decodeStatement(v, program)
		failed = errors.Join(failed, err)
		spec.Laws = append(spec.Laws, &Law{Statement: statement, Functions: v.Get("functions").Texts(), Text: v.Get("text").Text, Async: v.Get("async").True()})
	}
	return spec, failed
}

func decodeStatement(v value.Value, program Program) (Statement, error) {
	statement := Statement{Name: v.Get("name").Text, At: program.Position(v.Get("at")), Scope: v.Get("scope").Text, Sampled: v.Get("sampled").True()}
	if fault := v.Get("fault"); fault.Kind == value.Dict {
		statement.Fault = &Problem{Reason: fault.Get("reason").Text, Cure: fault.Get("cure").Text, At: program.Position(fault.Get("at"))}
		return statement, nil
	}
	domains, err := domain.Decode(v.Get("domain"))
	if err != nil {
		return statement, err
	}
	if len(domains) == 0 || !isOfArguments(domains[0]) {
		return statement, errors.New("a statement has no domain of arguments")
	}
	statement.Domain = domains[0]
	if domains, err = domain.Decode(v.Get("searched")); len(domains) > 0 {
		statement.Searched = domains[0]
	}
	return statement, err
}

func isOfArguments(d *domain.Domain) bool {
	return d.Form == domain.Arguments ||
		d.Form == domain.Union && !slices.ContainsFunc(d.Parts, func(part *domain.Domain) bool { return part.Form != domain.Arguments })
}

func decodePredicates(list value.Value, program Program) []Predicate {
	var predicates []Predicate
	for _, v := range list.Items {
		var picks []int
		for _, pick := range v.Get("picks").Items {
			picks = append(picks, pick.Int.Int())
		}
		predicates = append(predicates, Predicate{
			Picks: picks, Keywords: v.Get("keywords").Texts(),
			Name: v.Get("name").Text, Text: v.Get("text").Text, At: program.Position(v.Get("at")),
			TakesAfter: v.Get("after").True(), Class: v.Get("class").Text,
		})
	}
	return predicates
}
