package api

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/xeipuuv/gojsonschema"

	"proofmark/internal/ledger"
	"proofmark/internal/service"
	"proofmark/internal/service/jobs"
	"proofmark/internal/testneed"
)

const token = "a-token-for-the-tests"

type fields = map[string]any

func right() fields { return fields{"code": negate, "spec": negateSpec} }
func wrong() fields {
	return fields{"code": strings.Replace(negate, "not ", "", 1), "spec": negateSpec}
}

const (
	negate     = "def negate(flag):\n    return not flag\n"
	negateSpec = "def negate(flag: bool) -> bool:\n    return flag < True\n"
)

type lockedBuffer struct {
	sync.Mutex
	text strings.Builder
}

func (b *lockedBuffer) Write(data []byte) (int, error) {
	b.Lock()
	defer b.Unlock()
	return b.text.Write(data)
}

func (b *lockedBuffer) String() string {
	b.Lock()
	defer b.Unlock()
	return b.text.String()
}

// fixture is a server on loopback. Every answer that call gets is held to its OpenAPI document.
type fixture struct {
	*testing.T
	Config
	address  string
	log      lockedBuffer
	stop     func()
	document fields
	routes   *http.ServeMux
}

// start gives no slots unless it is told to, so that runs stay queued.
func start(t *testing.T, changes ...func(*Config)) *fixture {
	t.Helper()
	f := &fixture{T: t, routes: http.NewServeMux()}
	f.Config = Config{
		Desk: &service.Desk{
			Service: &service.Service{Root: t.TempDir(), Keys: ledger.Keyring{Folder: t.TempDir()}, Version: "1"},
			Options: service.Options{Sandbox: "namespaces"},
		},
		Logger: slog.New(slog.NewJSONHandler(&f.log, nil)), Token: token, MaxQueue: 100,
	}
	for _, change := range changes {
		change(&f.Config)
	}
	if f.Slots > 0 {
		if _, err := f.Desk.Ready(t.Context()); err != nil {
			testneed.Missing(t, "%v", err)
		}
	}
	var err error
	f.Queue, err = jobs.Open(t.Context(), jobs.Config{Service: f.Desk.Service, MaxWaiting: f.MaxQueue, Logger: f.Logger})
	f.must(err)
	t.Cleanup(f.Queue.Close)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	f.must(err)
	f.address = listener.Addr().String()
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- Serve(ctx, listener, f.Config) }()
	f.stop = sync.OnceFunc(func() {
		cancel()
		if err := <-ended; err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(f.stop)

	f.document = f.get(documentPath).json()
	for path, item := range f.document["paths"].(fields) {
		for method := range item.(fields) {
			f.routes.Handle(strings.ToUpper(method)+" "+path, http.NotFoundHandler())
		}
	}
	return f
}

func working(c *Config) { c.Slots = 2 }

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

// request sends a string as it is, and anything else as JSON. Headers are names and values by turns.
func (f *fixture) request(ctx context.Context, method, path string, body any, headers ...string) *http.Request {
	text, isText := body.(string)
	if !isText && body != nil {
		encoded, err := json.Marshal(body)
		f.must(err)
		text = string(encoded)
	}
	request, err := http.NewRequestWithContext(ctx, method, "http://"+f.address+path, strings.NewReader(text))
	f.must(err)
	request.Close = true
	request.Header.Set("Authorization", "Bearer "+token)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	return request
}

type answer struct {
	*http.Response
	f    *fixture
	body string
}

func (f *fixture) call(method, path string, body any, headers ...string) answer {
	f.Helper()
	response, err := http.DefaultClient.Do(f.request(f.Context(), method, path, body, headers...))
	f.must(err)
	return f.read(response)
}

func (f *fixture) get(path string, headers ...string) answer {
	f.Helper()
	return f.call(http.MethodGet, path, nil, headers...)
}

func (f *fixture) post(path string, body any, headers ...string) answer {
	f.Helper()
	return f.call(http.MethodPost, path, body, headers...)
}

// postInBackground gives nil if the request is cancelled.
func (f *fixture) postInBackground(ctx context.Context, path string, body any, headers ...string) <-chan *http.Response {
	request, done := f.request(ctx, http.MethodPost, path, body, headers...), make(chan *http.Response, 1)
	go func() {
		response, _ := http.DefaultClient.Do(request)
		done <- response
	}()
	return done
}

func (f *fixture) read(response *http.Response) answer {
	f.Helper()
	if response == nil {
		f.Fatal("there was no answer")
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	f.must(err)
	a := answer{response, f, string(body)}
	if a.Header.Get("X-Content-Type-Options") != "nosniff" || !strings.HasPrefix(a.Header.Get("Cache-Control"), "no-") {
		f.Errorf("the answer may be sniffed or cached: %v", a.Header)
	}
	if a.Request != nil {
		a.holdToDocument()
	}
	return a
}

func (a answer) holdToDocument() {
	a.f.Helper()
	_, pattern := a.f.routes.Handler(a.Request)
	method, path, isDocumented := strings.Cut(pattern, " ")
	if !isDocumented || strings.Contains(a.Request.URL.Path, "//") {
		return
	}
	mediaType, _, _ := strings.Cut(a.Header.Get("Content-Type"), ";")
	response := dig(a.f.document, "paths", path, strings.ToLower(method), "responses", strconv.Itoa(a.StatusCode))
	if response == nil || a.body != "" && dig(response, "content", mediaType) == nil {
		a.f.Fatalf("%s: %d as %q is not in the document: %.500s", pattern, a.StatusCode, mediaType, a.body)
	}
	if schema := dig(response, "content", mediaType, "schema"); schema != nil && strings.HasSuffix(mediaType, "json") {
		whole := fields{"allOf": []any{schema}, "components": a.f.document["components"]}
		result, err := gojsonschema.Validate(gojsonschema.NewGoLoader(whole), gojsonschema.NewStringLoader(a.body))
		if a.f.must(err); !result.Valid() {
			a.f.Errorf("%s departs from the document: %v", pattern, result.Errors())
		}
	}
}

func dig(value any, path ...any) any {
	for _, step := range path {
		if list, _ := value.([]any); list != nil && step.(int) < len(list) {
			value = list[step.(int)]
		} else if object, isObject := value.(fields); isObject {
			value = object[step.(string)]
		} else {
			return nil
		}
	}
	return value
}

func (a answer) json() (value fields) {
	a.f.Helper()
	if err := json.NewDecoder(bytes.NewBufferString(a.body)).Decode(&value); err != nil {
		a.f.Fatalf("%d is not JSON: %.500s", a.StatusCode, a.body)
	}
	return value
}

func (a answer) id() string { return a.json()["id"].(string) }

func (a answer) is(status int) answer {
	a.f.Helper()
	if a.StatusCode != status {
		a.f.Fatalf("got %d, want %d: %.1000s", a.StatusCode, status, a.body)
	}
	return a
}

func (a answer) has(want any, path ...any) answer {
	a.f.Helper()
	if got := dig(a.json(), path...); got != want {
		a.f.Errorf("%v is %v, want %v: %.2000s", path, got, want, a.body)
	}
	return a
}

func (a answer) says(phrases ...string) answer {
	a.f.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(a.body, phrase) {
			a.f.Errorf("%q is not in %.2000s", phrase, a.body)
		}
	}
	return a
}

func (a answer) refuses(status int, field string) answer {
	a.f.Helper()
	var got problem
	a.f.must(json.Unmarshal([]byte(a.is(status).body), &got))
	if got.Field != field || got.Status != status || a.Header.Get("Content-Type") != problemType || len(a.body) > 1000 {
		a.f.Errorf("want a short problem that names %q, got %.1500s", field, a.body)
	}
	if isPassing := status == 429 || status == 503; isPassing != (a.Header.Get("Retry-After") != "") {
		a.f.Errorf("%d has Retry-After %q", status, a.Header.Get("Retry-After"))
	}
	return a
}

func (f *fixture) until(what string, holds func() bool) {
	f.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			f.Fatalf("never: %s\n%s", what, f.log.String())
		}
	}
}

// runIn waits for a run in a state, and returns the newest one's id.
func (f *fixture) runIn(state jobs.State) (id string) {
	f.Helper()
	f.until("a run is "+string(state), func() bool {
		runs, err := f.Queue.List(f.Context(), jobs.Filter{State: state})
		if f.must(err); len(runs) > 0 {
			id = runs[0].ID
		}
		return id != ""
	})
	return id
}

func with(base fields, name string, value any) fields {
	base[name] = value
	return base
}
