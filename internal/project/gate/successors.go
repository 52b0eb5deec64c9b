package gate

import (
	"strings"

	"proofmark/internal/lang/testrun"
)

// A lineage finds what became of BASE's tests in a later run.
type lineage struct {
	lookUp  func(id string) testrun.Outcome
	renamed map[string]string // later ids, by BASE's
}

// trace pairs each of BASE's tests that is gone with one that is new: a case of the same function, since the ids of
// parameters can vary from run to run, or else a test with the same body.
func trace(base *testrun.Run, ids []string, lookUp func(string) testrun.Outcome) lineage {
	l := lineage{lookUp, map[string]string{}}
	taken := map[string]bool{}
	function := func(o testrun.Outcome) string {
		name, _, _ := strings.Cut(o.ID, "[")
		return name
	}
	for _, key := range []func(testrun.Outcome) string{function, func(o testrun.Outcome) string { return o.Body }} {
		newcomers := map[string][]string{}
		for _, id := range ids {
			if _, known := base.Outcomes[id]; !known && !taken[id] && key(lookUp(id)) != "" {
				newcomers[key(lookUp(id))] = append(newcomers[key(lookUp(id))], id)
			}
		}
		for _, id := range base.IDs {
			was := base.Outcomes[id]
			if heirs := newcomers[key(was)]; len(heirs) > 0 && l.of(id).State == testrun.Absent {
				l.renamed[id], taken[heirs[0]], newcomers[key(was)] = heirs[0], true, heirs[1:]
			}
		}
	}
	return l
}

func (l lineage) of(id string) testrun.Outcome {
	if later, ok := l.renamed[id]; ok {
		id = later
	}
	return l.lookUp(id)
}
