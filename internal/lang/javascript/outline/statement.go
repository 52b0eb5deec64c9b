package outline

import (
	"slices"
	"strings"
)

var (
	modifiers   = []string{"export", "default", "declare", "abstract", "async"}
	ofTypes     = []string{"interface", "type", "enum"}
	ofVariables = []string{"const", "let", "var"}
	// beforeType are the tokens after which a brace begins a type, and not a body.
	beforeType = []string{":", "|", "&", "<", ",", "=>", "?", "extends", "is", "keyof", "readonly"}
	// carryOn are the tokens that join two lines, at the end of the first or the start of the second.
	carryOn = []string{"=", "=>", "|", "&", "?", ":", ",", ".", "+", "-", "*", "/", "%", "<", "extends", "implements"}
)

// statement is one of the top level, or a member of the object that a CommonJS module exports.
type statement struct {
	tokens []token
	name   string
	isType bool
	body   int // the index of the token that begins a function's body, or 0
}

// statementsOf splits by brackets. If those are not balanced, it goes by the words that are not indented.
func statementsOf(source string) (statements []statement, isBalanced bool) {
	tokens, isBalanced := tokensOf(source)
	for _, part := range split(tokens, func(before, t token) bool {
		if !isBalanced {
			return isWord(t.text) && source[t.start-1] == '\n'
		}
		return t.depth == 0 && (before.text == ";" && before.depth == 0 || before.text == "}" && t.text == "function" ||
			t.beginsLine && isWord(t.text) && !slices.Contains(carryOn, before.text) && !slices.Contains(carryOn, t.text))
	}) {
		statements = append(statements, read(part)...)
	}
	return statements, isBalanced
}

func split(tokens []token, begins func(before, t token) bool) (parts [][]token) {
	start := 0
	for i := 1; i <= len(tokens); i++ {
		if i == len(tokens) || begins(tokens[i-1], tokens[i]) {
			parts, start = append(parts, tokens[start:i]), i
		}
	}
	return parts
}

func (s *statement) at(i int) string {
	if i >= len(s.tokens) {
		return ""
	}
	return s.tokens[i].text
}

// after returns the index past a token, or past all that it opens.
func (s *statement) after(i int) int {
	next := i + 1
	if i < len(s.tokens) && s.tokens[i].opens() {
		for next < len(s.tokens) && s.tokens[next].depth > s.tokens[i].depth {
			next++
		}
		next++
	}
	return min(next, len(s.tokens))
}

// find returns the index of the next token of a text that no further bracket holds, or the end.
func (s *statement) find(i int, text string) int {
	for i < len(s.tokens) && s.at(i) != text {
		i = s.after(i)
	}
	return i
}

func (s *statement) skip(i int, texts ...string) int {
	for slices.Contains(texts, s.at(i)) {
		i++
	}
	return i
}

func read(tokens []token) []statement {
	s := statement{tokens: tokens}
	i := s.skip(0, modifiers...)
	if s.at(i) == "const" && s.at(i+1) == "enum" {
		i++
	}
	exports := s.skip(0, "module", ".")
	switch keyword := s.at(i); {
	case keyword == "function":
		s.name, s.body = s.at(s.skip(i+1, "*")), s.bodyAfter(i)
	case keyword == "class" || slices.Contains(ofTypes, keyword):
		s.name, s.isType = s.at(i+1), keyword != "class" && isWord(s.at(i+1))
	case slices.Contains(ofVariables, keyword):
		s.name, s.body = s.at(i+1), s.bodyOfValue(s.find(i, "=")+1)
	case s.at(exports) == "exports" && s.at(exports+1) == "." && s.at(exports+3) == "=":
		s.name, s.body = s.at(exports+2), s.bodyOfValue(exports+4)
	case s.at(exports) == "exports" && s.at(exports+1) == "=" && s.at(exports+2) == "{":
		return membersOf(tokens[exports+3 : max(s.after(exports+2)-1, exports+3)])
	}
	if !isWord(s.name) {
		s.name = ""
	}
	return []statement{s}
}

// membersOf returns those that are functions.
func membersOf(tokens []token) (members []statement) {
	for _, part := range split(tokens, func(before, t token) bool {
		return before.text == "," && before.depth == tokens[0].depth && t.depth == before.depth
	}) {
		s := statement{tokens: part}
		i := s.skip(0, "async", "*")
		if s.name = s.at(i); s.at(i+1) == ":" {
			s.body = s.bodyOfValue(i + 2)
		} else if s.at(i+1) == "(" {
			s.body = s.bodyAfter(i)
		}
		if s.body > 0 {
			members = append(members, s)
		}
	}
	return members
}

// bodyAfter finds the block that follows the next parameters and their result's type.
func (s *statement) bodyAfter(i int) int {
	for i = s.find(i, "("); i < len(s.tokens); i = s.after(i) {
		if s.at(i) == "{" && !slices.Contains(beforeType, s.at(i-1)) {
			return i
		}
	}
	return 0
}

// bodyOfValue returns 0 unless the expression at an index is a function.
func (s *statement) bodyOfValue(i int) int {
	switch i = s.skip(i, "async"); {
	case s.at(i) == "function":
		return s.bodyAfter(i)
	case s.at(i) == "<":
		i = s.find(i, "(")
	}
	if next := s.after(i); s.at(next) == "=>" || s.at(i) == "(" && s.at(next) == ":" {
		if body := s.find(next, "=>") + 1; body < len(s.tokens) {
			return body
		}
	}
	return 0
}

func (s *statement) text(source string) string {
	return source[s.tokens[0].start:s.tokens[len(s.tokens)-1].end]
}

// shown is a type whole, a function up to its body, and anything else up to its name.
func (s *statement) shown(source string) string {
	text := s.text(source)
	if s.body > 0 {
		text = source[s.tokens[0].start:s.tokens[s.body-1].end] + " { ... }"
	} else if !s.isType {
		name := slices.IndexFunc(s.tokens, func(t token) bool { return t.text == s.name })
		text = source[s.tokens[0].start:s.tokens[max(name, 0)].end] + " ..."
	}
	return strings.TrimSpace(s.tokens[0].doc + "\n" + text)
}
