package web

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"proofmark/internal/core/verdict"
	"proofmark/internal/report"
)

const (
	maxModulesShown = 60
	maxLemmasShown  = 600
	// maxUnfolded is how many rows a table of obligations or lemmas may have and still start open.
	maxUnfolded = 30
	maxUsers    = 4
)

var (
	progressSeries = []series{{"Closed", "good", ""}, {"Settled as a defect", "warn", "cross"}, {"Open", "plain", "slant"}}
	lineSeries     = []series{{"In shared lemmas", "", ""}, {"In other lemmas", "info", "dots"}, {"In the obligations' own proofs", "plain", "upright"}}
)

// leanView is what the results of a Lean repository have in place of claims, coverage and strength.
type leanView struct {
	*verdict.Lean
	Progress    chart
	MoreModules int

	Lines    chart
	Shared   int
	Graph    *lemmaGraph
	ByReuse  capped[verdict.LeanLemma]
	Files    []leanFile
	MoreRows int
	Rules    []verdict.Claim // of the gate, that the submission passed
}

// leanFile is the obligations of one file, the gravest first.
type leanFile struct {
	Path   string
	Claims []verdict.Claim
	Proven int
	Total  int
	IsOpen bool
}

func leanViewOf(r *verdict.Report) *leanView {
	if r.Lean == nil {
		return nil
	}
	v := &leanView{Lean: r.Lean, Graph: graphOf(r)}
	v.addProgress()
	v.addLemmas()
	v.addClaims(r.Claims)
	return v
}

func (v *leanView) addProgress() {
	modules := capAt(maxModulesShown, slices.SortedStableFunc(slices.Values(v.Modules), func(a, b verdict.LeanModule) int {
		return cmp.Compare(openIn(b.LeanCounts), openIn(a.LeanCounts))
	}))
	var groups []group
	for _, m := range modules.Shown {
		words := number(m.Closed) + " of " + number(m.Obligations) + " closed"
		if defects := defectsIn(m.LeanCounts); defects > 0 {
			words += ", " + count(defects, "defect")
		}
		if open := openIn(m.LeanCounts); open > 0 {
			words += ", " + number(open) + " open"
		}
		groups = append(groups, group{m.Name, words, []float64{float64(m.Closed), float64(defectsIn(m.LeanCounts)), float64(openIn(m.LeanCounts))}})
	}
	v.Progress, v.MoreModules = barChart("Obligations by module", progressSeries, groups, 0), modules.More
}

// defectsIn is never negative, though a Vero spec with two slots filled is closed without being settled.
func defectsIn(c verdict.LeanCounts) int { return max(0, c.Settled-c.Closed) }
func openIn(c verdict.LeanCounts) int    { return c.Obligations - c.Closed - defectsIn(c) }

func (v *leanView) Open() int { return openIn(v.LeanCounts) }

func (v *leanView) addLemmas() {
	v.ByReuse = capAt(maxLemmasShown, slices.SortedStableFunc(slices.Values(v.Lemmas), moreReused))
	unshared := 0
	for _, lemma := range v.Lemmas {
		if isShared(lemma) {
			v.Shared++
		} else {
			unshared += lemma.Lines
		}
	}
	own := v.ProofLines - v.SharedLines - unshared
	words := fmt.Sprintf("%s shared, %s in other lemmas, %s in obligations", number(v.SharedLines), number(unshared), number(own))
	v.Lines = barChart("Where the proof lines are", lineSeries, []group{{"Proof lines", words, []float64{float64(v.SharedLines), float64(unshared), float64(own)}}}, 0)
}

func isShared(lemma verdict.LeanLemma) bool { return lemma.Reuse > 1 }
func moreReused(a, b verdict.LeanLemma) int { return cmp.Compare(b.Reuse, a.Reuse) }

func (v *leanView) Share() string      { return fmt.Sprintf("%.0f%%", 100*v.SharedShare) }
func (v *leanView) HasFewLemmas() bool { return len(v.Lemmas) <= maxUnfolded }

// Users names the first few that cite a lemma.
func (*leanView) Users(lemma verdict.LeanLemma) string {
	users := capAt(maxUsers, lemma.UsedBy)
	if users.More > 0 {
		return strings.Join(users.Shown, ", ") + " and " + number(users.More) + " more"
	}
	return strings.Join(users.Shown, ", ")
}

