// Package skim reads a source without a toolchain, to tell what it is meant as: a spec, or code to be judged.
package skim

import (
	"regexp"
	"slices"
	"strings"

	"proofmark/internal/lang"
)

// Marker is a line by which a file says that it is a reference.
const Marker = "// proofmark: reference"

var marker = regexp.MustCompile(`(?m)^[ \t]*//[ \t]*proofmark:[ \t]*reference\b`)

// Outline is what shows of a Go, JavaScript or TypeScript file at a glance.
type Outline struct {
	// Functions are those that it both defines and exports, each in a spelling that two files share only on purpose.
	Functions []string
	// IsMarked says that it has the Marker, and IsApart that it is a library which no build includes.
	IsMarked, IsApart bool
}

var readers = map[string]func(source string) Outline{"go": ofGo, "javascript": ofJavaScript}

// Of takes a source that need not parse.
func Of(language *lang.Language, source string) Outline {
	var o Outline
	if read := readers[language.Family]; read != nil {
		source = strings.TrimPrefix(source, "\uFEFF")
		o = read(source)
		o.IsMarked = marker.MatchString(source)
	}
	return o
}

// IsReferenceFor tells a reference from a test, which exports nothing, and from ordinary code, which does not export
// its neighbour's functions a second time.
func (o Outline) IsReferenceFor(file Outline) bool {
	return o.IsMarked || o.IsApart || o.Repeats(file)
}

// Repeats reports whether two files export a function of the same name.
func (o Outline) Repeats(file Outline) bool {
	return slices.ContainsFunc(o.Functions, func(name string) bool { return slices.Contains(file.Functions, name) })
}

var (
	pythonLine = regexp.MustCompile(`^(#([^!]|$)|#!.*python|[rR]?("""|''')|@\w|(async +)?def +\pL|(async +)?def +_|from +[\w.]+ +import\b|class +\w+ *[:(]|import +\w[\w., ]*(#.*)?$)`)
	otherLine  = regexp.MustCompile(`^(/[/*]|["']use strict|import\b|(package|func|export|function|async +function|const|let|var|interface|enum|class)[ *{]|(module\.)?exports\b)`)
)

// IsPython goes by the first line that only Python, or only one of the other languages, could have.
func IsPython(source string) bool {
	for line := range strings.Lines(strings.TrimPrefix(source, "\uFEFF")) {
		line = strings.TrimSpace(line)
		if pythonLine.MatchString(line) {
			return true
		}
		if otherLine.MatchString(line) {
			return false
		}
	}
	return false
}
