//go:build go1.21

package worker

import (
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
	"unsafe"
)

// A little less than proofmark reads.
const (
	maxItems = 249_000
	maxDepth = 990
)

var errorType = reflect.TypeOf((*error)(nil)).Elem()

// layout is how a type is named on the wire.
type layout struct {
	name, bare string
	fields     []string
	// isSealed says that it is a library's struct with unexported fields, which may differ where the values are as good as equal.
	isSealed bool
}

var (
	layouts = map[reflect.Type]*layout{}
	// aliases has the reference's names for those of the candidate's types and fields, as "Type.field", that are spelt otherwise.
	aliases = map[string]string{}
	// qualifier is the package's own, which the other side need not share.
	qualifier       string
	projectPackages = map[string]bool{}
)

func layoutOf(t reflect.Type) *layout {
	if known := layouts[t]; known != nil {
		return known
	}
	own, _, _ := strings.Cut(t.Name(), "[")
	l := &layout{name: strings.NewReplacer(qualifier, "", "interface {}", "any").Replace(t.String()), bare: aliased(own, own)}
	for i := 0; t.Kind() == reflect.Struct && i < t.NumField(); i++ {
		l.fields = append(l.fields, aliased(own+"."+t.Field(i).Name, t.Field(i).Name))
		l.isSealed = l.isSealed || !t.Field(i).IsExported() && !projectPackages[t.Field(i).PkgPath]
	}
	layouts[t] = l
	return l
}

func aliased(key, own string) string {
	if alias, has := aliases[key]; has {
		return alias
	}
	return own
}

// encoder writes values, and runs none of their methods.
type encoder struct {
	out      wire
	maxBytes int
	items    int
	tags     int             // tagged values so far
	path     []reflect.Value // the pointers that lead here
	tooLarge bool
}

// encode returns a tuple of values, or with bare set the only one. The bytes last until the next call.
func (e *encoder) encode(values []reflect.Value, bare bool) (encoded wire, fits bool) {
	e.out, e.items, e.path, e.tooLarge = e.out[:0], 0, e.path[:0], false
	if !bare || len(values) > 1 {
		e.out = e.out.header(codeTuple, len(values))
	} else if len(values) == 0 {
		e.out = append(e.out, codeNone)
	}
	for _, v := range values {
		e.value(v, 1)
	}
	return e.out, !e.tooLarge && len(e.out) <= e.maxBytes
}

func (e *encoder) hasRoom(bytes int) bool {
	e.tooLarge = e.tooLarge || len(e.out)+bytes > e.maxBytes || e.items > maxItems
	return !e.tooLarge
}

func (e *encoder) tagged(tag, text string, items int) {
	e.out, e.tags, e.items = e.out.tagged(tag, text, items), e.tags+1, e.items+2+items
}

func (e *encoder) value(v reflect.Value, depth int) {
	e.items++
	if e.tooLarge = e.tooLarge || depth > maxDepth; !e.hasRoom(0) {
		return
	}
	switch kind := v.Kind(); {
	case kind == reflect.Bool:
		e.out = e.out.boolean(v.Bool())
	case v.CanInt():
		e.out = e.out.signed(v.Int())
	case v.CanUint():
		e.out = e.out.unsigned(v.Uint())
	case v.CanFloat():
		e.out = e.out.float(v.Float())
	case v.CanComplex():
		e.tagged("complex", "", 2)
		e.out = e.out.float(real(v.Complex())).float(imag(v.Complex()))
	case kind == reflect.String:
		e.string(v.String())
	case kind == reflect.Slice, kind == reflect.Array:
		e.sequence(v, depth)
	case kind == reflect.Map:
		e.entries(v, depth)
	case kind == reflect.Struct:
		e.structure(v, depth)
	case v.IsNil():
		e.out = append(e.out, codeNone)
	case kind == reflect.Pointer:
		e.pointee(v, depth)
	case v.Type() == errorType: // as with a last result, any error is as good as another
		e.tagged("object", "error", 0)
	case kind == reflect.Interface:
		e.tagged("object", "typed", 2)
		e.out = e.out.str(layoutOf(v.Elem().Type()).name)
		e.value(v.Elem(), depth+1)
	default:
		e.tagged("opaque", kind.String(), 0)
	}
}

func (e *encoder) string(text string) {
	switch {
	case !e.hasRoom(len(text)):
	case utf8.ValidString(text):
		e.out = e.out.str(text)
	default:
		e.tagged("object", "string", 1)
		e.out = e.out.text(codeBytes, text)
	}
}

