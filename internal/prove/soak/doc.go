// Package soak keeps the prover honest. Its tests write random Python and Go programs and require a real run,
// the IR's evaluator and the encoding for Z3 to agree on what each does. `make soak` runs them at length.
package soak
