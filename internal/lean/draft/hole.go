package draft

import (
	"slices"
	"strings"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lean"
)

// Hole is a place that a Fill can take. A spec of a Vero project has one for each route.
type Hole struct {
	Name         string // of the theorem or definition, in full
	Obligation   string // the subject of its claim
	Kind         lean.Kind
	Route        lean.Route // of a Spec
	Module, File string
	// Text is what a Fill replaces: in a Vero project the slot, which follows the frozen Header, and in any other the whole declaration.
	Header, Text string
	Line, Column int  // where Text starts; lines count from 1, and columns count characters from 0
	Done         bool // its obligation is settled, or the definition is filled

	obligation int
	at         region
	aux        lean.Slot
}

func (d *Draft) findHoles() (holes []Hole) {
	for i, o := range d.base.Obligations() {
		now := d.survey.Obligations[i]
		hole := Hole{Name: o.Name, Obligation: o.Name, Kind: o.Kind, Module: o.Module, File: o.File, Done: isDone(o.Kind, now), obligation: i}
		add := func(at region) {
			hole.at, hole.Text = at, d.textOf(at)
			hole.Line, hole.Column = positionOf(d.files[at.file], at.from)
			holes = append(holes, hole)
		}
		switch {
		case o.Kind == lean.Spec:
			for _, goal := range o.Routes {
				hole.Name, hole.Route, hole.aux = goal.Theorem, goal.Route, goal.Aux
				hole.Header = "theorem " + goal.Theorem + " : " + goal.Statement + " := by"
				at, _ := d.slot(goal.Proof)
				add(at)
			}
		case d.base.IsVero():
			at, _ := d.slot(o.Slot)
			before := d.files[o.File][min(d.regionOf(now.Declaration).from, at.from):at.from]
			marker := strings.LastIndex(strings.TrimSuffix(before, "\n"), "\n")
			hole.Header, hole.aux = strings.TrimSpace(before[:marker+1]), lean.Slot{File: o.File, Key: "code_aux", Def: o.Slot.Def}
			add(at)
		default:
			add(d.regionOf(now.Declaration))
		}
	}
	return holes
}

// isDone holds for code that is written even while it calls code that is not.
func isDone(kind lean.Kind, now lean.Progress) bool {
	return now.Settled || kind == lean.Definition && !now.HasSorry && now.Status == verdict.Unresolved
}

// hole tells private namesakes apart by preferring one that is open.
func (d *Draft) hole(name string) *Hole {
	i := slices.IndexFunc(d.holes, func(h Hole) bool { return h.Name == name && !h.Done })
	if i < 0 {
		i = slices.IndexFunc(d.holes, func(h Hole) bool { return h.Name == name })
	}
	if i < 0 {
		return nil
	}
	return &d.holes[i]
}
