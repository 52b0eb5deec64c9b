package broker

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// encoding/json forgives repeated keys, broken Unicode and nulls, so two readers could see different
// requests in one text. These readers forgive nothing.

type member struct {
	name  string
	value json.RawMessage
}

// decodeObject returns an object's members in order. Its error completes a sentence about the object.
func decodeObject(raw []byte) ([]member, error) {
	malformed := errors.New("is not a well-formed JSON object")
	decoder := json.NewDecoder(bytes.NewReader(raw))
	if token, err := decoder.Token(); err != nil || token != json.Delim('{') {
		return nil, malformed
	}
	var members []member
	seen := map[string]bool{}
	for decoder.More() {
		start := decoder.InputOffset()
		token, err := decoder.Token()
		name, isName := token.(string)
		if err != nil || !isName {
			return nil, malformed
		}
		var value json.RawMessage
		if decoder.Decode(&value) != nil {
			return nil, fmt.Errorf("has malformed JSON in %.60q", name)
		}
		if !isUnicode(raw[start:decoder.InputOffset()]) {
			return nil, fmt.Errorf("has invalid UTF-8 or a lone surrogate in %.60q", name)
		}
		if seen[name] {
			return nil, fmt.Errorf("repeats %.60q", name)
		}
		seen[name] = true
		members = append(members, member{name, value})
	}
	if token, err := decoder.Token(); err != nil || token != json.Delim('}') {
		return nil, malformed
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("has more data after its closing brace")
	}
	return members, nil
}

// isUnicode reports whether a piece of well-formed JSON is UTF-8 and escapes surrogates only in pairs.
func isUnicode(raw []byte) bool {
	for i := 0; i < len(raw); i++ {
		if raw[i] != '\\' {
			continue
		}
		if unit := escapedUnit(raw[i:]); utf16.IsSurrogate(unit) {
			i += escapeLength
			if utf16.DecodeRune(unit, escapedUnit(raw[i:])) == utf8.RuneError {
				return false
			}
		}
		i++ // the escaped character may itself be a backslash
	}
	return utf8.Valid(raw)
}

const escapeLength = len(`\u0000`)

// escapedUnit returns the UTF-16 unit whose escape starts raw, or 0.
func escapedUnit(raw []byte) rune {
	if len(raw) < escapeLength || raw[0] != '\\' || raw[1] != 'u' {
		return 0
	}
	unit, _ := strconv.ParseUint(string(raw[2:escapeLength]), 16, 16)
	return rune(unit)
}

func decodeText(raw []byte) (string, bool) {
	var text *string
	if json.Unmarshal(raw, &text) != nil || text == nil || !isUnicode(raw) {
		return "", false
	}
	return *text, true
}

func encodeText(text string) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}

// isInteger reports whether raw is a JSON number with no fraction or exponent.
func isInteger(raw []byte) bool {
	return len(bytes.TrimLeft(raw, "-0123456789")) == 0 && json.Valid(raw)
}
