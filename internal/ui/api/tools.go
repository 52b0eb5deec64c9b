package api

import (
	"context"
	"errors"
	"net/http"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"

	"proofmark/internal/core/verdict"
	"proofmark/internal/gateway"
	"proofmark/internal/gateway/broker"
	"proofmark/internal/service"
)

const (
	toolsPath       = "/v1/tools"
	noSuchTool      = "There is no such tool."
	maxReasonLength = 500
)

type toolName struct {
	Name string `path:"name" example:"mask_pii"`
}

// toolEntry has a name of its own in the document, where Tool is a report's.
type toolEntry struct{ gateway.Tool }

type toolList struct {
	Tools []toolEntry `json:"tools" nullable:"false"`
}

type toolSources struct {
	toolEntry
	Contract string `json:"contract,omitempty" doc:"As it was signed. A broken tool has none."`
	Code     string `json:"code,omitempty"`
}

func (s *server) addTools() {
	add(s, route{
		id: "listTools", method: http.MethodGet, path: toolsPath, summary: "List the project's tools, in whatever state",
	}, func(ctx context.Context, _ *struct{}) (*struct{ Body toolList }, error) {
		ctx, cancel := promptly(ctx)
		defer cancel()
		tools, err := s.tools.List(ctx)
		list := toolList{[]toolEntry{}}
		for _, tool := range tools {
			list.Tools = append(list.Tools, toolEntry{*tool})
		}
		return &struct{ Body toolList }{list}, err
	})
	add(s, route{
		id: "getTool", method: http.MethodGet, path: toolsPath + "/{name}", summary: "Read a tool, with its contract and code",
		problems: map[int]string{http.StatusNotFound: noSuchTool},
	}, func(ctx context.Context, in *toolName) (*struct{ Body toolSources }, error) {
		tool, err := s.findTool(ctx, in.Name)
		if err != nil {
			return nil, err
		}
		found := toolSources{toolEntry: toolEntry{*tool}}
		if tool.Report != nil {
			found.Contract, found.Code = tool.Contract(), tool.Code()
		}
		return &struct{ Body toolSources }{found}, nil
	})
	s.addToolApproval()
	s.addToolRevocation()
}

func (s *server) findTool(ctx context.Context, name string) (*gateway.Tool, error) {
	ctx, cancel := promptly(ctx)
	defer cancel()
	tool, err := s.tools.Find(ctx, name)
	if errors.As(err, new(broker.Refusal)) {
		return nil, newProblem(http.StatusNotFound, "name", "no tool has this name; GET %s lists them", toolsPath)
	}
	return tool, err
}

func (s *server) addToolApproval() {
	type approval struct {
		SHA256 string `json:"sha256"`
	}
	body := &huma.MediaType{Example: approval{verdict.Digest("")}, Schema: object(map[string]*huma.Schema{
		"sha256": {Type: huma.TypeString, MinLength: new(1), Description: "Of the contract that was read."},
	}, "sha256")}
	add(s, route{
		id: "approveTool", method: http.MethodPost, path: toolsPath + "/{name}/approve", summary: "Approve a pending tool's contract", body: body,
		description: "The tool is judged again, and the answer is that run's report. Read `tool.state`: unless it is `admitted`, the tool still waits.",
		problems:    map[int]string{http.StatusNotFound: noSuchTool, http.StatusConflict: "The tool is not pending, or has another contract."},
	}, func(ctx context.Context, in *toolName) (*struct{ Body *verdict.Report }, error) {
		var given approval
		if _, err := exchangeOf(ctx).decode(body.Schema, &given); err != nil {
			return nil, err
		}
		if given.SHA256 == "" {
			return nil, invalid("sha256", "it is empty; send the contract_sha256 of the contract that you read")
		}
		report, err := s.approveTool(ctx, in.Name, given.SHA256)
		return &struct{ Body *verdict.Report }{report}, err
	})
}

func (s *server) approveTool(ctx context.Context, name, digest string) (*verdict.Report, error) {
	if _, err := s.findTool(ctx, name); err != nil {
		return nil, err
	}
	select {
	case s.approvals <- struct{}{}:
		defer func() { <-s.approvals }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	report, err := s.tools.Approve(ctx, name, digest, service.Listener{})
	if fault, is := errors.AsType[*service.FieldError](err); is {
		return nil, newProblem(http.StatusConflict, fault.Field, "%s", fault.Problem)
	} else if report != nil {
		exchangeOf(ctx).run = report.ID
	}
	return report, err
}

func (s *server) addToolRevocation() {
	type revocation struct {
		Reason string `json:"reason"`
	}
	body := &huma.MediaType{Example: revocation{"it is no longer needed"}, Schema: object(map[string]*huma.Schema{
		"reason": {Type: huma.TypeString, Nullable: true, MaxLength: new(maxReasonLength), Description: "Agents are told it too."},
	})}
	add(s, route{
		id: "revokeTool", method: http.MethodPost, path: toolsPath + "/{name}/revoke", summary: "Revoke a tool, or decline a pending one", body: body,
		description: "One that is revoked already stays so.", problems: map[int]string{http.StatusNotFound: noSuchTool},
	}, func(ctx context.Context, in *toolName) (*struct{ Body toolEntry }, error) {
		var given revocation
		if _, err := exchangeOf(ctx).decode(body.Schema, &given); err != nil {
			return nil, err
		}
		if utf8.RuneCountInString(given.Reason) > maxReasonLength {
			return nil, invalid("reason", "it is longer than the limit of %d characters; shorten it", maxReasonLength)
		}
		if _, err := s.findTool(ctx, in.Name); err != nil {
			return nil, err
		}
		ctx, cancel := promptly(ctx)
		defer cancel()
		tool, err := s.tools.Revoke(ctx, in.Name, given.Reason)
		if err != nil {
			return nil, err
		}
		return &struct{ Body toolEntry }{toolEntry{*tool}}, nil
	})
}
