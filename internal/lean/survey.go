package lean

import "proofmark/internal/core/verdict"

// Survey is a check's report, with the places of what it speaks of.
type Survey struct {
	Report      *verdict.Report
	Obligations []Progress    // in the order of Base.Obligations
	Added       []Declaration // what the tree declares and the base does not
}

// Declaration is a part of the surveyed tree. Lines count from 1, and columns count characters from 0.
// Its extent includes its doc comment, and is all zero if its module did not build.
type Declaration struct {
	Name, Module, File     string
	StartLine, StartColumn int
	EndLine, EndColumn     int
	IsTheorem              bool
	HasSorry               bool // in its own text
	// Status is PROVEN if it rests on permitted axioms alone. Reason says why not.
	Status verdict.Status
	Reason string
}

// Progress is an obligation's declaration, with the name, status and reason of its claim.
type Progress struct {
	Declaration
	Settled bool
}

// Faults are the claims of the gate's own rules that do not hold.
func (s *Survey) Faults() (faults []verdict.Claim) {
	for _, claim := range s.Report.Claims {
		if claim.Kind == verdict.KindIntegrity && claim.Status != verdict.Supported {
			faults = append(faults, claim)
		}
	}
	return faults
}

// IsOfTests reports whether a fault is a failed test of a Vero project.
func IsOfTests(fault verdict.Claim) bool { return fault.Name == ruleTests }

func (t *trial) survey(report *verdict.Report, results []result) *Survey {
	s := &Survey{Report: report}
	for _, r := range results {
		d := Declaration{Module: r.Module, File: r.File}
		if t.now != nil && t.now.counterpart(r.constant) != nil {
			d = declarationOf(t.now.counterpart(r.constant))
		}
		d.Name, d.Status, d.Reason = r.Name, r.claim.Status, r.claim.Reason
		s.Obligations = append(s.Obligations, Progress{d, r.settled})
	}
	if t.now == nil {
		return s
	}
	for _, c := range t.now.constants() {
		if c.isWritten() && t.env.counterpart(c) == nil && (t.joint == nil || c.Name != jointTheorem(t.joint)) {
			d, standing := declarationOf(c), t.standingOf(c)
			d.Status, d.Reason = standing.status, standing.reason
			s.Added = append(s.Added, d)
		}
	}
	return s
}

func declarationOf(c *constant) Declaration {
	d := Declaration{Name: shownName(c.Name), Module: c.unit.Module, File: c.unit.file, IsTheorem: c.Kind == "theorem", HasSorry: c.hasHole()}
	if len(c.Place) > 0 {
		d.StartLine, d.StartColumn, d.EndLine, d.EndColumn = c.Place[0], c.Place[1], c.Place[2], c.Place[3]
	}
	return d
}
