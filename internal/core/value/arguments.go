package value

// OfArguments makes the arguments of a call; keywords alternate names and values. Where all are
// plain and positional it is a bare Tuple, which a worker can use without a second look.
func OfArguments(positional, keywords []Value) Value {
	tuple := Of(Tuple, positional...)
	if len(keywords) == 0 && !tuple.Any(isTagged) {
		return tuple
	}
	return Of(Arguments, tuple, Of(Dict, keywords...))
}

// SplitArguments undoes OfArguments.
func (v Value) SplitArguments() (positional, keywords []Value) {
	if v.Kind == Arguments {
		return v.At(0).Items, v.At(1).Items
	}
	return v.Items, nil
}
