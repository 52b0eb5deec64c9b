package golang

import (
	"go/types"
	"slices"
)

// GivesIterator implements lang.Breakable.
func (n *notation) GivesIterator(name string) bool {
	f := n.form(name)
	return f != nil && slices.ContainsFunc(f.results, func(result *shape) bool {
		_, isFunction := result.typ.Underlying().(*types.Signature) // the worker can read no other function
		return isFunction
	})
}
