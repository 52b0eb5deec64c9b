package service

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const lineCure = `write one object a line, as in {"code": "...", "spec": "..."}`

type batchLine struct {
	number  int
	text    []byte
	tooLong bool
}

// readLines gives take each line that is not blank, until it refuses one.
func readLines(in io.Reader, take func(batchLine) bool) error {
	reader := bufio.NewReaderSize(transform.NewReader(in, unicode.BOMOverride(transform.Nop)), 64<<10)
	for number := 1; ; number++ {
		line, err := batchLine{number: number}, bufio.ErrBufferFull
		for errors.Is(err, bufio.ErrBufferFull) {
			var part []byte
			if part, err = reader.ReadSlice('\n'); len(line.text) <= MaxOrderBytes+len("\r\n") {
				line.text = append(line.text, part...)
			} else {
				line.tooLong = true
			}
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return fmt.Errorf("cannot read line %d: %w", number, err)
		}
		line.text = bytes.TrimSuffix(bytes.TrimSuffix(line.text, []byte("\n")), []byte("\r"))
		line.tooLong = line.tooLong || len(line.text) > MaxOrderBytes
		line.text = bytes.TrimPrefix(line.text, []byte("\ufeff")) // as where files were joined
		if isBlank := !line.tooLong && len(bytes.TrimSpace(line.text)) == 0; !isBlank && !take(line) || err != nil {
			return nil
		}
	}
}

// parse returns the caller's id even for a bad line, if it is an object.
func (l batchLine) parse(defaults Submission) (s Submission, id json.RawMessage, err error) {
	members, err := l.members()
	if err != nil {
		return s, nil, err
	}
	s = defaults
	var fault *FieldError
	var unknown []string
	seen := map[string]bool{}
	texts := map[string]*string{"code": &s.Code, "spec": &s.Spec, "language": &s.Language, "spec_language": &s.SpecLanguage, "require": &s.Require}
	for _, m := range members {
		switch {
		case m.Fault != nil && (m.Name != "id" || seen["id"]):
			fault = cmp.Or(fault, m.Fault)
		case texts[m.Name] == nil && !slices.Contains([]string{"id", "budget", "seed", "strength"}, m.Name):
			unknown = append(unknown, m.Name)
			continue
		case m.Name == "id":
			id = m.Value
		case string(m.Value) == "null": // as tables write an empty cell
			continue
		case m.Name == "budget":
			_ = s.Budget.UnmarshalJSON(m.Value) // Validate judges it
			s.Budget = cmp.Or(s.Budget, defaults.Budget)
		case m.Name == "seed":
			fault = cmp.Or(fault, m.readSeed(&s.Seed))
		case m.Name == "strength":
			fault = cmp.Or(fault, m.readFlag(&s.Strength))
		default:
			fault = cmp.Or(fault, m.readText(texts[m.Name]))
		}
		seen[m.Name] = true
	}
	s.Require = cmp.Or(s.Require, defaults.Require)
	if fault = cmp.Or(unknownFields(unknown), fault); fault == nil && !seen["code"] {
		fault = fieldError("code", "it is missing; send the source of the module to check")
	}
	if fault != nil {
		return s, id, fault
	}
	return s, id, nil
}

func (l batchLine) members() ([]Member, error) {
	switch {
	case l.tooLong:
		return nil, fmt.Errorf("the line is longer than the limit of %d MiB; send less", MaxOrderBytes>>20)
	case !utf8.Valid(l.text):
		return nil, errors.New("the line is not valid UTF-8; save the file as UTF-8")
	}
	if err := json.Unmarshal(l.text, new(json.RawMessage)); err != nil {
		return nil, fmt.Errorf("the line is not JSON (%w); %s", err, lineCure)
	}
	members, isObject := Members(l.text)
	if !isObject {
		return nil, errors.New("the line is not a JSON object; " + lineCure)
	}
	return members, nil
}

func (m Member) readText(text *string) *FieldError {
	if json.Unmarshal(m.Value, text) != nil {
		return fieldError(m.Name, "%.40s is not a string; send one", m.Value)
	}
	return nil
}

func (m Member) readFlag(flag *bool) *FieldError {
	if json.Unmarshal(m.Value, flag) != nil {
		return fieldError(m.Name, "%.40s will not do; send true or false", m.Value)
	}
	return nil
}

func (m Member) readSeed(seed **uint64) *FieldError {
	// A table with an empty cell writes the column's integers as 7.0.
	number, err := strconv.ParseUint(strings.TrimSuffix(string(m.Value), ".0"), 10, 64)
	if err != nil {
		return fieldError(m.Name, "%.40s is not a seed; send a whole number from 0 to 2^64-1", m.Value)
	}
	*seed = &number
	return nil
}

func unknownFields(names []string) *FieldError {
	const named, known = 10, "a line takes code, spec, language, spec_language, require, budget, seed, strength and id"
	if len(names) == 0 {
		return nil
	}
	first := fmt.Sprintf("%.100s", names[0])
	if len(names) == 1 {
		return fieldError(first, "there is no such field; %s", known)
	}
	var others []string
	for _, name := range names[1:min(len(names), named)] {
		others = append(others, fmt.Sprintf("%.100q", name))
	}
	if len(names) > named {
		others = append(others, fmt.Sprintf("%d more", len(names)-named))
	}
	return fieldError(first, "there is no such field, nor %s; %s", strings.Join(others, ", "), known)
}
