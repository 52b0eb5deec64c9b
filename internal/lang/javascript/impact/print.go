package impact

import (
	"context"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
	"proofmark/internal/lang/javascript/sourcemap"
	"proofmark/internal/lang/javascript/strip"
)

// printed is a source in the one form that all its layouts share: a statement a line, indented by its depth.
type printed struct {
	text    string
	shape   string  // the text, with the insides of strings and regular expressions blanked
	origins [][]int // for each line of the text, the source's lines that it came from
	problem *lang.Problem
}

// printer keeps what it has printed, by name and source.
type printer struct {
	ctx     context.Context
	process *strip.Process // nil until it is needed, and after a file has ended it
	known   map[[2]string]*printed
	err     error // why no process could start
}

func (p *printer) print(file, source string) *printed {
	key := [2]string{file, source}
	if p.known[key] == nil {
		p.known[key] = p.reprint(file, source)
	}
	return p.known[key]
}

func (p *printer) close() {
	if p.process != nil {
		p.process.Close()
		p.process = nil
	}
}

func (p *printer) reprint(file, source string) *printed {
	if isDeclaration.MatchString(file) {
		return &printed{}
	}
	if p.process == nil {
		started, err := strip.Start(p.ctx)
		if err != nil {
			p.err = err
			return &printed{}
		}
		p.process = started
	}
	result, err := p.process.Strip(strip.Request{Name: path.Base(file), Source: source, IsReprint: true})
	if err != nil {
		p.close()
		result.Fault = &strip.Fault{Message: err.Error(), Line: 1}
	}
	if result.Fault != nil {
		return &printed{problem: &lang.Problem{Reason: result.Fault.Message, At: &verdict.Position{File: file, Line: result.Fault.Line}}}
	}
	return printedOf(result, source)
}

func printedOf(result strip.Result, source string) *printed {
	text := strings.ReplaceAll(result.Code, "/* @__PURE__ */ ", "")
	p := &printed{text: text, shape: blanked(text), origins: make([][]int, strings.Count(text, "\n")+1)}
	var encoded struct{ Mappings string }
	_ = json.Unmarshal([]byte(result.SourceMap), &encoded) // it is esbuild's
	lines := strings.Split(source, "\n")
	for _, segment := range sourcemap.Decode(encoded.Mappings) {
		if segment.Line < len(p.origins) && !slices.Contains(p.origins[segment.Line], segment.SourceLine+1) && isOnWord(lines, segment) {
			p.origins[segment.Line] = append(p.origins[segment.Line], segment.SourceLine+1)
		}
	}
	return p
}

// isOnWord leaves out a line that holds only brackets, which nothing can be seen to run.
func isOnWord(lines []string, segment sourcemap.Segment) bool {
	return segment.SourceLine < len(lines) && strings.Trim(lines[segment.SourceLine], " \t\r{}()[];,") != ""
}

var isDeclaration = regexp.MustCompile(`\.d\.[cm]?ts$`)

// blanked relies on the printer's habits: a division has a space on each side, and follows an operand.
func blanked(text string) string {
	shape := []byte(text)
	for i := 0; i < len(text); i++ {
		opener := text[i]
		if opener != '"' && opener != '\'' && opener != '`' && (opener != '/' || isDivision(text, i)) {
			continue
		}
		inClass := false
		for i++; i < len(text) && text[i] != '\n' && (text[i] != opener || inClass); i++ {
			inClass = opener == '/' && (text[i] == '[' || inClass && text[i] != ']')
			if shape[i] = '~'; text[i] == '\\' && i+1 < len(text) {
				i++
				shape[i] = '~'
			}
		}
	}
	return string(shape)
}

func isDivision(text string, at int) bool {
	before, after := strings.TrimSuffix(text[:at], " "), text[at+1:]
	return len(before) < at && before != "" && (strings.HasPrefix(after, " ") || strings.HasPrefix(after, "= ")) &&
		!strings.ContainsAny(before[len(before)-1:], "=,(:?&|!> \n") && !strings.HasSuffix(before, "return")
}

// span is a part of a printed source.
type span struct {
	*printed
	from, to int
	line     int // of the text, from 0
}

func (s span) String() string { return s.text[s.from:s.to] }

// part returns what lies between two offsets within the span, without the space around it.
func (s span) part(from, to int) span {
	inner := s.text[s.from+from : s.from+to]
	start := s.from + to - len(strings.TrimLeft(inner, " \n"))
	return span{s.printed, start, start + len(strings.TrimSpace(inner)), s.line + strings.Count(s.text[s.from:start], "\n")}
}

func (s span) after(prefix string) span { return s.part(len(prefix), s.to-s.from) }

// split cuts a span at a separator, wherever no bracket is open.
func (s span) split(separator string) (parts []span) {
	depth, rest := 0, s
	for i := s.from; i < s.to; i++ {
		switch c := s.shape[i]; {
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			depth--
		case depth == 0 && i >= rest.from && strings.HasPrefix(s.shape[i:s.to], separator):
			parts, rest = append(parts, rest.part(0, i-rest.from)), rest.part(i-rest.from+len(separator), rest.to-rest.from)
		}
	}
	if rest.from < rest.to {
		parts = append(parts, rest)
	}
	return parts
}

// statements returns those at the top level, without their semicolons.
func (p *printed) statements() (all []span) {
	offset, number := 0, 0
	for line := range strings.Lines(p.text) {
		if len(all) == 0 || !strings.ContainsAny(line[:1], " })]\n") {
			all = append(all, span{p, offset, offset, number})
		}
		all[len(all)-1].to = offset + len(strings.TrimRight(line, ";\n"))
		offset, number = offset+len(line), number+1
	}
	return all
}
