// Package web is the workbench: pages that show what the queue and the ledger hold. Their scripts start and stop
// runs through the HTTP API, which mounts these pages behind its guard. Nothing here decides a verdict.
package web

import (
	"context"
	"net/http"

	"proofmark/internal/ledger"
	"proofmark/internal/service"
	"proofmark/internal/service/jobs"
)

// Config is what the server shares with its pages.
type Config struct {
	Desk  *service.Desk
	Queue *jobs.Queue
	Keys  []ledger.PublicKey // trusted besides the server's own
	Tools *service.Toolroom
	// Stopping is done once the server takes no more work.
	Stopping context.Context
	// Parts tells whether a check can be run now, and how each thing that it needs is doing.
	Parts func(context.Context) (ready bool, parts []service.Component)
	// Audit verifies the whole ledger, for one caller at a time.
	Audit func(context.Context) (*ledger.Audit, error)
	// Failed is told of a request's error that is for the operator's log and not for the page.
	Failed func(context.Context, error)
}

type site struct {
	Config
	mux *http.ServeMux
}

// Mount adds the pages, their fragments and their files to a mux.
func Mount(mux *http.ServeMux, config Config) {
	s := &site{config, mux}
	s.addFiles()
	s.addWorkbench()
	s.addTask()
	s.addResults()
	s.addLedger()
	s.addTools()
	s.addBenchmarks()
	s.addStatus()
	s.addAbout()
}
