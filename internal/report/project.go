package report

import (
	"slices"

	"proofmark/internal/core/verdict"
)

// maxHeldInProject is how many subjects that held are shown one by one. Past that, only those that fall short are.
const maxHeldInProject = 8

func (p *page) showsHeld(s subject) bool {
	r := p.report
	return r.Project == nil || len(r.Subjects) <= maxHeldInProject || leadingClaim(s.claims).Kind.Gate() || s.fallsShort(r)
}

func projectFields(r *verdict.Report) []field {
	if r.Project == nil || len(r.Project.Parts) == 0 {
		return nil
	}
	var checked, distinct []string // a file may have two specs
	for _, part := range r.Project.Parts {
		if !part.Reused {
			checked, distinct = append(checked, part.File), appendNew(distinct, part.File)
		}
	}
	fields := []field{value("checked", series(distinct, maxNames), reasonLength)}
	if reused := len(r.Project.Parts) - len(checked); reused > 0 {
		fields = append(fields, value("unchanged", count(reused, "file")+", with verdicts from the ledger", valueLength))
	}
	return fields
}

// failedPart returns the id of the run that shows a project's first failure, which is quicker to replay than all of it.
func failedPart(r *verdict.Report) string {
	at := slices.IndexFunc(r.Project.Parts, func(part verdict.Part) bool { return part.Status == verdict.Failed })
	if at < 0 {
		return ""
	}
	return r.Project.Parts[at].Run
}
