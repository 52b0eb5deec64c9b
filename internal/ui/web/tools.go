package web

import (
	"context"
	"errors"
	"net/http"

	"proofmark/internal/core/verdict"
	"proofmark/internal/gateway"
	"proofmark/internal/gateway/broker"
)

// toolsView is the list or, with One set, a tool's own page.
type toolsView struct {
	Tools, Pending []toolRow
	One            *toolView
	Calls          callsView
}

type toolRow struct {
	*gateway.Tool
	Calls int
}

type toolView struct {
	toolRow
	// Contract and Code are whole, since a contract is approved as it is shown. A broken tool has neither.
	Contract, Code string
	// Written is the run in which a model wrote the tool, if one did.
	Written *resultsView
	Frozen  verdict.FrozenSpec
}

func (s *site) addTools() {
	s.page("GET /tools", "tools", s.loadTools)
	s.page("GET /tools/{name}", "tools", s.loadTool)
}

func (s *site) loadTools(r *http.Request) (view, error) {
	tools, err := s.Tools.List(r.Context())
	v := toolsView{Calls: s.latestCalls("")}
	for _, tool := range tools {
		row := toolRow{tool, v.Calls.byTool[tool.Name]}
		if v.Tools = append(v.Tools, row); tool.State == verdict.ToolPending {
			v.Pending = append(v.Pending, row)
		}
	}
	return view{"Tools", v}, err
}

func (s *site) loadTool(r *http.Request) (view, error) {
	tool, err := s.Tools.Find(r.Context(), r.PathValue("name"))
	if errors.As(err, new(broker.Refusal)) {
		return view{}, &trouble{http.StatusNotFound, "There is no such tool", "The Tools page lists them. A request that was refused is only in the ledger."}
	} else if err != nil {
		return view{}, err
	}
	one := &toolView{toolRow: toolRow{Tool: tool}}
	if written := tool.Report; written != nil {
		one.Contract, one.Code = tool.Contract(), tool.Code()
		if tool.Approves != "" {
			// The page links to that run, where any fault of it is explained.
			if run, err := s.signedRun(r.Context(), tool.Approves); err == nil {
				written = run.Report
			}
		}
		if written.Agent != nil {
			one.Written = &resultsView{verdictView: &verdictView{Report: written}}
			for _, spec := range written.Agent.Specs {
				if spec.SHA256 == tool.ContractSHA256 || len(written.Agent.Specs) == 1 {
					one.Frozen = spec
				}
			}
		}
	}
	return view{"Tool " + tool.Name, toolsView{One: one, Calls: s.latestCalls(tool.Name)}}, nil
}

// toolsByRun is only a hint, so it is empty if the tools cannot be read.
func (s *site) toolsByRun(ctx context.Context) map[string]string {
	tools, _ := s.Tools.List(ctx)
	names := map[string]string{}
	for _, tool := range tools {
		if tool.Report != nil {
			names[tool.Run], names[tool.Approves] = tool.Name, tool.Name
		}
	}
	return names
}

// Tone is the colour of its state.
func (t toolRow) Tone() string {
	switch {
	case t.State == verdict.ToolAdmitted:
		return "good"
	case t.State == verdict.ToolPending:
		return "warn"
	case t.Revocation != nil && !t.Revocation.IsBreach:
		return ""
	default:
		return "bad"
	}
}
