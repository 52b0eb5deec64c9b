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
