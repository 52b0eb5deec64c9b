package impact

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
	"proofmark/internal/lang/reach"
)

const identifier = `[\pL_$][\pL\pN_$]*`

var (
	declared     = regexp.MustCompile(`^(?:(?:async )?function\*? ?|class )(` + identifier + `)?`)
	variables    = regexp.MustCompile(`^(?:const|let|var) `)
	imported     = regexp.MustCompile(`(?s)^(import|export) (.*) from "(.*?)"`)
	required     = regexp.MustCompile(`^require\("([^"]*)"\)$`)
	assignedOut  = regexp.MustCompile(`^(?:module\.)?exports(?:\.(` + identifier + `)|\["([^"]*)"\])? = `)
	member       = regexp.MustCompile(`^(?:async |get )?\*?"?(` + identifier + `)"?(: |\(|$)`)
	isIdentifier = regexp.MustCompile(`^` + identifier + `$`)
	isESModule   = regexp.MustCompile(`(?m)^(import|export) `)
	mayBeTable   = regexp.MustCompile(`^[^/].*[{(]|^[{\[]`)
	isModule     = regexp.MustCompile(`(?m)^(import|export)\b|\bexports\b|\brequire\(`)
)

// whole is the name of what a module exports as itself.
const whole = "default"

// cutter makes the units of one file.
type cutter struct {
	*tree
	file    string
	lines   []string // of its source
	units   []*reach.Unit
	spans   map[*reach.Unit][]span
	locals  map[string]*reach.Unit
	effects *reach.Unit
	aliases [][2]string // each export that only names a local, and that local
}

// The names by which a Use finds a top-level name, an export, and all that a file offers or does.
func localName(file, name string) string  { return file + ":" + name }
func exportName(file, name string) string { return file + " exports " + name }
func everything(file string) string       { return file + " *" }

// cut returns the exports of a file.
func (t *tree) cut(file string) []*reach.Unit {
	if exports, isCut := t.exports[file]; isCut || !IsSource(file) || !t.has(file) {
		return exports
	}
	source, _ := reach.Read(t.root, file)
	p := t.printer.print(file, source)
	if t.exports[file], t.Sources[file] = nil, true; p.problem != nil {
		t.Broken[file] = *p.problem
		return nil
	}
	c := &cutter{tree: t, file: file, lines: strings.SplitAfter(source, "\n"), spans: map[*reach.Unit][]span{}, locals: map[string]*reach.Unit{}}
	for _, statement := range p.statements() {
		c.readStatement(statement)
	}
	for _, unit := range c.units {
		c.fill(unit)
	}
	for _, alias := range c.aliases {
		c.exportLocal(alias[0], alias[1])
	}
	taken, isScript := map[string]int{}, !isModule.MatchString(p.shape)
	for _, unit := range c.units {
		if unit.Key = localName(file, unit.Name); unit.IsPublic {
			unit.Key = exportName(file, unit.Name)
			unit.Names, t.exports[file] = append(unit.Names, unit.Key, everything(file)), append(t.exports[file], unit)
		}
		if taken[unit.Key]++; taken[unit.Key] > 1 {
			unit.Key += fmt.Sprint(" ", taken[unit.Key])
		}
		if strings.HasSuffix(file, "x") {
			unit.Obstacle = "it is in a file with JSX"
		}
		if c.locals[unit.Name] == unit && c.spans[unit] != nil && unit.Sort == lang.Constant && !isScript {
			unit.Peek = peekAt(unit.Name, c.spans[unit][0], p.shape)
		}
		unit.Runs = unit.Runs || isScript // a page may call any of its globals
	}
	if t.Units = append(t.Units, c.units...); len(t.exports[file]) > 0 && !strings.HasSuffix(file, "x") {
		t.Modules[file] = file
	}
	return t.exports[file]
}

// peekAt returns "" for a value that cannot be a table.
func peekAt(name string, given span, module string) string {
	switch text := given.String(); {
	case !mayBeTable.MatchString(given.shape[given.from:given.to]) && text != "", required.MatchString(text):
		return ""
	case isESModule.MatchString(module):
		return fmt.Sprintf("export function %s() { return %s; }\n", reach.PeekAt(name), name)
	default:
		return fmt.Sprintf("module.exports.%s = function () { return %s; };\n", reach.PeekAt(name), name)
	}
}

