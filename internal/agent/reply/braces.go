package reply

import (
	"path"
	"regexp"
	"strings"
	"sync"
)

var (
	golang = withBraces([]string{"go", "golang"}, []string{".go"}, func() declarations {
		return declarations{
			definition: regexp.MustCompile(`^(?:func\s+(?:\([^)]*\)\s*)?(` + identifier + `)\s*[(\[]|type\s+(` + identifier + `)(?:\[|\s+\S+\s*(?:\{|$)))`),
			binding:    regexp.MustCompile(`^(?:var|const)\s+(` + identifier + `)(?:\s*=|\s+\S+\s*(?:=|$))`),
			imports:    regexp.MustCompile(`^import\s+(?:\w+\s+)?"([^"]+)"`),
			heading:    regexp.MustCompile(`^(?:package\s+` + identifier + `\s*(?://|$)|(?:import|var|const|type)\s*\()`),
		}
	})
	javaScript = withBraces(
		[]string{"javascript", "js", "mjs", "cjs", "node", "typescript", "ts", "mts", "cts"}, []string{".js", ".mjs", ".cjs", ".ts", ".mts", ".cts"},
		func() declarations {
			const (
				name     = `([\pL_$][\pL\pN_$]*)`
				export   = `(?:export\s+(?:default\s+)?)?`
				variable = `(?:` + export + `(?:const|let|var)\s+|(?:module\.)?exports\.)` + name + `\s*(?::[^=]*(?:=>[^=]*)*)?=`
			)
			return declarations{
				definition: regexp.MustCompile(`^(?:` + export + `(?:async\s+)?function[\s*]+` + name + `\s*[(<]` +
					`|` + export + `(?:class|interface|enum)\s+` + name + `\s*(?:[{<]|extends\b|implements\b)` +
					`|` + variable + `\s*(?:async\s*)?(?:function\b|[(<]|[\w$]+\s*=>))`),
				binding: regexp.MustCompile(`^(?:` + variable + `|` + export + `type\s+` + name + `\s*[=<])`),
				imports: regexp.MustCompile(`^(?:import\s.*|(?:const|let|var)\s.*=\s*require\s*\(\s*)["']([^"']+)["']`),
				heading: regexp.MustCompile(`^(?:["']use strict["']|(?:import|export)\s*\{|module\.exports\s*=)`),
			}
		})
)

// declarations match the lines that begin something at the top level. Each but heading captures one name.
type declarations struct{ definition, binding, imports, heading *regexp.Regexp }

var bracedStatement = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:[\s)\]}]|/[/*]|(?:if|for|while|try|switch|export)\b.*[{;]$|[\w.$]+[(\[]|[\w.$]+\s*=)`)
})

func withBraces(fences, extensions []string, compile func() declarations) *dialect {
	patterns := sync.OnceValue(compile)
	return &dialect{
		fences: fences, extensions: extensions, comment: "//", foldsNames: true, quotesAfter: commentAfter,
		startsCode: func(line string) bool {
			p := patterns()
			return p.definition.MatchString(line) || p.binding.MatchString(line) || p.imports.MatchString(line) || p.heading.MatchString(line) ||
				strings.HasPrefix(line, "/*")
		},
		isStatement: func(line string) bool { return bracedStatement().MatchString(line) },
		outlineOf:   func(lines []string) outline { return patterns().outlineOf(lines) },
	}
}

// commentAfter follows only comments that begin a line, as any other /* may be in a string. No string can hold a bare fence.
func commentAfter(open quoteState, line string) quoteState {
	const end = "*/"
	if (open != "" || strings.HasPrefix(strings.TrimSpace(line), "/*")) && !strings.Contains(line, end) {
		return end
	}
	return ""
}

func (p declarations) outlineOf(lines []string) outline {
	o := newOutline()
	var comment quoteState
	for _, line := range lines {
		inComment := comment != ""
		if comment = commentAfter(comment, line); inComment {
			continue
		}
		if match := p.imports.FindStringSubmatch(line); match != nil {
			o.imported[stemOf(match[1])] = true
		}
		if match := p.definition.FindStringSubmatch(line); match != nil {
			name := strings.Join(match[1:], "")
			o.defined[name], o.bound[name] = true, true
		} else if match := p.binding.FindStringSubmatch(line); match != nil {
			o.bound[strings.Join(match[1:], "")] = true
		}
	}
	return o
}

func stemOf(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }
