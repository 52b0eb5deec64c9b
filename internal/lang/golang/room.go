package golang

import (
	"fmt"
	"slices"

	"proofmark/internal/core/value"
	"proofmark/internal/lang"
)

// objectRoomy names a value.Object of a slice and its spare capacity, which only the notation sees.
const objectRoomy = "roomy"

func isRoomy(v value.Value) bool { return v.Kind == value.Object && v.Text == objectRoomy }

// TakesRoom implements lang.Roomy.
func (n *notation) TakesRoom(name string) bool {
	f := n.form(name)
	return f != nil && slices.ContainsFunc(f.parameters, func(each field) bool {
		return each.find(map[*shape]bool{}, func(s *shape) bool { return s.kind == slice }) != nil
	})
}

// RoomyCall implements lang.Roomy.
func (n *notation) RoomyCall(name string, arguments value.Value, room lang.Room) (string, lang.Setup) {
	given, _ := arguments.SplitArguments()
	all := value.Of(value.Tuple, given...)
	if len(room.Path) > 0 {
		all = withRoom(all, room.Path, room.Items)
	}
	for i, parameter := range n.form(name).parameters {
		if len(room.Path) == 0 && parameter.kind == slice && all.At(i).Kind != value.None {
			all = withRoom(all, []value.Value{value.OfInt(i)}, room.Items)
		}
	}
	return n.Call(name, value.OfArguments(all.Items, nil), false)
}

// withRoom leaves a value as it is if the path leads nowhere.
func withRoom(v value.Value, path []value.Value, spare int) value.Value {
	if len(path) == 0 {
		return value.Value{Kind: value.Object, Text: objectRoomy, Items: []value.Value{v, value.OfInt(spare)}}
	}
	v.Items = slices.Clone(v.Items)
	for i := range v.Items {
		switch {
		case v.Kind == value.Record && i == 0: // its fields
			v.Items[i] = withRoom(v.Items[i], path, spare)
		case v.Kind == value.Dict && i%2 == 1 && v.Items[i-1].Text == path[0].Text,
			(v.Kind == value.List || v.Kind == value.Tuple) && i == path[0].Int.Int():
			v.Items[i] = withRoom(v.Items[i], path[1:], spare)
		}
	}
	return v
}

// Spilt implements lang.Roomy.
func (n *notation) Spilt(name string, spill lang.Spill) (expected, got string) {
	place, s := "an argument", &shape{}
	for i, step := range spill.Path {
		parameters, at := n.form(name).parameters, step.Int.Int()
		if own := s.fieldFor(step.Text); own != nil {
			place, s = place+"."+own.name, own.shape
		} else if s.elem != nil {
			place, s = fmt.Sprintf("%s[%d]", place, at), s.elem
		} else if i == 0 && at >= 0 && at < len(parameters) {
			place, s = parameters[at].name, parameters[at].shape
		}
	}
	whole, _ := spill.Whole.Decode()
	return "nothing written past the end of " + place,
		fmt.Sprintf("%s[:%d] left as %s", place, len(itemsOf(whole)), (&writer{program: n.program}).typed(whole, s, false))
}

// roomy writes a slice with spare capacity.
func (w *writer) roomy(v value.Value, s *shape, spare int) string {
	items := itemsOf(v)
	made := fmt.Sprintf("make(%s, 0, %d)", w.name(s), len(items)+spare)
	if len(items) == 0 {
		return made
	}
	return "append(" + made + ", " + w.joined(items, func(item value.Value) string { return w.typed(item, s.elem, false) }) + ")"
}

func itemsOf(sequence value.Value) []value.Value {
	if sequence.Kind == value.Bytes {
		return bytesOf(sequence)
	}
	return sequence.Items
}
