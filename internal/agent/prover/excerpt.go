package prover

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"proofmark/internal/lean"
)

// demandsOn lists what some code is written from: its types, the specs that speak of it, and what those speak of.
func (v *view) demandsOn(code []*entry) []*entry {
	var specs []*entry
	for _, g := range v.goals {
		if !g.isCode() && len(common(code, g.reach)) > 0 {
			specs = append(specs, g.entry)
		}
	}
	// In a Vero project the theorems only name the specs.
	stated := filter(specs, func(e *entry) bool {
		return !slices.ContainsFunc(v.citedBy(e), func(cited *entry) bool { return cited.isWiring })
	})
	all := appendNew(slices.Concat(v.reach(code...), stated), v.reach(specs...)...)
	return filter(all, func(e *entry) bool { return !slices.Contains(code, e) })
}

// listing shows entries as source, in the project's order. When room runs short, the later ones lose their bodies, and
// then are left out.
func (v *view) listing(entries []*entry) string {
	isWanted := func(e *entry) bool {
		isScope := e.keyword == "open" || e.keyword == "variable"
		return e.keyword == "instance" && len(common(v.citedBy(e), entries)) > 0 ||
			isScope && slices.ContainsFunc(entries, func(other *entry) bool { return other.file == e.file && other.line > e.line })
	}
	wanted := appendNew(filter(entries, func(e *entry) bool { return !e.isWiring }), slices.Concat(filter(v.entries, isWanted), entries)...)
	texts, room := map[*entry]string{}, definitionsRoom
	for _, e := range wanted {
		text := clipped(withoutMarkers(e.text), pieceRoom)
		if len(text) > room-definitionsRoom/8 && e.isDeclaration() {
			text = clipped(e.statement(e.name()), goalRoom) + " := ..."
		}
		if cost := len(text) + len(e.file) + 2*len(e.namespace) + len("-- \n\nnamespace \n\nend \n\n"); cost <= room {
			texts[e], room = text, room-cost
		}
	}
	var parts []string
	var file, namespace string
	enter := func(next string) {
		if namespace != "" {
			parts = append(parts, "end "+namespace)
		}
		if namespace = next; next != "" {
			parts = append(parts, "namespace "+next)
		}
	}
	for _, e := range filter(v.entries, func(e *entry) bool { return texts[e] != "" }) {
		if e.file != file {
			enter("")
			file, parts = e.file, append(parts, "-- "+e.file)
		}
		if e.namespace != namespace {
			enter(e.namespace)
		}
		parts = append(parts, texts[e])
	}
	if enter(""); len(texts) < len(wanted) {
		parts = append(parts, fmt.Sprintf("-- %d more are left out", len(wanted)-len(texts)))
	}
	return strings.Join(parts, "\n\n")
}

func statements(lemmas []*entry) string {
	var texts []string
	for _, e := range lemmas {
		texts = append(texts, e.statement(e.full))
	}
	return fitting(texts, lemmasRoom)
}

// swappable names the filled code among some definitions, and shows the proofs that a swap of it must keep.
func (v *view) swappable(reach []*entry) (names []string, proofs string) {
	var code []*entry
	for _, g := range filter(v.goals, func(g *goal) bool { return g.isCode() && slices.Contains(reach, g.entry) }) {
		names, code = append(names, g.Name), append(code, g.entry)
	}
	var texts []string
	for _, g := range v.goals {
		if !g.isCode() && g.Done && !lean.HasWord(g.Text, "sorry") && len(common(code, g.reach)) > 0 {
			texts = append(texts, withoutMarkers(g.entry.text))
		}
	}
	return names, fitting(texts, settledRoom)
}

// testsOf shows the guards of a tree that speak of some code.
func testsOf(files lean.Files, code []*goal) string {
	var texts []string
	for _, file := range slices.Sorted(maps.Keys(files)) {
		for _, c := range commandsOf(files[file]) {
			if c.keyword == "#guard" && slices.ContainsFunc(code, func(g *goal) bool { return mayCite(wordsOf(c.text), g.Name) }) {
				texts = append(texts, c.text)
			}
		}
	}
	return fitting(texts, testsRoom)
}

// fitting joins as many texts as there is room for.
func fitting(texts []string, room int) string {
	var kept []string
	for _, text := range texts {
		if len(text) < room {
			kept, room = append(kept, text), room-len(text)-1
		}
	}
	return strings.Join(kept, "\n")
}
