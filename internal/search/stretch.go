package search

import (
	"slices"
	"strings"

	"proofmark/internal/core/domain"
	"proofmark/internal/core/value"
)

// A constant such as the size of a buffer may be more than any ordinary input weighs. A few short inputs then have
// one character repeated until it alone is past that. They are for the end of a hunt, and are never mutated or shrunk.

const (
	maxStretch       = 1 << 17
	maxStretched     = 24
	maxStretchSource = 64 // the weight of an input that is still easy to read
)

// stretchFor returns a length past each constant that only stretching can reach, or 0 if there is none.
func stretchFor(constants []value.Value) (length int) {
	for _, c := range constants {
		if c.Kind == value.Int && c.Int.Cmp(value.Small(maxLength)) > 0 && c.Int.Cmp(value.Small(maxStretch)) <= 0 {
			length = max(length, c.Int.Int()+1, maxInputWeight+1)
		}
	}
	return length
}

func isStretchable(s *shape) bool { return isFreeText(s) && s.domain.MaxLength == domain.Unbounded }

// Stretch is the arguments of such a call. Control has a quarter of the run, which shows what its size alone costs.
type Stretch struct{ Arguments, Control value.Encoded }

// Stretched returns such calls, made of some inputs that are in the domain, the lightest first.
func (s *Search) Stretched(sources []*Input) (stretched []Stretch) {
	if s.stretch == 0 || !s.uses(isStretchable) {
		return nil
	}
	sources = slices.DeleteFunc(slices.Clone(sources), func(source *Input) bool { return source.weight > maxStretchSource })
	slices.SortStableFunc(sources, func(a, b *Input) int { return a.weight - b.weight })
	var all []func(length int) (value.Encoded, bool)
	for _, source := range sources {
		for at, n := range nodes(nil, s.root, &source.choice) {
			if !isStretchable(n.shape) {
				continue
			}
			for _, cut := range stretchPoints(n.text) {
				all = append(all, func(length int) (value.Encoded, bool) {
					longer := cut.before + strings.Repeat(cut.letter, length) + cut.after
					var arguments value.Value
					s.arena.reset()
					isBuilt := s.root.build(new(withNode(&source.choice, at, choice{text: longer})), &arguments, &s.arena)
					return arguments.Encode(), isBuilt
				})
			}
		}
	}
	// Half are the lightest, and the rest are spread over the others, which get further into the code.
	stride := max(1, (len(all)-1)/(maxStretched/2))
	for i := 0; i < len(all) && len(stretched) < maxStretched; i++ {
		if i >= maxStretched/2 && (i-maxStretched/2)%stride != 0 {
			continue
		}
		arguments, isBuilt := all[i](s.stretch)
		control, _ := all[i](s.stretch / 4)
		if both := (Stretch{arguments, control}); isBuilt && !slices.Contains(stretched, both) {
			stretched = append(stretched, both)
		}
	}
	return stretched
}

type stretchPoint struct{ before, letter, after string }

// stretchPoints has the first letter, digit and space of a text, which leave it well-formed most often.
// One that has no letter is given some at the end of its first line.
func stretchPoints(text string) (points []stretchPoint) {
	for i, class := range []string{"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789", " "} {
		if at := strings.IndexAny(text, class); at >= 0 {
			points = append(points, stretchPoint{text[:at], text[at : at+1], text[at+1:]})
		} else if line, _, _ := strings.Cut(text, "\n"); i == 0 {
			points = append(points, stretchPoint{line, "a", text[len(line):]})
		}
	}
	return points
}