func (c *cutter) readStatement(s span) {
	text := s.String()
	if match := imported.FindStringSubmatch(text); match != nil && !strings.ContainsAny(match[2], "(=") {
		c.readImport(s, match[1] == "export", match[2], match[3])
		return
	}
	assignment := assignedOut.FindStringSubmatch(text)
	switch {
	case text == `"use strict"` && c.isAlwaysStrict(s), text == "export {}", strings.HasPrefix(text, "#!"):
	case strings.HasPrefix(text, "export default "):
		c.export(whole, s.after("export default "))
	case strings.HasPrefix(text, "export {"):
		for _, pair := range pairs(strings.TrimPrefix(text, "export "), " as ") {
			c.aliases = append(c.aliases, [2]string{pair[1], pair[0]})
		}
	case strings.HasPrefix(text, "export "):
		for _, unit := range c.declare(s.after("export ")) {
			c.aliases = append(c.aliases, [2]string{unit.Name, unit.Name})
		}
	case assignment != nil && assignment[1]+assignment[2] != "":
		c.export(assignment[1]+assignment[2], s.after(assignment[0]))
	case assignment != nil && strings.HasPrefix(text, "module") && strings.HasPrefix(text[len(assignment[0]):], "{") && strings.HasSuffix(text, "}"):
		c.exportMembers(s.part(len(assignment[0])+1, len(text)-1))
	case assignment != nil && strings.HasPrefix(text, "module"):
		c.export(whole, s.after(assignment[0]))
	case len(c.declare(s)) == 0:
		c.addEffect(s)
	}
}

func (c *cutter) isAlwaysStrict(s span) bool {
	return path.Ext(c.file) == ".mjs" || strings.Contains(s.shape, "\nexport ")
}

func (c *cutter) add(name string, s span) *reach.Unit {
	unit := &reach.Unit{Place: lang.Place{File: c.file, Name: name, Line: 1}, Module: c.file, Sort: lang.Constant, HeadDepth: 1}
	if origins := s.origins[s.line]; len(origins) > 0 {
		unit.Line = origins[0]
	}
	c.units, c.spans[unit] = append(c.units, unit), []span{s}
	return unit
}

func (c *cutter) addLocal(name string, s span) *reach.Unit {
	unit := c.add(name, s)
	unit.Names, c.locals[name] = []string{localName(c.file, name)}, unit
	return unit
}

// addEffect joins all the statements that define nothing.
func (c *cutter) addEffect(s span) {
	if c.effects == nil {
		c.effects = c.add("", s)
		c.effects.Sort, c.effects.Runs, c.effects.Names, c.effects.Rank = "", true, []string{everything(c.file)}, s.from+1
	} else {
		c.spans[c.effects] = append(c.spans[c.effects], s)
	}
}

func (c *cutter) declare(s span) (units []*reach.Unit) {
	if match := declared.FindStringSubmatch(s.String()); match != nil && match[1] != "" && strings.HasSuffix(s.String(), "}") && !strings.HasPrefix(match[0], "function"+match[1]) {
		return []*reach.Unit{c.addLocal(match[1], s)}
	}
	keyword := variables.FindString(s.String())
	if keyword == "" {
		return nil
	}
	for _, declarator := range s.after(keyword).split(", ") {
		target := declarator.split(" = ")[0].String()
		given := declarator.part(min(len(target+" = "), len(declarator.String())), len(declarator.String()))
		source := required.FindStringSubmatch(given.String())
		switch {
		case isIdentifier.MatchString(target):
			units = append(units, c.addLocal(target, given))
		case source != nil && strings.HasPrefix(target, "{") && !strings.ContainsAny(target[1:], "{[=."):
			for _, pair := range pairs(target, ": ") {
				units = append(units, c.bind(c.addLocal(pair[1], given), source[1], pair[0]))
			}
		default:
			for _, name := range words.FindAllString(target, -1) {
				units = append(units, c.addLocal(name, declarator))
			}
		}
	}
	return units
}

// pairs reads a list in braces, whose items may each be renamed.
func pairs(list, separator string) (all [][2]string) {
	for item := range strings.SplitSeq(strings.Trim(list, "{} \n"), ",") {
		if outer, inner, _ := strings.Cut(strings.TrimSpace(item), separator); outer != "" {
			all = append(all, [2]string{strings.Trim(outer, `"`), strings.Trim(cmp.Or(inner, outer), `"`)})
		}
	}
	return all
}

