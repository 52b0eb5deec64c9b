package skim_test

import (
	"strings"
	"testing"

	"proofmark/internal/lang/languages"
	"proofmark/internal/lang/skim"
)

func TestFunctions(t *testing.T) {
	for _, c := range []struct{ language, source, want string }{
		{"go", "package p\nfunc Sum() {}\nfunc sum() {}\nfunc (T) Method() {}\nfunc Broken( {", "Sum Broken"},
		{"go", "not Go at all", ""},
		{"js", "export function add_up(a) {}\nexport async function b() {}\nfunction hidden() {}", "addup b"},
		{"js", "export const a = (x) => x, limit = 3;\nexport const b = async x => x;\nexport const c = 4;", "a b"},
		{"js", "function a() {}\nconst b = function () {};\nconst n = 1;\nmodule.exports = { a, b, n };", "a b"},
		{"js", "module.exports = {\n  a(x) { return inner(x); },\n  b: (x) => x,\n};\nfunction inner() {}", "a b"},
		{"js", "exports.a = function (x) {};\nmodule.exports.b = (x) => x;", "a b"},
		{"js", "function a() {}\nmodule.exports = a;", "a"},
		{"js", "const { a } = require('./other');\nmodule.exports = { a };", ""},
		{"js", "// export function a() {}\nconst s = 'export function b() {}';", ""},
		{"js", "const { a } = require('./a');\ndescribe('a', function () { it('adds', () => {}); });", ""},
		{"ts", "export const a: (x: number) => number = (x) => x;\nexport default function b<T>(x: T): T {}", "a b"},
		{"ts", "function a(x: number): number {}\nexport { a };\nexport interface Shape { area(): number }", "a"},
	} {
		if got := strings.Join(skim.Of(languages.Named(c.language), c.source).Functions, " "); got != c.want {
			t.Errorf("%q exports %q, want %q", c.source, got, c.want)
		}
	}
}

func TestIsPython(t *testing.T) {
	for source, want := range map[string]bool{
		"def f(x: int) -> int:\n    return x":                     true,
		"\uFEFF\"\"\"\nexport function f\n\"\"\"\ndef f(): ...":   true,
		"import math, re  # it's needed\n":                        true,
		"LIMIT = 3\n\nfrom proofmark import spec":                 true,
		"type Grid = list[int]\nclass Point:\n":                   true,
		"/*\ndef f(x):\n*/\nexport function f(x: number) {}":      false,
		"#!/usr/bin/env node\nconst f = 1":                        false,
		"import { g } from 'g'\n":                                 false,
		"import g from \"g\"\n":                                   false,
		"type Grid = number[]\nclass Point {\n  #x = 1\n":         false,
		"package p\n\nconst doc = `\ndef f(x):\n`\nfunc F() {}\n": false,
	} {
		if got := skim.IsPython(source); got != want {
			t.Errorf("IsPython(%q) = %t", source, got)
		}
	}
}

func FuzzOf(f *testing.F) {
	f.Add("//go:build ignore\npackage p\nfunc F() {}")
	f.Add("module.exports = { a() { {")
	f.Fuzz(func(t *testing.T, source string) {
		for _, language := range languages.All() {
			if o := skim.Of(language, source); len(o.Functions) > 0 && !o.IsReferenceFor(o) {
				t.Errorf("as %s it is no reference for itself", language.Title)
			}
		}
	})
}
