package plainjson

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strconv"
	"unicode/utf8"

	"proofmark/internal/core/value"
)

// maxWrittenBits keeps the time that an integer's digits take to a fraction of a second.
const maxWrittenBits = 1 << 20

// Write returns a value as JSON. Tuples and sets become arrays, records objects, and enum members their names.
func Write(v value.Value) ([]byte, error) { return write(nil, v) }

func write(text []byte, v value.Value) ([]byte, error) {
	switch v.Kind {
	case value.None:
		return append(text, "null"...), nil
	case value.Bool:
		return strconv.AppendBool(text, v.True()), nil
	case value.Int:
		if v.Int.BitLen() > maxWrittenBits {
			return nil, errors.New("an integer in it has too many digits")
		}
		return append(text, v.Int.String()...), nil
	case value.Float:
		return writeFloat(text, v.Float())
	case value.Str:
		return writeText(text, v.Text)
	case value.List, value.Tuple, value.Set, value.FrozenSet:
		return writeItems(text, v.Items, "[,,]")
	case value.Dict:
		for i := 0; i < len(v.Items); i += 2 {
			if v.Items[i].Kind != value.Str {
				return nil, errors.New("a dict in it has a key that is not a string")
			}
		}
		return writeItems(text, v.Items, "{,:}")
	case value.Record, value.NamedTuple, value.Enum, value.Awaited:
		return write(text, v.At(0))
	default:
		return nil, errors.New("it holds something that JSON has no form for, such as bytes, a date, an iterator or an object")
	}
}

// writeItems takes as marks the opener, what goes before even and odd items, and the closer.
func writeItems(text []byte, items []value.Value, marks string) (_ []byte, err error) {
	text = append(text, marks[0])
	for i, item := range items {
		if i > 0 {
			text = append(text, marks[1+i%2])
		}
		if text, err = write(text, item); err != nil {
			return nil, err
		}
	}
	return append(text, marks[3]), nil
}

func writeFloat(text []byte, number float64) ([]byte, error) {
	if math.IsNaN(number) || math.IsInf(number, 0) {
		return nil, errors.New("a float in it is not finite")
	}
	start := len(text)
	if text = strconv.AppendFloat(text, number, 'g', -1, 64); !bytes.ContainsAny(text[start:], ".e") {
		text = append(text, ".0"...) // so that it is read back as a float
	}
	return text, nil
}

func writeText(text []byte, s string) ([]byte, error) {
	if !utf8.ValidString(s) {
		return nil, errLoneSurrogate
	}
	text = append(text, '"')
	for _, b := range []byte(s) {
		switch {
		case b == '"' || b == '\\':
			text = append(text, '\\', b)
		case b == '\n':
			text = append(text, `\n`...)
		case b < ' ':
			text = fmt.Appendf(text, `\u%04x`, b)
		default:
			text = append(text, b)
		}
	}
	return append(text, '"'), nil
}
