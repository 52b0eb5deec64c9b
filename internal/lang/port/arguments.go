package port

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"proofmark/internal/core/value"
	"proofmark/internal/lang"
)

// Only Python passes arguments by name. A port takes them in the order of the spec's parameters.

// position returns where a keyword's argument goes, or -1.
func position(subject *lang.Subject, keyword string) int {
	if subject == nil || subject.HasRest || subject.HasKeywords {
		return -1
	}
	return slices.Index(subject.Parameters, keyword)
}

// inOrder puts each keyword in its place, and the spec's default in any gap before it.
func inOrder(subject *lang.Subject, arguments value.Value) ([]value.Value, error) {
	given, keywords := arguments.SplitArguments()
	for keyword := range slices.Chunk(keywords, 2) {
		at := position(subject, keyword[0].Text)
		if at < 0 {
			return nil, fmt.Errorf("the keyword argument %s has no place in the call", keyword[0].Text)
		}
		for given = slices.Clone(given); len(given) <= at; {
			given = append(given, subject.Defaults.Get(subject.Parameters[len(given)]))
		}
		given[at] = keyword[1]
	}
	return given, nil
}

// withDefaults adds the spec's defaults for the last parameters.
func withDefaults(subject *lang.Subject, given []value.Value) []value.Value {
	if subject == nil {
		return given
	}
	for _, name := range subject.Parameters[min(len(given), len(subject.Parameters)):] {
		fallback, has := subject.Defaults.Lookup(name)
		if !has {
			break
		}
		given = append(slices.Clip(given), fallback)
	}
	return given
}

// arguments returns what a call left, spelt as the spec's call was.
func (r *reader) arguments(subject *lang.Subject, left value.Value, call lang.PastCall, want *lang.Outcome) value.Value {
	sent, _ := call.Arguments.Decode() // they have been carried, so they can be read
	like := sent
	if want != nil {
		like, _ = cmp.Or(want.After, call.Arguments).Decode()
	}
	own, _ := left.SplitArguments()
	read := func(at int, like value.Value) value.Value {
		if at < 0 || at >= len(own) {
			return value.Value{Kind: value.Opaque, Text: "a lost argument"}
		}
		return r.read(own[at], guide{like: &like, declared: parameter(subject, at)})
	}
	positional, keywords := like.SplitArguments()
	positional, keywords = slices.Clone(positional), slices.Clone(keywords)
	for i := range positional {
		positional[i] = read(i, positional[i])
	}
	for keyword := range slices.Chunk(keywords, 2) {
		keyword[1] = read(position(subject, keyword[0].Text), keyword[1])
	}
	return value.OfArguments(positional, keywords)
}

func mention(n lang.Notation, function string, arguments value.Value) string {
	positional, keywords := arguments.SplitArguments()
	var texts []string
	for _, argument := range positional {
		texts = append(texts, n.Value(argument))
	}
	for keyword := range slices.Chunk(keywords, 2) {
		texts = append(texts, n.Value(keyword[1]))
	}
	return function + "(" + strings.Join(texts, ", ") + ")"
}
