package prover

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"proofmark/internal/lean"
)

// This file reads Lean only roughly. A mistake here costs a poorer prompt or a refused piece, and never a verdict.

// A command is one top-level part of a source.
type command struct {
	keyword string
	names   []string // as they are written; a mutual block has several
	text    string   // with its doc comment, attributes and `open … in`
	line    int      // of the text's start
	// Where the keyword starts and the name ends, in the text.
	keywordAt, nameEnd int
	members            []command // of a mutual block
}

var commandPattern = sync.OnceValue(func() *regexp.Regexp {
	const (
		prefixes  = `(?:(?:open|set_option|omit|include|unseal)\b[^\n]*?\bin\s+)*`
		modifiers = `(?:@\[[^\]]*\]\s*|(?:private|protected|public|meta|noncomputable|nonrec|partial|unsafe|scoped|local)\s+)*`
		anywhere  = `theorem|lemma|def|abbrev|instance|opaque|axiom|structure|inductive|class|example|mutual|namespace|section|end|variable`
		// Some of these are tactics too, so they count only in the first column.
		atMargin = `open|set_option|import|universe|attribute|notation|infix[lr]?|prefix|postfix|macro|macro_rules|syntax|elab|run_cmd|#\w+`
	)
	return regexp.MustCompile(`(?m)^(?:` + prefixes + `[ \t]*` + modifiers + `(` + anywhere + `)|(?:local |scoped )?(` + atMargin + `))(?:[ \t]+([^\s:({\[⦃]*)|$)`)
})

// commandsOf leaves out whatever comes before the first command, and the comments between two.
func commandsOf(source string) (commands []command) {
	code := lean.WithoutComments(source)
	matches := commandPattern().FindAllStringSubmatchIndex(code, -1)
	lastEnd, line, counted := 0, 1, 0
	for i, m := range matches {
		next := len(code)
		if i+1 < len(matches) {
			next = matches[i+1][0]
		}
		start, end := m[0], len(strings.TrimRight(code[:next], " \t\r\n"))
		if doc := strings.LastIndex(source[lastEnd:start], "/--"); doc >= 0 && strings.TrimSpace(code[lastEnd+doc:start]) == "" {
			start = lastEnd + doc
		}
		line, counted = line+strings.Count(source[counted:start], "\n"), start
		from, to := max(m[2], m[4]), max(m[3], m[5])
		c := command{keyword: code[from:to], text: source[start:end], line: line, keywordAt: from - start, nameEnd: to - start}
		if m[7] > m[6] {
			name := strings.TrimSuffix(code[m[6]:m[7]], ".") // before its universes
			c.names, c.nameEnd = []string{name}, m[6]+len(name)-start
		}
		commands, lastEnd = append(commands, c), end
	}
	return joinMutual(commands)
}

func joinMutual(commands []command) (joined []command) {
	isOpen := false
	for _, c := range commands {
		if !isOpen {
			joined, isOpen = append(joined, c), c.keyword == "mutual"
			continue
		}
		block := &joined[len(joined)-1]
		block.text, block.names, isOpen = block.text+"\n"+c.text, append(block.names, c.names...), c.keyword != "end"
		if c.isDeclaration() {
			block.members = append(block.members, c)
		}
	}
	return joined
}

func (c command) name() string {
	if len(c.names) == 0 {
		return ""
	}
	return c.names[0]
}

func (c command) isTheorem() bool { return c.keyword == "theorem" || c.keyword == "lemma" }

func (c command) isDeclaration() bool {
	return c.isTheorem() || slices.Contains([]string{"def", "abbrev", "instance", "opaque", "axiom", "structure", "inductive", "class", "mutual"}, c.keyword)
}

// parts returns what lies between the name and the body, and the body from its `:=`, `where` or first `|`. That may be missing.
func (c command) parts() (signature, body string) {
	rest := c.text[c.nameEnd:]
	code := lean.WithoutComments(rest)
	depth, lets, hasAlternatives := 0, 0, false
	for i, r := range code {
		isWord := func(word string) bool {
			return strings.HasPrefix(code[i:], word+" ") && i > 0 && unicode.IsSpace(rune(code[i-1])) || strings.HasPrefix(code[i:], word+"\n") && i > 0 && code[i-1] == ' '
		}
		switch {
		case strings.ContainsRune("([{⟨⦃", r):
			depth++
		case strings.ContainsRune(")]}⟩⦄", r):
			depth--
		case depth > 0:
		case isWord("let"), isWord("have"):
			lets++
		case isWord("match"):
			hasAlternatives = true
		case strings.HasPrefix(code[i:], ":=") && lets > 0:
			lets--
		case strings.HasPrefix(code[i:], ":="), isWord("where"), isWord("|") && !hasAlternatives:
			return rest[:i], rest[i:]
		}
	}
	return rest, ""
}

