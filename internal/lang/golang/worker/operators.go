//go:build go1.21

package worker

// These stand in for operators in instrumented code. Each does what its operator does, and tells the search of its operands.

// Equal is ==.
func Equal[T ordered](site uint32, left, right T) bool {
	if tracing {
		note(site, left, right, false)
	}
	return left == right
}

// Unequal is !=.
func Unequal[T ordered](site uint32, left, right T) bool {
	if tracing {
		note(site, left, right, false)
	}
	return left != right
}

// Less is <.
func Less[T ordered](site uint32, left, right T) bool {
	if tracing {
		note(site, left, right, false)
	}
	return left < right
}

// AtMost is <=.
func AtMost[T ordered](site uint32, left, right T) bool {
	if tracing {
		note(site, left, right, false)
	}
	return left <= right
}

// Greater is >.
func Greater[T ordered](site uint32, left, right T) bool {
	if tracing {
		note(site, left, right, false)
	}
	return left > right
}

// AtLeast is >=.
func AtLeast[T ordered](site uint32, left, right T) bool {
	if tracing {
		note(site, left, right, false)
	}
	return left >= right
}

// Remainder is %.
func Remainder[T integer](site uint32, left, right T) T {
	if tracing {
		note(site, left, right, true)
	}
	return left % right
}

// Among returns the first of its operands, which is about to be compared with the others, as a switch's tag is. Each has its own site.
func Among[T ordered](site uint32, tag T, cases ...T) T {
	for i := 0; tracing && i < len(cases); i++ {
		note(site+uint32(i), tag, cases[i], false)
	}
	return tag
}
