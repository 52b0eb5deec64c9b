package draft

import (
	"errors"
	"maps"
	"slices"

	"proofmark/internal/core/verdict"
)

// Join adds the check of one file to the report of a patch, in a way that Split can undo.
func Join(report, check *verdict.Report, doubt *verdict.Doubt) {
	for _, claim := range check.Claims {
		if doubt != nil && claim.Status.Reaches(verdict.Verified) {
			claim.Status, claim.Reason, claim.Cure, claim.Assumptions = verdict.Supported, doubt.Reason, doubt.Cure, nil
		}
		report.Claims = append(report.Claims, claim)
	}
	report.Sources, report.Notes = append(report.Sources, check.Sources...), append(report.Notes, check.Notes...)
	report.Sandbox, report.Runtime = check.Sandbox, check.Runtime
	if maps.Copy(report.Tools, check.Tools); len(check.Packages) > 0 {
		packages := maps.Clone(check.Packages)
		maps.Copy(packages, report.Packages)
		report.Packages = packages
	}
	recipe := &report.Recipe
	recipe.Earlier, recipe.Found = append(recipe.Earlier, check.Recipe.Earlier...), append(recipe.Found, check.Recipe.Found...)
	recipe.Checks = append(recipe.Checks, verdict.Check{
		Sources: len(check.Sources), Claims: len(check.Claims), Layouts: check.Recipe.Layouts, Settings: check.Settings, Doubt: doubt,
	})
}

// Split returns the stored checks of a patch's report, and the sources and claims that belong to none.
func Split(report *verdict.Report) (checks []*verdict.Report, rest *verdict.Report, err error) {
	rest = &verdict.Report{Sources: report.Sources, Claims: report.Claims}
	for _, check := range report.Recipe.Checks {
		if check.Sources < 1 || check.Sources > len(rest.Sources) || check.Claims < 0 || check.Claims > len(rest.Claims) {
			return nil, nil, errors.New("the stored run does not say how its sources make up its checks, so it cannot be run again")
		}
		checks = append(checks, &verdict.Report{
			ID: report.ID, Settings: check.Settings, Sources: slices.Clone(rest.Sources[:check.Sources]),
			Recipe: verdict.Recipe{Layouts: check.Layouts, Sealed: report.Recipe.Sealed},
		})
		rest.Sources, rest.Claims = rest.Sources[check.Sources:], rest.Claims[check.Claims:]
	}
	return checks, rest, nil
}
