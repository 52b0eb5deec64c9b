package web

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"proofmark/internal/core/verdict"
	"proofmark/internal/ledger"
	"proofmark/internal/report"
	"proofmark/internal/service"
	"proofmark/internal/service/jobs"
	"proofmark/internal/ui/export"
)

const maxSurvivorsShown = 50

// resultsView is a recorded run or, with only Unrecorded set, one that the queue alone knows.
type resultsView struct {
	*verdictView
	Unrecorded *jobs.Run

	Kind     string
	Signer   ledger.PublicKey
	Claims   claimsView
	Lean     *leanView
	Sources  capped[sourceView]
	Research []verdict.Claim
	Exports  []exportLink
	// NoReplay says why this server cannot replay the run.
	NoReplay string
}

type exportLink struct {
	Format                   export.Format
	Label, Purpose, FileName string
}

func (s *site) addResults() {
	s.addVerdict()
	s.page("GET /runs/{id}", "results", func(r *http.Request) (view, error) { return s.resultsOf(r.Context(), r.PathValue("id")) })
	s.part("GET /parts/replay/{id}", "results", "replayed", func(r *http.Request) (any, error) {
		run, err := s.signedRun(r.Context(), r.PathValue("id"))
		if err != nil {
			return nil, err
		}
		if run.Report.Replay == nil {
			return nil, &trouble{http.StatusNotFound, "This run is not a replay", "Open its results instead."}
		}
		return newVerdictView(run.Report, 0), nil
	})
}

func (s *site) resultsOf(ctx context.Context, id string) (view, error) {
	run, err := s.signedRun(ctx, id)
	if errors.Is(err, errNoSuchRun) {
		switch job, jobErr := s.Queue.Get(ctx, strings.ToLower(id)); {
		case errors.Is(jobErr, jobs.ErrNoSuchRun):
		case jobErr != nil:
			err = jobErr
		case job.State != jobs.StateDone:
			return view{"Run " + short(job.ID), resultsView{Unrecorded: job}}, nil
		default: // it ended between the two reads
			run, err = s.signedRun(ctx, id)
		}
	}
	if err != nil {
		return view{}, err
	}
	r := run.Report
	v := resultsView{verdictView: newVerdictView(r, wholeFindings), Kind: kindOfResults(r), Signer: run.Signer, Sources: sourcesOf(r), Exports: exportsOf(r)}
	if v.Claims, v.Lean = claimsOf(v.Reading), leanViewOf(r); v.Strength != nil {
		v.Survivors = capAt(maxSurvivorsShown, v.Strength.Survivors)
	}
	for _, claim := range r.Claims {
		if claim.Kind == verdict.KindResearch {
			v.Research = append(v.Research, claim)
		}
	}
	_, err = s.Desk.ToReplay(ctx, r.ID)
	if refusal, is := errors.AsType[*service.FieldError](err); is {
		v.NoReplay = refusal.Problem
	}
	return view{v.Kind + " " + short(r.ID), v}, nil
}

func kindOfResults(r *verdict.Report) string {
	switch {
	case r.Replay != nil:
		return "Replay"
	case r.Lean != nil && r.Agent != nil:
		return "Lean prover"
	case r.Lean != nil:
		return "Lean check"
	case r.Tool != nil && r.Tool.Approves != "":
		return "Tool approval"
	case r.Tool != nil:
		return "Tool admission"
	case r.Agent != nil && r.Agent.Command == string(service.KindFix):
		return "Repair"
	case r.Agent != nil || r.Patch != nil:
		return "Task"
	case r.Project != nil:
		return "Project check"
	case r.Change != nil:
		return "Diff"
	default:
		return "Check"
	}
}

func exportsOf(r *verdict.Report) (links []exportLink) {
	for _, link := range []exportLink{
		{export.Patch, "Patch", "for git apply", ".patch"},
		{export.Markdown, "Markdown", "for a pull request", ".md"},
		{export.Text, "Text", "as in the terminal", ".txt"},
		{export.JSON, "JSON", "the whole report", ".json"},
		{export.JUnit, "JUnit XML", "for a test report", ".xml"},
		{export.SARIF, "SARIF", "for code scanning", ".sarif"},
		{export.GitHub, "GitHub", "workflow annotations", ".github.txt"},
		{export.InToto, "in-toto bundle", "signed, with sources", ".intoto.json"},
	} {
		if link.Format == export.Patch && (r.Patch == nil || *r.Patch == "") || link.Format == export.InToto && len(r.Sources) == 0 {
			continue
		}
		link.FileName = "proofmark-" + short(r.ID) + link.FileName
		links = append(links, link)
	}
	return links
}

// Judged says what the run was of.
func (v resultsView) Judged() string {
	r := v.Report
	code, spec := r.Named(verdict.RoleCandidate), r.Named(verdict.RoleSpec)
	switch {
	case r.Lean != nil:
		return leanTrees(r)
	case r.Tool != nil && r.Tool.Lane != "":
		return r.Tool.Name + " against the contract of the lane " + r.Tool.Lane
	case r.Tool != nil && r.Tool.Name != "":
		return r.Tool.Name + " against a contract of its own"
	case r.Project != nil:
		return count(len(r.Project.Parts), "file") + " with a spec"
	case r.Change != nil:
		return count(len(r.Change.Files), "file") + " changed since " + r.Change.Base
	case len(r.Recipe.Checks) > 1:
		return count(len(r.Recipe.Checks), "file") + " against their specs"
	case code == nil:
		return "No code was judged"
	case spec == nil:
		return code.Path + ", with no spec"
	default:
		return code.Path + " against " + spec.Path
	}
}

// Patch is empty if there is none.
func (v resultsView) Patch() string {
	if v.Report.Patch == nil {
		return ""
	}
	return *v.Report.Patch
}

// attemptView is one step of a repair history.
type attemptView struct {
	verdict.Attempt
	Title   string
	IsShown bool // the page's verdict and patch are this attempt's
}

// History has the drafts of a spec, and then the attempts at the code.
func (v resultsView) History() (steps []attemptView) {
	agent := v.Report.Agent
	if agent == nil {
		return nil
	}
	for _, draft := range agent.SpecAttempts {
		steps = append(steps, attemptView{Attempt: draft, Title: "Spec draft"})
	}
	for _, attempt := range v.Report.Attempts {
		steps = append(steps, attemptView{attempt, "Attempt", attempt.Number == agent.Shown})
	}
	return steps
}

// Spent is of this attempt alone.
func (a attemptView) Spent() string { return report.Spending(a.Usage) }
