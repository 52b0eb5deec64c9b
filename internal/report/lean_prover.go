package report

import (
	"strings"

	"proofmark/internal/core/verdict"
)

// proverFields say what a run of `lean prove` left open, and how to go on.
func proverFields(report *verdict.Report) []field {
	prover := report.Lean.Prover
	if prover == nil {
		return nil
	}
	var resumed, swapped, next string
	if prover.Resumed {
		resumed = "from " + prover.Out + ", where " + count(prover.SettledBefore, "obligation") + " had been settled"
	}
	if len(prover.Swapped) > 0 {
		swapped = series(prover.Swapped, maxNames) + ": the first code gave way to other code, whose efficiency is not proven"
	}
	var suspects []string
	for _, suspect := range prover.Suspects {
		suspects = append(suspects, Clip(suspect.Obligation, nameLength)+": "+Clip(strings.Join(strings.Fields(suspect.Values), " "), valueLength))
	}
	if len(prover.Open) > 0 {
		next = "add to " + prover.Out + " by hand if you wish, and run again with the same --out to go on from there"
	}
	if len(suspects) > 0 {
		next = "compare the statements that seem false with the code\n" + next
	}
	return []field{
		value("resumed", resumed, reasonLength),
		value("swapped", swapped, reasonLength),
		value("open", series(prover.Open, maxLines), 2*reasonLength),
		{"seem false", atMost(suspects, "obligation")},
		value("next", next, reasonLength),
	}
}
