package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"proofmark/internal/core/verdict"
	"proofmark/internal/ledger"
)

const (
	defaultListLimit = 20
	maxListLimit     = 200
)

type evidenceArguments struct {
	ID       string `json:"id"`
	Status   string `json:"status"`
	Accepted *bool  `json:"accepted"`
	Subject  string `json:"subject"`
	File     string `json:"file"`
	Since    string `json:"since"`
	Before   string `json:"before"`
	Limit    int    `json:"limit"`
}

func (s *server) addEvidence() {
	add(s, tool{
		name: "evidence", title: "Look up recorded runs",
		output: json.RawMessage(strings.Replace(embedded("evidence.json"), `{"$ref": "report.json"}`, string(reportSchema()), 1)),
		parameters: []parameter{
			{name: "id"}, {name: "status", choices: statusNames()}, {name: "accepted", kind: flag},
			{name: "subject"}, {name: "file"}, {name: "since"}, {name: "before"}, {name: "limit", kind: count},
		},
	}, func(ctx context.Context, arguments evidenceArguments, _ *progress) (any, error) {
		if arguments.ID != "" {
			return s.findRun(ctx, arguments)
		}
		return s.listRuns(ctx, arguments)
	})
}

func (s *server) findRun(ctx context.Context, arguments evidenceArguments) (any, error) {
	if arguments != (evidenceArguments{ID: arguments.ID}) {
		return nil, faultOf("id", "it names one run, so no filter goes with it; send it alone, or leave it out for a list")
	}
	run, err := s.Desk.Find(ctx, arguments.ID, s.Keys)
	if err != nil {
		return nil, lookUpFault("id", arguments.ID, err)
	}
	if mayQuoteACall(run.Report) {
		return map[string]any{"report": statusesOnly(run.Report)}, nil
	}
	stored, err := run.JSON()
	return map[string]any{"report": stored}, err
}

func (s *server) listRuns(ctx context.Context, arguments evidenceArguments) (any, error) {
	filter, err := s.filter(arguments)
	if err != nil {
		return nil, err
	}
	runs, more, err := s.Desk.List(ctx, filter)
	if err != nil && filter.Before != "" {
		return nil, lookUpFault("before", filter.Before, err)
	}
	return map[string]any{"runs": append([]ledger.Summary{}, runs...), "more": more}, err
}

// lookUpFault does not blame an id for a ledger that is damaged or out of reach.
func lookUpFault(field, id string, err error) error {
	if !ledger.IsIDPrefix(id) || errors.As(err, new(ledger.NoSuchRunError)) {
		return faultOf(field, "%v", err)
	}
	return err
}

func (s *server) filter(a evidenceArguments) (filter ledger.Filter, err error) {
	filter = ledger.Filter{
		Status: verdict.Status(strings.ToUpper(a.Status)), Accepted: a.Accepted, Subject: a.Subject, Before: a.Before, Limit: cmp.Or(a.Limit, defaultListLimit),
	}
	if a.Status != "" && !slices.Contains(ledger.Statuses, filter.Status) {
		return filter, faultOf("status", "%.40q is not a status; use one of %s", a.Status, strings.Join(statusNames(), ", "))
	}
	if filter.Limit < 1 || filter.Limit > maxListLimit {
		return filter, faultOf("limit", "it must be from 1 to %d; page on with before", maxListLimit)
	}
	if a.Since != "" {
		if filter.Since, err = ledger.ParseSince(a.Since, time.Now()); err != nil {
			return filter, faultOf("since", "%v", err)
		}
	}
	if a.File != "" {
		filter.File, err = s.confine("file", a.File)
		filter.File = filepath.Join(s.Desk.Root, filter.File)
	}
	return filter, err
}

func statusNames() (names []string) {
	for _, status := range ledger.Statuses {
		names = append(names, string(status))
	}
	return names
}
