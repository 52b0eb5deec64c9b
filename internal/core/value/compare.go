package value

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// Tolerance is how far a number may be from an expected float, as in Python's math.isclose.
type Tolerance struct {
	Relative, Absolute float64
	// Exact has types and the order of dicts count too, though == would not mind.
	Exact bool
	// Typed keeps booleans, integers and floats apart, and StrictBools only booleans from the others.
	Typed, StrictBools bool
	Wholes             Wholeness
}

func (t Tolerance) mixes(a, b Kind) bool {
	return a == b || !t.Typed && (!t.StrictBools || a != Bool && b != Bool)
}

// Likeness is the result of a comparison. A greater one outweighs a lesser inside a container.
type Likeness uint8

// The results of a comparison.
const (
	Same       Likeness = iota
	Reshaped            // they differ only in the private state of a class that was rewritten
	Unreadable          // they differ nowhere but in objects that cannot be read
	Hidden              // they differ only in private state, which a method might show
	Different
)

func sameIf(condition bool) Likeness {
	if condition {
		return Same
	}
	return Different
}

// Compare judges got against want as Python's == does, except that nan equals nan and that the
// tolerance applies wherever want holds a float outside a key.
func Compare(want, got Value, tolerance Tolerance) Likeness {
	if tolerance.Exact && !sameType(want, got) {
		return compareUnlike(want, got, tolerance)
	}
	want, got = want.plain(), got.plain()
	switch {
	case want.isNumber() && got.isNumber():
		return sameIf(tolerance.mixes(want.Kind, got.Kind) && sameNumber(want, got, tolerance))
	case want.isSet() && got.isSet():
		return compareKeyed(want.Items, got.Items, 1, tolerance)
	case want.Kind != got.Kind:
		return compareUnlike(want, got, tolerance)
	}
	switch want.Kind {
	case Opaque:
		return Unreadable
	case Dict:
		if !tolerance.Exact {
			return compareKeyed(want.Items, got.Items, 2, tolerance)
		}
	case Instance:
		return compareInstances(want, got, tolerance)
	case Failure:
		if tolerance.Exact {
			return sameIf(LostTrait(want, got) == "")
		}
		return sameIf(slices.Contains(got.Texts(), want.At(0).Text))
	case Record:
		return compareRecords(want, got, tolerance)
	case DateTime:
		return sameIf(want.Key() == got.Key())
	}
	if want.Text != got.Text || len(want.Items) != len(got.Items) {
		return Different
	}
	likeness := Same
	for i := 0; i < len(want.Items) && likeness != Different; i++ {
		likeness = max(likeness, Compare(want.Items[i], got.Items[i], tolerance))
	}
	return likeness
}

// LostTrait returns a public class or attribute of one Failure that another lacks, or "". A caller may rely on any of them.
func LostTrait(want, got Value) string {
	kept := got.Texts()
	for _, trait := range want.Texts() {
		if !strings.HasPrefix(trait, "_") && !slices.Contains(kept, trait) {
			return trait
		}
	}
	return ""
}

// compareUnlike leaves undecided a class that one side wrote as a dataclass and the other by hand.
func compareUnlike(want, got Value, tolerance Tolerance) Likeness {
	isObject := func(v Value) bool {
		return v.Kind == Opaque || v.Kind == Record || v.Kind == Instance && !v.isSubclassed()
	}
	switch {
	case want.Kind == got.Kind || !isObject(want) || !isObject(got) || want.Text != got.Text:
		return Different
	case want.Kind == Opaque || got.Kind == Opaque:
		return Unreadable
	default:
		return max(Unreadable, compareShown(want, got, tolerance, true))
	}
}

// sameType also tells apart equal values that any use of them would. It lets a private class take another name.
func sameType(want, got Value) bool {
	if want.Kind != got.Kind {
		return false
	}
	if want.Kind == Decimal || want.Kind == DateTime { // 5.00 is not printed as 5 is, nor one zone's noon as another's
		return want.Encode() == got.Encode()
	}
	if want.Kind == NamedTuple || want.Kind == Enum {
		isPrivate := strings.HasPrefix(want.Text, "_")
		return (isPrivate || want.Text == got.Text) && (want.Kind == Enum || slices.Equal(want.At(0).names(), got.At(0).names()))
	}
	return true
}

func (v Value) names() (names []string) {
	for i := 0; i < len(v.Items); i += 2 {
		names = append(names, v.Items[i].Text)
	}
	return names
}

// isSubclassed reports whether an Instance is a plain value under another class's name.
func (v Value) isSubclassed() bool { return len(v.At(0).Items) > 0 && v.At(0).At(0).Text == "" }

// rewritten is listed among the unread properties of an instance whose class a change edits.
const rewritten = "(rewritten)"

