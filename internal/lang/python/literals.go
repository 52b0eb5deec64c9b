package python

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"proofmark/internal/core/value"
)

// maxDecimalBits keeps an integer within the 640 digits that every Python will read in decimal.
const maxDecimalBits = 2000

func (p *printer) scalar(v value.Value) string {
	switch v.Kind {
	case value.Bool:
		if v.True() {
			return "True"
		}
		return "False"
	case value.Int:
		return p.integer(v.Int)
	case value.Float:
		text := formatFloat(v.Float())
		if p.unshared || math.IsNaN(v.Float()) || math.IsInf(v.Float(), 0) {
			return p.standard("float", quote(text, false))
		}
		return text
	case value.Str, value.Bytes:
		return p.text(v.Text, v.Kind == value.Bytes)
	default:
		return "None"
	}
}

func (p *printer) integer(n value.Integer) string {
	switch {
	case n.BitLen() > maxDecimalBits:
		return fmt.Sprintf("%#x", n.Big())
	case p.unshared && n.BitLen() > 2:
		return p.standard("int", quote(n.String(), false))
	default:
		return n.String()
	}
}

// formatFloat writes a float as Python's repr does.
func formatFloat(f float64) string {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return "nan"
	case math.IsInf(f, 1):
		return "inf"
	case math.IsInf(f, -1):
		return "-inf"
	case size >= 1e16 || size < 1e-4 && size != 0:
		return strconv.FormatFloat(f, 'e', -1, 64)
	case f == math.Trunc(f):
		return strconv.FormatFloat(f, 'f', 1, 64)
	default:
		return strconv.FormatFloat(f, 'f', -1, 64)
	}
}

func nextCharacter(text string, isBytes bool) (rune, int) {
	if isBytes {
		return rune(text[0]), 1
	}
	return value.NextRune(text)
}

// text writes long runs of one character as products, such as 'a' * 1000.
func (p *printer) text(text string, isBytes bool) string {
	if p.unshared && len(text) > 1 {
		_, size := nextCharacter(text, isBytes)
		return fmt.Sprintf("%s.join([%s, %s])", quote("", isBytes), quote(text[:size], isBytes), quote(text[size:], isBytes))
	}
	var terms []string
	written := 0
	for start, end := 0, 0; start < len(text); start = end {
		_, size := nextCharacter(text[start:], isBytes)
		for strings.HasPrefix(text[end:], text[start:start+size]) {
			end += size
		}
		if count := (end - start) / size; count >= 3*minRun {
			if written < start {
				terms = append(terms, quote(text[written:start], isBytes))
			}
			terms, written = append(terms, fmt.Sprintf("%s * %d", quote(text[start:start+size], isBytes), count)), end
		}
	}
	if written < len(text) || text == "" {
		terms = append(terms, quote(text[written:], isBytes))
	}
	return strings.Join(terms, " + ")
}

var escapes = map[rune]string{'\\': `\\`, '\n': `\n`, '\r': `\r`, '\t': `\t`}

// quote escapes all but printable ASCII and Latin-1 letters, since other characters may be invisible or have look-alikes.
func quote(text string, isBytes bool) string {
	mark := '\''
	if strings.Contains(text, "'") && !strings.Contains(text, `"`) {
		mark = '"'
	}
	var out []byte
	if isBytes {
		out = append(out, 'b')
	}
	out = append(out, byte(mark))
	for text != "" {
		r, size := nextCharacter(text, isBytes)
		switch text = text[size:]; {
		case r == mark:
			out = append(out, '\\', byte(mark))
		case escapes[r] != "":
			out = append(out, escapes[r]...)
		case ' ' <= r && r <= '~', !isBytes && 0xC0 <= r && r <= 0xFF:
			out = utf8.AppendRune(out, r)
		case r <= 0xFF:
			out = fmt.Appendf(out, `\x%02x`, r)
		case r <= 0xFFFF:
			out = fmt.Appendf(out, `\u%04x`, r)
		default:
			out = fmt.Appendf(out, `\U%08x`, r)
		}
	}
	return string(append(out, byte(mark)))
}

var keywords = strings.Fields("False None True and as assert async await break class continue def del elif else except " +
	"finally for from global if import in is lambda nonlocal not or pass raise return try while with yield")

func isAttributeName(name string) bool {
	for i, r := range name {
		if r != '_' && !unicode.IsLetter(r) && (i == 0 || !unicode.IsDigit(r)) {
			return false
		}
	}
	return name != "" && !slices.Contains(keywords, name)
}
