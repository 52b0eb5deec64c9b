package golang

import (
	"fmt"
	"slices"

	"proofmark/internal/core/value"
	"proofmark/internal/lang"
)

// TakesRoom implements lang.Roomy.
func (n *notation) TakesRoom(name string) bool {
	f := n.form(name)
	return f != nil && slices.ContainsFunc(f.parameters, func(each field) bool { return each.kind == slice })
}

// RoomyCall implements lang.Roomy.
func (n *notation) RoomyCall(name string, arguments value.Value, room lang.Room) (string, lang.Setup) {
	return n.call(name, arguments, room)
}

// Spilt implements lang.Roomy.
func (n *notation) Spilt(name string, spill lang.Spill) (expected, got string) {
	parameter := n.form(name).parameters[spill.Position]
	whole, _ := spill.Whole.Decode()
	return "nothing written past the end of " + parameter.name,
		fmt.Sprintf("%s[:%d] left as %s", parameter.name, len(itemsOf(whole)), (&writer{program: n.program}).typed(whole, parameter.shape, false))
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
