package change

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
	"proofmark/internal/verify"
)

// Proposal is a patch to the work tree whose point is to meet some specs, which it has been seen to do.
type Proposal struct {
	Specs     []string
	Specified []lang.Place // the functions that those judge
	Loaded    []string     // the files that ran in those checks

	// JudgeProposal sets these. Unjudged is new or allowed code that ran only as far as the specs' functions use it.
	Unjudged, Unchanged []string
}

// JudgeProposal asks what else the patch in a request's Trees does: to other functions, other specs, the tests and the
// gates. The report's claims are the gates', and those of the rest that did not hold.
func JudgeProposal(ctx context.Context, request Request, proposal *Proposal) (*verdict.Report, error) {
	report := verify.NewReport(request.Settings)
	report.Change = &verdict.Change{Base: "the work tree", Files: request.Trees.Changed}
	j := newJudge(ctx, request, report, request.allowed(nil))
	j.proposal = proposal
	if err := j.run(); err != nil {
		return nil, err
	}
	report.Change.Allowed = j.allowances.given
	report.Claims = slices.DeleteFunc(report.Claims, func(claim verdict.Claim) bool {
		held := claim.Status.Reaches(verdict.Supported) && !claim.Kind.Gate()
		if held && claim.Kind == verdict.KindUnchanged {
			proposal.Unchanged = append(proposal.Unchanged, claim.Subject)
		} else if held && claim.Kind == verdict.KindExercised && claim.File != "" {
			proposal.Unjudged = append(proposal.Unjudged, claim.Subject)
		}
		return held
	})
	return report, nil
}

func (p *Proposal) hasApplied(spec string) bool { return p != nil && slices.Contains(p.Specs, spec) }
func (p *Proposal) hasLoaded(file string) bool  { return p != nil && slices.Contains(p.Loaded, file) }

// admitProposal lets the specified functions differ, and so their callers. The constants that they read may differ too,
// but any other function that reads one is still held to its old version.
func (j *judge) admitProposal() {
	if j.proposal == nil {
		return
	}
	for _, subject := range j.impact.Subjects {
		isNamed := func(place lang.Place) bool {
			return subject.New != nil && subject.Name == place.Name && (subject.New.File == place.File || subject.Module == j.impact.Modules[place.File])
		}
		if !slices.ContainsFunc(j.proposal.Specified, isNamed) {
			continue
		}
		j.specified[subject], j.allowances.subjects[subject] = true, true
		for _, used := range subject.Uses {
			if used.Sort == lang.Constant && used.New != nil {
				j.specified[used] = true
			}
		}
	}
}

// judgeProposedScript reports whether it has dealt with an edit. A reply that rewrites a file often adds or drops a main block.
func (j *judge) judgeProposedScript(edit *lang.Edit) bool {
	place := placeOf(edit)
	isMain := place.Name == "" && strings.Contains(cmp.Or(edit.OldSource, edit.NewSource), "__main__")
	switch {
	case edit.Old == nil && j.proposal.hasLoaded(place.File):
		if isMain {
			j.proposal.Unjudged = append(j.proposal.Unjudged, "the main block of "+place.File)
		}
		return true
	case edit.New == nil && isMain && !j.allowances.edits[edit]:
		j.add(verdict.Claim{
			Subject: place.File, File: place.File, Name: string(verdict.KindUnchanged), Kind: verdict.KindUnchanged, Method: verdict.Static,
			Status: verdict.Unresolved, Reason: "its main block is gone", Cure: "keep it or, if that is meant, add --allow " + place.File,
		})
		return true
	default:
		return false
	}
}
