package web

import (
	"fmt"

	"proofmark/internal/gateway"
)

const maxCallsShown = 15

// callsView sums up the end of the audit file.
type callsView struct {
	Latest   []callRow // newest first
	Total    int
	Outcomes map[gateway.Outcome]int
	IsPart   bool   // the file has older calls
	Problem  string // why it cannot be read

	byTool map[string]int
}

type callRow struct{ gateway.Audited }

// latestCalls takes those of one tool, or with no name of all.
func (s *site) latestCalls(name string) callsView {
	v := callsView{Outcomes: map[gateway.Outcome]int{}, byTool: map[string]int{}}
	calls, isPart, err := s.Tools.LatestCalls()
	if v.IsPart = isPart; err != nil {
		v.Problem = err.Error()
	}
	for _, call := range calls {
		if name != "" && call.Tool != name {
			continue
		}
		v.Total++
		v.Outcomes[call.Outcome]++
		if v.byTool[call.Tool]++; len(v.Latest) < maxCallsShown {
			v.Latest = append(v.Latest, callRow{call})
		}
	}
	return v
}

func (c callRow) Took() string {
	if c.Microseconds < 10_000 {
		return fmt.Sprintf("%.1f ms", float64(c.Microseconds)/1e3)
	}
	return seconds(float64(c.Microseconds) / 1e6)
}

func (c callRow) Tone() string {
	return map[gateway.Outcome]string{gateway.OutcomeAnswered: "good", gateway.OutcomeLost: "warn", gateway.OutcomeBreach: "bad", gateway.OutcomeError: "bad"}[c.Outcome]
}
