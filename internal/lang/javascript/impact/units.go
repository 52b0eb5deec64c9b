package impact

import (
	"regexp"
	"slices"
	"strings"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
	"proofmark/internal/lang/reach"
)

var (
	words       = regexp.MustCompile(identifier)
	texts       = regexp.MustCompile(`"~*"`)
	loaded      = regexp.MustCompile(`\b(?:require|import)[( ]"([^"]*)"`)
	made        = regexp.MustCompile(`\bnew (` + identifier + `)`)
	ownField    = regexp.MustCompile(`\bthis\.` + identifier + ` = |(?m)^  ` + identifier + `(;| = )`)
	ownExport   = regexp.MustCompile(`\b(?:exports|this)\.(` + identifier + `)`)
	classMember = regexp.MustCompile(`(?m)^  ((?:static )?)(?:async |get |set )?\*?(\pL[\pL\pN_$]*)\(`)
	literals    = regexp.MustCompile(`"~*"|'~*'|\b\d[\w.]*|\b(true|false|null|void|NaN|Infinity)\b|` + identifier + `:`)
	outside     = regexp.MustCompile(`\b(console|process|document|window|localStorage|performance|globalThis)\.|\b(Date\.now|setTimeout|setInterval|fetch)\(|\bnew Date\(\)`)
	written     = regexp.MustCompile(`(?:^|[^.\w$])(` + identifier + `)(?:\.` + identifier + `|\[[^\]]*\])*` +
		`(?:\+\+|--| (?:[-+*/%&|^?]|\*\*|&&|\|\||\?\?|<<|>>>?)?= |\.(?:push|pop|shift|unshift|splice|sort|reverse|fill|set|add|delete|clear)\()` +
		`|(?:\+\+|--|\bdelete |\bObject\.(?:assign|defineProperty|defineProperties|setPrototypeOf|freeze)\()(` + identifier + `)`)
)

// fill reads the text of a unit, once all the file's names are known.
func (c *cutter) fill(unit *reach.Unit) {
	spans := c.spans[unit]
	if spans == nil {
		return
	}
	var meaning strings.Builder
	last := unit.Line
	if !unit.Runs {
		c.classify(unit, spans[0])
	}
	for _, s := range spans {
		// Data is made on import, so it is met only where it is read.
		hasCode := unit.Sort != lang.Constant || strings.Contains(s.shape[s.from:s.to], "=>") || strings.Contains(s.String(), "\n")
		shapes := strings.Split(s.shape[s.from:s.to], "\n")
		for i, text := range strings.Split(s.String(), "\n") {
			origins := s.origins[s.line+i]
			if last = slices.Max(append([]int{last}, origins...)); !hasCode {
				origins = nil
			}
			c.readLine(unit, text, shapes[i], origins)
			meaning.WriteString(text + "\n")
		}
	}
	// The line that closes a definition holds no word.
	for isOpen := strings.Contains(spans[len(spans)-1].String(), "\n"); isOpen && last < len(c.lines) && isCloser(c.lines[last]); {
		last++
	}
	unit.Digest, unit.Source = verdict.Digest(meaning.String()), c.excerpt(unit.Line, last)
}

func isCloser(line string) bool {
	return strings.TrimSpace(line) != "" && strings.Trim(line, " \t\r\n})];,") == ""
}

func isData(shape string) bool { return !words.MatchString(literals.ReplaceAllString(shape, "")) }

func (c *cutter) classify(unit *reach.Unit, s span) {
	text, shape := s.String(), s.shape[s.from:s.to]
	switch {
	case strings.HasPrefix(text, "class "):
		unit.Sort, unit.Obstacle, unit.Signature = lang.Class, "it is a class", "a class"
		unit.Shape = strings.Join(slices.Compact(slices.Sorted(slices.Values(ownField.FindAllString(shape, -1)))), "")
		if head, _, _ := strings.Cut(text, "{"); !strings.Contains(head, " extends ") { // else a method may have moved to its base
			unit.Traits = []string{}
			for _, method := range classMember.FindAllStringSubmatch(shape, -1) {
				if method[2] != "constructor" && !c.isPrivateMember(method[2]) {
					unit.Traits = append(unit.Traits, method[1]+method[2])
				}
			}
		}
	case isFunction(s):
		unit.Sort, unit.Manner = lang.Function, "a plain function"
		if strings.HasPrefix(text, "async ") {
			unit.Manner = "async"
		} else if strings.Contains(text, "Promise") || strings.Contains(text, ".then(") {
			unit.Manner = ""
		}
	case isData(shape):
		if unit.Obstacle = "it is a constant"; text != "" && text != "void 0" {
			unit.Value = text
		}
	case strings.ContainsAny(text[:1], "{[/") || strings.HasPrefix(text, "new "):
		unit.Obstacle, unit.Rank = "it is no function", s.from+1
		unit.Runs = mayHaveEffects(shape)
	default:
		unit.Rank, unit.Runs = s.from+1, mayHaveEffects(shape)
	}
}

