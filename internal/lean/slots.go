package lean

import (
	"fmt"
	"slices"
	"strings"
)

// Slot names an editable part of a Vero project: the lines between two markers.
type Slot struct {
	File string
	Key  string // imports, global_aux, code_aux, code, proof_aux, proof, claim or solution
	Def  string // empty for imports and global_aux
}

// A span is the lines of a slot, counted from 0: first is the one after its opening marker, and end its closing one.
type span struct {
	Slot
	first, end int
}

func parseMarker(file, line string) (slot Slot, edge string) {
	comment, isComment := strings.CutPrefix(strings.TrimSpace(line), "--")
	words := strings.Fields(comment)
	switch {
	case !isComment || len(words) < 2 || words[1] != "@start" && words[1] != "@end":
		return slot, ""
	case words[0] == "!solution":
		slot = Slot{File: file, Key: "solution"}
	case words[0] == "!benchmark" && len(words) > 2:
		slot = Slot{File: file, Key: words[2]}
	default:
		return slot, ""
	}
	for _, word := range words[2:] {
		if def, ok := strings.CutPrefix(word, "def="); ok {
			slot.Def = def
		}
	}
	return slot, words[1]
}

func (f Files) spans(file string) (lines []string, spans []span, err error) {
	lines = slices.Collect(strings.Lines(f[file]))
	var open *span
	for i, line := range lines {
		switch slot, edge := parseMarker(file, line); {
		case edge == "":
		case edge == "@start" && open == nil:
			open = &span{Slot: slot, first: i + 1}
		case edge == "@end" && open != nil && open.Slot == slot:
			open.end = i
			spans, open = append(spans, *open), nil
		default:
			return nil, nil, fmt.Errorf("%s:%d: this marker is out of place; give each slot one @start and then one @end", file, i+1)
		}
	}
	if open != nil {
		return nil, nil, fmt.Errorf("%s:%d: this slot has no @end marker; put it back", file, open.first)
	}
	return lines, spans, nil
}

func (f Files) span(slot Slot) ([]string, span, error) {
	lines, spans, err := f.spans(slot.File)
	if i := slices.IndexFunc(spans, func(s span) bool { return s.Slot == slot }); i >= 0 {
		return lines, spans[i], nil
	} else if err == nil {
		err = fmt.Errorf("%s has no slot %s", slot.File, strings.TrimSpace(slot.Key+" "+slot.Def))
	}
	return nil, span{}, err
}

// Slot returns the text of a slot, and the number of its first line.
func (f Files) Slot(slot Slot) (text string, line int, err error) {
	lines, s, err := f.span(slot)
	return strings.Join(lines[s.first:s.end], ""), s.first + 1, err
}

// SetSlot replaces the text of a slot, which must hold no marker.
func (f Files) SetSlot(slot Slot, text string) error {
	lines, s, err := f.span(slot)
	if err != nil {
		return err
	}
	for line := range strings.Lines(text) {
		if _, edge := parseMarker(slot.File, line); edge != "" {
			return fmt.Errorf("the text for a slot of %s holds a marker; leave the markers out", slot.File)
		}
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	f[slot.File] = strings.Join(lines[:s.first], "") + text + strings.Join(lines[s.end:], "")
	return nil
}

// slotTexts reads all the slots of a file at once.
func (f Files) slotTexts(file string) (map[Slot]string, error) {
	lines, spans, err := f.spans(file)
	texts := map[Slot]string{}
	for _, s := range spans {
		texts[s.Slot] = strings.Join(lines[s.first:s.end], "")
	}
	return texts, err
}

// rewriteSlots replaces the text of each slot of a file by what change returns for it.
func (f Files) rewriteSlots(file string, change func(slot Slot, text string) string) error {
	lines, spans, err := f.spans(file)
	if err != nil {
		return err
	}
	var text strings.Builder
	next := 0
	for _, s := range spans {
		text.WriteString(strings.Join(lines[next:s.first], "") + change(s.Slot, strings.Join(lines[s.first:s.end], "")))
		next = s.end
	}
	f[file] = text.String() + strings.Join(lines[next:], "")
	return nil
}
