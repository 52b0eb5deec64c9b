package lang

import (
	"regexp"
	"slices"
	"strings"

	"proofmark/internal/core/value"
)

const maxPieces = 24

var (
	joiner    = regexp.MustCompile(`^(?:%[sdv])?([[:punct:]]{1,2})(?:%[sdv].*)?$`)
	joinedKey = regexp.MustCompile(`^[\pL\d]+(?:[[:punct:]]{1,2}[\pL\d]+){1,3}$`)
)

// WithPieces adds the parts of each constant that another could have joined. Code that looks up region + "/" + plan
// spells "eu/pro", and neither of the arguments that lead there.
func WithPieces(constants []value.Value) []value.Value {
	var joiners, pieces []string
	for _, each := range constants {
		if each.Kind != value.Str {
			continue
		}
		if match := joiner.FindStringSubmatch(each.Text); match != nil {
			joiners = append(joiners, match[1])
		}
	}
	for _, each := range constants {
		if each.Kind != value.Str || !joinedKey.MatchString(each.Text) {
			continue
		}
		if at := slices.IndexFunc(joiners, func(text string) bool { return strings.Contains(each.Text, text) }); at >= 0 {
			for piece := range strings.SplitSeq(each.Text, joiners[at]) {
				if len(pieces) < maxPieces && !slices.Contains(pieces, piece) {
					pieces = append(pieces, piece)
				}
			}
		}
	}
	return append(constants, value.OfStrs(pieces).Items...)
}
