//go:build go1.21

package worker

import (
	"context"
	"reflect"
	"time"
	"unsafe"
)

// bigInt is laid out as math/big's Int, which a worker would be slower to link if it imported.
type bigInt struct {
	negative  bool
	magnitude []uint
}

func isBigInt(t reflect.Type) bool { return t.Name() == "Int" && t.PkgPath() == "math/big" }

var timeType = reflect.TypeOf(time.Time{})

// fill makes a zero value what a node says. It is just what the printed call would make: no slice has spare capacity, and nothing is shared.
func fill(v reflect.Value, n *node) {
	if n.code == codeNone {
		return
	}
	switch t := v.Type(); {
	case v.Kind() == reflect.Bool:
		v.SetBool(n.isTrue())
	case v.CanInt():
		v.SetInt(n.integer())
	case v.CanUint():
		v.SetUint(uint64(n.integer()))
	case v.CanFloat():
		v.SetFloat(n.float())
	case v.Kind() == reflect.String:
		v.SetString(string([]byte(n.text)))
	case v.Kind() == reflect.Slice:
		length := len(n.items)
		if n.code == codeBytes {
			length = len(n.text)
		}
		v.Set(reflect.MakeSlice(t, length, length))
		fillItems(v, n)
	case v.Kind() == reflect.Array:
		fillItems(v, n)
	case v.Kind() == reflect.Map:
		fillMap(v, n)
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(t.Elem()))
		fill(v.Elem(), n)
	case v.Kind() == reflect.Interface && t.NumMethod() > 0:
		v.Set(reflect.ValueOf(context.Background()))
	case v.Kind() == reflect.Interface:
		held := reflect.New(plainType(n)).Elem()
		fill(held, n)
		v.Set(held)
	case isBigInt(t):
		*(*bigInt)(v.Addr().UnsafePointer()) = bigInt{n.number < 0, n.magnitude()}
	case t == timeType:
		v.Set(reflect.ValueOf(timeOf(n)))
	default:
		fillStruct(v, &n.items[0])
	}
}

// timeOf takes an instant in UTC, or a tuple of one, its zone and more nanoseconds.
func timeOf(n *node) time.Time {
	if n.code != codeTuple {
		part := func(i int) int { return int(n.items[i].number) }
		return time.Date(part(0), time.Month(part(1)), part(2), part(3), part(4), part(5), 1000*part(6), time.UTC)
	}
	instant, zone := timeOf(&n.items[0]).Add(time.Duration(n.items[2].number)), &n.items[1]
	switch {
	case zone.code == codeStr:
		if zones[zone.text] == nil {
			zones[zone.text], _ = time.LoadLocation(zone.text) // the table is linked in
		}
		own := *zones[zone.text]
		return instant.In(&own)
	case zone.number != 0:
		return instant.In(time.FixedZone("", int(zone.number)))
	default:
		return instant
	}
}

var zones = map[string]*time.Location{}

func fillItems(v reflect.Value, n *node) {
	if n.code == codeBytes {
		copy(v.Bytes(), n.text)
	}
	for i := range n.items {
		fill(v.Index(i), &n.items[i])
	}
}

func fillMap(v reflect.Value, n *node) {
	v.Set(reflect.MakeMap(v.Type()))
	stride := 1
	if n.code == codeDict || n.text == "dict" {
		stride = 2
	}
	for i := 0; i < len(n.items); i += stride {
		key, item := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		if fill(key, &n.items[i]); stride == 2 {
			fill(item, &n.items[i+1])
		}
		v.SetMapIndex(key, item)
	}
}

func fillStruct(v reflect.Value, fields *node) {
	for i, name := range layoutOf(v.Type()).fields {
		field := v.Field(i)
		fill(reflect.NewAt(field.Type(), unsafe.Pointer(field.UnsafeAddr())).Elem(), fields.get(name))
	}
}

// plainType is what an interface holds a value as.
func plainType(n *node) reflect.Type {
	switch n.code {
	case codeFalse, codeTrue:
		return reflect.TypeOf(false)
	case codeInt, codeLong:
		return reflect.TypeOf(0)
	case codeFloat:
		return reflect.TypeOf(0.0)
	case codeStr:
		return reflect.TypeOf("")
	case codeBytes:
		return reflect.TypeOf([]byte{})
	case codeDict:
		return reflect.TypeOf(map[string]any{})
	default:
		return reflect.TypeOf([]any{})
	}
}
