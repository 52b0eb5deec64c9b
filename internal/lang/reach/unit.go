// Package reach follows a change through the definitions of a project, in no one language's terms. A language cuts both
// sides into units; those that differ are the edits, and each is followed to all that uses it, on either side.
package reach

import (
	"io/fs"
	"os"
	"slices"

	"proofmark/internal/lang"
)

// Request names the two sides of a change. Its paths are from the project's root, with slashes.
type Request struct {
	Old, New string // the folders that hold them
	Changed  []string
	// Skip names the files that hold no subjects and no edits: tests, specs and excluded ones.
	Skip func(file string) bool
	// MayServe names those of them that are the project's code after all if some of that uses them.
	MayServe func(file string) bool
	// IsSpec names those of them that are no part of the program.
	IsSpec func(file string) bool
}

// Unit is one definition on one side, or the code of a file that defines nothing.
type Unit struct {
	lang.Place
	Key    string   // the same on both sides, and unique on each
	Names  []string // by which a Use finds it; several units may share one
	Alias  string   // another name by which callers know it
	SameAs string   // the name of the unit that it only passes on
	Module string
	Sort   lang.Sort

	Digest string // of its meaning
	Source string
	Steps  []Step
	// HeadDepth is 1 where the head of a function is a step, and its body a block within that.
	HeadDepth int
	// Rank, if not 0, is its place among the units of its file whose order matters.
	Rank int

	Uses   []Use
	Writes []string // the names of the variables that it may change
	Texts  []string // its string literals
	Embeds func(file string) bool
	// Peek is, for a variable that may hold a table, source to end its file with: a function named by PeekAt that returns it.
	Peek string

	IsPublic  bool
	IsOffered bool // by a public unit that is another name for it
	Runs      bool // without being called
	IsSetting bool
	Obstacle  string // why it cannot be called as a function

	// What callers rely on: a Signature must stay, none of the Traits may go, and a Value, where known, must be equal.
	Signature, Value string
	Traits           []string
	// Manner is a phrase such as "is async". A change in it may or may not show.
	Manner string

	// Takes and Gives name the types of a function's arguments and results. A type Takes those of its parts.
	Takes, Gives []string
	// Shape is how a type's values are laid out, private parts included.
	Shape      string
	HasPrivate bool
}

// Use is a mention of a name.
type Use struct {
	Name string
	Line int // of the statement that holds it, or 0 if no call runs that
}

// Step is a statement, without those inside it.
type Step struct {
	Line   int
	Digest string
	Block  string // one letter for each block around it
	Nature Nature
	Writes []string // the names of the variables that it may change
}

// Nature says how much a comparison sees of a step.
type Nature uint8

// The natures.
const (
	Plain      Nature = iota
	OnlyRaises        // it only fails
	Outside           // it prints, or reads the environment or the clock
)

// Side is what a language found in one tree.
type Side struct {
	Units  []*Unit
	Broken map[string]lang.Problem // the files that do not parse
	// Modules names the files that can be loaded, and Sources are all those that were read.
	Modules map[string]string
	Sources map[string]bool
}

// NewSide returns one with nothing in it.
func NewSide() *Side {
	return &Side{Broken: map[string]lang.Problem{}, Modules: map[string]string{}, Sources: map[string]bool{}}
}

// Files lists those of a tree that meet a test.
func Files(tree string, meets func(file string) bool) (files []string) {
	_ = fs.WalkDir(os.DirFS(tree), ".", func(file string, entry fs.DirEntry, err error) error { // it is our own copy
		if err == nil && !entry.IsDir() && meets(file) {
			files = append(files, file)
		}
		return nil
	})
	slices.Sort(files)
	return files
}

// Read returns a file of a tree. A link that leads out of the tree is not followed.
func Read(tree, file string) (content string, exists bool) {
	root, err := os.OpenRoot(tree)
	if err != nil {
		return "", false
	}
	defer root.Close()
	data, err := root.ReadFile(file)
	return string(data), err == nil
}
