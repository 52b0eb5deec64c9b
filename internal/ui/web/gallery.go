package web

import (
	"embed"
	"errors"

	"proofmark/internal/core/verdict"
)

//go:embed gallery/*.py
var galleryFiles embed.FS

// galleryCard offers gallery/NAME.py with gallery/NAME_spec.py. A test holds each to the status that it promises.
type galleryCard struct {
	Name, Title, Summary string
	Promises             verdict.Status
	Advice               string // what to look for, shown until it has run
	Require              string
	Strength             bool
	Code, Spec           string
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
	}}
	for i, card := range cards {
		code, codeErr := galleryFiles.ReadFile("gallery/" + card.Name + ".py")
		spec, specErr := galleryFiles.ReadFile("gallery/" + card.Name + "_spec.py")
		if err := errors.Join(codeErr, specErr); err != nil {
			return nil, err
		}
		cards[i].Code, cards[i].Spec = string(code), string(spec)
	}
	return cards, nil
}