func (c *cutter) readImport(s span, isExport bool, clause, from string) {
	outside, list, _ := strings.Cut(clause, "{")
	bindings := pairs(list, " as ")
	for _, pair := range pairs(outside, " as ") {
		if pair[0] != "*" {
			pair[0] = whole
		}
		bindings = append(bindings, pair)
	}
	for _, pair := range bindings {
		switch {
		case !isExport:
			c.bind(c.addLocal(pair[1], s), from, pair[0])
		case pair[1] != "*":
			c.bind(c.add(pair[1], s), from, pair[0]).IsPublic = true
		default:
			c.exportAll(s, from)
		}
	}
}

func (c *cutter) exportAll(s span, from string) {
	targets := c.resolve(c.file, from)
	if len(targets) != 1 {
		c.addEffect(s)
		return
	}
	for _, other := range c.cut(targets[0]) {
		if other.Name != whole {
			c.bind(c.add(other.Name, s), from, other.Name).IsPublic = true
		}
	}
}

// bind makes a unit stand for a name of another module.
func (c *cutter) bind(unit *reach.Unit, from, name string) *reach.Unit {
	delete(c.spans, unit)
	targets := c.resolve(c.file, from)
	unit.Digest, unit.Sort, unit.Texts = verdict.Digest(fmt.Sprint(from, " ", name)), lang.Function, targets
	if len(targets) == 1 && strings.HasPrefix(from, ".") { // "./a" and "./a.js" are one file
		unit.Digest = verdict.Digest(exportName(targets[0], name))
	}
	unit.Source = c.excerpt(unit.Line, unit.Line)
	for _, target := range targets {
		exports, use := c.cut(target), everything(target)
		if at := slices.IndexFunc(exports, func(other *reach.Unit) bool { return other.Name == name }); at >= 0 && len(targets) == 1 {
			use, unit.Digest = exportName(target, name), verdict.Digest(exportName(target, name))
			standFor(unit, exports[at])
			if !c.hasDeclarations() { // else it may have types where the other has none
				unit.SameAs = use
			}
		}
		unit.Uses = append(unit.Uses, reach.Use{Name: use})
	}
	return unit
}

func (c *cutter) hasDeclarations() bool {
	return slices.ContainsFunc([]string{".d.ts", ".d.mts", ".d.cts"}, func(ending string) bool { return c.has(stem(c.file) + ending) })
}

func standFor(alias, other *reach.Unit) {
	alias.Sort, alias.Signature, alias.Value, alias.Traits = other.Sort, other.Signature, other.Value, other.Traits
	alias.Manner, alias.Obstacle = other.Manner, other.Obstacle
	alias.Shape = other.Shape
}

func (c *cutter) export(name string, given span) {
	named := declared.FindStringSubmatch(given.String())
	switch {
	case isIdentifier.MatchString(given.String()) && !isData(given.String()):
		c.aliases = append(c.aliases, [2]string{name, given.String()})
	case named != nil && named[1] != "" && name == whole && len(c.declare(given)) > 0:
		c.aliases = append(c.aliases, [2]string{name, named[1]})
	default:
		c.add(name, given).IsPublic = true
	}
}

func (c *cutter) exportMembers(object span) {
	for _, each := range object.split(",") {
		text := each.String()
		switch match, spread := member.FindStringSubmatch(text), required.FindStringSubmatch(strings.TrimPrefix(text, "...")); {
		case spread != nil:
			c.exportAll(each, spread[1])
		case match == nil:
			c.addEffect(each)
		case match[2] == ": ":
			c.export(match[1], each.after(match[0]))
		default:
			c.export(match[1], each)
		}
	}
}

func (c *cutter) exportLocal(name, local string) {
	unit := c.locals[local]
	if unit != nil && name == local {
		unit.IsPublic = true
		return
	}
	alias := &reach.Unit{
		Place: lang.Place{File: c.file, Name: name, Line: 1}, Module: c.file, Sort: lang.Function, IsPublic: true,
		Digest: verdict.Digest(local), Uses: []reach.Use{{Name: localName(c.file, local)}},
	}
	if c.units = append(c.units, alias); unit != nil {
		if alias.Line, alias.Gives = unit.Line, unit.Gives; name == whole {
			alias.Alias = local
		}
		unit.IsOffered = true
		standFor(alias, unit)
	}
}

func (c *cutter) excerpt(first, last int) string {
	return strings.Join(c.lines[min(first, len(c.lines))-1:min(last, len(c.lines))], "")
}
