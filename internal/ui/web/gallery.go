package web

import (
	"cmp"
	"embed"
	"errors"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang/languages"
)

//go:embed gallery/*.py gallery/*.ts gallery/*.txt
var galleryFiles embed.FS

// galleryCard offers gallery/NAME with gallery/NAME_spec, each with its language's extension. A test holds each to the status that it promises.
type galleryCard struct {
	Name, Title, Summary   string
	Promises               verdict.Status
	Advice                 string // what to look for, shown until it has run
	Require                string
	Strength               bool
	Code, Spec             string
	Language, SpecLanguage string // Python if left out
}

func galleryCards() ([]galleryCard, error) {
	cards := []galleryCard{{
		Name: "refusal", Title: "A refusal", Promises: verdict.Failed, Require: "verified",
		Summary: "A binary search that looks right, and the input that breaks it.",
		Advice:  "This search is right on every list with no repeats. Press Check to get a call that breaks it.",
	}, {
		Name: "proof", Title: "A proof", Promises: verdict.Proven, Require: "proven",
		Summary: "A loop shown to be right for every list, of any length.",
		Advice:  "Press Check, and a solver proves that the loop agrees with the spec. Then change < to > and check again.",
	}, {
		Name: "weak", Title: "A weak spec", Promises: verdict.Verified, Require: "verified", Strength: true,
		Summary: "The code passes, but so would a sort that loses everything.",
		Advice:  "This spec only asks for an ordered result. Press Check to see the wrong code that it would let through too.",
	}, {
		Name: "repair", Title: "A repair", Promises: verdict.Failed, Require: "verified",
		Summary: "An off-by-one: refused, mended with no model, checked again.",
		Advice:  "Press Check to see the slip, and then Fix it. The repair has to pass the same check.",
	}, {
		Name: "port", Title: "A port to Go", Promises: verdict.Failed, Require: "verified", Language: "go",
		Summary: "Line for line like its Python original, and yet not the same.",
		Advice:  "The spec is the Python that this Go was translated from. Press Check to see where the two languages divide differently.",
	}, {
		Name: "typed", Title: "TypeScript", Promises: verdict.Verified, Require: "verified", Language: "typescript", SpecLanguage: "typescript",
		Summary: "A faster version, held to the plain one that it replaces.",
		Advice:  "The reference's types choose the inputs. Press Check, then put text in place of [...text] in the code, and check again.",
	}}
	for i, card := range cards {
		cards[i].Language, cards[i].SpecLanguage = cmp.Or(card.Language, "python"), cmp.Or(card.SpecLanguage, "python")
		code, codeErr := readGallery(card.Name, cards[i].Language)
		spec, specErr := readGallery(card.Name+"_spec", cards[i].SpecLanguage)
		if err := errors.Join(codeErr, specErr); err != nil {
			return nil, err
		}
		cards[i].Code, cards[i].Spec = string(code), string(spec)
	}
	return cards, nil
}

// readGallery finds Go under a further .txt, which keeps it out of this module's build.
func readGallery(name, language string) ([]byte, error) {
	file := "gallery/" + name + languages.Named(language).Extensions[0]
	if source, err := galleryFiles.ReadFile(file + ".txt"); err == nil {
		return source, nil
	}
	return galleryFiles.ReadFile(file)
}
