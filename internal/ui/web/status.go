package web

import (
	"net/http"

	"proofmark/internal/service"
)

type statusView struct {
	Ready   bool
	Version string
	Parts   []partView
}

type partView struct {
	service.Component
	Label, Purpose string
}

func (s *site) addStatus() {
	s.page("GET /status", "status", func(r *http.Request) (view, error) { return view{"System status", s.statusOf(r)}, nil })
	s.part("GET /parts/status", "status", "parts", func(r *http.Request) (any, error) { return s.statusOf(r), nil })
}

func (s *site) statusOf(r *http.Request) statusView {
	about := map[string][2]string{
		"sandbox":    {"Sandbox", "Confines all code that is checked"},
		"python":     {"Python", "Runs Python code and specs"},
		"go":         {"Go", "Builds Go code; optional"},
		"node":       {"Node", "Runs JavaScript and TypeScript; optional"},
		"typescript": {"TypeScript", "Reads their declared types; optional"},
		"z3":         {"Z3", "Finds proofs; optional"},
		"models":     {"Models", "Write and repair code; optional"},
		"research":   {"Research", "Looks up documentation; optional"},
		"database":   {"Database", "Holds the ledger and the queue"},
		"queue":      {"Queue", "Keeps runs through a restart"},
		"workers":    {"Workers", "Take runs from the queue"},
	}
	ready, parts := s.Parts(r.Context())
	status := statusView{Ready: ready, Version: s.Desk.Version}
	for _, part := range parts {
		words, isKnown := about[part.Name]
		if !isKnown {
			words[0] = part.Name
		}
		status.Parts = append(status.Parts, partView{part, words[0], words[1]})
	}
	return status
}
