package value

import "math"

// Wholeness says which floats compare exactly if both are whole numbers. It is for a language that counts in floats.
type Wholeness uint8

// The kinds of Wholeness. With none, the tolerance applies to every float.
const (
	ModestWholes Wholeness = iota + 1 // those too small for rounding alone to move them by one
	SafeWholes                        // all that a float can count to
	SafeFromSafe                      // SafeWholes for a call whose arguments are such, else ModestWholes
)

func (w Wholeness) covers(v Value) bool {
	size := math.Abs(v.Float())
	return w != 0 && v.Kind == Float && size == math.Trunc(size) && (size < 1<<46 || w == SafeWholes && size <= 1<<53)
}

// For returns the tolerance of one call.
func (t Tolerance) For(arguments Encoded) Tolerance {
	if t.Wholes != SafeFromSafe {
		return t
	}
	mayBeRounded := func(v *Value) bool { return v.Kind == Float && !math.IsInf(v.Float(), 0) && !SafeWholes.covers(*v) }
	if given, err := arguments.Decode(); err == nil && !given.Any(mayBeRounded) {
		t.Wholes = SafeWholes
	}
	return t
}
