package portfolio

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// A function is a recursive definition, or a fold with its step, as Lean describes it.
type function struct {
	Head, Stem, Binders string
	Parameters, Fixed   []value
	Result              value
	Numerals            []json.Number
	About, Uses         []string
	IsInner             bool // the goal only hands its result to other recursive functions

	observer string // is applied to the result
}

type value struct {
	Name, Type, Element string
	// A measure is a suffix that gives a number, such as .length, and that number's type.
	Measures, ElementMeasures [][2]string

	argument string // what is passed, if Name only shows it
}

// A law is a claim that functions of some type often obey. Of a family, only the first that passes the tests is kept.
type law struct{ family, claim string }

func (f function) isFold() bool { return strings.HasSuffix(f.Head, ")") }

// call applies the function to its parameters, with one of them replaced unless i is negative.
func (f function) call(i int, argument string) string {
	words := []string{f.Head}
	for j, p := range f.Parameters {
		if words = append(words, cmp.Or(p.argument, p.Name)); i == j {
			words[j+1] = argument
		}
	}
	if f.observer != "" {
		return f.observer + " (" + strings.Join(words, " ") + ")"
	}
	return strings.Join(words, " ")
}

// operations are the ways to combine two values of a type, with their neutral values.
func operations(v value) [][2]string {
	switch {
	case v.Element != "":
		return [][2]string{{"%s ++ %s", "[]"}, {"%[2]s ++ %[1]s", "[]"}}
	case v.Type == "Nat" || v.Type == "Int":
		return [][2]string{{"%s + %s", "0"}, {"%s * %s", "1"}, {"max (%s) (%s)", "0"}}
	case v.Type == "Bool":
		return [][2]string{{"(%s && %s)", "true"}, {"(%s || %s)", "false"}}
	case v.Type == "String":
		return [][2]string{{"%s ++ %s", `""`}}
	}
	return nil
}

// signs are what a goal shows if a kind of law may help it. The other kinds always may.
var signs = map[string][]string{
	"append": {"++"}, "mem": {"∈"}, "perm": {"Perm", "count"}, "nodup": {"Nodup"},
	"bound": {"≤", "<"}, "choice": {"≤", "<", "∈"}, "le": {"≤", "<"}, "ge": {"≤", "<"},
}

func (l law) kind() string {
	kind, _, _ := strings.Cut(l.family, " ")
	return kind
}

// lawsOf lists claims about a function that may help a goal, the most useful first.
func lawsOf(f function, others []function, goal string) []law {
	laws := slices.Concat(algebraicLaws(f), contentLaws(f), sizeLaws(f.withMeasuresOf(goal)))
	for _, observer := range others {
		if len(observer.Parameters) == 1 && observer.Parameters[0].Type == f.Result.Type && observer.Head != f.Head {
			seen := f.through(observer)
			for _, l := range slices.Concat(contentLaws(seen), sizeLaws(seen.withMeasuresOf(goal))) {
				laws = append(laws, law{l.family + " " + observer.Head, l.claim})
			}
		}
	}
	return slices.DeleteFunc(laws, func(l law) bool {
		isShown := func(sign string) bool { return strings.Contains(goal, sign) }
		return signs[l.kind()] != nil && !slices.ContainsFunc(signs[l.kind()], isShown) || f.IsInner && (l.kind() == "le" || l.kind() == "ge")
	})
}

// through is a function as another shows it, such as an insertion into a tree by the lists of its keys.
func (f function) through(observer function) function {
	f.Parameters = slices.Clone(f.Parameters)
	for i, p := range f.Parameters {
		if p.Type == f.Result.Type {
			f.Parameters[i] = observer.Result
			f.Parameters[i].Name = "(" + observer.Head + " " + p.Name + ")"
			f.Parameters[i].argument = p.Name
		}
	}
	f.Result, f.observer = observer.Result, observer.Head
	return f
}

// reachedBy lists the definitions that one of a function's laws is about.
func (f function) reachedBy(l law, others []function) []string {
	about := slices.Clone(f.About)
	for _, observer := range others {
		if strings.HasSuffix(l.family, " "+observer.Head) {
			about = append(about, observer.About...)
		}
	}
	return about
}

// withMeasuresOf leaves the result only the measures that a goal speaks of.
func (f function) withMeasuresOf(goal string) function {
	isShown := func(sign string) bool { return strings.Contains(goal, sign) }
	isUnseen := func(m [2]string) bool { return !isShown(m[0]) }
	f.Result.Measures = slices.DeleteFunc(slices.Clone(f.Result.Measures), isUnseen)
	f.Result.ElementMeasures = slices.DeleteFunc(slices.Clone(f.Result.ElementMeasures), func(m [2]string) bool { return isUnseen(m) || !isShown("∈") })
	return f
}

// libraryViews are the values of a result's type that Lean's own functions make of a list. Much is known about those.
func libraryViews(list, result value) (terms []string) {
	for suffix, fits := range map[string]bool{
		"": list.Type == result.Type, ".reverse": list.Type == result.Type, ".length": result.Type == "Nat",
		".sum": list.Element == result.Type && result.Element == "", ".flatten": list.Element == result.Type && result.Element != "",
	} {
		if fits && list.Element != "" {
			terms = append(terms, list.Name+suffix)
		}
	}
	return slices.Sorted(slices.Values(terms))
}

