package verdict

// The kinds of claim about a Lean repository.
const (
	KindTheorem    Kind = "theorem"    // a statement of the base is proved
	KindDefinition Kind = "definition" // a hole in a definition is filled
	KindIntegrity  Kind = "integrity"  // a gate: the claim's name says which
)

// Kernel is the method of a claim that Lean's kernel checked.
const Kernel Method = "kernel"

// Lean is what a report adds for a Lean repository.
type Lean struct {
	Version string `json:"version"`          // of the Lean that really ran
	Pinned  string `json:"pinned,omitempty"` // what the base asks for, if that differs
	Mode    string `json:"mode"`             // "proof" or "codeproof"
	Format  string `json:"format"`           // "lake" or "vero"
	LeanCounts
	Modules []LeanModule `json:"modules"`
	Lemmas  []LeanLemma  `json:"lemmas"`
	// ProofLines counts the lines of the closed theorems and of the lemmas, without blanks and comments.
	ProofLines int `json:"proof_lines"`
	// SharedLines are those in lemmas on which two or more obligations rest.
	SharedLines int      `json:"shared_lines"`
	SharedShare float64  `json:"shared_share"`
	Filled      []string `json:"filled"` // the definitions that were holes and no longer are
	// Dependencies are the packages that came, built, from the base. They are not among the sources.
	Dependencies []string `json:"dependencies,omitempty"`
	// Prover is set by `lean prove`.
	Prover *LeanProver `json:"prover,omitempty"`
}

// LeanProver is what a prover says of its own run. Nothing in it is evidence.
type LeanProver struct {
	Out     string `json:"out"`     // the folder, as the user named it
	Resumed bool   `json:"resumed"` // an earlier run made it
	// SettledBefore counts the obligations that were settled when the run began.
	SettledBefore int      `json:"settled_before"`
	Open          []string `json:"open"` // the obligations that are not settled, and the definitions that are not filled
	// Swapped are the definitions whose first filling gave way to another. Nothing is proved of how fast either is.
	Swapped  []string      `json:"swapped"`
	Suspects []LeanSuspect `json:"suspects"`
}

// LeanSuspect is an open obligation, with small values on which it evaluated to false.
type LeanSuspect struct {
	Obligation string `json:"obligation"`
	Values     string `json:"values"`
}

// LeanCounts measure progress.
type LeanCounts struct {
	Obligations int `json:"obligations"`
	Closed      int `json:"closed"`
	// Settled counts also the specs that were shown to be false or unsatisfiable.
	Settled int `json:"settled"`
}

// LeanModule is the progress in one module that has obligations.
type LeanModule struct {
	Name string `json:"name"`
	File string `json:"file"`
	LeanCounts
}

// LeanLemma is a theorem that the submission added.
type LeanLemma struct {
	Name   string   `json:"name"`
	Module string   `json:"module"`
	File   string   `json:"file"`
	Line   int      `json:"line"`
	Lines  int      `json:"lines"`
	UsedBy []string `json:"used_by"` // the obligations and lemmas that cite it
	// Obligations are the settled ones that rest on it, directly or not, and Reuse is their number.
	Obligations []string `json:"obligations"`
	Reuse       int      `json:"reuse"`
}
