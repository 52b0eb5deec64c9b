package verify

import (
	"slices"

	"proofmark/internal/core/value"
	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
)

// A class is a subject whose one argument is a script of calls, and whose result lists what each call gave.

// scriptOf returns the script in some arguments, if they are one.
func scriptOf(encoded value.Encoded) (value.Value, bool) {
	arguments, _ := encoded.Decode()
	positional, _ := arguments.SplitArguments()
	if len(positional) == 1 && positional[0].Kind == value.Script {
		return positional[0], true
	}
	return value.Value{}, false
}

// stepsOf returns what each call of a script gave, as far as is known.
func stepsOf(o *lang.Outcome) []value.Value {
	if o.Kind != lang.Returned {
		return nil
	}
	steps, _ := o.Result.Decode()
	return steps.Items
}

// firstDifference returns the position of the first call on which the two sides part, or -1 if it is no one call.
func (x *subjectTarget) firstDifference(t *trial) int {
	want, got := stepsOf(&t.want), stepsOf(&t.got.Outcome)
	for i := range min(len(want), len(got)) {
		if value.Compare(want[i], got[i], x.Tolerance) == value.Different {
			return i
		}
	}
	return -1
}

// contrast describes the two sides' outcomes by what sets them apart: of a script one call, and of an object some attributes.
func (x *subjectTarget) contrast(t *trial) (expected, got string) {
	sides := [2]*lang.Outcome{&t.want, &t.got.Outcome}
	var results [2]value.Value
	for i, side := range sides {
		results[i], _ = side.Result.Decode()
		if at := x.firstDifference(t); x.IsSequence && at >= 0 {
			results[i] = results[i].At(at)
		} else if x.IsSequence {
			results[i] = results[i].At(len(results[i].Items) - 1)
		}
	}
	results[0], results[1] = narrowed(results[0], results[1], x.Tolerance)
	for i, side := range sides {
		if yielded := results[i].Items; side.Kind == lang.Raised && len(yielded) == 0 {
			results[i] = side.Exception.Value()
		}
	}
	if verb := x.language.Verbs[0]; verb.Class == "" && x.Tolerance.Exact && results[0].Kind == value.Failure && results[1].Kind == value.Failure {
		expected, got = lang.Contrast(lang.ExceptionOf(results[0]), lang.ExceptionOf(results[1]))
		return verb.Present + " " + expected, verb.Present + " " + got
	}
	var texts [2]string
	for i, side := range sides {
		if texts[i] = x.describe(side); side.Kind == lang.Returned && !results[i].Any(isUnreadable) || side.Kind == lang.Returned && x.IsSequence {
			texts[i] = shorten(x.notation.Result(x.Name, results[i]), maxShown)
		}
	}
	return texts[0], texts[1]
}

func isUnreadable(v *value.Value) bool { return v.Kind == value.Opaque }

const maxAttributesShown = 3

// narrowed leaves out of two objects, or of those in two sequences, the attributes that they share.
func narrowed(want, got value.Value, tolerance value.Tolerance) (value.Value, value.Value) {
	if want.Kind != got.Kind || want.Text != got.Text {
		return want, got
	}
	want.Items, got.Items = slices.Clone(want.Items), slices.Clone(got.Items)
	switch want.Kind {
	case value.List, value.Tuple, value.Iterator:
		for i := range min(len(want.Items), len(got.Items)) {
			want.Items[i], got.Items[i] = narrowed(want.Items[i], got.Items[i], tolerance)
		}
	case value.Enum:
		if len(want.Items) > 1 && len(got.Items) > 1 && want.At(0).Text == got.At(0).Text {
			return want.At(1), got.At(1) // one member, with two values
		}
	case value.Instance:
		kept := [2]value.Value{value.Of(value.Dict), value.Of(value.Dict)}
		for entry := range slices.Chunk(want.At(0).Items, 2) {
			other, present := got.At(0).Lookup(entry[0].Text)
			if len(kept[0].Items) < 2*maxAttributesShown && (!present || value.Compare(entry[1], other, tolerance) == value.Different) {
				if kept[0].Items = append(kept[0].Items, entry...); present {
					kept[1].Items = append(kept[1].Items, entry[0], other)
				}
			}
		}
		if len(kept[0].Items) > 0 && want.Text != "ndarray" {
			want.Items[0], got.Items[0] = kept[0], kept[1]
		}
	default:
	}
	return want, got
}

// spellOut puts each call of a counterexample's script on a line of its own, and ends it at the call that differs.
func (x *subjectTarget) spellOut(t *trial, example *verdict.Counterexample) {
	script, _ := scriptOf(t.arguments)
	steps := script.At(1).Items
	if at := x.firstDifference(t); at >= 0 {
		steps = steps[:min(at, len(steps))]
	}
	script.Items = []value.Value{script.At(0), value.Of(value.List, steps...)}
	lines, setup := x.notation.Lines(script, stepsOf(&t.want))
	example.Setup = appendNew(append([]string{}, setup.Imports...), example.Setup...)
	example.Before, example.Call = append(example.Before, lines[:len(lines)-1]...), lines[len(lines)-1]
}
