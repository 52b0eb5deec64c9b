package skim

import (
	"regexp"

	"proofmark/internal/lang"
)

const (
	name = `([\pL_$][\pL\pN_$]*)`
	// function is how the expression of one starts.
	function = `\s*(?:async\b\s*)?(?:function\b|[(<]|[\pL_$][\pL\pN_$]*\s*=>)`
)

var (
	commentOrString = regexp.MustCompile(`(?s)//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'`)
	definition      = regexp.MustCompile(`\bfunction\b[\s*]*` + name + `|` + name + `\s*(?::[^\n;]*?)?=` + function + `|` + name + `\s*:` + function +
		`|[{,]\s*(?:async\s+)?` + name + `\s*\([^()]*\)\s*\{`)
	singleExport = regexp.MustCompile(`\b(?:export\s+(?:default\s+)?|exports?\s*=\s*)(?:async\s+)?(?:function\b[\s*]*|(?:const|let|var)\s+)?` + name + `|\bexports\.` + name + `\s*=`)
	exportList   = regexp.MustCompile(`\bexports?\s*=?\s*\{`)
	listed       = regexp.MustCompile(name + `|[{}]`)
)

func ofJavaScript(source string) (o Outline) {
	source = commentOrString.ReplaceAllString(source, " ")
	isDefined := map[string]bool{}
	for _, defined := range captured(definition, source) {
		isDefined[defined] = true
	}
	exported := captured(singleExport, source)
	for rest := source; ; {
		at := exportList.FindStringIndex(rest)
		if at == nil {
			break
		}
		var names []string
		names, rest = membersOf(rest[at[1]:])
		exported = append(exported, names...)
	}
	for _, each := range exported {
		if isDefined[each] {
			o.Functions, isDefined[each] = append(o.Functions, lang.Folded(each)), false
		}
	}
	return o
}

// membersOf returns the names before the brace that closes an object, less those in inner braces, and what follows it.
func membersOf(text string) (names []string, rest string) {
	for depth := 1; depth > 0; {
		at := listed.FindStringIndex(text)
		if at == nil {
			return names, ""
		}
		switch word := text[at[0]:at[1]]; {
		case word == "{":
			depth++
		case word == "}":
			depth--
		case depth == 1 && word != "function" && word != "async":
			names = append(names, word)
		}
		text = text[at[1]:]
	}
	return names, text
}

func captured(pattern *regexp.Regexp, text string) (names []string) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		for _, group := range match[1:] {
			if group != "" {
				names = append(names, group)
			}
		}
	}
	return names
}
