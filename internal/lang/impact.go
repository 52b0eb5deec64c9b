package lang

import (
	"maps"

	"proofmark/internal/core/value"
)

// Impact is what a change to a project can do to its callers. All paths in it are from the project's root, with slashes.
type Impact struct {
	Edits    []*Edit
	Subjects []*Affected // the changed ones first, then their callers, the nearest first
	// Names are those of all the top-level definitions that reach an edit, private ones too.
	Names []string
	// Broken are files that no longer parse, or are new and do not.
	Broken []Problem
	// Reworded are changed files whose meaning is the same: only comments, docstrings or layout differ.
	Reworded []string
	// Unexplained are the other changed files that hold no edit: data that no definition names, and empty modules.
	Unexplained []string
	// Modules names the changed files that can be imported from the new side. Any change may break an import.
	Modules map[string]string
	// Roots are the folders from which the project's modules are imported, in order.
	Roots []string

	// Mended are the changed files that did not parse at BASE. Python leaves it empty.
	Mended []string
	// Helpers are the edited private functions that can be compared by themselves. Callers may never meet a difference in one.
	Helpers []*Affected
	// Tables are the variables that may hold entries by key, and whose first value an edit may alter. Python leaves it empty.
	Tables []*Table
	// Reached are the files, tests among them, that hold something which an edit can reach. Python leaves it empty.
	Reached []string
}

// Join adds what the change does in another language.
func (i *Impact) Join(other *Impact) {
	i.Edits, i.Subjects, i.Helpers = append(i.Edits, other.Edits...), append(i.Subjects, other.Subjects...), append(i.Helpers, other.Helpers...)
	i.Names, i.Mended, i.Tables = append(i.Names, other.Names...), append(i.Mended, other.Mended...), append(i.Tables, other.Tables...)
	i.Broken, i.Reworded = append(i.Broken, other.Broken...), append(i.Reworded, other.Reworded...)
	maps.Copy(i.Modules, other.Modules)
}

// Place is where something is defined.
type Place struct {
	File string
	Name string // qualified within its file; empty for code that defines nothing
	Line int
}

// Line is one line of a file.
type Line struct {
	File   string
	Number int
}

// Edit is a function, method, constant, import or other statement that was changed, added or removed.
type Edit struct {
	Old, New *Place // nil on the side that lacks it
	// Lines are the statements of the new code that a call must run to have met the edit, each by its first line.
	// A constant or an import is met where a function reads it.
	Lines []Line
	// Minor are those of them that only raise, or that were moved. Outside are those that print, or read the
	// environment or the clock, of which a comparison sees nothing.
	Minor, Outside []Line
	// OldSource and NewSource are the whole top-level statements that hold it.
	OldSource, NewSource string
	// Texts and Numbers are the literals with which it fills variables as the program starts. No function that reads those shows them.
	Texts   []string
	Numbers []int64
	// Keys are those of the entries that it was seen to alter in a Table.
	Keys []value.Value
	// Data is a changed file that the definition names, if that is what the edit consists of.
	Data string
	// MayRun says that code which no caller asks for reaches it, such as a script's.
	MayRun bool
	// IsSetting says that it changes how the code is built, or with which packages. Only tests can judge that.
	IsSetting bool
}

// Table is a variable that both sides have, perhaps under another name.
type Table struct {
	Name  string
	Edits []*Edit // that may alter it
	// Peek is a function that returns it, once OldPeek and NewPeek are added to its files.
	Peek             *Affected
	OldPeek, NewPeek string
	Readers          []*Affected // the subjects that reach it
	// IsAlone says that they reach no edit by another way, which could make up for a difference in it.
	IsAlone bool
}

// Sort says what a public name stands for.
type Sort string

// The sorts.
const (
	Function Sort = "function"
	Class    Sort = "class"
	Constant Sort = "constant"
)

// Affected is a public name whose behaviour some edits can reach, or that is new or gone.
type Affected struct {
	Module, Name string // as a caller imports it
	Sort         Sort
	Old, New     *Place // of its definition; nil on the side where that import fails
	Edits        []*Edit
	// IsEdited says that it is changed itself, or reaches an edit by way of private names alone.
	IsEdited bool
	Own      []*Edit // those edits
	// Members has, for a class, the edits that each of its public members can reach. Inherited and special ones count.
	Members map[string][]*Edit
	// Sharers are, for an edited function, the public functions with which it shares variables that one of them changes.
	Sharers []string
	// Remembers says that the new version of a function may keep its results.
	Remembers bool
	// Uses has the other affected names that lie between it and its edits.
	Uses []*Affected
	// Files hold its definition, its edits and what lies between, on either side.
	Files []string

	// Difference is what its declarations alone show to have changed for callers, and Doubt what they suggest.
	Difference, Doubt string
	// Import is the statement that gets it, and ImportFailure what that does once it is gone, if the language has such.
	Import, ImportFailure string
	// Obstacle says why it cannot be called as a function, if it cannot.
	Obstacle string
	// IsSame says that its declarations show it to be as it was, as those of a constant can.
	IsSame bool
	// TakesPrivate says that its arguments have private parts, so that a generated one may be such as no caller can make.
	TakesPrivate bool
}
