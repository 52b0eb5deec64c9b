package web

import (
	"net/http"

	"proofmark/internal/agent/model"
	"proofmark/internal/core/verdict"
	"proofmark/internal/lang/languages"
)

type workbenchView struct {
	Cards    []galleryCard
	Verdicts []mainVerdict
}

type mainVerdict struct {
	Status  verdict.Status
	Meaning string
}

func (s *site) addWorkbench() {
	s.page("GET /{$}", "workbench", func(*http.Request) (view, error) {
		cards, err := galleryCards()
		return view{"Workbench", workbenchView{cards, []mainVerdict{
			{verdict.Failed, "An input breaks it. You get a small one, confirmed in a fresh process."},
			{verdict.Verified, "It met the spec on every input that was made from the spec's types."},
			{verdict.Proven, "It is shown to meet the spec on every input, tried or not."},
		}}}, err
	})
	s.part("GET /parts/repair/{id}", "workbench", "repair", func(r *http.Request) (any, error) {
		run, err := s.signedRun(r.Context(), r.PathValue("id"))
		if err != nil {
			return nil, err
		}
		if run.Report.Agent == nil || run.Report.Patch == nil {
			return nil, &trouble{http.StatusNotFound, "The ledger has no such repair", "Check the code again."}
		}
		return repairOutcome{run.Report}, nil
	})
}

// repairOutcome is what came of "Fix it".
type repairOutcome struct{ *verdict.Report }

// CodeJSON is the accepted code, if the verdict is about that one file alone.
func (o repairOutcome) CodeJSON() string {
	code := o.Named(verdict.RoleCandidate)
	if !o.Accepted || code == nil || hasOtherFiles(o.Report) {
		return ""
	}
	return exact(code.Text)
}

func (o repairOutcome) Diff() string { return *o.Patch }

// Author names the model whose patch this is. It is empty for a small edit.
func (o repairOutcome) Author() string {
	for _, attempt := range o.Attempts {
		if attempt.Number == o.Agent.Shown && attempt.Tier > 0 {
			return attempt.Model
		}
	}
	return ""
}

// FallsShort says that a patch broke on no input, and yet lacks the evidence that was required.
func (o repairOutcome) FallsShort() bool {
	return !o.Accepted && o.Diff() != "" && o.Status.Reaches(verdict.Supported)
}

// HasSmallEdits says that the code is in a language that can be repaired with no model.
func (o repairOutcome) HasSmallEdits() bool {
	code := o.Named(verdict.RoleCandidate)
	return code == nil || languages.Of(code.Path).HasMutants
}

// HowToSetModel is empty unless the lack of a model ended the repair.
func (o repairOutcome) HowToSetModel() string {
	if o.Agent.Stopped != verdict.StopNoModel {
		return ""
	}
	return model.HowToSet
}
