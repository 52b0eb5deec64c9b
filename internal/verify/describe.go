package verify

import (
	"fmt"
	"strings"

	"proofmark/internal/core/value"
	"proofmark/internal/lang"
)

// maxShown is the most bytes of a value that a report shows. Calls are never cut.
const maxShown = 10_000

func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return fmt.Sprintf("%s ... (%d more bytes)", strings.ToValidUTF8(text[:limit], ""), len(text)-limit)
}

func (s *session) show(sent value.Encoded) string {
	v, err := sent.Decode()
	if err != nil {
		return "a value that cannot be read"
	}
	return shorten(s.notation.Value(v), maxShown)
}

func (s *session) describe(o *lang.Outcome) string {
	switch o.Kind {
	case lang.Returned:
		return s.show(o.Result)
	case lang.Raised:
		if yielded, _ := o.Result.Decode(); len(yielded.Items) > 0 {
			return "yields " + s.show(o.Result) + ", then raises " + o.Exception.String()
		}
		return "raises " + o.Exception.String()
	case lang.Crashed:
		return o.How
	case lang.Overran:
		return map[lang.Limit]string{
			lang.OfMemory:     "runs out of memory",
			lang.OfAllocation: "raises " + o.How,
			lang.OfSize:       "a value past the limits on size and nesting, or one that holds itself",
		}[o.Limit]
	default:
		return ""
	}
}

// stoppedReason says why a call gave no outcome of its own.
func stoppedReason(o *lang.Outcome) string {
	switch {
	case o.Kind == lang.Crashed:
		return "ends its process"
	case o.Limit == lang.OfMemory:
		return "runs out of memory"
	case o.Limit == lang.OfAllocation:
		return "asks for more than any memory holds"
	case o.Limit == lang.OfSize:
		return "returns a value that is too large"
	default:
		return "does not end"
	}
}

// mention writes a call for use inside a sentence.
func (s *session) mention(function string, arguments value.Encoded) string {
	call, _ := s.spell(printed, function, arguments)
	return shorten(call, 200)
}
