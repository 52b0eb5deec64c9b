package port

import "proofmark/internal/lang"

type candidate struct{ lang.Portable }

func newCandidate(own lang.Portable) *candidate { return &candidate{Portable: own} }

type spec struct {
	lang.Program
	candidate *candidate
}
