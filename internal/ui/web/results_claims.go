package web

import (
	"slices"

	"proofmark/internal/core/verdict"
	"proofmark/internal/report"
)

const maxClaimsShown = 600

// claimsView lists a run's claims by subject, the weakest subjects first.
type claimsView struct {
	Tallies  []claimTally
	Subjects []report.SubjectReading
	Gates    []report.ClaimReading // the static ones that passed
	More     int
}

type claimTally struct {
	Status verdict.Status
	Words  string
	Count  int
}

func claimsOf(reading report.Reading) claimsView {
	v := claimsView{Tallies: []claimTally{
		{Status: verdict.Proven, Words: "for every input"},
		{Status: verdict.Verified, Words: "on inputs tried"},
		{Status: verdict.Supported, Words: "indirectly"},
		{Status: verdict.Failed, Words: "broken"},
		{Status: verdict.Unresolved, Words: "undecided"},
		{Status: verdict.NotRun, Words: "or cut short"},
	}}
	subjects := slices.Clone(reading.Subjects)
	slices.SortStableFunc(subjects, func(a, b report.SubjectReading) int { return urgencyOf(b.Status) - urgencyOf(a.Status) })
	room := maxClaimsShown
	for _, subject := range subjects {
		for _, claim := range subject.Claims {
			if at := slices.IndexFunc(v.Tallies, func(t claimTally) bool { return t.Status == claim.Status }); at >= 0 {
				v.Tallies[at].Count++
			}
		}
		if subject.IsAside {
			v.Gates = append(v.Gates, subject.Claims...)
			continue
		}
		claims := capAt(room, subject.Claims)
		if subject.Claims, room, v.More = claims.Shown, room-len(claims.Shown), v.More+claims.More; len(subject.Claims) > 0 {
			v.Subjects = append(v.Subjects, subject)
		}
	}
	return v
}

func urgencyOf(status verdict.Status) int {
	return slices.Index([]verdict.Status{verdict.NotRun, verdict.Unresolved, verdict.Failed}, status)
}
