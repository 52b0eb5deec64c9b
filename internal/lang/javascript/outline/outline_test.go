package outline

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"proofmark/internal/lang"
)

func subjects(names ...string) (all []*lang.Subject) {
	for _, name := range names {
		all = append(all, &lang.Subject{Statement: lang.Statement{Name: name, Scope: "number"}, Parameters: []string{"x"}})
	}
	return all
}

var references = map[string]string{
	"export function f(x: number): number { return SECRET }":                                      "export function f(x: number): number { ... }",
	"export async function f<T extends {a: 1}>(x: T): Promise<{a: T}>\n{ SECRET }\nlog({SECRET})": "export async function f<T extends {a: 1}>(x: T): Promise<{a: T}> { ... }",
	"export const f = (x: number): {a: 1} | null =>\n  SECRET(y => y)":                            "export const f = (x: number): {a: 1} | null => { ... }",
	"const f = x => x / 2 + /[/}'\"]/.test(`}${ {a: `SECRET`} }`)\nmodule.exports = {f}":          "const f = x => { ... }",
	"g() // SECRET\n/** @param {P} x */\nexports.f = function (x) { SECRET }":                     "/** @param {P} x */\nexports.f = function (x) { ... }",
	"module.exports = {\n  g: SECRET,\n  /** Doc. */\n  f(x) { return SECRET },\n}":               "/** Doc. */\nf(x) { ... }",
	"/** @typedef {{a: 1}} P */\n\nconst k = SECRET\nfunction f(x) { SECRET }":                    "/** @typedef {{a: 1}} P */\n\nfunction f(x) { ... }",
	"type A =\n  | B\n  | 1\ninterface B { b: 2 }\ntype SECRET = 1\nfunction f(x: A) {}":          "type A =\n  | B\n  | 1\n\ninterface B { b: 2 }\n\nfunction f(x: A) { ... }",
	"type A = 1\nSECRET()\nfunction f(x: A) {}":                                                   "type A = 1\n\nfunction f(x: A) { ... }",
	"export const f = (SECRET + 1) * memo(x => SECRET)":                                           "function f(x) { ... }",
	"function f(y) { SECRET } }":                                                                  "function f(x) { ... }",
}

func TestBriefHasSignaturesAndNoBodies(t *testing.T) {
	for source, want := range references {
		if got := Brief(source, subjects("f")).Signatures; got != want {
			t.Errorf("%s\ngot\n%s\nwant\n%s", source, got, want)
		}
		if got := outline(source); strings.Contains(strings.ReplaceAll(got, "type SECRET", ""), "SECRET") {
			t.Errorf("%s\nis outlined as\n%s", source, got)
		}
	}
}

func TestWithoutBodiesTakesASpecsSpelling(t *testing.T) {
	const stub = "{\n  throw new Error(\"not written yet\");\n}"
	got := withoutBodies("const oneOf = x => x + 1;\nfunction keep() { 2 }\nexport function twoOf() { 3 }\n", []string{"one_of", "two_of"})
	if want := "const oneOf = x => " + stub + ";\nfunction keep() { 2 }\nexport function twoOf() " + stub + "\n"; got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestDefinitionsOfABrokenSource(t *testing.T) {
	got := definitions("function f(x {\n  const inner = 1\n}\n\nexport const g = () => 1\n")
	if len(got) != 2 || got["g"] != "export const g = () => 1\n" {
		t.Errorf("got %q", got)
	}
}

func TestAnyTextGivesItsOwnParts(t *testing.T) {
	pieces := strings.Fields("function const f type module.exports exports. = => ( ) { } [ ] < : , ; ` ${ / /* */ // ' \\ async é")
	rapid.Check(t, func(t *rapid.T) {
		source := strings.Join(rapid.SliceOf(rapid.SampledFrom(append(pieces, " ", " ", "\n"))).Draw(t, "pieces"), "")
		for name, text := range definitions(source) {
			if first, _, _ := strings.Cut(text, "\n"); !strings.Contains(source, first) || !strings.Contains(text, name) {
				t.Fatalf("%s is %q", name, text)
			}
		}
		if brief := Brief(source+outline(source)+withoutBodies(source, []string{"f"}), subjects("f")); brief.Signatures == "" {
			t.Fatal("f has no signature")
		}
	})
}
