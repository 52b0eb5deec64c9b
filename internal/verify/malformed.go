package verify

import (
	"slices"
	"unicode/utf8"

	"proofmark/internal/core/value"
	"proofmark/internal/lang"
)

// Generated texts are valid Unicode, since right versions often part ways on others, and a reference's domain has no others. But code that
// looks for malformed ones has callers who pass them. So a change to it is tried on a few short inputs with bytes that encode nothing.

// byteTexts is a program whose strings can hold any bytes.
type byteTexts interface {
	// TextParameters returns the places of the parameters that are such strings.
	TextParameters(function string) []int
	MindsMalformedText(function string) bool
	DecodesText(function string) bool
}

const (
	maxMalformedCalls  = 400
	maxMalformedSource = 32 // bytes of a text that is still easy to read
)

// strayBytes are one that is never valid, and a character that is cut short.
var strayBytes = []string{"\xff", "\xe2\x82"}

func (h *hunt) tryMalformed() error {
	x := h.watchedSubject()
	candidate, canHold := h.candidate.(byteTexts)
	spec, canFollow := h.spec.(byteTexts)
	if x == nil || h.change == nil || !canHold || !canFollow || !takesMalformed(x.Name, spec, candidate) {
		return nil
	}
	held := candidate.TextParameters(x.Name)
	calls := h.malformedCalls(slices.DeleteFunc(spec.TextParameters(x.Name), func(at int) bool { return !slices.Contains(held, at) }))
	p := &pair{judge: h.searching.judge, candidate: h.searching.candidate}
	for len(calls) > 0 && !h.refused {
		if h.outOfTime() {
			h.remarks += "; the budget did not allow all its texts that are not valid UTF-8 to be tried"
			break
		}
		trials, err := h.target.try(p, calls, h.limits)
		for i := 0; i < len(trials) && err == nil && !h.refused; i++ {
			if t := &trials[i]; t.standing == overran {
				_, err = h.retryGenerously(t, true)
			} else if len(t.breaches) > 0 {
				err = h.refute(t, t, t.breaches[0].claim)
			}
			h.noteRefusal(true)
		}
		if err != nil {
			return ignoringBudget(err)
		}
		calls = calls[len(trials):]
	}
	return nil
}

// takesMalformed counts two versions that both decode by hand, since each decides what becomes of a stray byte.
func takesMalformed(function string, spec, candidate byteTexts) bool {
	return spec.MindsMalformedText(function) || candidate.MindsMalformedText(function) || spec.DecodesText(function) && candidate.DecodesText(function)
}

// malformedCalls are not shrunk, so the shortest come first.
func (h *hunt) malformedCalls(places []int) (calls []lang.Call) {
	seen := map[value.Encoded]bool{}
	for _, source := range h.extraCalls("", func(retained) bool { return len(places) > 0 }) {
		arguments, _ := source.Arguments.Decode()
		given, keywords := arguments.SplitArguments()
		for _, at := range places {
			if at >= len(given) || given[at].Kind != value.Str || len(given[at].Text) > maxMalformedSource {
				continue
			}
			for _, text := range malformed(given[at].Text) {
				changed := slices.Clone(given)
				changed[at] = value.Value{Kind: value.Bytes, Text: text}
				if encoded := value.OfArguments(changed, keywords).Encode(); !seen[encoded] {
					seen[encoded], calls = true, append(calls, lang.Call{Arguments: encoded})
				}
			}
		}
	}
	slices.SortStableFunc(calls, func(a, b lang.Call) int { return len(a.Arguments) - len(b.Arguments) })
	// Half are the shortest, and the rest are spread over the others, which get further into the code.
	chosen := slices.Clone(calls[:min(len(calls), maxMalformedCalls/2)])
	for i := len(chosen); i < len(calls); i += 1 + 2*len(calls)/maxMalformedCalls {
		chosen = append(chosen, calls[i])
	}
	return chosen
}

func malformed(text string) (texts []string) {
	_, first := utf8.DecodeRuneInString(text)
	for _, stray := range strayBytes {
		for _, at := range []int{0, first, len(text)} {
			texts = append(texts, text[:at]+stray+text[at:])
		}
	}
	return texts
}
