package lang

// Breakable is a Notation of a language whose iterators call the loop's body, and so must notice when it breaks.
// A request's "break" is the item at which the worker's loop does. An iterator that then yields again has raised.
type Breakable interface {
	// GivesIterator reports whether any of a function's results is such an iterator.
	GivesIterator(function string) bool
}
