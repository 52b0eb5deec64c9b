package python

import (
	"proofmark/internal/core/value"
	"proofmark/internal/lang"
)

// Violations implements lang.Candidate.
func (p *program) Violations(imports []string) ([]lang.Violation, error) {
	records, err := p.workspace.askParser(p.entry, lang.Request{
		"op": value.OfStr("invariants"), "source": value.OfBytes(p.entry.source), "file": p.entry.workerName(), "imports": value.OfStrs(imports),
	})
	var violations []lang.Violation
	for _, v := range records.Items {
		violations = append(violations, lang.Violation{Line: v.At(0).Int.Int(), Deed: v.At(1).Text, Rule: v.At(2).Text, Cure: v.At(3).Text})
	}
	// A file of the project may bear an allowed module's name, or be run as the candidate's package.
	if files := p.files(); len(files) > 1 && len(violations) == 0 {
		violations = append(violations, lang.Violation{
			Line: 1, Deed: "begins a file that would load " + files[1].name, Rule: "no modules of the project",
			Cure: "move the file to a folder that is no package and has no module that it imports",
		})
	}
	return violations, err
}
