package web

import (
	"net/http"

	"proofmark/internal/core/verdict"
)

func (s *site) addAbout() {
	s.page("GET /about", "about", func(*http.Request) (view, error) {
		return view{"About", []verdict.Status{verdict.Proven, verdict.Verified, verdict.Supported, verdict.Failed, verdict.Unresolved, verdict.NotRun}}, nil
	})
}
