package languages

import (
	"context"
	"slices"

	"proofmark/internal/lang"
	"proofmark/internal/lang/golang/gotest"
	goimpact "proofmark/internal/lang/golang/impact"
	jsimpact "proofmark/internal/lang/javascript/impact"
	"proofmark/internal/lang/javascript/npmtest"
	"proofmark/internal/lang/reach"
	"proofmark/internal/lang/testrun"
)

// Family is what judging a change needs of languages whose files import each other. Python, whose every step needs
// its interpreter, is not among them. Files are named from the project's root, with slashes.
type Family struct {
	Title    string
	Manifest string // the name of the file that makes a folder a project of its own
	// IsBuilt says that running its suite also shows whether the code compiles, so that is worth doing with no tests.
	IsBuilt bool
	// ImportsFolders says that a definition is known by its folder and not its file, and ImportsTests that code can import a file of tests.
	ImportsFolders, ImportsTests bool

	IsSource, IsSetting, IsTest func(file string) bool

	Analyse func(ctx context.Context, request reach.Request) (*lang.Impact, error)
	Suite   func(ctx context.Context, site testrun.Site) testrun.Suite
}

var families = []*Family{
	{
		Title: "Go", Manifest: "go.mod", IsBuilt: true, ImportsFolders: true,
		IsSource: goimpact.IsSource, IsSetting: goimpact.IsSetting, IsTest: goimpact.IsTest,
		Analyse: goimpact.Analyse, Suite: gotest.New,
	},
	{
		Title: "JavaScript", Manifest: "package.json", ImportsTests: true,
		IsSource: jsimpact.IsSource, IsSetting: jsimpact.IsSetting, IsTest: npmtest.IsTestFile,
		Analyse: jsimpact.Analyse, Suite: npmtest.New,
	},
}

// Families returns all of them.
func Families() []*Family { return families }

// Owns reports whether a file is one of its sources or settings.
func (f *Family) Owns(file string) bool { return f.IsSource(file) || f.IsSetting(file) }

// FamilyOf returns the one that owns a file, or nil.
func FamilyOf(file string) *Family {
	if at := slices.IndexFunc(families, func(f *Family) bool { return f.Owns(file) }); at >= 0 {
		return families[at]
	}
	return nil
}
