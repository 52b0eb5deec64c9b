// Package outline shows JavaScript and TypeScript sources without their bodies, for the author of a candidate.
// It goes by tokens and brackets, and leaves out whatever it does not recognise.
package outline

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"proofmark/internal/lang"
)

const lazyBody = "return undefined"

var docComment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?ms)^/\*\*.*?\*/`) })

// Author returns that of both languages.
func Author() lang.Author {
	return lang.Author{
		Definitions: definitions, Outline: outline, WithoutBodies: withoutBodies, Blank: func(string) string { return "" },
		Sample: "/** @param {boolean} on */\nexport function f(on) {}\n",
	}
}

func definitions(source string) map[string]string {
	found := map[string]string{}
	statements, _ := statementsOf(source)
	for _, s := range statements {
		if s.name != "" {
			found[s.name] += s.text(source) + "\n"
		}
	}
	return found
}

// declared returns none unless it is sure where each ends.
func declared(source string) []statement {
	statements, isBalanced := statementsOf(source)
	return slices.DeleteFunc(statements, func(s statement) bool { return s.name == "" || !isBalanced })
}

func outline(source string) string {
	return show(source, declared(source))
}

// show begins with the types that are declared in comments.
func show(source string, statements []statement) string {
	var parts []string
	for _, s := range statements {
		parts = append(parts, s.shown(source))
	}
	shown := strings.Join(parts, "\n\n")
	typedefs := slices.DeleteFunc(docComment().FindAllString(source, -1), func(comment string) bool {
		return !strings.Contains(comment, "@typedef") || strings.Contains(shown, comment)
	})
	return strings.Join(append(typedefs, shown), "\n\n")
}

func withoutBodies(source string, functions []string) string {
	statements := declared(source)
	if len(statements) == 0 {
		return ""
	}
	for _, s := range slices.Backward(statements) {
		if s.body == 0 || len(lang.Namesakes(s.name, functions)) == 0 {
			continue
		}
		last := s.after(s.body) - 1
		if s.at(s.body) != "{" { // an arrow's expression
			if last = len(s.tokens) - 1; s.at(last) == ";" || s.at(last) == "," {
				last--
			}
		}
		source = source[:s.tokens[s.body].start] + "{\n  throw new Error(\"not written yet\");\n}" + source[s.tokens[max(last, s.body)].end:]
	}
	return source
}

// Brief describes some functions of a reference, with the types that they name.
func Brief(source string, subjects []*lang.Subject) lang.Brief {
	statements, brief := declared(source), lang.Brief{}
	lazy := lang.Lazy{Bodies: map[string]string{}, IsEmpty: true}
	wanted := map[string]bool{}
	var unseen []string
	for i, subject := range subjects {
		wanted[subject.Name], lazy.Bodies[subject.Name] = true, lazyBody
		lazy.Source += fmt.Sprintf("function lazy%d() {}\nexports[%q] = lazy%[1]d;\n", i, subject.Name)
		if !slices.ContainsFunc(statements, func(s statement) bool { return s.name == subject.Name && s.body > 0 }) {
			unseen = append(unseen, fmt.Sprintf("function %s(%s) { ... }", subject.Name, strings.Join(subject.Parameters, ", ")))
			brief.Rules = append(brief.Rules, lang.Rule{Words: subject.Name + " takes", Source: subject.Scope})
		}
	}
	isShown := func(s statement) bool {
		return s.isType && wanted[s.name] || s.body > 0 && slices.ContainsFunc(subjects, func(subject *lang.Subject) bool { return subject.Name == s.name })
	}
	for before := 0; len(wanted) > before; {
		before = len(wanted)
		for _, s := range statements {
			if isShown(s) {
				for _, word := range strings.FieldsFunc(s.shown(source), func(r rune) bool { return !isWordPart(r) }) {
					wanted[word] = true
				}
			}
		}
	}
	shown := show(source, slices.DeleteFunc(statements, func(s statement) bool { return !isShown(s) }))
	brief.Signatures, brief.Lazy = strings.TrimSpace(strings.Join(append([]string{shown}, unseen...), "\n\n")), []lang.Lazy{lazy}
	return brief
}
