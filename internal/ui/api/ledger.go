package api

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"proofmark/internal/ledger"
	"proofmark/internal/report"
	"proofmark/internal/ui/export"
)

const notAsSigned = "More than one id starts so, or the entry is not as a trusted key signed it."

type entryID struct {
	ID string `path:"id" doc:"A run's id, or a prefix that no other has." example:"7f3a9c1e"`
}

type exporting struct {
	ID     string `path:"id" doc:"A run's id, or a prefix that no other has." example:"7f3a9c1e"`
	Format string `query:"format" default:"markdown" doc:"The intoto format is a signed bundle that holds both sources."`
}

type exportAnswer struct {
	ContentType string `header:"Content-Type" hidden:"true"`
	Body        []byte
}

type auditAnswer struct{ Body *ledger.Audit }

func (s *server) addLedger() {
	s.addLedgerList()
	add(s, route{
		id: "getEntry", method: http.MethodGet, path: "/v1/ledger/{id}", summary: "Read a recorded report, as it was signed",
		problems: map[int]string{http.StatusNotFound: noSuchRun, http.StatusConflict: notAsSigned},
	}, s.getEntry)
	describeFormats(add(s, route{
		id: "exportEntry", method: http.MethodGet, path: "/v1/ledger/{id}/export", summary: "Export a recorded run",
		problems: map[int]string{http.StatusNotFound: noSuchRun, http.StatusConflict: notAsSigned + " Or the run has nothing that this format needs."},
	}, s.exportEntry))
	s.addVerify()
	add(s, route{
		id: "getCheckpoint", method: http.MethodGet, path: "/v1/ledger/checkpoint", summary: "Verify the ledger and read its signed head, to keep elsewhere",
		problems: map[int]string{http.StatusNotFound: "No run is recorded.", http.StatusConflict: "The ledger does not verify."},
	}, s.getCheckpoint)
}

func (s *server) find(ctx context.Context, id string) (*ledger.Run, error) {
	if !ledger.IsIDPrefix(id) {
		return nil, noSuchEntry("id")
	}
	ctx, cancel := promptly(ctx)
	defer cancel()
	run, err := s.Desk.Find(ctx, id, s.Keys)
	return run, ledgerProblem(ctx, "id", err)
}

func (s *server) getEntry(ctx context.Context, in *entryID) (*reportAnswer, error) {
	run, err := s.find(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	stored, err := run.JSON()
	return &reportAnswer{storedReport{stored}}, err
}

func (s *server) exportEntry(ctx context.Context, in *exporting) (*exportAnswer, error) {
	format, err := export.Parse(in.Format)
	if err != nil {
		return nil, invalid("format", "%v", err)
	}
	run, err := s.find(ctx, in.ID)
	switch {
	case err != nil:
		return nil, err
	case format == export.Patch && run.Report.Patch == nil:
		return nil, newProblem(http.StatusConflict, "format", "only a fix or a task has a patch; use another format")
	case format == export.InToto && len(run.Report.Sources) == 0:
		return nil, newProblem(http.StatusConflict, "format", "this run judged no source, so a bundle would have no subject; use another format")
	}
	var written bytes.Buffer
	err = format.WriteRecorded(&written, run, s.Desk.Service, report.Options{})
	return &exportAnswer{format.MediaType() + charset, written.Bytes()}, err
}

func describeFormats(operation *huma.Operation) {
	types := map[string]*huma.MediaType{}
	for _, name := range export.Names() {
		types[export.Format(name).MediaType()] = &huma.MediaType{}
	}
	operation.Responses["200"].Content = types
	parameterOf(operation, "format").Schema = &huma.Schema{
		Type: huma.TypeString, Default: export.Markdown, Description: "One of " + strings.Join(export.Names(), ", ") + ".",
		Pattern: inAnyCase(strings.Join(export.Names(), "|")),
	}
}

func (s *server) addVerify() {
	const path, whole = "/v1/ledger/verify", "The answer is 200 whether the ledger is whole or not: read `whole`."
	add(s, route{id: "verifyLedger", method: http.MethodGet, path: path, summary: "Check that no recorded run was edited, removed or reordered", description: whole},
		func(ctx context.Context, _ *struct{}) (*auditAnswer, error) {
			audit, err := s.audit(ctx, nil)
			return &auditAnswer{audit}, err
		})
	body := &huma.MediaType{Schema: object(map[string]*huma.Schema{"note": {Type: huma.TypeString, Description: "The note of a checkpoint that was kept."}}, "note")}
	for name, kind := range map[string]string{"origin": huma.TypeString, "root": huma.TypeString, "size": huma.TypeInteger} {
		body.Schema.Properties[name] = &huma.Schema{Type: kind, Nullable: true, Description: "Ignored, so that a checkpoint can be sent back as it came."}
	}
	add(s, route{id: "verifyCheckpoint", method: http.MethodPost, path: path, summary: "Check also that the ledger extends a kept checkpoint", description: whole, body: body},
		func(ctx context.Context, _ *struct{}) (*auditAnswer, error) {
			var sent struct {
				Note, Origin, Root string
				Size               int64
			}
			if _, err := exchangeOf(ctx).decode(body.Schema, &sent); err != nil {
				return nil, err
			}
			kept, err := ledger.ParseCheckpoint(strings.TrimSpace(sent.Note) + "\n")
			if err != nil {
				return nil, invalid("note", "it is not a checkpoint; send what GET /v1/ledger/checkpoint gave")
			}
			audit, err := s.audit(ctx, &kept)
			return &auditAnswer{audit}, err
		})
}

func (s *server) audit(ctx context.Context, kept *ledger.Checkpoint) (*ledger.Audit, error) {
	select {
	case s.audits <- struct{}{}:
		defer func() { <-s.audits }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	audit, err := s.Desk.Verify(ctx, s.Keys, kept)
	return audit, ledgerProblem(ctx, "", err)
}

func (s *server) getCheckpoint(ctx context.Context, _ *struct{}) (*struct{ Body *ledger.Checkpoint }, error) {
	switch audit, err := s.audit(ctx, nil); {
	case err != nil:
		return nil, err
	case !audit.Whole:
		return nil, ledgerProblem(ctx, "", audit.Fault)
	case audit.Head == nil:
		return nil, newProblem(http.StatusNotFound, "", "no run is recorded, so there is no head to keep; run a check first")
	default:
		return &struct{ Body *ledger.Checkpoint }{audit.Head}, nil
	}
}

func noSuchEntry(field string) *problem {
	return newProblem(http.StatusNotFound, field, "no recorded run's id starts so; GET /v1/ledger lists them")
}

// ledgerProblem explains an error of reading. The field is the one that held an id.
func ledgerProblem(ctx context.Context, field string, err error) error {
	fault, isFault := errors.AsType[*ledger.Fault](err)
	switch {
	case err == nil, ctx.Err() != nil:
		return err
	case errors.As(err, new(ledger.NoSuchRunError)):
		return noSuchEntry(field)
	case errors.Is(err, ledger.ErrAmbiguous):
		return newProblem(http.StatusConflict, field, "%v", err)
	case isFault:
		return newProblem(http.StatusConflict, "", "the ledger does not verify: %.300v; %s", fault, fault.Cure)
	default:
		exchangeOf(ctx).cause = err
		return unavailable("the ledger cannot be read just now; try again shortly, or see the server's log")
	}
}
