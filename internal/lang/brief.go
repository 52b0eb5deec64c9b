package lang

// Brief is what the author of a candidate may know of its spec: all but how the oracles work.
type Brief struct {
	Signatures  string // as source, with the types that they need
	Rules       []Rule
	Definitions string // that the rules mention
	// Lazy are candidates that shirk their work in the usual ways.
	Lazy []Lazy
}

// Rule is one requirement: some words, and the source that completes them.
type Rule struct{ Words, Source string }

// Lazy is a whole candidate. Bodies has what each of its functions does, as source.
type Lazy struct {
	Source string
	Bodies map[string]string
	// IsEmpty says that its functions do nothing at all.
	IsEmpty bool
}

// Author works on the text of a language's files for whoever writes a candidate. It runs nothing, and judges nothing.
// Python's parser runs in a worker, so its Author has only Definitions.
type Author struct {
	// Definitions returns the text of each top-level declaration by name, even of a source that does not parse.
	Definitions func(source string) map[string]string
	// Outline returns a source's types, and its functions without their bodies.
	Outline func(source string) string
	// WithoutBodies empties some functions, which are named as a spec might. It returns "" if it cannot.
	WithoutBodies func(source string, functions []string) string
	// Blank returns a file that defines nothing, and can stand beside or in place of one with a source, which may be empty.
	Blank func(source string) string
	// Sample is a least source with a typed function, which takes all of the toolchain to read.
	Sample string
}
