package golang

// malformedSigns are named only by code that expects a string not to be valid UTF-8.
var malformedSigns = []string{"unicode/utf8.RuneError", "unicode/utf8.Valid", "unicode/utf8.ValidString", "strings.ToValidUTF8"}

// MindsMalformedText reports whether a function looks for bytes that encode no character.
func (p *program) MindsMalformedText(function string) bool {
	return p.reaches([]string{function}, malformedSigns)
}

// DecodesText reports whether a function takes characters off a string by hand.
func (p *program) DecodesText(function string) bool {
	return p.reaches([]string{function}, []string{"unicode/utf8.DecodeRuneInString", "unicode/utf8.DecodeLastRuneInString"})
}

// TextParameters returns the places of a function's strings among its arguments.
func (p *program) TextParameters(function string) (places []int) {
	if f := p.form(function); f != nil {
		for i, parameter := range f.parameters {
			if parameter.kind == text {
				places = append(places, i)
			}
		}
	}
	return places
}
