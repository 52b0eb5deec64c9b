package lean

import (
	"slices"
	"strconv"
	"strings"

	"proofmark/internal/core/verdict"
)

const sorryAxiom = "sorryAx"

// An environment is what the modules of one build declare. Modules that could not be imported together may share
// a name, so a name has a meaning only as seen from a module.
type environment struct {
	units    []*unit
	byModule map[string]*unit
	byName   map[string][]*constant
	library  map[string]libraryConstant // those of Lean and the dependencies that are mentioned
}

type libraryConstant struct {
	Module, Kind string
	Axioms       []string
}

// A unit is one compiled module.
type unit struct {
	Module    string
	Imports   []string
	Nodes     []node
	Constants []*constant

	env     *environment
	file    string
	own     map[string]*constant
	visible map[string]bool // itself, and all that it imports
}

// A node is a term without its binders' names. Its children are earlier nodes.
type node struct {
	Tag      string `json:"t"`
	Name     string `json:"n"` // of a constant
	Children []int  `json:"c"`
}

const placeLength = 5

type constant struct {
	Name, Kind, Safety string
	Levels             int
	Terms              []int // its type, then whatever else defines it or runs in its place; never a theorem's proof
	Uses               []string
	Place              []int // first line and column, last line and column, the name's line; none if it is generated
	Compiled           bool
	Attributes         []string // those that change what runs

	unit *unit
}

func (env *environment) add(u *unit) {
	u.index()
	env.units, env.byModule[u.Module] = append(env.units, u), u
	for _, c := range u.Constants {
		env.byName[c.Name] = append(env.byName[c.Name], c)
	}
}

func (u *unit) index() {
	u.own = map[string]*constant{}
	for _, c := range u.Constants {
		c.unit, u.own[c.Name] = u, c
	}
	for _, c := range u.Constants {
		// To the kernel a partial def is opaque, and what was written is in its twin alone.
		if twin := c.twin(); twin != nil && c.Kind == "opaque" {
			c.Terms, c.Uses = append(c.Terms, twin.Terms[1:]...), append(c.Uses, twin.Name)
		}
	}
	slices.SortStableFunc(u.Constants, func(a, b *constant) int {
		if a.line() != b.line() {
			return a.line() - b.line()
		}
		return strings.Compare(a.Name, b.Name)
	})
}

func (env *environment) constants() (all []*constant) {
	for _, u := range env.units {
		all = append(all, u.Constants...)
	}
	return all
}

// find returns nil unless that very module declares the name.
func (env *environment) find(module, name string) *constant {
	if u := env.byModule[module]; u != nil {
		return u.own[name]
	}
	return nil
}

func (env *environment) counterpart(c *constant) *constant { return env.find(c.unit.Module, c.Name) }

func (u *unit) findVisible() {
	u.visible = map[string]bool{}
	for queue := []string{u.Module}; len(queue) > 0; queue = queue[1:] {
		if next := u.env.byModule[queue[0]]; next != nil && !u.visible[next.Module] {
			u.visible[next.Module], queue = true, append(queue, next.Imports...)
		}
	}
}

// resolve returns the project's declarations of a name. Lean lets several modules prove the same theorem, and then
// checks only one, so all of them count.
func (u *unit) resolve(name string) (found []*constant) {
	for _, c := range u.env.byName[name] {
		if u.visible[c.unit.Module] {
			found = append(found, c)
		}
	}
	return found
}

// mentions has the constant's own name too, since its namesake may be the one that the kernel checked.
func (c *constant) mentions() []string { return append([]string{c.Name}, c.Uses...) }

// walk visits start and, wherever visit returns true, the project's constants that the visited one uses.
func walk(start *constant, visit func(*constant) bool) {
	seen := map[*constant]bool{start: true}
	for queue := []*constant{start}; len(queue) > 0; queue = queue[1:] {
		c := queue[0]
		if !visit(c) {
			continue
		}
		for _, name := range c.mentions() {
			for _, used := range c.unit.resolve(name) {
				if !seen[used] {
					seen[used], queue = true, append(queue, used)
				}
			}
		}
	}
}

// An axiom is told from a namesake by the project's module that declares it, which is empty for a library's.
type axiom struct{ name, module string }

// axioms lists all that a constant rests on.
func (c *constant) axioms() (found []axiom) {
	add := func(a axiom) {
		if !slices.Contains(found, a) {
			found = append(found, a)
		}
	}
	walk(c, func(reached *constant) bool {
		if reached.Kind == "axiom" {
			add(axiom{reached.Name, reached.unit.Module})
		}
		for _, name := range reached.mentions() {
			// A library's axioms count even if the project has a namesake, which the kernel may not have used.
			fromLibrary, isKnown := c.unit.env.library[name]
			for _, a := range fromLibrary.Axioms {
				add(axiom{name: a})
			}
			if !isKnown && len(reached.unit.resolve(name)) == 0 {
				add(axiom{name, "nowhere"})
			}
		}
		return true
	})
	slices.SortFunc(found, func(a, b axiom) int { return strings.Compare(a.name, b.name) })
	return found
}

// hasHole reports whether a sorry is written in this very declaration, and not just in one that it uses.
func (c *constant) hasHole() (found bool) {
	walk(c, func(part *constant) bool {
		if part != c && part.isWritten() {
			return false
		}
		found = found || slices.Contains(part.Uses, sorryAxiom)
		return !found
	})
	return found
}

// shownName is the name as it was written, without the module that a private one carries.
func shownName(name string) string {
	if _, rest, ok := strings.Cut(name, ".#0."); ok && strings.HasPrefix(name, "_private.") {
		name = rest
	}
	before, _, hasQuote := strings.Cut(name, `"`)
	quoted, err := strconv.QuotedPrefix(name[len(before):])
	if !hasQuote || err != nil {
		return name
	}
	part, _ := strconv.Unquote(quoted)
	return before + "«" + part + "»" + shownName(name[len(before)+len(quoted):])
}

func (c *constant) twin() *constant { return c.unit.own[c.Name+twinSuffix] }

// isAuxiliary reports whether Lean made up the name, which may then change with the declarations around it.
func (c *constant) isAuxiliary() bool {
	if c.Kind != "definition" && c.Kind != "theorem" {
		return false
	}
	parts := strings.Split(shownName(c.Name), ".")
	if last := len(parts) - 1; len(c.Place) > 0 && strings.HasPrefix(parts[last], "match_") {
		parts = parts[:last] // a real matcher has no place
	}
	return slices.ContainsFunc(parts, func(part string) bool {
		number, isMatcher := strings.CutPrefix(part, "match_")
		return isMatcher && strings.Trim(number, "0123456789_") == "" || strings.HasPrefix(part, "_") && (len(c.Place) == 0 || isMadeUp(part))
	})
}

func isMadeUp(part string) bool {
	return slices.ContainsFunc([]string{"_@", "_aux", "_auto", "_unary", "_mutual", "_unsafe_rec", "_default", "_proof_", "_sunfold"},
		func(prefix string) bool { return strings.HasPrefix(part, prefix) }) || part == "_f"
}

// isWritten reports whether a declaration stands in the source under its own name.
func (c *constant) isWritten() bool { return len(c.Place) > 0 && !c.isAuxiliary() }

func (c *constant) line() int {
	if len(c.Place) == 0 {
		return 1
	}
	return max(c.Place[4], 1)
}

func (c *constant) position() verdict.Position {
	return verdict.Position{File: c.unit.file, Line: c.line()}
}
