package reply

import (
	"cmp"
	"regexp"
	"strings"
	"sync"
)

// What follows only tells code from prose and from examples. The verifier is what parses it.

// quoteState is the mark of the triple-quoted string that is open, or "".
type quoteState string

func (q quoteState) after(line string) quoteState {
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

// startsCode knows the lines that prose would not have.
func startsCode(line string) bool {
	p := patterns()
	return p.definition.MatchString(line) || p.imports.MatchString(line) || p.assignment.MatchString(line) ||
		strings.HasPrefix(line, `"""`) || len(line) > 1 && line[0] == '@' && line[1] != '@' && line[1] != ' '
}

func startsCodeAt(indent string) func(string) bool {
	return func(line string) bool { return strings.HasPrefix(line, indent) && startsCode(line[len(indent):]) }
}

func continuesCode(line string) bool {
	return isBlank(line) || startsCode(line) || patterns().statement.MatchString(line)
}

// outline is a module's top level.
type outline struct {
	defined  map[string]bool // by def or class
	bound    map[string]bool // those, and by assignment or import
	imported map[string]bool // the last part of each module's name
}

func outlineOf(lines []string) outline {
	o, p := outline{map[string]bool{}, map[string]bool{}, map[string]bool{}}, patterns()
	lastPart := func(module string) string { return module[strings.LastIndex(module, ".")+1:] }
	var quotes quoteState
	for _, line := range lines {
		inString := quotes != ""
		if quotes = quotes.after(line); inString {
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

// covers says whether lines could stand for a whole file that was old, since they lose none of its names.
func covers(lines, old []string) bool {
	bound := outlineOf(lines).bound
	for name := range outlineOf(old).bound {
		if !bound[name] {
			return false
		}
	}
	return true
}
