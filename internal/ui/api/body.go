package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"

	"proofmark/internal/service"
)

// readBody reads to the end, after which the request's context tells when its client leaves.
func (e *exchange) readBody(r *http.Request) *problem {
	if r.ContentLength == 0 {
		return nil
	}
	var body []byte
	var err error
	if r.ContentLength <= service.MaxOrderBytes {
		body, err = io.ReadAll(io.LimitReader(r.Body, service.MaxOrderBytes+1))
	}
	switch {
	case r.ContentLength > service.MaxOrderBytes, len(body) > service.MaxOrderBytes:
		return newProblem(http.StatusRequestEntityTooLarge, "body", "it is larger than the limit of %d MiB; send less", service.MaxOrderBytes>>20)
	case errors.Is(err, os.ErrDeadlineExceeded):
		return newProblem(http.StatusRequestTimeout, "body", "it did not arrive within %s; send it again", e.patience)
	case err != nil:
		return newProblem(http.StatusBadRequest, "body", "it was cut short; send it again")
	}
	_ = e.control.SetReadDeadline(time.Time{})
	e.body = bytes.TrimPrefix(body, []byte("\uFEFF"))
	r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(e.body)), int64(len(e.body))
	return nil
}

// decode takes the fields that a schema names, whatever the content type. It is stricter than
// encoding/json wherever that would judge other code than was sent.
func (e *exchange) decode(schema *huma.Schema, target any) (given []string, err error) {
	body := e.body
	e.body = nil // a client may wait for long
	if !utf8.Valid(body) {
		return nil, newProblem(http.StatusBadRequest, "body", "it is not UTF-8; send JSON in that encoding")
	}
	if err := json.Unmarshal(body, new(json.RawMessage)); err != nil {
		return nil, newProblem(http.StatusBadRequest, "body", "it is not JSON (%.100v); send one JSON object", err)
	}
	members, isObject := service.Members(body)
	if !isObject {
		return nil, invalid("body", "it is not an object; send one with the fields %s", fieldNames(schema))
	}
	for _, member := range members {
		name, value := member.Name, member.Value
		switch {
		case name == "":
			return nil, invalid("body", "a field has no name; use only %s", fieldNames(schema))
		case schema.Properties[name] == nil:
			return nil, invalid(name, "there is no such field; use only %s", fieldNames(schema))
		case member.Fault != nil:
			return nil, invalid(name, "%s", member.Fault.Problem)
		case json.Unmarshal(slices.Concat([]byte(`{"`+name+`":`), plainNumber(value), []byte("}")), target) != nil:
			return nil, invalid(name, "it has the wrong type or is out of range; send %s", expected(schema.Properties[name]))
		}
		if string(value) != "null" {
			given = append(given, name)
		}
	}
	return given, require(given, schema.Required...)
}

func require(given []string, names ...string) error {
	for _, name := range names {
		if !slices.Contains(given, name) {
			return invalid(name, "it is missing; add it")
		}
	}
	return nil
}

func fieldNames(schema *huma.Schema) string {
	return strings.Join(slices.Sorted(maps.Keys(schema.Properties)), ", ")
}

func expected(schema *huma.Schema) string {
	switch schema.Type {
	case huma.TypeBoolean:
		return "true or false"
	case huma.TypeInteger:
		return "a whole number from 0 up"
	default:
		return "a " + schema.Type
	}
}

// plainNumber respells 2.0 and 1e1, which some encoders write for whole numbers.
func plainNumber(value []byte) []byte {
	if value[0] == '"' || !bytes.ContainsAny(value, ".eE") {
		return value
	}
	number, err := strconv.ParseFloat(string(value), 64)
	if err != nil {
		return value
	}
	return strconv.AppendFloat(nil, number, 'f', -1, 64)
}
