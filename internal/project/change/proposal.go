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

	// IsAskedFor says whether a new name is part of what the patch is for, so that it too needs a spec. It may be nil.
	IsAskedFor func(name string) bool

	// JudgeProposal sets these. Unjudged is new or allowed code that ran only as far as the specs' functions use it.
	Unjudged, Unchanged []string

	used []*lang.Affected // by the specified functions
}

// JudgeProposal asks what else the patch in a request's Trees does: to other functions, other specs, the tests and the
// gates. The report's claims are the gates', and those that are to lower the patch's status.
func JudgeProposal(ctx context.Context, request Request, proposal *Proposal) (*verdict.Report, error) {
	report := verify.NewReport(request.Settings)
	report.Change = &verdict.Change{Base: "the work tree", Files: request.Trees.Changed}
	j := newJudge(ctx, request, report, request.allowed(nil))
	j.proposal = proposal
	if err := j.run(); err != nil {
		return nil, err
	}
	if err := j.judgeUnparsed(); err != nil {
		return nil, err
	}
	report.Change.Allowed = j.allowances.given
	report.Claims = slices.DeleteFunc(report.Claims, j.isAside)
	return report, nil
}

// isAside reports whether a claim that held is only to be noted. An edit that nobody asked for, and that no comparison
// vouches for, keeps its claim and so lowers the run.
func (j *judge) isAside(claim verdict.Claim) bool {
	isExcused := slices.ContainsFunc(j.impact.Subjects, func(subject *lang.Affected) bool {
		return subject.Name == claim.Subject && cmp.Or(subject.New, subject.Old).File == claim.File && (j.allowances.subjects[subject] || subject.Old != nil && !subject.IsEdited)
	})
	isAllowedEdit := slices.ContainsFunc(j.impact.Edits, func(edit *lang.Edit) bool { return j.allowances.edits[edit] && nameOf(placeOf(edit)) == claim.Subject })
	switch {
	case claim.Kind.Gate() || !claim.Status.Reaches(verdict.Supported):
		return false
	case claim.Kind == verdict.KindUnchanged && claim.Status.Reaches(verdict.Verified):
		j.proposal.Unchanged = append(j.proposal.Unchanged, claim.Subject)
		return true
	default:
		return claim.Kind != verdict.KindUnchanged && claim.Kind != verdict.KindExercised || claim.File == "" || isExcused || isAllowedEdit
	}
}

func (p *Proposal) hasApplied(spec string) bool { return p != nil && slices.Contains(p.Specs, spec) }
func (p *Proposal) hasLoaded(file string) bool  { return p != nil && slices.Contains(p.Loaded, file) }

// admitProposal lets the specified functions differ, and so their callers. The constants that they read may differ too,
// but any other function that reads one is still held to its old version.
func (j *judge) admitProposal() {
	if j.proposal == nil {
		return
	}
	for _, subject := range slices.Concat(j.impact.Subjects, j.impact.Helpers) {
		isNamed := func(place lang.Place) bool {
			return subject.New != nil && subject.Name == place.Name && (subject.New.File == place.File || subject.Module == j.impact.Modules[place.File])
		}
		if !slices.ContainsFunc(j.proposal.Specified, isNamed) {
			continue
		}
		j.specified[subject], j.allowances.subjects[subject] = true, true
		for _, used := range subject.Uses {
			if used.Sort == lang.Constant && used.New != nil {
				if j.specified[used] = true; used.Old != nil {
					j.proposal.Unjudged = append(j.proposal.Unjudged, "the new value of "+used.Name)
				}
			}
			j.proposal.used = append(j.proposal.used, used)
		}
	}
}

// judgeUnspecified deals with new or allowed code in a file that a check has loaded.
func (j *judge) judgeUnspecified(subject *lang.Affected) {
	p := j.proposal
	if subject.Sort == lang.Constant || j.allowances.subjects[subject] || slices.Contains(p.used, subject) || p.IsAskedFor == nil || !p.IsAskedFor(subject.Name) {
		p.Unjudged = append(p.Unjudged, subject.Name)
		return
	}
	j.add(verdict.Claim{
		Subject: subject.Name, File: subject.New.File, Line: subject.New.Line, Name: string(verdict.KindSpec), Kind: verdict.KindSpec, Method: verdict.Static,
		Status: verdict.Unresolved, Reason: "it is new and seems to be what the task is for, but no spec says what it must do",
		Cure: "add it to the spec or, to take it unchecked, add --allow " + subject.Name,
	})
}

// judgeProposedScript reports whether it has dealt with an edit. A reply that rewrites a file often adds or drops a main block.
func (j *judge) judgeProposedScript(edit *lang.Edit) bool {
	place := placeOf(edit)
	isMain := place.Name == "" && strings.Contains(cmp.Or(edit.OldSource, edit.NewSource), "__main__")
	switch {
	case edit.Old == nil && j.proposal.hasLoaded(place.File) && place.Name != "":
		return true
	case edit.Old == nil && j.proposal.hasLoaded(place.File) && (isMain || !exists(j.Trees.Old, place.File) || j.allowances.edits[edit]):
		j.proposal.Unjudged = append(j.proposal.Unjudged, "top-level code in "+place.File)
		return true
	case edit.Old == nil && j.proposal.hasLoaded(place.File):
		j.add(verdict.Claim{
			Subject: place.File, File: place.File, Line: place.Line, Name: string(verdict.KindUnchanged), Kind: verdict.KindUnchanged, Method: verdict.Static,
			Status: verdict.Unresolved, Reason: "it has new top-level code, which all that imports it would run", Cure: "leave that out or, if it is meant, add --allow " + place.File,
		})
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
