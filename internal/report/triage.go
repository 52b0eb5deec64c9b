package report

import (
	"slices"

	"proofmark/internal/core/verdict"
)

// subject is a function with its claims.
type subject struct {
	verdict.Subject
	claims []verdict.Claim
}

// subjectsOf gives each claim to one subject, even in a report that lists a subject twice or not at all.
func subjectsOf(report *verdict.Report) []subject {
	var subjects []subject
	index := map[[2]string]int{}
	find := func(s verdict.Subject) *subject {
		key := [2]string{s.Name, s.File}
		if _, known := index[key]; !known {
			index[key] = len(subjects)
			subjects = append(subjects, subject{Subject: s})
		}
		return &subjects[index[key]]
	}
	for _, s := range report.Subjects {
		find(s)
	}
	for _, claim := range report.Claims {
		if claim.Kind == verdict.KindResearch {
			continue
		}
		s := find(verdict.Subject{Name: claim.Subject, File: claim.File, Status: verdict.Unresolved})
		s.claims = append(s.claims, claim)
	}
	return subjects
}

func (s subject) held() bool { return s.Status.Reaches(verdict.Supported) }

// fallsShort reports whether a subject held, on less evidence than a refused run required.
func (s subject) fallsShort(report *verdict.Report) bool {
	return !report.Accepted && s.held() && !s.isStatic() && !s.Status.Reaches(report.Settings.Require)
}

func (s subject) shortfall(report *verdict.Report) string {
	return s.Name + " is only " + inWords(s.Status) + ", and " + requirement(report)
}

// isLimitedBy reports whether a claim that held is why its subject is no stronger.
func (s subject) isLimitedBy(claim verdict.Claim) bool {
	general := func(c verdict.Claim) bool { return c.Kind.General() }
	return claim.Status == s.Status && (general(claim) || !slices.ContainsFunc(s.claims, general))
}

// discounts reports whether a failure counts for nothing, as the word of a faulty spec.
func (s subject) discounts(claim verdict.Claim) bool {
	return claim.Status == verdict.Failed && !faultsSpec(claim) && slices.ContainsFunc(s.claims, faultsSpec)
}

// leftOut reports whether a claim was not run because another had decided the subject.
func (s subject) leftOut(claim verdict.Claim) bool {
	return claim.Status == verdict.NotRun && s.Status != verdict.NotRun && !isStatic(claim)
}

func faultsSpec(claim verdict.Claim) bool { return claim.Kind == verdict.KindSpec }

// unheld sorts the claims that did not hold by how much needs saying of them.
type unheld struct {
	open     []verdict.Claim // explained in full
	examples []string        // failed where a shrunk counterexample already shows the subject wrong
	leftOut  []string        // not run, since another claim had decided their subject
}

func triage(subjects []subject) unheld {
	var sorted unheld
	for _, s := range subjects {
		refuted := slices.ContainsFunc(s.claims, func(c verdict.Claim) bool { return c.Status == verdict.Failed && c.Kind.General() })
		for _, claim := range s.claims {
			switch {
			case claim.Status.Reaches(verdict.Supported), s.discounts(claim):
			case s.leftOut(claim):
				sorted.leftOut = appendNew(sorted.leftOut, claimTitle(claim))
			case claim.Status == verdict.Failed && refuted && isExample(claim) && claim.Spec != nil:
				sorted.examples = append(sorted.examples, "the "+string(claim.Kind)+" at "+location(*claim.Spec))
			default:
				sorted.open = append(sorted.open, claim)
			}
		}
	}
	return sorted
}