// compareInstances goes by what want shows. Private state that differs may or may not matter.
func compareInstances(want, got Value, tolerance Tolerance) Likeness {
	if want.Text != got.Text {
		return Different
	}
	likeness := compareShown(want, got, tolerance, false)
	if private := want.At(1); likeness <= Reshaped && private.Kind != None {
		tolerance.Exact = false
		switch inside := Compare(private, got.At(1), tolerance); {
		case inside == Same || inside == Unreadable:
		case inside == Reshaped || slices.Contains(want.At(2).Texts(), rewritten):
			return Reshaped
		default:
			return Hidden
		}
	}
	return likeness
}

// compareShown compares the attributes of two Instances or Records. With onlyShared, one that got lacks does not count.
func compareShown(want, got Value, tolerance Tolerance, onlyShared bool) Likeness {
	likeness := Same
	for entry := range slices.Chunk(want.At(0).Items, 2) {
		shown, present := got.At(0).Lookup(entry[0].Text)
		switch {
		case present:
			likeness = max(likeness, Compare(entry[1], shown, tolerance))
		case slices.Contains(got.At(2).Texts(), entry[0].Text) && !onlyShared:
			likeness = max(likeness, Unreadable)
		case !onlyShared:
			return Different
		}
	}
	return likeness
}

func (v Value) isSet() bool { return v.Kind == Set || v.Kind == FrozenSet }

func sameNumber(want, got Value, tolerance Tolerance) bool {
	switch {
	case want.Kind == Int && got.Kind == Int:
		return want.Int.Cmp(got.Int) == 0
	case want.Kind == Complex:
		if got.Kind != Complex {
			got = Of(Complex, got, OfFloat(0))
		}
		return sameNumber(want.At(0), got.At(0), tolerance) && sameNumber(want.At(1), got.At(1), tolerance)
	case tolerance.Wholes.covers(want) && tolerance.Wholes.covers(got):
	case want.Kind == Float && got.Kind != Complex && tolerance.Relative+tolerance.Absolute > 0:
		a, b := want.Float(), got.approximate()
		if !math.IsInf(a, 0) && !math.IsInf(b, 0) && math.Abs(a-b) <= max(tolerance.Relative*max(math.Abs(a), math.Abs(b)), tolerance.Absolute) {
			return true
		}
	}
	return want.Key() == got.Key()
}

// compareKeyed compares sets (stride 1) or dicts (stride 2), whose keys must match exactly.
func compareKeyed(want, got []Value, stride int, tolerance Tolerance) Likeness {
	if len(want) != len(got) {
		return Different
	}
	wanted, found := sortedByKey(want, stride), sortedByKey(got, stride)
	likeness := Same
	for i, entry := range wanted {
		if entry.key != found[i].key {
			return Different
		}
		if entry.items[0].Any(func(v *Value) bool { return v.Kind == Opaque }) {
			likeness = Unreadable // nothing says which entry is which
		} else if tolerance.Typed && Compare(entry.items[0], found[i].items[0], Tolerance{Typed: true}) == Different {
			return Different // 1 and true are one key
		} else if stride == 2 {
			likeness = max(likeness, Compare(entry.items[1], found[i].items[1], tolerance))
		}
		if likeness == Different {
			break
		}
	}
	return likeness
}

type keyedEntry struct {
	key   string
	items []Value
}

func sortedByKey(items []Value, stride int) []keyedEntry {
	entries := make([]keyedEntry, len(items)/stride)
	for i := range entries {
		entries[i] = keyedEntry{items[i*stride].Key(), items[i*stride : (i+1)*stride]}
	}
	slices.SortFunc(entries, func(a, b keyedEntry) int {
		if order := strings.Compare(a.key, b.key); order != 0 {
			return order
		}
		// Only nan, or numbers of different kinds, can be a key twice; their entries pair up by kind and value.
		return cmp.Or(cmp.Compare(a.items[0].Kind, b.items[0].Kind), strings.Compare(a.items[stride-1].Key(), b.items[stride-1].Key()))
	})
	return entries
}

// compareRecords goes by the fields that want compares, so got cannot exempt one of its own.
func compareRecords(want, got Value, tolerance Tolerance) Likeness {
	likeness := sameIf(want.Text == got.Text)
	fields, ignored := want.At(0).Items, want.At(1).Texts()
	for i := 0; i < len(fields) && likeness != Different; i += 2 {
		if slices.Contains(ignored, fields[i].Text) {
			continue
		}
		field, present := got.At(0).Lookup(fields[i].Text)
		likeness = max(likeness, sameIf(present), Compare(fields[i+1], field, tolerance))
	}
	return likeness
}
