package api

import (
	"context"
	"net/http"
	"strings"

	"proofmark/internal/ledger"
	"proofmark/internal/service"
	"proofmark/internal/ui/web"
)

func (s *server) addPages() {
	web.Mount(s.mux, web.Config{
		Desk: s.Desk, Queue: s.Queue, Keys: s.Keys, Tools: s.tools, Stopping: s.stopping,
		Parts: func(ctx context.Context) (bool, []service.Component) {
			status := s.readStatus(ctx)
			return status.Ready, status.Parts
		},
		Audit:  func(ctx context.Context) (*ledger.Audit, error) { return s.audit(ctx, nil) },
		Failed: func(ctx context.Context, err error) { exchangeOf(ctx).cause = err },
	})
}

// wantsPage tells a browser's visit from a program's call. The API's routes answer both alike.
func wantsPage(r *http.Request) bool {
	return strings.Contains(r.Header.Get("Accept"), "text/html") && !strings.HasPrefix(r.URL.Path, "/v1/") && r.URL.Path != mcpPath
}

// refuse answers a browser with a page, where one would help.
func refuse(w http.ResponseWriter, r *http.Request, refusal *problem) {
	switch {
	case refusal.Status == http.StatusUnauthorized && wantsPage(r):
		next := "/"
		if r.Method == http.MethodGet {
			next = localAddress(r.URL.RequestURI())
		}
		w.Header().Set("WWW-Authenticate", challenge)
		web.SignIn(w, signInPath, next, false)
	case (refusal.Status == http.StatusNotFound || refusal.Status == http.StatusMethodNotAllowed) && wantsPage(r):
		web.NotFound(w, r)
	default:
		refusal.write(w)
	}
}
