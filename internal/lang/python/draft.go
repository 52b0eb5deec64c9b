package python

import (
	"strings"

	"proofmark/internal/core/value"
	"proofmark/internal/lang"
)

// draft implements lang.Draft. Each request carries its text, since the parser's process may be replaced at any time.
type draft struct {
	workspace    *Workspace
	file         *file
	source, text string
}

// Drafts implements lang.Candidate.
func (p *program) Drafts() (drafts []lang.Draft) {
	spec, _ := p.workspace.Spec.(*program)
	for _, f := range p.files() {
		if f.problem == nil && !spec.holds(f) {
			drafts = append(drafts, &draft{p.workspace, f, f.source, f.text})
		}
	}
	return drafts
}

func (d *draft) File() string    { return d.file.name }
func (d *draft) Content() string { return d.source }

func (d *draft) Tracer() lang.Request {
	return lang.Request{"op": value.OfStr("lines"), "file": d.file.workerName()}
}

func (d *draft) ask(operation string, request lang.Request) (value.Value, error) {
	return d.workspace.askParser(d.file, request.With(lang.Request{
		"op": value.OfStr(operation), "file": d.file.workerName(), "text": value.OfStr(d.text), "sites": value.OfInt(d.workspace.sites),
	}))
}

func (d *draft) Edits(lines []int) ([]lang.Tweak, error) {
	suspects := value.Of(value.List)
	for _, line := range lines {
		suspects.Items = append(suspects.Items, value.OfInt(line))
	}
	records, err := d.ask("list_repairs", lang.Request{"lines": suspects})
	edits := make([]lang.Tweak, len(records.Items))
	for i, v := range records.Items {
		start := v.At(4).Int.Int()
		edits[i] = lang.Tweak{
			Kind: v.At(0).Text, Rarity: float64(v.At(1).Int.Int()) / 10, Suspect: v.At(2).Int.Int(),
			Part: v.At(3).Int.Int(), Start: start, End: v.At(5).Int.Int(), Replacement: v.At(6).Text,
			Line: strings.Count(d.text[:min(start, len(d.text))], "\n") + 1,
		}
		if strings.HasPrefix(edits[i].Replacement, "\n") {
			edits[i].Line++
		}
	}
	return edits, err
}

func encodeEdit(edit lang.Tweak) value.Value {
	if edit == (lang.Tweak{}) {
		return value.Value{}
	}
	return value.Of(value.Tuple, value.OfInt(edit.Part), value.OfInt(edit.Start), value.OfInt(edit.End), value.OfBytes(edit.Replacement))
}

// Compile may take several requests, as the parser answers only as many edits as fit in a reply.
func (d *draft) Compile(edits []lang.Tweak) (variants []lang.Variant, err error) {
	for len(variants) < len(edits) {
		encoded := value.Of(value.List)
		for _, edit := range edits[len(variants):] {
			encoded.Items = append(encoded.Items, encodeEdit(edit))
		}
		records, err := d.ask("compile_repairs", lang.Request{"edits": encoded})
		if err != nil {
			return nil, err
		}
		for i := range max(len(records.Items), 1) {
			variants = append(variants, variant(d.file, records.At(i)))
		}
	}
	return variants, nil
}

func (d *draft) With(edit lang.Tweak) (lang.Draft, error) {
	records, err := d.ask("apply_repair", lang.Request{"edit": encodeEdit(edit), "source": value.OfBytes(d.source)})
	if err != nil || len(records.Items) == 0 {
		return nil, err
	}
	return &draft{d.workspace, d.file, records.At(0).Text, records.At(1).Text}, nil
}
