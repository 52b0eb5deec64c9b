package api

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"golang.org/x/mod/sumdb/tlog"

	"proofmark/internal/core/verdict"
	"proofmark/internal/report"
	"proofmark/internal/service/jobs"
)

const (
	documentPath = "/openapi.json"
	jsonType     = "application/json"
	textType     = "text/plain"
	charset      = "; charset=utf-8"
)

// newAPI leaves out huma's own routes, of which one loads scripts from a CDN.
func newAPI(mux *http.ServeMux, version string) huma.API {
	schemas := huma.NewMapRegistry("#/components/schemas/", huma.DefaultSchemaNamer)
	schemas.RegisterTypeAlias(reflect.TypeFor[tlog.Hash](), reflect.TypeFor[string]())
	schemas.RegisterTypeAlias(reflect.TypeFor[storedReport](), reflect.TypeFor[verdict.Report]())
	schemas.RegisterTypeAlias(reflect.TypeFor[huma.ErrorModel](), reflect.TypeFor[problem]())
	asTheCLI := huma.Format{Marshal: report.JSON, Unmarshal: json.Unmarshal}
	return humago.New(mux, huma.Config{
		OpenAPI: &huma.OpenAPI{
			Info: &huma.Info{Title: "proofmark", Version: version, Description: "Checks Python, Go, JavaScript and TypeScript against a spec. " +
				"It accepts the code and says what held, or refuses it with a small input that breaks it."},
			Security: []map[string][]string{{"token": {}}},
			Components: &huma.Components{Schemas: schemas, SecuritySchemes: map[string]*huma.SecurityScheme{
				"token": {Type: "http", Scheme: "bearer", Description: "PROOFMARK_TOKEN, or the token in the link that `proofmark serve` printed."},
			}},
		},
		Formats: map[string]huma.Format{jsonType: asTheCLI, "json": asTheCLI}, DefaultFormat: jsonType,
		RejectUnknownQueryParameters: true, Transformers: []huma.Transformer{restate},
	})
}

// route is an operation, with what huma cannot tell from its handler's types.
type route struct {
	id, method, path, summary, description string

	status   int
	body     *huma.MediaType
	problems map[int]string // besides those of every route
}

// add serves a route, and returns its part of the document for the caller to complete.
func add[In, Out any](s *server, r route, handle func(context.Context, *In) (*Out, error)) *huma.Operation {
	huma.Register(s.api, r.operation(), func(ctx context.Context, in *In) (*Out, error) {
		out, err := handle(ctx, in)
		if err == nil {
			return out, nil
		}
		answer, private := problemOf(ctx, err)
		if private != nil {
			exchangeOf(ctx).cause = private
		}
		return nil, answer
	})
	return s.describe(r, map[int]string{
		http.StatusUnprocessableEntity: "A field or a parameter is unknown or has a bad value.",
		http.StatusServiceUnavailable:  "The database cannot be reached, or the server is stopping.",
	})
}

// addPlain serves a route that has no parameters, and whose body is not ours to encode.
func (s *server) addPlain(r route, mediaType, schemaType string, handler http.Handler) *huma.Operation {
	operation := r.operation()
	operation.Responses = map[string]*huma.Response{"200": {Description: "OK", Content: content(mediaType, &huma.Schema{Type: schemaType})}}
	s.api.OpenAPI().AddOperation(&operation)
	s.mux.Handle(r.method+" "+r.path, handler)
	return s.describe(r, nil)
}

func (r route) operation() huma.Operation {
	return huma.Operation{OperationID: r.id, Method: r.method, Path: r.path, Summary: r.summary, Description: r.description, DefaultStatus: r.status}
}

