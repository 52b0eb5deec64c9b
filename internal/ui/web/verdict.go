package web

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"proofmark/internal/core/verdict"
	"proofmark/internal/ledger"
	"proofmark/internal/report"
)

// How much a verdict shows beside an editor, and on the run's own page.
const (
	briefFindings  = 3
	briefSubjects  = 4
	briefSurvivors = 3
	wholeFindings  = 40
)

// verdictView is what the "verdict" template gets.
type verdictView struct {
	Report  *verdict.Report
	Reading report.Reading
	IsBrief bool

	Findings  capped[findingView]
	Held      capped[report.SubjectReading]
	Strength  *report.StrengthReading
	Survivors capped[report.SurvivorReading]
	Replay    *comparisonView
	// At and Ran are lines of the candidate, for an editor to mark.
	At, Ran string
}

// capped is the start of a list, and the length of the rest.
type capped[T any] struct {
	Shown []T
	More  int
}

func capAt[T any](limit int, all []T) capped[T] {
	return capped[T]{all[:min(limit, len(all))], max(0, len(all)-limit)}
}

type findingView struct {
	report.Finding
	IsHeadline bool
	Excerpt    *listing
}

// comparisonView is how a replay compares with the run that it repeats.
type comparisonView struct {
	*verdict.Replay
	Conclusion string
	Fields     []report.Field
}

func (s *site) addVerdict() {
	s.part("GET /parts/verdict/{id}", "results", "verdict", func(r *http.Request) (any, error) {
		run, err := s.signedRun(r.Context(), r.PathValue("id"))
		if err != nil {
			return nil, err
		}
		return briefVerdict(run.Report), nil
	})
}

var errNoSuchRun = &trouble{http.StatusNotFound, "There is no such run", "Check the id, or search the ledger for it."}

// signedRun returns a recorded run only if it is as a trusted key signed it.
func (s *site) signedRun(ctx context.Context, id string) (*ledger.Run, error) {
	if !ledger.IsIDPrefix(id) {
		return nil, errNoSuchRun
	}
	ctx, cancel := context.WithTimeout(ctx, loadTimeout)
	defer cancel()
	run, err := s.Desk.Find(ctx, id, s.Keys)
	switch fault, isFault := errors.AsType[*ledger.Fault](err); {
	case errors.As(err, new(ledger.NoSuchRunError)):
		return nil, errNoSuchRun
	case errors.Is(err, ledger.ErrAmbiguous):
		return nil, &trouble{http.StatusConflict, "More than one run's id starts so", "Give more of the id."}
	case isFault:
		return nil, &trouble{
			http.StatusConflict, "This run does not verify, so it is not shown",
			"In the ledger, " + report.Clip(fault.Error(), 300) + "; " + fault.Cure + ". `proofmark ledger verify` checks every entry.",
		}
	default:
		return run, err
	}
}

func briefVerdict(r *verdict.Report) *verdictView {
	v := newVerdictView(r, briefFindings)
	held := slices.DeleteFunc(slices.Clone(v.Reading.Subjects), func(s report.SubjectReading) bool { return s.Extent == "" || s.IsAside })
	v.IsBrief, v.Held = true, capAt(briefSubjects, held)
	if v.Strength != nil {
		v.Survivors = capAt(briefSurvivors, v.Strength.Survivors)
	}
	return v
}

func newVerdictView(r *verdict.Report, maxFindings int) *verdictView {
	v := &verdictView{Report: r, Reading: report.Read(r), Strength: report.ReadStrength(r)}
	if r.Lean != nil {
		readLean(r, &v.Reading)
	}
	found := capAt(maxFindings, v.Reading.Findings)
	v.Findings.More = found.More
	for i, f := range found.Shown {
		v.Findings.Shown = append(v.Findings.Shown, findingView{f, i == 0 && f.Conclusion == v.Reading.Conclusion, excerptOf(r, f.Claim)})
	}
	if candidate := r.Named(verdict.RoleCandidate); candidate != nil && len(found.Shown) > 0 {
		ran, at := pathOf(found.Shown[0].Claim, candidate.Path)
		v.Ran, v.At = joinLines(ran), joinLines(at)
	}
	if r.Replay != nil {
		v.Replay = &comparisonView{Replay: r.Replay}
		v.Replay.Conclusion, v.Replay.Fields = report.ReadReplay(r.Replay)
	}
	return v
}

func joinLines(lines []int) string {
	texts := make([]string, len(lines))
	for i, line := range lines {
		texts[i] = strconv.Itoa(line)
	}
	return strings.Join(texts, ",")
}

// outcomeOf goes by the exit code, since a run that held may still be refused.
func outcomeOf(r *verdict.Report) runStanding {
	switch {
	case r.ExitCode() == verdict.ExitAccepted:
		return runStanding{"Accepted", "good"}
	case r.Accepted && r.Tool != nil:
		return runStanding{"Not admitted", "warn"}
	case r.Accepted:
		return runStanding{"Not reproduced", "warn"}
	case r.Status == verdict.Failed:
		return runStanding{"Refused", "bad"}
	default:
		return runStanding{"Refused", "warn"}
	}
}

func (v *verdictView) Outcome() runStanding { return outcomeOf(v.Report) }

// Elsewhere says where to find what a verdict leaves out.
func (v *verdictView) Elsewhere() string {
	if v.IsBrief {
		return "in the full results"
	}
	return "in the JSON export"
}

// hasOtherFiles reports whether a run's candidate would not run by itself.
func hasOtherFiles(r *verdict.Report) bool {
	named := r.Named(verdict.RoleCandidate)
	return slices.ContainsFunc(r.Sources, func(source verdict.Source) bool { return source.Role == named.Role && source.Path != named.Path })
}

// Meaning allows for a domain so small that no input was left untried.
func (v *verdictView) Meaning() string {
	if v.Report.Lean != nil {
		return leanMeaning(v.Report.Status)
	}
	isSampled := func(claim verdict.Claim) bool {
		return claim.Kind.General() && claim.Status == verdict.Verified && !claim.WholeDomain
	}
	if v.Report.Status == verdict.Verified && !slices.ContainsFunc(v.Report.Claims, isSampled) {
		return "Held on every input of a small domain, which was run whole."
	}
	return meaning(v.Report.Status)
}

// Says reports whether the headline already tells how a subject held.
func (v *verdictView) Says(s report.SubjectReading) bool {
	return v.Reading.Conclusion == s.Name+" "+s.Extent
}

// Calls is the counterexample as it would be pasted, with what a law's earlier calls gave as comments.
func (f findingView) Calls() string {
	example := f.Counterexample
	lines := slices.Clone(example.Setup)
	for i, call := range example.Before {
		if i < len(example.Results) && example.Results[i] != "" {
			call += report.Remark(f.File, report.Printable(example.Results[i]))
		}
		lines = append(lines, call)
	}
	return strings.Join(append(lines, example.Call), "\n")
}

// IsOfChange says that what was expected is what the old version did.
func (f findingView) IsOfChange() bool { return f.Kind == verdict.KindUnchanged }

// LeanSays is the rest of an error of Lean's, such as its goals, whose lines and indents matter.
func (f findingView) LeanSays() string {
	if _, rest, _ := strings.Cut(f.Reason, "\n"); f.Kind == verdict.KindIntegrity {
		return strings.Trim(rest, "\n")
	}
	return ""
}
