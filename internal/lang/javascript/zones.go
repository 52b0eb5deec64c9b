package javascript

import (
	"context"
	"slices"

	"proofmark/internal/lang"
)

// ReadsLocalTime implements lang.Traveller. Even the text that a Date is read from or written as can be local.
func (p *program) ReadsLocalTime(function string) bool {
	return slices.ContainsFunc(p.reachable([]string{function}), func(d definition) bool {
		return d.Caveats[localTime] > 0 || slices.Contains(d.Uses, "Date") || slices.Contains(d.Uses, "Intl")
	})
}

// Abroad implements lang.Traveller.
func (p *program) Abroad() (lang.Program, string) { return abroad{p}, "TZ=" + lang.ShiftingZone }

// abroad is a program on a machine whose zone is not UTC. Node has its own table of zones.
type abroad struct{ *program }

// Start implements lang.Program.
func (a abroad) Start(ctx context.Context, clock *lang.Clock, instrumented bool) (*lang.Worker, error) {
	return a.start(ctx, clock, instrumented, lang.ShiftingZone)
}
