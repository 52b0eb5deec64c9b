// Package sourcemap reads the mappings of a source map.
package sourcemap

import "strings"

// Segment says where a place in generated code came from. Lines and columns count from 0.
type Segment struct {
	Line, Column                     int
	Source, SourceLine, SourceColumn int
}

const digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

// Decode returns, in order, the segments that have a source. It stops at the first that is malformed.
func Decode(mappings string) (segments []Segment) {
	var at Segment
	for line := range strings.SplitSeq(mappings, ";") {
		for encoded := range strings.SplitSeq(line, ",") {
			steps, isValid := numbers(encoded)
			for i, field := range []*int{&at.Column, &at.Source, &at.SourceLine, &at.SourceColumn} {
				if i < len(steps) {
					*field += steps[i]
				}
				isValid = isValid && *field >= 0
			}
			if !isValid {
				return segments
			}
			if len(steps) >= 4 {
				segments = append(segments, at)
			}
		}
		at.Line, at.Column = at.Line+1, 0
	}
	return segments
}

// numbers reads base-64 digits that each hold five bits and a flag for more to come. A number's lowest bit is its sign.
func numbers(encoded string) (all []int, isValid bool) {
	number, shift := 0, 0
	for i := range len(encoded) {
		digit := strings.IndexByte(digits, encoded[i])
		if digit < 0 || shift > 30 {
			return nil, false
		}
		if number, shift = number|digit&31<<shift, shift+5; digit&32 == 0 {
			all = append(all, number>>1*(1-number&1*2))
			number, shift = 0, 0
		}
	}
	return all, shift == 0
}
