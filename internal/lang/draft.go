package lang

// Draft is one file of a Candidate, as it is or after some edits.
type Draft interface {
	// File is the Path of its source.
	File() string
	// Tracer is the request for a batch whose outcomes have, as Reached, the lines of this file that each call ran.
	Tracer() Request
	// Edits returns the small changes that might mend some lines, which come the most suspicious first.
	Edits(lines []int) ([]Tweak, error)
	// Compile returns the program with each edit, or nil where that leaves no valid one. The zero Tweak changes nothing.
	Compile(edits []Tweak) ([]Variant, error)
	// With returns the draft after an edit, or nil if that cannot be written without touching other bytes.
	With(edit Tweak) (Draft, error)
	// Content is the file's bytes.
	Content() string
}

// Tweak is one edit of a Draft.
type Tweak struct {
	Kind string
	// Rarity runs from 1, for the commonest slips, to about 6.
	Rarity float64
	// Line is where the change begins, and Suspect the line whose doing it alters.
	Line, Suspect int

	// Only the Draft reads these.
	Part, Start, End int
	Replacement      string
}
