// Package golang builds and runs Go candidates and references.
package golang

import (
	"proofmark/internal/lang"
	"proofmark/internal/lang/golang/frontend"
)

// The classes of exception that a worker reports.
const (
	classError = "error"
	classPanic = "panic"
)

// A map of two keys changes its order in about one run of eight, which this many runs miss once in 3,000 times.
const confirmations = 60

var language = lang.Language{
	Name: "go", Title: "Go", Extensions: []string{".go"}, Family: "go", Confirmations: confirmations, Recalls: true,
	Mapping:     lang.Mapping{BytesAreIntegers: true, MapsAreSets: true},
	Assumptions: frontend.Assumptions, ModelAssumptions: frontend.ModelAssumptions,
	Words: lang.Words{
		Comment: "//", Unparsable: "does not compile", Unloadable: "dies as it is initialised", Raise: "fail",
		Verbs:        []lang.Verb{{Class: classError, Present: "returns an error", Past: "returned an error"}, {Class: classPanic, Present: "panics", Past: "panicked"}},
		Declarations: "declared types", Declare: "declare its types",
		LackCure:     "define it, or give the reference's function a lower-case name if it is not to be checked",
		SlowLoadCure: "move slow work out of init and of variables' initialisers, or raise --budget",
		WaverCure:    "make it depend on its arguments alone, and sort what it takes from a map, whose order varies",
		NoClaimCure:  "export a function from it",
	},
}

// Open leads back to the language, so it cannot be in the literal.
func init() { language.Open = open }

// Language describes Go.
func Language() *lang.Language { return &language }
