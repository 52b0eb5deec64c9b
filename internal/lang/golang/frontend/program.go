// Package frontend translates Go to the IR, exactly or not at all, and says which functions are pure.
package frontend

import (
	"proofmark/internal/core/ir"
	"proofmark/internal/lang"
)

// Source is one file of a package.
type Source struct {
	Path string // as reports name it
	Text string
}

// Assumptions are what every proof about Go rests on.
var Assumptions = []string{"arguments share no parts, and no slice has room past its length", "int and uint have 64 bits"}

// ModelAssumptions are added for a proof by the solver.
var ModelAssumptions = []string{"there is enough time, and memory for every slice", "a megabyte of the goroutine's stack is free, and the oracle's stack has no limit"}

// Translate reads all the files that are compiled into one package. goVersion is its language version, as "1.22" or "go1.22".
func Translate(files []Source, goVersion string) (lang.Translation, error) {
	return nil, &ir.Unsupported{Construct: "Go code"}
}