func (s *server) describe(r route, usual map[int]string) *huma.Operation {
	item := s.api.OpenAPI().Paths[r.path]
	operation := item.Get
	problems := map[int]string{
		http.StatusUnauthorized:        "The token is missing or wrong.",
		http.StatusForbidden:           "The Host or the Origin is not this server's.",
		http.StatusInternalServerError: "The server failed; its log has the cause.",
	}
	if r.method == http.MethodPost {
		operation = item.Post
		problems[http.StatusBadRequest] = "The body is cut short, or is not JSON in UTF-8."
		problems[http.StatusRequestTimeout] = "The body came too slowly."
		problems[http.StatusRequestEntityTooLarge] = "The body or one of its fields is too large."
	}
	// Huma is told of a body only now, so that it leaves the reading to decode.
	if r.body != nil {
		operation.RequestBody = &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{jsonType: r.body}}
	}
	for _, parameter := range operation.Parameters {
		parameter.AllowEmptyValue = parameter.In == "query" // a form's empty field is as none
	}
	maps.Copy(problems, usual)
	maps.Copy(problems, r.problems)
	delete(operation.Responses, "default")
	for status, meaning := range problems {
		response := &huma.Response{Description: meaning, Content: content(problemType, schemaOf[problem](s))}
		if status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable {
			response.Headers = map[string]*huma.Param{"Retry-After": {Description: "Seconds.", Required: true, Schema: &huma.Schema{Type: huma.TypeInteger}}}
		}
		operation.Responses[strconv.Itoa(status)] = response
	}
	return operation
}

func content(mediaType string, schema *huma.Schema) map[string]*huma.MediaType {
	return map[string]*huma.MediaType{mediaType: {Schema: schema}}
}

func schemaOf[T any](s *server) *huma.Schema {
	return s.api.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[T](), true, "")
}

func parameterOf(operation *huma.Operation, name string) *huma.Param {
	return operation.Parameters[slices.IndexFunc(operation.Parameters, func(p *huma.Param) bool { return p.Name == name })]
}

// linkTo tells clients which operations take the id that is at a place in a response.
func linkTo(response *huma.Response, pointer string, operations ...string) {
	if response.Links == nil {
		response.Links = map[string]*huma.Link{}
	}
	for _, id := range operations {
		response.Links[id] = &huma.Link{OperationID: id, Parameters: map[string]any{"id": "$response.body#" + pointer}}
	}
}

// addDocument comes last.
func (s *server) addDocument() error {
	var document []byte
	s.addPlain(route{id: "getDocument", method: http.MethodGet, path: documentPath, summary: "Read this document"}, jsonType, huma.TypeObject,
		http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", jsonType)
			_, _ = w.Write(document)
		}))
	schemas := s.api.OpenAPI().Components.Schemas
	schemas.SchemaFromRef(schemaOf[jobs.Run](s).Ref).Properties["report"] = schemaOf[verdict.Report](s)
	schemas.SchemaFromRef(schemaOf[jobs.Run](s).Ref).Properties["state"].Enum = []any{
		jobs.StateQueued, jobs.StateRunning, jobs.StateWaiting, jobs.StateDone, jobs.StateError, jobs.StateCancelled,
	}
	schemas.SchemaFromRef(schemaOf[verdict.Report](s).Ref).Properties["status"].Enum = statuses()
	for name, schema := range schemas.Map() {
		schema.AdditionalProperties = nil // answers may gain fields
		allowNulls(schema, schemas.TypeFromRef("#/components/schemas/"+name))
	}
	document, err := json.Marshal(s.api.OpenAPI())
	return err
}

// allowNulls covers the nil maps and pointers to structs, which huma does not.
func allowNulls(schema *huma.Schema, of reflect.Type) {
	for _, field := range reflect.VisibleFields(of) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch property := schema.Properties[name]; {
		case !slices.Contains(schema.Required, name):
		case field.Type.Kind() == reflect.Map:
			property.Nullable = true
		case field.Type.Kind() == reflect.Pointer && property.Ref != "":
			schema.Properties[name] = &huma.Schema{AnyOf: []*huma.Schema{property, {Type: "null"}}}
		}
	}
}