// statement is the declaration without its doc comment, modifiers and body.
func (c command) statement(name string) string {
	signature, _ := c.parts()
	return c.keyword + " " + name + strings.TrimRight(signature, " \t\n")
}

// with returns the text under another keyword and name.
func (c command) with(keyword, name string) string {
	return c.text[:c.keywordAt] + strings.TrimSpace(keyword+" "+name) + c.text[c.nameEnd:]
}

// scope follows namespaces and sections through a source.
type scope []string

func (s scope) after(c command) scope {
	switch {
	case c.keyword == "namespace":
		return append(slices.Clone(s), c.name())
	case c.keyword == "section":
		return append(slices.Clone(s), "")
	case c.keyword == "end" && len(s) > 0:
		return s[:len(s)-1]
	default:
		return s
	}
}

func (s scope) namespace() string { return qualified(s...) }

func qualified(parts ...string) string {
	name := strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), ".")
	if _, fromRoot, isRooted := strings.Cut(name, "_root_."); isRooted {
		return fromRoot
	}
	return name
}

func lastPart(name string) string { return name[strings.LastIndex(name, ".")+1:] }

// endsWith reports whether a name may be written as the other, from inside some namespace.
func endsWith(name, short string) bool { return name == short || strings.HasSuffix(name, "."+short) }

func isInside(namespace, outer string) bool {
	return outer == "" || namespace == outer || strings.HasPrefix(namespace, outer+".")
}

func isNameRune(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsNumber(r) || strings.ContainsRune("_.'!?", r)
}

// wordsOf lists the dotted names in some code, each once.
func wordsOf(source string) (words []string) {
	seen := map[string]bool{}
	for word := range strings.FieldsFuncSeq(lean.WithoutComments(source), func(r rune) bool { return !isNameRune(r) }) {
		if word = strings.Trim(word, ".!"); word != "" && !seen[word] {
			words, seen[word] = append(words, word), true
		}
	}
	return words
}

// mayCite goes by the name's last part, since a field's namespace is known only to Lean.
func mayCite(words []string, name string) bool {
	last := lastPart(name)
	return slices.ContainsFunc(words, func(word string) bool {
		return strings.Contains(word, last) && slices.Contains(strings.Split(word, "."), last)
	})
}

// bare is the same for texts that differ only in comments and spacing. Strings keep their contents.
func bare(source string) string {
	code, inString := []byte(lean.WithoutComments(source)), false
	for i, b := range code {
		if b == '"' && (i == 0 || code[i-1] != '\'' || inString) {
			inString = !inString
		} else if inString {
			code[i] = source[i]
		}
	}
	return strings.Join(strings.Fields(string(code)), " ")
}

func marginOf(lines []string) int {
	margin := -1
	for _, line := range lines {
		if width := len(line) - len(strings.TrimLeft(line, " ")); strings.TrimSpace(line) != "" && (margin < 0 || width < margin) {
			margin = width
		}
	}
	return max(margin, 0)
}

// atMargin moves lines together, so that the least indented one has some spaces before it.
func atMargin(text string, width int) string {
	lines := strings.Split(strings.TrimRight(strings.TrimLeft(text, "\n"), " \n"), "\n")
	margin := marginOf(lines)
	for i, line := range lines {
		if lines[i] = ""; strings.TrimSpace(line) != "" {
			lines[i] = strings.Repeat(" ", width) + line[margin:]
		}
	}
	return strings.Join(lines, "\n")
}

func withoutMarkers(text string) string {
	return strings.Join(slices.DeleteFunc(slices.Collect(strings.Lines(text)), func(line string) bool {
		return strings.HasPrefix(strings.TrimSpace(line), "-- !")
	}), "")
}
