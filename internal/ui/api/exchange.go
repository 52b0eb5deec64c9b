package api

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"path"
	"runtime/debug"
	"slices"
	"strings"
	"time"
)

const (
	unmatched = "unmatched"
	// statusGone is what logs and metrics show for a client that left before its answer.
	statusGone = 499
)

var methods = []string{http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete, http.MethodOptions}

// exchange is one request with its response.
type exchange struct {
	http.ResponseWriter
	control  *http.ResponseController
	patience time.Duration
	body     []byte

	// For the log.
	status, written int
	run             string
	cause           error
}

type exchangeKey struct{}

func exchangeOf(ctx context.Context) *exchange { return ctx.Value(exchangeKey{}).(*exchange) }

func (e *exchange) Unwrap() http.ResponseWriter { return e.ResponseWriter }

func (e *exchange) WriteHeader(status int) {
	e.status = cmp.Or(e.status, status)
	e.ResponseWriter.WriteHeader(status)
}

func (e *exchange) Write(data []byte) (int, error) {
	e.renewDeadline()
	e.status = cmp.Or(e.status, http.StatusOK)
	n, err := e.ResponseWriter.Write(data)
	e.written += n
	return n, err
}

func (e *exchange) FlushError() error {
	e.renewDeadline()
	return e.control.Flush()
}

func (e *exchange) Flush() { _ = e.FlushError() }

// renewDeadline drops a client that has stopped reading, however long its answer takes to make.
func (e *exchange) renewDeadline() { _ = e.control.SetWriteDeadline(time.Now().Add(e.patience)) }

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	e := &exchange{ResponseWriter: w, control: http.NewResponseController(w), patience: s.Patience}
	r = r.WithContext(context.WithValue(r.Context(), exchangeKey{}, e))
	route, began := s.routeOf(r, r.Method), time.Now()
	defer func() {
		if fault := recover(); fault != nil {
			if e.cause = fmt.Errorf("panic: %.300v\n%s", fault, debug.Stack()); e.status == 0 {
				internalProblem().write(e)
			}
		}
		e.renewDeadline()
		s.account(e, r, cmp.Or(route, unmatched), time.Since(began))
	}()
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("Referrer-Policy", "no-referrer")
	w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
	w.Header().Set("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'")
	if refusal := s.admit(e, r, route); refusal != nil {
		if r.ContentLength != 0 {
			w.Header().Set("Connection", "close") // or the answer would wait for the rest of the body
		}
		refuse(e, r, refusal)
	} else if isSigningIn(r, route) {
		s.signIn(e, r)
	} else {
		s.mux.ServeHTTP(e, r)
	}
}

// admit reads no body before the token is accepted.
func (s *server) admit(e *exchange, r *http.Request, route string) *problem {
	if r.ContentLength != 0 {
		_ = e.control.SetReadDeadline(time.Now().Add(s.Patience))
	}
	if route == healthPath {
		return nil
	}
	if refusal := s.guard.checkSite(r); refusal != nil || isSigningIn(r, route) {
		return refusal
	}
	if refusal := s.guard.checkCredentials(r); refusal != nil {
		return refusal
	}
	if route == "" {
		return s.noRoute(r)
	}
	if strings.HasPrefix(route, "/v1/") {
		if refusal := checkQuery(r.URL.RawQuery); refusal != nil {
			return refusal
		}
	}
	return e.readBody(r)
}

// checkQuery refuses what would otherwise drop a filter without a word.
func checkQuery(raw string) *problem {
	query, err := url.ParseQuery(raw)
	if err != nil {
		return invalid("query", "it cannot be read; percent-encode each value")
	}
	for name, values := range query {
		if len(values) > 1 {
			return invalid(name, "it is given twice; send it once")
		}
	}
	return nil
}

// routeOf returns the pattern that would serve a request, without its method, or "".
func (s *server) routeOf(r *http.Request, method string) string {
	if r.URL.Path != path.Clean("/"+r.URL.Path) { // the mux would redirect it
		return ""
	}
	_, pattern := s.mux.Handler(&http.Request{Method: method, Host: r.Host, URL: r.URL})
	return pattern[strings.IndexByte(pattern, ' ')+1:]
}

func (s *server) noRoute(r *http.Request) *problem {
	allowed := strings.Join(slices.DeleteFunc(slices.Clone(methods), func(method string) bool { return s.routeOf(r, method) == "" }), ", ")
	if allowed == "" {
		return newProblem(http.StatusNotFound, "path", "there is no such route; %s lists them", documentPath)
	}
	return newProblem(http.StatusMethodNotAllowed, "method", "this route does not take it; use %s", allowed).with("Allow", allowed)
}

// account logs the route and never the path, the query or a header, in which a client may have put anything.
func (s *server) account(e *exchange, r *http.Request, route string, took time.Duration) {
	method, status, level := r.Method, cmp.Or(e.status, http.StatusOK), slog.LevelInfo
	if !slices.Contains(methods, method) {
		method = "other"
	}
	s.metrics.observeRequest(method, route, status, took)
	attributes := []any{"method", method, "route", route, "status", status, "ms", took.Milliseconds(), "bytes", e.written, "client", r.RemoteAddr}
	if e.run != "" {
		attributes = append(attributes, "run", e.run)
	}
	if e.cause != nil {
		attributes, level = append(attributes, "error", e.cause.Error()), slog.LevelError
	} else if (status == http.StatusOK || status == http.StatusNotModified) && (route == healthPath || route == metricsPath || strings.HasPrefix(route, "/static/") || strings.HasPrefix(route, "/parts/") && method == http.MethodGet) {
		level = slog.LevelDebug
	}
	s.Logger.Log(r.Context(), level, "request", attributes...)
}
