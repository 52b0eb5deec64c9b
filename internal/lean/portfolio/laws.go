package portfolio

import (
	"fmt"
	"slices"
	"strings"
)

// A function is a recursive definition, or a fold with its step, as Lean describes it.
type function struct {
	Head, Stem, Binders string
	Parameters, Fixed   []value
	Result              value
	Numerals            []int
	About               []string
}

type value struct {
	Name, Type, Element string
	// A measure is a suffix that gives a number, such as .length, and that number's type.
	Measures, ElementMeasures [][2]string
}

// A law is a claim that functions of some type often obey. Of a family, only the first that passes the tests is kept.
type law struct{ family, claim string }

// call applies the function to its parameters, with one of them replaced unless i is negative.
func (f function) call(i int, argument string) string {
	words := []string{f.Head}
	for j, p := range f.Parameters {
		if words = append(words, p.Name); i == j {
			words[j+1] = argument
		}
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

// lawsOf lists claims about a function, the most useful first.
func lawsOf(f function) []law {
	return slices.Concat(algebraicLaws(f), contentLaws(f), sizeLaws(f))
}

func algebraicLaws(f function) (laws []law) {
	result := f.call(-1, "")
	for i, p := range f.Parameters {
		for _, op := range operations(f.Result) {
			if p.Type == f.Result.Type && len(f.Parameters) > 1 {
				laws = append(laws, law{"acc", result + " = " + fmt.Sprintf(op[0], f.call(i, op[1]), p.Name)})
			}
			if p.Element != "" && !strings.HasPrefix(f.Head, "List.fold") {
				laws = append(laws, law{"append", fmt.Sprintf("∀ more : %s, %s = ", p.Type, f.call(i, "("+p.Name+" ++ more)")) + fmt.Sprintf(op[0], result, f.call(i, "more"))})
			}
		}
		if p.Element == "" || len(f.Parameters) > 1 {
			continue
		}
		for _, known := range []string{"length", "sum", "reverse", "flatten"} {
			if (known == "length" || known == "sum") == (f.Result.Element == "") && f.Result.Type != "Bool" {
				laws = append(laws, law{"eq", result + " = " + p.Name + "." + known})
			}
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
			} else if other.Type == list.Element && other.Type == f.Result.Type {
				laws = append(laws, law{"choice", fmt.Sprintf("%s = %s ∨ %[1]s ∈ %[3]s", result, other.Name, list.Name)})
			}
		}
	}
	return laws
}

// sizeLaws compare the numbers in a result with those in the arguments, and with those that the code mentions.
func sizeLaws(f function) (laws []law) {
	const mostNumerals, mostSizes = 4, 6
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
		for _, a := range given {
			laws = append(laws, law{"le " + size + a, prefix + size + " ≤ " + a}, law{"ge " + size + a, prefix + a + " ≤ " + size})
		}
		numerals := slices.Sorted(slices.Values(f.Numerals[:min(len(f.Numerals), mostNumerals)]))
		for i, n := range numerals {
			laws = append(laws, law{"le " + size, fmt.Sprint(prefix, size, " ≤ ", n)})
			if least := numerals[len(numerals)-1-i]; least > 0 || kind == "Int" {
				laws = append(laws, law{"ge " + size, fmt.Sprint(prefix, least, " ≤ ", size)})
			}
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
