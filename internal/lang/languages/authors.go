package languages

import (
	"proofmark/internal/lang"
	"proofmark/internal/lang/golang"
	gooutline "proofmark/internal/lang/golang/outline"
	"proofmark/internal/lang/javascript"
	jsoutline "proofmark/internal/lang/javascript/outline"
	"proofmark/internal/lang/python"
)

// AuthorOf returns that of a file's language.
func AuthorOf(file string) lang.Author {
	switch Of(file).Family {
	case golang.Language().Family:
		return gooutline.Author()
	case javascript.Language().Family:
		return jsoutline.Author()
	default:
		return lang.Author{Definitions: python.Definitions}
	}
}
