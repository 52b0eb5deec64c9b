package reply

import (
	"cmp"
	"regexp"
	"strings"
	"sync"
)

var python = &dialect{
	fences: []string{"python", "py", "python3", "py3"}, extensions: []string{".py"}, comment: "#",
	startsCode: startsPython, quotesAfter: tripleQuotesAfter, outlineOf: outlineOfPython,
	isStatement: func(line string) bool { return patterns().statement.MatchString(line) },
}

func tripleQuotesAfter(q quoteState, line string) quoteState {
	open := string(q)
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case open != "" && c == '\\':
			i++
		case open != "" && strings.HasPrefix(line[i:], open):
			i, open = i+len(open)-1, ""
		case open == "" && c == '#':
			return ""
		case open == "" && (strings.HasPrefix(line[i:], `"""`) || strings.HasPrefix(line[i:], `'''`)):
			i, open = i+2, line[i:i+3]
		case open == "" && (c == '"' || c == '\''):
			open = line[i : i+1]
		}
	}
	if len(open) < 3 {
		return ""
	}
	return quoteState(open)
}

const identifier = `[\pL_][\pL\pN_]*`

var patterns = sync.OnceValue(func() (p struct{ definition, assignment, imports, statement *regexp.Regexp }) {
	p.definition = regexp.MustCompile(`^(?:(?:async\s+)?def\s+(` + identifier + `)\s*[(\[]|class\s+(` + identifier + `)\s*[(\[:])`)
	p.assignment = regexp.MustCompile(`^(` + identifier + `)\s*(?::\s*[\w.]+(?:\[.*\])?(?:\s*\|\s*\w+)*\s*)?=[^=]`)
	p.imports = regexp.MustCompile(`^(?:from\s+([\w.]+)\s+import\s+([^#]+)|import\s+([\w.]+(?:\s+as\s+\w+)?(?:\s*,\s*[\w.]+(?:\s+as\s+\w+)?)*)\s*(?:[#;]|$))`)
	p.statement = regexp.MustCompile(`^(?:[\s)\]}"'@]|#(?:$|[^#]|#*\s*$)|(?:assert|del|raise|type|pass)\b|(?:if|elif|else|for|while|try|except|finally|with|match|async)\b.*[:(\\]` +
		`|[\w.]+[(\[]|[\w.]+(?:\s*,\s*[\w.]+)*\s*[-+*/|&]?=|\w+: [a-z]+(?:\[.*\])?$)`)
	return p
})

func startsPython(line string) bool {
	p := patterns()
	return p.definition.MatchString(line) || p.imports.MatchString(line) || p.assignment.MatchString(line) ||
		strings.HasPrefix(line, `"""`) || len(line) > 1 && line[0] == '@' && line[1] != '@' && line[1] != ' '
}

func outlineOfPython(lines []string) outline {
	o, p := newOutline(), patterns()
	lastPart := func(module string) string { return module[strings.LastIndex(module, ".")+1:] }
	var quotes quoteState
	for _, line := range lines {
		inString := quotes != ""
		if quotes = tripleQuotesAfter(quotes, line); inString {
			continue
		}
		if match := p.definition.FindStringSubmatch(line); match != nil {
			o.defined[match[1]+match[2]], o.bound[match[1]+match[2]] = true, true
		} else if match := p.assignment.FindStringSubmatch(line); match != nil {
			o.bound[match[1]] = true
		} else if match := p.imports.FindStringSubmatch(line); match != nil {
			for item := range strings.SplitSeq(strings.Trim(match[2]+match[3], "() "), ",") {
				if words := strings.Fields(item); len(words) > 0 {
					o.bound[words[len(words)-1]] = true
					o.imported[lastPart(cmp.Or(match[1], words[0]))] = true
				}
			}
		}
	}
	return o
}
