package sourcemap

import (
	"slices"
	"testing"
)

func TestDecode(t *testing.T) {
	want := []Segment{{}, {Column: 16, SourceLine: 1, SourceColumn: 2}, {Line: 2, Column: 1, SourceColumn: 2}}
	if got := Decode("AAAA,gBACE,C;;CADAC;!AAAA"); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{"AAAA;AACA", "DDDD", "////////////A", "g"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, mappings string) {
		for _, s := range Decode(mappings) {
			if min(s.Line, s.Column, s.Source, s.SourceLine, s.SourceColumn) < 0 {
				t.Errorf("%q gives %+v, which would index out of range", mappings, s)
			}
		}
	})
}