func algebraicLaws(f function) (laws []law) {
	result := f.call(-1, "")
	for i, p := range f.Parameters {
		for _, op := range operations(f.Result) {
			if p.Type == f.Result.Type && len(f.Parameters) > 1 {
				for _, other := range slices.Delete(slices.Clone(f.Parameters), i, i+1) {
					for _, known := range libraryViews(other, f.Result) {
						laws = slices.Insert(laws, 0, law{"acc", result + " = " + fmt.Sprintf(op[0], known, p.Name)})
					}
				}
				laws = append(laws, law{"acc", result + " = " + fmt.Sprintf(op[0], f.call(i, op[1]), p.Name)})
			}
			if p.Element != "" && !f.isFold() {
				laws = append(laws, law{"append", fmt.Sprintf("∀ more : %s, %s = ", p.Type, f.call(i, "("+p.Name+" ++ more)")) + fmt.Sprintf(op[0], result, f.call(i, "more"))})
			}
		}
		if p.Element == "" || len(f.Parameters) > 1 {
			continue
		}
		for _, known := range libraryViews(p, f.Result) {
			laws = slices.Insert(laws, 0, law{"eq", result + " = " + known})
		}
		if f.Result.Type == "Bool" {
			for _, known := range []string{"Nodup", "Pairwise (· ≤ ·)", "Pairwise (· < ·)"} {
				laws = append(laws, law{"iff", result + " = true ↔ " + p.Name + "." + known})
			}
		}
	}
	return laws
}

// contentLaws say which elements a result has, or is chosen from.
func contentLaws(f function) (laws []law) {
	result := f.call(-1, "")
	for i, list := range f.Parameters {
		if list.Element == "" {
			continue
		}
		if list.Type == f.Result.Type {
			member := fmt.Sprintf("∀ item, item ∈ %s ", result)
			laws = append(laws, law{"mem", member + "↔ item ∈ " + list.Name}, law{"perm", "(" + result + ").Perm " + list.Name})
			for j, other := range f.Parameters {
				if other.Type == list.Element {
					laws = append(laws, law{"mem", fmt.Sprintf("%s↔ item = %s ∨ item ∈ %s", member, other.Name, list.Name)},
						law{"perm", fmt.Sprintf("(%s).Perm (%s :: %s)", result, other.Name, list.Name)},
						law{"mem", fmt.Sprintf("%s↔ item ≠ %s ∧ item ∈ %s", member, other.Name, list.Name)})
				} else if other.Type == list.Type && i < j {
					laws = append(laws, law{"mem", fmt.Sprintf("%s↔ item ∈ %s ∨ item ∈ %s", member, list.Name, other.Name)},
						law{"perm", fmt.Sprintf("(%s).Perm (%s ++ %s)", result, list.Name, other.Name)})
				}
			}
			laws = append(laws, law{"mem", member + "→ item ∈ " + list.Name}, law{"nodup", "(" + result + ").Nodup"})
		}
		if list.Element == f.Result.Type && len(f.Result.Measures) == 1 && f.Result.Measures[0][0] == "" {
			laws = append(laws, law{"bound", fmt.Sprintf("∀ item ∈ %s, item ≤ %s", list.Name, result)}, law{"bound", fmt.Sprintf("∀ item ∈ %s, %s ≤ item", list.Name, result)})
		}
		for _, other := range f.Parameters {
			if other.Type == list.Element && f.Result.Type == "Bool" {
				laws = append(laws, law{"iff", fmt.Sprintf("%s = true ↔ %s ∈ %s", result, other.Name, list.Name)})
			} else if other.Type == list.Element && list.Element == f.Result.Type {
				laws = append(laws, law{"choice", fmt.Sprintf("%s = %s ∨ %[1]s ∈ %[3]s", result, other.Name, list.Name)})
			}
		}
	}
	return laws
}

// sizeLaws compare the numbers in a result with those in the arguments, and with the bounds in the goal.
func sizeLaws(f function) (laws []law) {
	const mostSizes = 6
	compare := func(prefix, size, kind string) {
		var given []string
		for _, p := range slices.Concat(f.Parameters, f.Fixed) {
			for _, m := range p.Measures {
				if m[1] == kind && len(given) < mostSizes {
					given = append(given, p.Name+m[0])
				}
			}
		}
		for i, a := range given {
			laws = append(laws, law{"size " + size, prefix + size + " = " + a}, law{"size " + size, prefix + size + " = " + a + " + 1"})
			for _, b := range given[i+1:] {
				laws = append(laws, law{"size " + size, prefix + size + " = " + a + " + " + b})
			}
		}
		for _, n := range f.Numerals {
			if laws = append(laws, law{"le " + size, prefix + size + " ≤ " + n.String()}); n != "0" || kind == "Int" {
				laws = append(laws, law{"ge " + size, prefix + n.String() + " ≤ " + size})
			}
		}
		for _, a := range given {
			laws = append(laws, law{"le " + size + a, prefix + size + " ≤ " + a}, law{"ge " + size + a, prefix + a + " ≤ " + size})
		}
	}
	result := f.call(-1, "")
	for _, m := range f.Result.Measures[:min(len(f.Result.Measures), mostSizes)] {
		if m[0] == "" {
			compare("", result, m[1])
		} else {
			compare("", "("+result+")"+m[0], m[1])
		}
	}
	for _, m := range f.Result.ElementMeasures[:min(len(f.Result.ElementMeasures), mostSizes)] {
		compare("∀ item ∈ "+result+", ", "item"+m[0], m[1])
	}
	return laws
}

// likeliest keeps the first law of each family that passed. An exact size makes the bounds on it needless.
func likeliest(laws []law, passed []string) (kept []law) {
	for _, l := range laws {
		kind, size, _ := strings.Cut(l.family, " ")
		isImplied := func(other law) bool {
			exact, isExact := strings.CutPrefix(other.family, "size ")
			return other.family == l.family || (kind == "le" || kind == "ge") && isExact && strings.HasPrefix(size, exact)
		}
		if slices.Contains(passed, l.claim) && !slices.ContainsFunc(kept, isImplied) {
			kept = append(kept, l)
		}
	}
	return kept
}
