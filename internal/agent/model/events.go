package model

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
)

const maxEventBytes = 2 * maxReplyBytes // a whole reply, escaped

// event is one server-sent event.
type event struct {
	name string
	data []byte
}

// events reads a stream of server-sent events. Unlike a browser it also gives an event that the stream's
// end interrupts, since some servers leave out the last blank line. An error, if any, comes last.
func events(stream io.Reader) iter.Seq2[event, error] {
	return func(yield func(event, error) bool) {
		lines := bufio.NewScanner(stream)
		lines.Buffer(nil, maxEventBytes)
		lines.Split(lineSplitter())
		var pending event
		dispatch := func() bool {
			whole := pending
			pending = event{}
			return whole.data == nil || yield(event{whole.name, whole.data[:len(whole.data)-1]}, nil)
		}
		for lines.Scan() {
			field, value, _ := bytes.Cut(lines.Bytes(), []byte(":"))
			value = bytes.TrimPrefix(value, []byte(" "))
			switch string(field) {
			case "":
				if len(lines.Bytes()) == 0 && !dispatch() { // otherwise a comment
					return
				}
			case "event":
				pending.name = string(value)
			case "error": // some versions of llama.cpp
				pending.name = "error"
				fallthrough
			case "data":
				if pending.data = append(append(pending.data, value...), '\n'); len(pending.data) > maxEventBytes {
					yield(event{}, ErrTooLarge)
					return
				}
			}
		}
		if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
			yield(event{}, ErrTooLarge)
		} else if dispatch() && err != nil {
			yield(event{}, err)
		}
	}
}

// lineSplitter ends a line at LF, CRLF or CR, and never waits to see which.
func lineSplitter() bufio.SplitFunc {
	afterCR := false
	return func(data []byte, atEOF bool) (int, []byte, error) {
		start := 0
		if afterCR && len(data) > 0 && data[0] == '\n' {
			start = 1
		}
		if length := bytes.IndexAny(data[start:], "\r\n"); length >= 0 {
			end := start + length
			afterCR = data[end] == '\r'
			return end + 1, data[start:end], nil
		}
		if atEOF && len(data) > start {
			return len(data), data[start:], nil
		}
		return 0, nil, nil
	}
}
