// Package plainjson turns JSON into values and back with nothing lost: integers stay exact, members keep their
// order, and whatever encoding/json would quietly mend or drop is an error. No error quotes a value.
package plainjson

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"proofmark/internal/core/value"
)

// Limits on a text that is read.
const (
	MaxBytes  = value.MaxBytes
	MaxItems  = 190_000 // values and members' names, which leaves a worker room for its own wrapping
	MaxDepth  = 100
	MaxDigits = 20_000
)

// Read returns a text's None, Bool, Int, Float, Str, List or Dict. A number with a point or an exponent is a Float.
func Read(text []byte) (value.Value, error) {
	switch {
	case len(text) > MaxBytes:
		return value.Value{}, fmt.Errorf("it is larger than %d MiB", MaxBytes>>20)
	case !utf8.Valid(text):
		return value.Value{}, errors.New("it is not UTF-8")
	case !json.Valid(text):
		return value.Value{}, fmt.Errorf("it is not JSON (%w)", json.Unmarshal(text, new(json.RawMessage)))
	}
	r := reader{rest: text}
	return r.value(0)
}

// reader walks a text that is known to be well formed.
type reader struct {
	rest  []byte
	items int
}

func (r *reader) next() byte {
	r.rest = bytes.TrimLeft(r.rest, " \t\r\n,:")
	return r.rest[0]
}

func (r *reader) value(depth int) (value.Value, error) {
	if r.items++; r.items > MaxItems {
		return value.Value{}, fmt.Errorf("it has more than %d items", MaxItems)
	}
	switch r.next() {
	case '[':
		return r.container(value.List, ']', depth+1)
	case '{':
		return r.container(value.Dict, '}', depth+1)
	case '"':
		return r.text()
	}
	end := bytes.IndexAny(r.rest, " \t\r\n,]}")
	if end < 0 {
		end = len(r.rest)
	}
	word := string(r.rest[:end])
	r.rest = r.rest[end:]
	return scalar(word)
}

func (r *reader) container(kind value.Kind, closer byte, depth int) (value.Value, error) {
	if depth > MaxDepth {
		return value.Value{}, fmt.Errorf("it is nested more than %d levels deep", MaxDepth)
	}
	v, names := value.Of(kind), map[string]bool{}
	for r.rest = r.rest[1:]; r.next() != closer; {
		item, err := r.value(depth)
		if err != nil {
			return value.Value{}, err
		}
		if kind == value.Dict && len(v.Items)%2 == 0 {
			if names[item.Text] {
				return value.Value{}, errors.New("an object in it has two members of one name")
			}
			names[item.Text] = true
		}
		v.Items = append(v.Items, item)
	}
	r.rest = r.rest[1:]
	return v, nil
}

func (r *reader) text() (value.Value, error) {
	var text strings.Builder
	for r.rest = r.rest[1:]; ; {
		end := bytes.IndexAny(r.rest, `"\`)
		text.Write(r.rest[:end])
		if r.rest = r.rest[end:]; r.rest[0] == '"' {
			r.rest = r.rest[1:]
			return value.OfStr(text.String()), nil
		}
		char := r.escape()
		if utf16.IsSurrogate(char) {
			var low rune
			if r.rest[0] == '\\' {
				low = r.escape()
			}
			if char = utf16.DecodeRune(char, low); char == utf8.RuneError {
				return value.Value{}, errLoneSurrogate
			}
		}
		text.WriteRune(char)
	}
}

var errLoneSurrogate = errors.New("a string in it holds a lone surrogate")

func (r *reader) escape() rune {
	if at := strings.IndexByte(`"\/bfnrt`, r.rest[1]); at >= 0 {
		r.rest = r.rest[2:]
		return rune("\"\\/\b\f\n\r\t"[at])
	}
	code, _ := strconv.ParseUint(string(r.rest[2:6]), 16, 16)
	r.rest = r.rest[6:]
	return rune(code)
}

func scalar(word string) (value.Value, error) {
	switch {
	case word == "null":
		return value.Value{}, nil
	case word == "true", word == "false":
		return value.OfBool(word == "true"), nil
	case len(strings.TrimPrefix(word, "-")) > MaxDigits:
		return value.Value{}, fmt.Errorf("a number in it has more than %d digits", MaxDigits)
	case strings.ContainsAny(word, ".eE"):
		number, err := strconv.ParseFloat(word, 64)
		if err != nil {
			return value.Value{}, errors.New("a number in it is too large for a float")
		}
		return value.OfFloat(number), nil
	}
	if small, err := strconv.ParseInt(word, 10, 64); err == nil {
		return value.OfInt(small), nil
	}
	large, _ := new(big.Int).SetString(word, 10)
	return value.OfInteger(value.Large(large)), nil
}
