package verify

import (
	"cmp"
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

func show(write func(string, value.Value) string, function string, sent value.Encoded) string {
	v, err := sent.Decode()
	if err != nil {
		return "a value that cannot be read"
	}
	return shorten(write(function, v), maxShown)
}

func (s *session) showResult(function string, sent value.Encoded) string {
	return show(s.notation.Result, function, sent)
}

func (s *session) showArguments(function string, sent value.Encoded) string {
	return show(s.notation.Arguments, function, sent)
}

func (s *session) wordsOf(raised *lang.Exception) *lang.Words {
	return cmp.Or(raised.Words, &s.spec.Language().Words)
}

// declared tells of an exception that a spec demands.
func (s *session) declared(class string) string {
	return s.spec.Language().Doing(&lang.Exception{Classes: []string{class}})
}

func (s *session) describe(o *lang.Outcome) string {
	switch o.Kind {
	case lang.Returned:
		return s.showResult(o.Function, o.Result)
	case lang.Raised:
		if yielded, _ := o.Result.Decode(); len(yielded.Items) > 0 {
			return "yields " + s.showResult(o.Function, o.Result) + ", then " + s.wordsOf(o.Exception).Raising(o.Exception)
		}
		return s.wordsOf(o.Exception).Raising(o.Exception)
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

func (x *subjectTarget) explain(t *trial, b breach) (reason, expected, got string) {
	expected, got = x.contrast(t)
	if len(t.want.Declared) > 0 {
		expected = x.declared(x.Raises[t.want.Declared[0]].Class)
	} else if t.want.Kind == lang.Unstated {
		expected = "a result"
	}
	switch b.manner {
	case wrongArguments:
		want, left := argumentsLeft(t)
		return "leaves its arguments wrong", "arguments left as " + x.showArguments(x.Name, want), "arguments left as " + x.showArguments(x.Name, left)
	case falsified:
		for _, broken := range t.broken {
			if x.ensuresClaim(broken.Index) == b.claim {
				predicate := x.Ensures[broken.Index]
				reason, expected = "breaks its ensures "+predicate.Name, predicate.Text
				if t.got.After != "" {
					got += ", with its arguments left as " + x.showArguments(x.Name, t.got.After)
				}
				if broken.Raised != "" {
					reason += ", which raises " + broken.Raised
				}
			}
		}
		if !x.hasSpec() {
			reason = "returns a value that is not of its annotated type"
		}
		return reason, expected, got
	case wrongAwait:
		if x.Async {
			return "is not a coroutine function, as its spec is", "a coroutine", got
		}
		return "is a coroutine function, which its spec is not", expected, got
	default:
		return x.reason(t, b), expected, got
	}
}

func (x *subjectTarget) reason(t *trial, b breach) string {
	switch wanted := t.want.Kind == lang.Raised || len(t.want.Declared) > 0; {
	case b.manner == crashed, b.manner == endless:
		return stoppedReason(&t.got.Outcome)
	case b.manner == noException:
		return "returns where it must " + x.language.Raise
	case x.IsSequence && b.manner == wrongResult:
		return "does not do as the oracle does"
	case b.manner == wrongException && wanted && x.language.Verbs[0].Class != "":
		return x.language.Doing(t.got.Exception) + ", which is the wrong way to " + x.language.Raise
	case b.manner == wrongException && wanted:
		return x.language.Verbs[0].Present + " the wrong exception, " + b.detail
	case b.manner == wrongException && t.want.Kind == lang.Returned:
		return x.language.Doing(t.got.Exception) + " where the oracle returns"
	case b.manner == wrongException:
		return x.language.Doing(t.got.Exception) + ", which is not declared for this input"
	case wanted:
		return "yields different items from the oracle before it raises"
	default:
		return "returns a different value from the oracle"
	}
}
