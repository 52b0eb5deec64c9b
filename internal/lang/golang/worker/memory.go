//go:build go1.21

package worker

import (
	"reflect"
	"unsafe"
)

// keptResult is what a call returned, held as its caller might hold it.
type keptResult struct {
	call    int
	results []reflect.Value
	encoded string
}

var (
	kept      []keptResult
	keptCalls int
)

// keep counts a call, and holds on to its results if it has any.
func keep(results []reflect.Value, encoded wire) {
	if encoded != nil {
		kept = append(kept, keptResult{keptCalls, results, string(encoded)})
	}
	keptCalls++
}

// recall tells of the first kept result that no longer reads as it did.
func recall() {
	reply, reader := wire{codeDict}, encoder{maxBytes: batchBytes}
	for _, each := range kept {
		if now, fits := reader.encode(each.results, true); fits && string(now) != each.encoded {
			reply = reply.str("call").int(each.call).str("was").bytes(wire(each.encoded)).str("now").bytes(now)
			break
		}
	}
	kept, keptCalls = nil, 0
	send(replyDone, 1, append(reply, codeDictEnd))
}

// maxLentItems of a sequence are looked into for more slices.
const maxLentItems = 8

// lent is a slice as the caller gave it. Its path is an argument's position, then the indices and fields that lead to it.
type lent struct {
	path  []wire
	slice reflect.Value
}

// lend lists the slices in a value, and first gives each some spare capacity. What a pointer or a map holds is the callee's to change.
func lend(all []lent, v reflect.Value, path []wire, spare int) []lent {
	path = path[:len(path):len(path)]
	if v.Kind() == reflect.Slice && !v.IsNil() {
		if spare > 0 {
			v = reflect.NewAt(v.Type(), unsafe.Pointer(v.UnsafeAddr())).Elem()
			v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()+spare), v))
		}
		all = append(all, lent{path, v.Slice(0, v.Len())})
	}
	if v.Kind() == reflect.Slice || v.Kind() == reflect.Array {
		for i := 0; i < min(v.Len(), maxLentItems); i++ {
			all = lend(all, v.Index(i), append(path, wire{}.int(i)), spare)
		}
	} else if v.Kind() == reflect.Struct && !layoutOf(v.Type()).isSealed {
		for i, name := range layoutOf(v.Type()).fields {
			all = lend(all, v.Field(i), append(path, wire{}.str(name)), spare)
		}
	}
	return all
}

// lendAll leaves a call that came as text with the room that it has.
func (b *batch) lendAll(call *node, arguments []reflect.Value) (all []lent) {
	spare := b.room
	if call.code == codeStr {
		spare = 0
	}
	for i := 0; b.room > 0 && i < len(arguments); i++ {
		all = lend(all, arguments[i], []wire{wire{}.int(i)}, spare)
	}
	return all
}

// spill adds to some details the first slice whose spare capacity is no longer all zeros.
func (b *batch) spill(details wire, all []lent) wire {
	for _, given := range all {
		whole := given.slice.Slice(0, given.slice.Cap())
		for whole.Len() > given.slice.Len() && whole.Index(whole.Len()-1).IsZero() {
			whole = whole.Slice(0, whole.Len()-1)
		}
		if whole.Len() == given.slice.Len() {
			continue
		}
		if encoded, fits := b.after.encode([]reflect.Value{whole}, true); fits {
			details = details.str("spill").header(codeTuple, 3).header(codeTuple, len(given.path))
			for _, step := range given.path {
				details = append(details, step...)
			}
			return details.int(whole.Len() - given.slice.Len()).bytes(encoded)
		}
	}
	return details
}
