package report

import (
	"slices"

	"proofmark/internal/core/verdict"
)

// Reading is what the terminal says of a report, in parts that a page can lay out. No text in it is escaped.
type Reading struct {
	// Conclusion is the one sentence that matters most, and Summary counts the subjects by status, if there are several.
	Conclusion, Summary string
	// Shortfall is set if everything held, on less evidence than was required.
	Shortfall string
	Findings  []Finding // failures first
	Subjects  []SubjectReading
	// Extent says what a diff or a check of a project went through, and Facts what identifies the run.
	Extent, Facts []Field
}

// Field is a label with its lines.
type Field struct {
	Label string
	Lines []string
}

// Finding is a claim that did not hold, standing for all with the same evidence.
type Finding struct {
	verdict.Claim
	Conclusion, Title string
	Provenance        string  // of its counterexample
	Details           []Field // besides its calls, traceback and cure
}

// SubjectReading is a subject with its claims.
type SubjectReading struct {
	verdict.Subject
	Claims []ClaimReading
	// These three are set only if it held. Extent follows its name.
	Extent      string
	Fields      []Field
	Assumptions []string
	// IsAside marks a static gate that passed, in a run that has more to tell.
	IsAside bool
}

// ClaimReading is a claim with its evidence in words.
type ClaimReading struct {
	verdict.Claim
	Title, Evidence string
	Tally           string // unless every input returned
	// IsDiscounted marks a failure that counts for nothing, as the word of a faulty spec.
	IsDiscounted bool
}

// Read puts a report into words.
func Read(r *verdict.Report) Reading {
	all := subjectsOf(r)
	subjects, passedGates := withoutPassedGates(all)
	reading := Reading{Extent: exported(slices.Concat(changeFields(r), projectFields(r)))}
	if len(subjects) > 1 {
		reading.Summary = subjectCounts(r)
	}
	for _, f := range findings(triage(subjects).open) {
		reading.Findings = append(reading.Findings, f.read())
	}
	for _, s := range all {
		reading.Subjects = append(reading.Subjects, s.read(len(passedGates) > 0))
		if reading.Shortfall == "" && r.Status.Reaches(verdict.Supported) && s.fallsShort(r) && !leadingClaim(s.claims).Kind.Gate() {
			reading.Shortfall = s.shortfall(r)
		}
	}
	if reading.Shortfall == "" && !r.Accepted && r.Status.Reaches(verdict.Supported) {
		reading.Shortfall = "the run is only " + inWords(r.Status) + ", and " + requirement(r)
	}
	switch {
	case len(reading.Findings) > 0 && !r.Accepted:
		reading.Conclusion = reading.Findings[0].Conclusion
	case reading.Shortfall != "":
		reading.Conclusion = reading.Shortfall
	case len(subjects) == 1 && subjects[0].held():
		reading.Conclusion = subjects[0].Name + " " + subjects[0].extent()
	default:
		reading.Conclusion = subjectCounts(r)
	}
	reading.Conclusion = Clip(reading.Conclusion, reasonLength)
	for _, f := range runFacts(r) {
		reading.Facts = append(reading.Facts, Field{f.name, []string{f.value}})
	}
	return reading
}

func (f *finding) read() Finding {
	read := Finding{Claim: f.Claim, Conclusion: Clip(f.conclusion(), reasonLength), Title: claimTitle(f.Claim)}
	if f.Counterexample != nil && f.Counterexample.Call != "" && (f.Status == verdict.Failed || f.Kind == verdict.KindUnchanged) {
		read.Provenance = provenance(f.Claim)
	}
	bare := *f
	bare.Counterexample, bare.Traceback = nil, ""
	read.Details = exported(bare.evidence())
	return read
}

func (s subject) read(setsGatesAside bool) SubjectReading {
	read := SubjectReading{Subject: s.Subject, IsAside: setsGatesAside && s.isStatic() && s.held()}
	if s.held() {
		read.Extent, read.Fields, read.Assumptions = s.extent(), exported(heldFields(s.claims, nil)), assumptions(s.claims)
	}
	for _, claim := range s.claims {
		each := ClaimReading{Claim: claim, Title: claimTitle(claim), Evidence: evidenceOf(claim), IsDiscounted: s.discounts(claim)}
		if claim.Inputs.Raised+claim.Inputs.Discarded+claim.Inputs.Skipped > 0 && !isExample(claim) {
			each.Tally = tally(claim.Inputs, claim.File)
		}
		read.Claims = append(read.Claims, each)
	}
	return read
}

func evidenceOf(claim verdict.Claim) string {
	switch {
	case claim.Status == verdict.Proven:
		return proofOf(claim, claim)
	case claim.Status == verdict.NotRun:
		return "was never run to its end"
	case claim.Status == verdict.Failed && claim.Counterexample != nil:
		return "is broken by a call " + provenance(claim)
	case claim.Status == verdict.Failed:
		return "did not hold"
	case claim.Status == verdict.Unresolved && claim.InputsChecked > 0:
		return "undecided after " + count(claim.InputsChecked, "input")
	case claim.Status == verdict.Unresolved:
		return "undecided"
	case isOfChange(claim):
		return "passed"
	default:
		return extent(claim, []verdict.Claim{claim})
	}
}

// StrengthReading is what became of the bugs that were planted.
type StrengthReading struct {
	Conclusion string
	IsWhole    bool    // every bug was planted, tried and caught
	Uncounted  []Field // in neither figure of the conclusion
	SetApart   []string
	Survivors  []SurvivorReading
	Cure       string // for a survivor
}

// SurvivorReading is a survivor with its place, and the start of each side of its edit.
type SurvivorReading struct {
	verdict.Survivor
	Title, Was, Now string
}

// ReadStrength returns nil if the strength was not measured.
func ReadStrength(r *verdict.Report) *StrengthReading {
	s := r.Strength
	if s == nil {
		return nil
	}
	read := &StrengthReading{
		Conclusion: strengthConclusion(s), IsWhole: caughtAll(s), Uncounted: exported(uncounted(r)), SetApart: setApartLines(s), Cure: survivorCure,
	}
	for _, survivor := range s.Survivors {
		read.Survivors = append(read.Survivors, SurvivorReading{survivor, survivorTitle(survivor), sideOf(survivor.Diff, "-"), sideOf(survivor.Diff, "+")})
	}
	return read
}

func sideOf(diff, sign string) string {
	first, hasMore := firstChanged(diff, sign)
	if hasMore {
		return first + " …"
	}
	return first
}

// ReadReplay says how a replay compares with the run that it repeats.
func ReadReplay(replay *verdict.Replay) (conclusion string, fields []Field) {
	_, _, conclusion = replayBanner(replay)
	return conclusion, exported(replayFields(replay))
}

// Spending puts tokens and cost into words, and never shows what is unknown as zero.
func Spending(usage verdict.Usage) string { return spending(usage) }

func exported(fields []field) (shown []Field) {
	for _, f := range fields {
		if len(f.lines) > 0 {
			shown = append(shown, Field{f.label, f.lines})
		}
	}
	return shown
}
