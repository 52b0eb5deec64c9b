package jobs

import (
	"slices"
	"strings"

	"proofmark/internal/core/verdict"
)

// The most that an event keeps of one text, in bytes. The report has the whole.
const (
	maxListing = 32 << 10 // a diff or a source
	maxPhrase  = 4 << 10
)

// toStore dates an event and bounds its size. A spec that a model wrote stays whole, since it is approved as it is
// read; the limit on a reply bounds that.
func toStore(event verdict.Event) verdict.Event {
	clip := func(limit int, texts ...*string) {
		for _, text := range texts {
			if len(*text) > limit {
				*text, event.Clipped = strings.ToValidUTF8((*text)[:limit], ""), true
			}
		}
	}
	clip(maxListing, &event.Source, &event.Edit)
	clip(maxPhrase, &event.Text)
	// The rest is shared with the report, so it is copied first.
	if event.Attempt != nil {
		event.Attempt = new(*event.Attempt)
		clip(maxListing, &event.Attempt.Patch)
		clip(maxPhrase, &event.Attempt.Reason, &event.Attempt.Model)
	}
	if event.Document != nil {
		event.Document = new(*event.Document)
		clip(maxPhrase, &event.Document.Title, &event.Document.URL)
	}
	event.Objections = slices.Clone(event.Objections)
	for i := range event.Objections {
		o := &event.Objections[i]
		clip(maxPhrase, &o.Problem, &o.Call, &o.Expected, &o.Got, &o.Where)
	}
	event.At = now()
	return event
}
