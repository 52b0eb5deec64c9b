package report

import (
	"slices"

	"proofmark/internal/core/verdict"
)

func isStatic(claim verdict.Claim) bool {
	return claim.Kind == verdict.KindStatic || claim.Kind == verdict.KindIntegrity
}

func (s subject) isStatic() bool { return len(s.claims) > 0 && isStatic(s.claims[0]) }

// withoutPassedGates leaves out the static gates that passed, which share one line, unless the run has nothing else.
func withoutPassedGates(subjects []subject) (rest []subject, passed []string) {
	for _, s := range subjects {
		if s.isStatic() && s.held() {
			passed = appendNew(passed, Clip(s.claims[0].Name, nameLength))
		} else {
			rest = append(rest, s)
		}
	}
	if len(rest) == 0 {
		return subjects, nil
	}
	return rest, passed
}

// gateRule is a failed gate's own rule, so that code scanning can tell its alerts from the rest.
func gateRule(claim verdict.Claim) sarifRule {
	if at := slices.IndexFunc(gateRules, func(rule sarifRule) bool { return rule.ID == program+"/"+claim.Name }); at >= 0 {
		return gateRules[at]
	}
	return ruleFailed
}
