//go:build go1.21

package worker

import "reflect"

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

// giveRoom copies the slice at a position, or each if that is negative, to one with spare capacity.
func giveRoom(arguments []reflect.Value, position, items int) {
	for i, given := range arguments {
		if (i == position || position < 0) && given.Kind() == reflect.Slice && !given.IsNil() {
			arguments[i] = reflect.AppendSlice(reflect.MakeSlice(given.Type(), 0, given.Len()+items), given)
		}
	}
}

// spill adds to some details the first argument whose spare capacity is no longer all zeros.
func (b *batch) spill(details wire, arguments []reflect.Value) wire {
	for i, given := range arguments {
		if given.Kind() != reflect.Slice {
			continue
		}
		whole := given.Slice(0, given.Cap())
		for whole.Len() > given.Len() && whole.Index(whole.Len()-1).IsZero() {
			whole = whole.Slice(0, whole.Len()-1)
		}
		if whole.Len() == given.Len() {
			continue
		}
		if encoded, fits := b.after.encode([]reflect.Value{whole}, true); fits {
			return details.str("spill").header(codeTuple, 3).int(i).int(whole.Len() - given.Len()).bytes(encoded)
		}
	}
	return details
}
