package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"proofmark/internal/core/verdict"
	"proofmark/internal/gateway/broker"
	"proofmark/internal/gateway/lanes"
	"proofmark/internal/service"
	"proofmark/internal/verify"
)

const maxProblems = 8

// requestArguments have no word on grants, imports, approval or settings, which are the operator's.
type requestArguments struct {
	Lane    string `json:"lane"`
	Intent  string `json:"intent"`
	Spec    string `json:"spec"`
	Name    string `json:"name"`
	Code    string `json:"code"`
	NoModel bool   `json:"no_model"`
}

// requestAnswer is what became of a request.
type requestAnswer struct {
	toolEntry
	Attempts []attemptEntry `json:"attempts,omitempty"`
	Problems []problemEntry `json:"problems,omitempty"`
	Rules    string         `json:"rules,omitempty"`
	Note     string         `json:"note,omitempty"`
}

type attemptEntry struct {
	Of     string         `json:"of"` // contract or code
	Model  string         `json:"model"`
	Status verdict.Status `json:"status"`
	Reason string         `json:"reason,omitempty"`
}

type problemEntry struct {
	Claim          string                  `json:"claim"`
	Status         verdict.Status          `json:"status"`
	Reason         string                  `json:"reason,omitempty"`
	Cure           string                  `json:"cure,omitempty"`
	Counterexample *verdict.Counterexample `json:"counterexample,omitempty"`
}

func (s *server) addRequestTool() {
	policy := s.Tools.Policy
	var names, lines []string
	for _, lane := range lanes.All() {
		names = append(names, lane.Name)
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("- %s: %s %s", lane.Name, lane.Summary, broker.Describe(lane.Name, policy.Grants.For(lane.Name)))))
	}
	local := map[string]string{
		"lanes": strings.Join(lines, "\n"), "invariants": verify.DescribeInvariants(policy.Invariants()),
		"approval": "It waits until the operator approves its contract.", "model": "A model writes the code, unless you send `code`.",
	}
	if policy.ApprovesPure {
		local["approval"] = "It needs no approval."
	}
	if s.Desk.Agent.Models == nil {
		local["model"] = "There is no model here, so `intent` is refused and a `spec` needs your `code`."
	}
	add(s, tool{
		name: "request_tool", title: "Ask for a verified tool", output: json.RawMessage(embedded("admitted.json")), usesNetwork: true, adds: true, local: local,
		parameters: []parameter{{name: "lane", choices: names}, {name: "intent"}, {name: "spec"}, {name: "name"}, {name: "code"}, {name: "no_model", kind: flag}},
	}, s.requestTool)
}

func (s *server) requestTool(ctx context.Context, a requestArguments, progress *progress) (any, error) {
	order := service.ToolOrder{Name: a.Name, Lane: a.Lane, Contract: a.Spec, Intent: a.Intent, NoModel: a.NoModel, ByAgent: true, Settings: verify.DefaultSettings()}
	order.Settings.BudgetSeconds = min(order.Settings.BudgetSeconds, cmp.Or(s.Desk.MaxBudget, service.DefaultMaxBudget).Seconds())
	if a.Code != "" { // some models fill in every parameter
		order.Code = &a.Code
	}
	var judged *verdict.Report
	var err error
	existing := s.Tools.Existing(ctx, order)
	if existing == nil {
		judged, err = s.turns.take(ctx, progress, func() (*verdict.Report, error) { return s.Tools.Admit(ctx, order, progress.listener()) })
		if err != nil || judged.Tool.State == verdict.ToolRefused {
			existing = s.Tools.Existing(ctx, order) // another request for the lane may have been first
		}
	}
	switch {
	case existing != nil:
		s.announceTools(ctx)
		return requestAnswer{toolEntry: entryOf(existing), Note: "It was there already, with the grants that its description states."}, nil
	case err != nil:
		return nil, err
	default:
		return s.answerOf(ctx, judged)
	}
}

// answerOf may show all of the run, since the service gives an agent's order no input of a real call.
func (s *server) answerOf(ctx context.Context, judged *verdict.Report) (answer requestAnswer, err error) {
	if judged.Agent != nil {
		answer.Attempts = attemptsOf("contract", judged.Agent.SpecAttempts)
	}
	answer.Attempts = append(answer.Attempts, attemptsOf("code", judged.Attempts)...)
	if judged.Tool.State != verdict.ToolRefused {
		tool, err := s.Tools.Find(ctx, judged.Tool.Name)
		if err != nil {
			return answer, err
		}
		if answer.toolEntry = entryOf(tool); tool.State == verdict.ToolAdmitted {
			s.announceTools(ctx)
		}
		return answer, nil
	}
	reason := "its code is " + string(judged.Status) + ", and a tool's must be " + string(judged.Settings.Require) + " or better"
	if judged.Agent != nil && judged.Agent.StopReason != "" {
		reason += "; " + judged.Agent.StopReason
	}
	answer.toolEntry = toolEntry{
		Name: judged.Tool.Name, State: verdict.ToolRefused, Lane: judged.Tool.Lane, Status: judged.Status, Run: judged.ID,
		Reason: clip(cmp.Or(judged.Tool.Reason, reason)),
	}
	for _, claim := range judged.Claims {
		if (claim.Status == verdict.Failed || claim.Status == verdict.Unresolved || claim.Status == judged.Status) && !judged.Accepted && len(answer.Problems) < maxProblems {
			answer.Problems = append(answer.Problems, problemEntry{claim.Name, claim.Status, clip(claim.Reason), claim.Cure, clipped(claim.Counterexample)})
		}
	}
	if lane, err := lanes.Find(judged.Tool.Lane); err == nil {
		answer.Rules = lane.Rules
	}
	return answer, nil
}

// clipped keeps a call on a megabyte of text from flooding an agent's context.
func clipped(example *verdict.Counterexample) *verdict.Counterexample {
	if example == nil {
		return nil
	}
	short := *example
	short.Call, short.Expected, short.Got = clip(short.Call), clip(short.Expected), clip(short.Got)
	return &short
}

func attemptsOf(of string, attempts []verdict.Attempt) (entries []attemptEntry) {
	for _, attempt := range attempts {
		entries = append(entries, attemptEntry{of, attempt.Model, attempt.Status, clip(attempt.Reason)})
	}
	return entries
}
