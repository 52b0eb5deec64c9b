//go:build go1.21

package worker

import "reflect"

const yieldTicks = 100

// drained returns all that an iterator yields, or any other value as it is. An iterator of pairs gives its keys and its values.
// If breakAt is not 0, the loop breaks at that item.
func drained(v reflect.Value, breakAt int) reflect.Value {
	if v.Kind() != reflect.Func || v.IsNil() || v.Type().NumIn() != 1 || v.Type().NumOut() != 0 {
		return v
	}
	yield := v.Type().In(0)
	if yield.Kind() != reflect.Func || yield.NumOut() != 1 || yield.Out(0) != reflect.TypeOf(true) || yield.NumIn() < 1 || yield.NumIn() > 2 {
		return v
	}
	columns := make([]reflect.Value, yield.NumIn())
	for i := range columns {
		columns[i] = reflect.Zero(reflect.SliceOf(yield.In(i)))
	}
	v.Call([]reflect.Value{reflect.MakeFunc(yield, func(items []reflect.Value) []reflect.Value {
		Spend(yieldTicks)
		for i, item := range items {
			columns[i] = reflect.Append(columns[i], item)
		}
		return []reflect.Value{reflect.ValueOf(columns[0].Len() <= maxItems && (breakAt == 0 || columns[0].Len() < breakAt))} // more is too large a result
	})})
	if breakAt > 0 && columns[0].Len() > breakAt {
		panic("range function continued iteration after the loop broke")
	}
	if len(columns) == 1 {
		return columns[0]
	}
	pairs := reflect.New(reflect.StructOf([]reflect.StructField{{Name: "Keys", Type: columns[0].Type()}, {Name: "Values", Type: columns[1].Type()}})).Elem()
	pairs.Field(0).Set(columns[0])
	pairs.Field(1).Set(columns[1])
	return pairs
}
