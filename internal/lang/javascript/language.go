// Package javascript runs JavaScript and TypeScript candidates and references on Node.
package javascript

import "proofmark/internal/lang"

var (
	javaScript = describe("javascript", "JavaScript", ".js", ".mjs", ".cjs")
	typeScript = describe("typescript", "TypeScript", ".ts", ".mts", ".cts")
)

func describe(name, title string, extensions ...string) *lang.Language {
	return &lang.Language{
		Name: name, Title: title, Extensions: extensions, Family: "javascript", Open: open, Confirmations: 1, Recalls: true,
		Accidents: []string{"builtins.TypeError", "builtins.ReferenceError"},
		Mapping:   lang.Mapping{FloatsAreNumbers: true, ObjectsAreMaps: true},
		Words: lang.Words{
			Comment: "//", Unparsable: "does not parse", Unloadable: "dies on import", Raise: "throw", Verbs: []lang.Verb{{Present: "throws", Past: "threw"}},
			Declarations: "declared types", Declare: "give its parameters types, in JSDoc or TypeScript",
			LackCure:     "define and export it, or export from the reference only the functions that are to be checked",
			SlowLoadCure: "move slow work out of the module's top level, or raise --budget",
			NoClaimCure:  "export a function from it",
		},
	}
}

// Language describes JavaScript.
func Language() *lang.Language { return javaScript }

// TypeScript describes TypeScript.
func TypeScript() *lang.Language { return typeScript }
