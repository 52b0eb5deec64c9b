package javascript

import (
	"regexp/syntax"

	"proofmark/internal/core/value"
	"proofmark/internal/lang"
)

var (
	unicodeEscape = lang.LazyPattern(`\\u(?:([0-9a-fA-F]{4})|\{([0-9a-fA-F]+)\})`)
	lookaround    = lang.LazyPattern(`\(\?<?[=!](?:\\.|[^()\\])*\)|\\[1-9]`)
)

// patternOf turns a regular expression into the constant from which the search makes strings that fit it; or None.
// Go's syntax is near enough for a hint.
func patternOf(source string) value.Value {
	parsed, err := syntax.Parse(lookaround().ReplaceAllString(unicodeEscape().ReplaceAllString(source, `\x{$1$2}`), ""), syntax.Perl)
	if err != nil {
		return value.Value{}
	}
	return lang.Request{"form": value.OfStr("str"), "pattern": patternPart(parsed)}.Value()
}

func patternPart(r *syntax.Regexp) value.Value {
	ranges := func(bounds ...rune) value.Value {
		list := value.Of(value.List)
		for i := 0; i+1 < len(bounds); i += 2 {
			list.Items = append(list.Items, value.Of(value.Tuple, value.OfInt(bounds[i]), value.OfInt(bounds[i+1])))
		}
		return lang.Request{"ranges": list, "min": value.OfInt(1), "max": value.OfInt(1)}.Value()
	}
	var parts []value.Value
	for _, sub := range r.Sub {
		parts = append(parts, patternPart(sub))
	}
	joint, least, most := "sequence", 1, 1
	switch r.Op {
	case syntax.OpLiteral:
		for _, c := range r.Rune {
			parts = append(parts, ranges(c, c))
		}
	case syntax.OpCharClass:
		if len(r.Rune) > 0 {
			return ranges(r.Rune...)
		}
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return ranges(' ', '~')
	case syntax.OpAlternate:
		joint = "either"
	case syntax.OpStar:
		least, most = 0, -1
	case syntax.OpPlus:
		most = -1
	case syntax.OpQuest:
		least = 0
	case syntax.OpRepeat:
		least, most = r.Min, r.Max
	default:
	}
	if len(parts) == 0 { // an anchor
		parts, least, most = []value.Value{ranges('a', 'a')}, 0, 0
	}
	part := lang.Request{joint: value.Of(value.List, parts...), "min": value.OfInt(least)}
	if most >= 0 {
		part["max"] = value.OfInt(most)
	}
	return part.Value()
}