var (
	makers = regexp.MustCompile(`\brequire\("~*"\)|\b(?:new (?:Map|Set|WeakMap|WeakSet|RegExp|\w*Error|\w*Array)|Symbol|BigInt|Number|String|Math\.\w+|Object\.(?:freeze|create|keys|values|entries))\(`)
	acts   = regexp.MustCompile(`[\pL\pN_$)\].]\(|\+\+|--|\bdelete `)
	opens  = regexp.MustCompile(`^( *).*(?:\) \{|=> \{)$`)
)

// mayHaveEffects reports whether working out a value could do more than that. The bodies of its functions do not run yet.
func mayHaveEffects(shape string) bool {
	closer := ""
	for line := range strings.SplitSeq(makers.ReplaceAllString(shape, " "), "\n") {
		if closer != "" && !strings.HasPrefix(line, closer) {
			continue
		}
		closer = ""
		if match := opens.FindStringSubmatch(line); match != nil {
			closer = match[1] + "}"
			line = line[:max(strings.LastIndex(line, "("), 0)]
		}
		if before, _, _ := strings.Cut(line, " => "); acts.MatchString(before) {
			return true
		}
	}
	return false
}

// isFunction reports whether a span is a declaration, a method or an arrow, and not a call of one.
func isFunction(s span) bool {
	if parts := s.split(" => "); len(parts) > 1 {
		return strings.HasPrefix(strings.TrimPrefix(parts[0].String(), "async "), "(") && len(parts[0].split(" ? ")) == 1
	}
	text := s.String()
	return strings.HasSuffix(text, "}") && (declared.MatchString(text) || member.MatchString(text) && len(s.split(" {")) > 1 && len(s.split(" ? ")) == 1)
}

// isPrivateMember looks in the source, since the printer drops TypeScript's modifiers.
func (c *cutter) isPrivateMember(name string) bool {
	return slices.ContainsFunc(c.lines, func(line string) bool {
		return strings.HasPrefix(strings.TrimSpace(line), "private ") && slices.Contains(words.FindAllString(line, 4), name)
	})
}

// readLine makes a step for each of the source's lines that a statement lies on.
func (c *cutter) readLine(unit *reach.Unit, text, shape string, origins []int) {
	statement := strings.TrimSpace(text)
	step := reach.Step{Digest: verdict.Digest(statement), Block: strings.Repeat("b", 1+(len(text)-len(strings.TrimLeft(text, " ")))/2)}
	if outside.MatchString(shape) {
		step.Nature = reach.Outside
	} else if strings.HasPrefix(statement, "throw ") {
		step.Nature = reach.OnlyRaises
	}
	for _, match := range written.FindAllStringSubmatch(variables.ReplaceAllString(strings.TrimSpace(shape), "."), -1) {
		if name := match[1] + match[2]; c.locals[name] != nil {
			step.Writes = append(step.Writes, localName(c.file, name))
			for _, use := range c.locals[name].Uses { // an imported object is its module's
				if c.spans[c.locals[name]] == nil {
					step.Writes = append(step.Writes, use.Name)
				}
			}
		}
	}
	unit.Writes = append(unit.Writes, step.Writes...)
	if strings.Trim(statement, "{})];, ") == "" || slices.Contains([]string{"} else {", "else", "try {", "} finally {", "do {"}, statement) {
		unit.Steps, origins = append(unit.Steps, step), nil
	}
	for _, step.Line = range origins {
		unit.Steps = append(unit.Steps, step)
	}
	c.readNames(unit, text, shape, append(slices.Clip(origins), 0)[0])
}

func (c *cutter) readNames(unit *reach.Unit, text, shape string, line int) {
	use := func(name string) { unit.Uses = append(unit.Uses, reach.Use{Name: name, Line: line}) }
	for _, at := range words.FindAllStringIndex(shape, -1) {
		isMember := strings.HasSuffix(shape[:at[0]], ".") && !strings.HasSuffix(shape[:at[0]], "...")
		if name := shape[at[0]:at[1]]; !isMember && c.locals[name] != nil {
			use(localName(c.file, name))
		} else if !isMember && name == "eval" {
			for local := range c.locals {
				use(localName(c.file, local))
			}
		}
	}
	for _, match := range made.FindAllStringSubmatch(shape, -1) {
		unit.Gives = append(unit.Gives, localName(c.file, match[1]))
	}
	for _, match := range ownExport.FindAllStringSubmatch(shape, -1) {
		use(exportName(c.file, match[1]))
	}
	for _, at := range texts.FindAllStringIndex(shape, -1) {
		unit.Texts = append(unit.Texts, text[at[0]+1:at[1]-1])
	}
	for _, match := range loaded.FindAllStringSubmatch(text, -1) {
		for _, target := range c.resolve(c.file, match[1]) {
			use(everything(target))
			unit.Texts = append(unit.Texts, target)
		}
	}
}