func isObligation(claim verdict.Claim) bool {
	return claim.Kind == verdict.KindTheorem || claim.Kind == verdict.KindDefinition
}

// WasWalked says that the gate looked for a claim's axioms, so that an empty list means none. A Vero spec is then named for its route.
func (*leanView) WasWalked(claim verdict.Claim) bool {
	return claim.Status == verdict.Proven || claim.Status != verdict.NotRun && claim.Name != string(claim.Kind)
}

func (v *leanView) addClaims(claims []verdict.Claim) {
	var obligations []verdict.Claim
	for _, claim := range claims {
		if isObligation(claim) {
			obligations = append(obligations, claim)
		} else if claim.Kind == verdict.KindIntegrity && claim.Status.Reaches(verdict.Supported) {
			v.Rules = append(v.Rules, claim)
		}
	}
	slices.SortStableFunc(obligations, func(a, b verdict.Claim) int { return urgencyOf(b.Status) - urgencyOf(a.Status) })
	for i, claim := range obligations {
		at := slices.IndexFunc(v.Files, func(f leanFile) bool { return f.Path == claim.File })
		if at < 0 && i < maxClaimsShown {
			at, v.Files = len(v.Files), append(v.Files, leanFile{Path: claim.File, IsOpen: len(obligations) <= maxUnfolded})
		}
		if at >= 0 {
			v.Files[at].add(claim, i < maxClaimsShown)
		}
	}
	v.MoreRows = max(0, len(obligations)-maxClaimsShown)
}

func (f *leanFile) add(claim verdict.Claim, isShown bool) {
	if f.Total++; claim.Status == verdict.Proven {
		f.Proven++
	}
	if isShown {
		f.Claims = append(f.Claims, claim)
	}
}

// readLean leaves to the table of obligations those that are merely open, since a repository may have hundreds.
func readLean(r *verdict.Report, reading *report.Reading) {
	reading.Findings = slices.DeleteFunc(reading.Findings, func(f report.Finding) bool {
		return isObligation(f.Claim) && (f.Status == verdict.NotRun || f.Status == verdict.Unresolved && slices.Contains(f.Axioms, "sorryAx"))
	})
	if l := r.Lean; l.Obligations > 0 {
		if reading.Summary = progressOf(l.LeanCounts); len(reading.Findings) == 0 {
			reading.Conclusion = reading.Summary
		}
	}
	for i, fact := range reading.Facts {
		if fact.Label == "settings" { // seeds and tolerances play no part
			reading.Facts[i].Lines = []string{"at most " + strings.TrimSuffix(seconds(r.Settings.BudgetSeconds), " 0 s")}
		}
	}
}

func progressOf(c verdict.LeanCounts) string {
	words := number(c.Closed) + " of " + count(c.Obligations, "obligation") + " closed"
	if c.Settled != c.Closed {
		words += ", " + number(c.Settled) + " settled"
	}
	return words
}

func leanMeaning(status verdict.Status) string {
	return cmp.Or(map[verdict.Status]string{
		verdict.Proven:     "It builds from clean, and Lean's kernel accepts every obligation as the base states it.",
		verdict.Failed:     "It does not build, breaks a rule of the gate, or disproves a spec.",
		verdict.Unresolved: "A repository is accepted only once every obligation is closed.",
	}[status], meaning(status))
}

// leanTrees names the two folders as far as the run knows them.
func leanTrees(r *verdict.Report) string {
	folderOf := func(role verdict.Role, otherwise string) string {
		source := r.Named(role)
		if source == nil || source.ProjectPath == "" {
			return otherwise
		}
		return cmp.Or(strings.TrimSuffix(strings.TrimSuffix(source.ProjectPath, source.Path), "/"), "the project")
	}
	return folderOf(verdict.RoleCandidate, "A repository") + " against " + folderOf(verdict.RoleSpec, "its base")
}

// leanSources leaves out the submission's copy of a file that it did not change.
func leanSources(r *verdict.Report) []verdict.Source {
	copies := map[[2]string]int{}
	for _, source := range r.Sources {
		copies[[2]string{source.Path, source.SHA256}]++
	}
	return slices.DeleteFunc(slices.Clone(r.Sources), func(source verdict.Source) bool {
		return source.Role == verdict.RoleCandidate && copies[[2]string{source.Path, source.SHA256}] > 1
	})
}
