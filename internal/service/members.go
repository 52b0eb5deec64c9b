package service

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// Member is one field of a request, as it was sent.
type Member struct {
	Name  string
	Value json.RawMessage
	// Fault is set wherever Unmarshal would silently take other text than was sent, and so other code be judged.
	Fault *FieldError
}

// Members reads a JSON object for every front end. It keeps the names as they are spelled and repeated.
func Members(data []byte) (members []Member, isObject bool) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if opening, _ := decoder.Token(); opening != json.Delim('{') {
		return nil, false
	}
	seen := map[string]bool{}
	for decoder.More() {
		name, _ := decoder.Token()
		m := Member{Name: fmt.Sprint(name)}
		switch {
		case decoder.Decode(&m.Value) != nil:
			return nil, false
		case seen[m.Name]:
			m.Fault = fieldError(fmt.Sprintf("%.100s", m.Name), "it is given twice; keep one")
		case hasLoneSurrogate(m.Value) || !utf8.Valid(m.Value):
			m.Fault = fieldError(fmt.Sprintf("%.100s", m.Name), `it has a stray byte or half of a surrogate pair (\ud800 to \udfff), which no file can hold; send valid Unicode`)
		}
		seen[m.Name], members = true, append(members, m)
	}
	return members, true
}

// hasLoneSurrogate finds what Unmarshal would silently replace in a valid JSON value, so that other code would be judged than was sent.
func hasLoneSurrogate(literal []byte) bool {
	escapeAt := func(i int) rune {
		if !bytes.HasPrefix(literal[i:], []byte(`\u`)) {
			return 0
		}
		code, _ := strconv.ParseUint(string(literal[i+2:i+6]), 16, 16)
		return rune(code)
	}
	for i := 0; i < len(literal); i++ {
		if literal[i] != '\\' {
			continue
		}
		if first := escapeAt(i); utf16.IsSurrogate(first) {
			if i += len(`\ud800`); utf16.DecodeRune(first, escapeAt(i)) == utf8.RuneError {
				return true
			}
		}
		i++
	}
	return false
}