func (e *encoder) sequence(v reflect.Value, depth int) {
	switch {
	case !e.hasRoom(v.Len()):
	case v.Type().Elem().Kind() != reflect.Uint8:
		e.out = e.out.header(codeList, v.Len())
		for i := 0; i < v.Len() && !e.tooLarge; i++ {
			e.value(v.Index(i), depth+1)
		}
	case v.Kind() == reflect.Slice:
		e.out = e.out.bytes(v.Bytes())
	default:
		e.out = e.out.header(codeBytes, v.Len())
		for i := 0; i < v.Len(); i++ {
			e.out = append(e.out, byte(v.Index(i).Uint()))
		}
	}
}

// entries sorts a map's, so that equal maps have equal bytes.
func (e *encoder) entries(v reflect.Value, depth int) {
	isSet := v.Type().Elem().Kind() == reflect.Struct && v.Type().Elem().NumField() == 0
	start, hasTaggedKey := len(e.out), false
	var entries []string
	for each := v.MapRange(); !e.tooLarge && each.Next(); {
		from, tags := len(e.out), e.tags
		e.value(each.Key(), depth+1)
		if hasTaggedKey = hasTaggedKey || e.tags > tags; !isSet {
			e.value(each.Value(), depth+1)
		}
		entries = append(entries, string(e.out[from:]))
	}
	slices.Sort(entries)
	switch e.out = e.out[:start]; {
	case isSet && hasTaggedKey:
		e.tagged("set", "", len(entries))
	case isSet:
		e.out = e.out.header(codeSet, len(entries))
	case hasTaggedKey:
		e.tagged("dict", "", 2*len(entries))
	default:
		e.out = append(e.out, codeDict)
	}
	for _, entry := range entries {
		e.out = append(e.out, entry...)
	}
	if !isSet && !hasTaggedKey {
		e.out = append(e.out, codeDictEnd)
	}
}

// pointee writes a pointer that leads back, as in a doubly linked list, as the number of steps that it goes.
func (e *encoder) pointee(v reflect.Value, depth int) {
	for i, earlier := range e.path {
		if earlier.UnsafePointer() == v.UnsafePointer() && earlier.Type() == v.Type() {
			e.tagged("object", "cycle", 1)
			e.out = e.out.int(len(e.path) - i)
			return
		}
	}
	e.path = append(e.path, v)
	e.value(v.Elem(), depth+1)
	e.path = e.path[:len(e.path)-1]
}

func (e *encoder) structure(v reflect.Value, depth int) {
	switch t := v.Type(); {
	case isBigInt(t):
		words := v.Field(1)
		if e.hasRoom(8 * words.Len()) {
			e.out = e.out.long(v.Field(0).Bool(), unsafe.Slice((*uint)(words.UnsafePointer()), words.Len()))
		}
	case t == timeType:
		// An unexported field gives no interface, so the time is put together from its parts.
		parts := struct {
			wall     uint64
			extra    int64
			location unsafe.Pointer
		}{v.Field(0).Uint(), v.Field(1).Int(), v.Field(2).UnsafePointer()}
		moment := *(*time.Time)(unsafe.Pointer(&parts))
		_, offset := moment.Zone()
		e.tagged("object", "time.Time", 3)
		e.out = e.out.signed(moment.Unix()).int(moment.Nanosecond()).int(offset)
	case t.Name() == "Rat" && t.PkgPath() == "math/big":
		e.tagged("fraction", "", 2)
		if e.structure(v.Field(0), depth); v.Field(1).Field(1).Len() > 0 {
			e.structure(v.Field(1), depth)
		} else {
			e.out = e.out.int(1)
		}
	case layoutOf(t).isSealed:
		e.tagged("instance", layoutOf(t).name, 3)
		e.fields(v, depth, reflect.StructField.IsExported)
		e.fields(v, depth, func(f reflect.StructField) bool { return !f.IsExported() })
		e.out = e.out.header(codeTuple, 0)
	default:
		e.tagged("record", layoutOf(t).bare, 3)
		e.fields(v, depth, nil)
		e.out = e.out.header(codeTuple, 0).header(codeTuple, 0)
	}
}

// fields writes a dict of those that pass a test, if there is one.
func (e *encoder) fields(v reflect.Value, depth int, isWanted func(reflect.StructField) bool) {
	e.out = append(e.out, codeDict)
	for i, name := range layoutOf(v.Type()).fields {
		if name != "_" && (isWanted == nil || isWanted(v.Type().Field(i))) {
			e.out, e.items = e.out.str(name), e.items+1
			e.value(v.Field(i), depth+2)
		}
	}
	e.out = append(e.out, codeDictEnd)
}
