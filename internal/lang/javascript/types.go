package javascript

import (
	"cmp"
	"errors"
	"slices"
	"strings"
)

// typeKind is one that parser/types.js names.
type typeKind string

const (
	kindNumber    typeKind = "number"
	kindString    typeKind = "string"
	kindBigint    typeKind = "bigint"
	kindNull      typeKind = "null"
	kindUndefined typeKind = "undefined"

	kindNumberLiteral  typeKind = "number literal" // its Text
	kindStringLiteral  typeKind = "string literal"
	kindBigintLiteral  typeKind = "bigint literal"
	kindBooleanLiteral typeKind = "boolean literal"

	kindUnion      typeKind = "union"
	kindArray      typeKind = "array"
	kindIterable   typeKind = "iterable"
	kindTuple      typeKind = "tuple" // its Fields say which parts are optional
	kindRest       typeKind = "rest"  // an array, spread in a tuple
	kindObject     typeKind = "object"
	kindRecord     typeKind = "record" // keys and values
	kindMap        typeKind = "map"
	kindSet        typeKind = "set"
	kindBytes      typeKind = "bytes"       // of the class Text
	kindTypedArray typeKind = "typed array" // of the class Text
	kindDate       typeKind = "date"

	kindAny        typeKind = "any" // as declared
	kindUndeclared typeKind = "undeclared"
	kindUnknown    typeKind = "unknown" // a name that the compiler could not find
	kindOther      typeKind = "other"   // which its Text names
)

// typeRow is a declared type.
type typeRow struct {
	Kind   typeKind
	Text   string
	Class  string // of which it is an instance
	Parts  []int
	Fields []member

	parts   []*typeRow
	blocker *typeRow // what keeps any value of it from being generated
}

func (t *typeRow) name() string { return cmp.Or(t.Class, t.Text) }

// isMissing reports whether a type is undeclared or not found, which the user can mend.
func (t *typeRow) isMissing() bool { return t.Kind == kindUndeclared || t.Kind == kindUnknown }

func (p parameter) isBlocked() bool {
	return p.declared.blocker != nil && (!p.Optional || p.Rest || p.declared.blocker.isMissing())
}

// findBlockers spreads them from part to whole until none moves, as types may hold themselves.
func (a *analysis) findBlockers() {
	for hasMoved := true; hasMoved; {
		hasMoved = false
		for i := range a.Types {
			if t := &a.Types[i]; t.blocker == nil {
				t.blocker = t.findBlocker()
				hasMoved = hasMoved || t.blocker != nil
			}
		}
	}
}

func (t *typeRow) findBlocker() *typeRow {
	// A plain object in an instance's place would miss all that looks at the class.
	if t.Class != "" || t.Kind == kindOther || t.isMissing() {
		return t
	}
	hasOtherOption := t.Kind == kindUnion && slices.ContainsFunc(t.parts, func(part *typeRow) bool { return part.blocker == nil })
	for _, part := range t.parts {
		if part.blocker != nil && (!hasOtherOption || part.blocker.isMissing()) {
			return part.blocker
		}
	}
	return nil
}

type member struct {
	Name     string
	Optional bool
}

// signature is a function's declaration.
type signature struct {
	Key, Name string // under which it is exported, and its own
	Path      string
	Line      int
	Overloads []overload
}

type overload struct {
	Parameters    []parameter
	ReturnsBigint bool
}

type parameter struct {
	Name, Text     string
	Type           int
	Optional, Rest bool

	declared *typeRow
}

// linkTypes turns positions into pointers. The compiler may be the project's own, so its answer is checked.
func (a *analysis) linkTypes() error {
	isSound := true
	row := func(at int) *typeRow {
		if at < 0 || at >= len(a.Types) {
			isSound = false
			return &typeRow{}
		}
		return &a.Types[at]
	}
	for i := range a.Types {
		t := &a.Types[i]
		for _, part := range t.Parts {
			t.parts = append(t.parts, row(part))
		}
		count, isFixed := map[typeKind]int{
			kindArray: 1, kindIterable: 1, kindRest: 1, kindSet: 1, kindRecord: 2, kindMap: 2, kindTuple: len(t.Fields), kindObject: len(t.Fields),
		}[t.Kind]
		isSound = isSound && (!isFixed || count == len(t.parts))
	}
	for _, s := range a.Signatures {
		isSound = isSound && len(s.Overloads) > 0
		for _, o := range s.Overloads {
			for i := range o.Parameters {
				o.Parameters[i].declared = row(o.Parameters[i].Type)
			}
		}
	}
	if !isSound {
		return errors.New("the TypeScript compiler described types that make no sense; reinstall it")
	}
	a.findBlockers()
	return nil
}

// options returns the types that a union is of, or the type itself. An undeclared one has none.
func (t *typeRow) options() (all []*typeRow) {
	for seen := []*typeRow{t}; t != nil && len(all) < len(seen); {
		next := seen[len(all)]
		all = append(all, next)
		for _, part := range next.parts {
			if next.Kind == kindUnion && !slices.Contains(seen, part) {
				seen = append(seen, part)
			}
		}
	}
	return slices.DeleteFunc(all, func(each *typeRow) bool { return each.Kind == kindUnion || each.Kind == kindUndeclared })
}

// option returns the first of a type's options that is of one of some kinds, or nil.
func (t *typeRow) option(kinds ...typeKind) *typeRow {
	for _, each := range t.options() {
		if slices.Contains(kinds, each.Kind) {
			return each
		}
	}
	return nil
}

func (o overload) String() string {
	texts := make([]string, len(o.Parameters))
	for i, p := range o.Parameters {
		switch {
		case p.Rest:
			texts[i] = "..." + p.Name + ": " + p.Text
		case p.Optional:
			texts[i] = p.Name + "?: " + p.Text
		default:
			texts[i] = p.Name + ": " + p.Text
		}
	}
	return strings.Join(texts, ", ")
}
