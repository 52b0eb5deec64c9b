package prover

import (
	"regexp"
	"slices"
	"strings"

	"proofmark/internal/lean"
)

// An entry is a command of the project.
type entry struct {
	command
	file, namespace string
	full            string // its name
	isAdded         bool   // the base does not have it
	// isWiring marks what ties a Vero project's code together. It mentions all of that, so it is not followed.
	isWiring bool
	cited    []*entry
	isLinked bool
}

// An outline says which parts of a project speak of which.
type outline struct {
	entries []*entry // imports first
	byName  map[string][]*entry
}

// outlineOf reads some files of a tree, and marks what the base's files lack.
func outlineOf(order []string, files, base lean.Files, isVero bool) *outline {
	o := &outline{byName: map[string][]*entry{}}
	for _, file := range order {
		given := map[string]bool{}
		for _, e := range entriesOf(file, base[file]) {
			given[e.full] = true
		}
		for _, e := range entriesOf(file, files[file]) {
			if o.entries = append(o.entries, e); !e.isDeclaration() {
				continue
			}
			e.isAdded = !given[e.full]
			for _, name := range e.names {
				o.byName[lastPart(name)] = append(o.byName[lastPart(name)], e)
			}
		}
	}
	if isVero {
		o.findWiring()
	}
	return o
}

func entriesOf(file, source string) (entries []*entry) {
	var in scope
	for _, c := range commandsOf(source) {
		e := &entry{command: c, file: file, namespace: in.namespace()}
		if e.full = qualified(e.namespace, c.name()); c.name() == "" {
			e.full = bare(c.statement(""))
		}
		entries, in = append(entries, e), in.after(c)
	}
	return entries
}

// findWiring also lets a field of the implementation stand for the definition that fills it.
func (o *outline) findWiring() {
	for _, impl := range o.byName["RepoImpl"] {
		for _, bundle := range o.resolve(impl.text, impl.namespace) {
			bundle.isWiring = bundle.keyword == "structure" && (bundle == impl || strings.HasSuffix(bundle.full, "Bundle"))
		}
	}
	assignment := regexp.MustCompile(`([^\s{,]+)\s*:=\s*@?([\pL_][^\s,}]*)`)
	for _, canonical := range o.byName["canonical"] {
		canonical.isWiring = true
		for _, found := range assignment.FindAllStringSubmatch(lean.WithoutComments(canonical.text), -1) {
			if field := found[1]; field != lastPart(found[2]) && field != "RepoImpl" {
				o.byName[field] = append(o.byName[field], o.resolve(found[2], "")...)
			}
		}
	}
}

// resolve returns the declarations that some code may mean. Among namesakes it prefers those that the code spells out,
// and then those of its own namespace.
func (o *outline) resolve(code, namespace string) (found []*entry) {
	for _, word := range wordsOf(code) {
		parts := strings.Split(word, ".")
		for i, part := range parts {
			spelt, candidates := strings.Join(parts[:i+1], "."), o.byName[part]
			candidates = preferring(candidates, func(e *entry) bool { return endsWith(e.full, spelt) })
			candidates = preferring(candidates, func(e *entry) bool { return i == 0 && isInside(namespace, e.namespace) })
			found = appendNew(found, candidates...)
		}
	}
	return found
}

func (o *outline) citedBy(e *entry) []*entry {
	if !e.isLinked {
		code := e.text[e.nameEnd:]
		if e.isTheorem() {
			code, _ = e.parts()
		}
		e.cited, e.isLinked = o.resolve(code, e.full), true
	}
	return e.cited
}

// reach lists the definitions and types that some entries rest on, the nearest first.
func (o *outline) reach(starts ...*entry) (reached []*entry) {
	seen := map[*entry]bool{}
	for queue := slices.Clone(starts); len(queue) > 0; queue = queue[1:] {
		if queue[0].isWiring {
			continue
		}
		for _, e := range o.citedBy(queue[0]) {
			if !seen[e] && !e.isTheorem() && !slices.Contains(starts, e) {
				seen[e], reached, queue = true, append(reached, e), append(queue, e)
			}
		}
	}
	return reached
}

// at returns the last command that starts by a line, or nil.
func (o *outline) at(file string, line int) *entry {
	for _, e := range slices.Backward(o.entries) {
		if e.file == file && e.line <= line {
			return e
		}
	}
	return nil
}

// namespaceAt is that of a declaration put before a line.
func (o *outline) namespaceAt(file string, line int) string {
	var in scope
	for _, e := range o.entries {
		if e.file == file && e.line < line {
			in = in.after(e.command)
		}
	}
	return in.namespace()
}

// find returns the declaration that a name would mean, or clash with, in a namespace; or nil.
func (o *outline) find(name, namespace string) *entry {
	for _, e := range o.byName[lastPart(name)] {
		if e.full == name || e.full == qualified(namespace, name) {
			return e
		}
	}
	return nil
}

func (o *outline) hasNamespace(namespace string) bool {
	return slices.ContainsFunc(o.entries, func(e *entry) bool { return e.isDeclaration() && strings.HasPrefix(e.full, namespace+".") })
}

// isSubject reports whether lemmas could be about it.
func (e *entry) isSubject() bool { return !e.isWiring && (e.keyword == "def" || e.keyword == "mutual") }

func filter[T any](items []T, keeps func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keeps(item) })
}

// preferring narrows a choice, unless nothing would be left of it.
func preferring[T any](items []T, isBetter func(T) bool) []T {
	if better := filter(items, isBetter); len(better) > 0 {
		return better
	}
	return items
}

func appendNew[T comparable](items []T, more ...T) []T {
	for _, item := range more {
		if !slices.Contains(items, item) {
			items = append(items, item)
		}
	}
	return items
}

func common[T comparable](a, b []T) []T {
	return filter(a, func(item T) bool { return slices.Contains(b, item) })
}
