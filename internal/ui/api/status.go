package api

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"proofmark/internal/ledger"
	"proofmark/internal/service"
	"proofmark/internal/service/jobs"
)

const (
	healthPath = "/healthz"
	// statsTimeout is short, since the status is wanted most when the database is away.
	statsTimeout = 3 * time.Second
)

type systemStatus struct {
	Ready   bool                `json:"ready" doc:"Whether a check that is sent now can be run."`
	Version string              `json:"version"`
	Parts   []service.Component `json:"parts" nullable:"false" doc:"The sandbox, python, z3, models, research, go, node, typescript, database, queue and workers. Works is null where this server cannot tell."`
	Queue   *queueStatus        `json:"queue,omitempty" doc:"Absent while the database cannot be reached."`
	Limits  limits              `json:"limits"`
}

type queueStatus struct {
	Queued            int     `json:"queued"`
	Running           int     `json:"running"`
	Workers           int     `json:"workers"`
	Slots             int     `json:"slots"`
	OldestWaitSeconds float64 `json:"oldest_wait_seconds"`
}

type limits struct {
	BodyBytes     int     `json:"body_bytes"`
	SourceBytes   int     `json:"source_bytes"`
	BudgetSeconds float64 `json:"budget_seconds"`
	Queue         int     `json:"queue"`
	Streams       int     `json:"streams"`
}

func (s *server) addStatus() {
	operation := add(s, route{id: "getStatus", method: http.MethodGet, path: "/v1/status", summary: "Say what works, how to mend the rest, and the limits"}, s.getStatus)
	delete(operation.Responses, "503")

	health := s.addPlain(route{id: "getHealth", method: http.MethodGet, path: healthPath, summary: "Say that the process answers",
		description: "It takes any Host and no token, and does not ask the database, whose outage a restart of this process would not mend."},
		jsonType, huma.TypeObject, fixed(jsonType, `{"status":"ok"}`+"\n"))
	health.Security = []map[string][]string{}
	health.Responses = map[string]*huma.Response{"200": health.Responses["200"]}
}

func (s *server) getStatus(ctx context.Context, _ *struct{}) (*struct{ Body systemStatus }, error) {
	return &struct{ Body systemStatus }{s.readStatus(ctx)}, nil
}

func (s *server) readStatus(ctx context.Context) systemStatus {
	status := systemStatus{
		Version: s.Desk.Version, Parts: s.status.Parts(),
		Limits: limits{service.MaxOrderBytes, service.MaxSourceBytes, s.maxBudget().Seconds(), s.MaxQueue, s.MaxStreams},
	}
	ctx, cancel := context.WithTimeout(ctx, statsTimeout)
	defer cancel()
	if stats, err := s.Queue.Stats(ctx); err != nil {
		exchangeOf(ctx).cause = err
		const unknown = "unknown without the database"
		status.Parts = append(status.Parts,
			service.Broken("database", "it cannot be reached; the server's log has the cause", "start it, or check "+ledger.DatabaseVariable),
			service.Component{Name: "queue", Detail: unknown}, service.Component{Name: "workers", Detail: unknown})
	} else {
		status.Queue = &queueStatus{stats.Queued, stats.Running, stats.Workers, stats.Slots, stats.OldestWait.Seconds()}
		status.Parts = append(status.Parts, s.databasePart(), s.queuePart(stats), workersPart(stats))
	}
	status.Ready = isReady(status.Parts)
	return status
}

// isReady needs only one language.
func isReady(parts []service.Component) bool {
	runners := []string{"python", service.PartGo, service.PartNode}
	optional := slices.Concat(runners, []string{service.PartTypeScript, "z3", "models", "research"})
	return slices.ContainsFunc(parts, func(part service.Component) bool { return !part.IsBroken() && slices.Contains(runners, part.Name) }) &&
		!slices.ContainsFunc(parts, func(part service.Component) bool { return part.IsBroken() && !slices.Contains(optional, part.Name) })
}

func (s *server) databasePart() service.Component {
	if s.book.IsShared() {
		return service.Working("database", "PostgreSQL")
	}
	return service.Working("database", "SQLite")
}

func (s *server) queuePart(stats jobs.Stats) service.Component {
	detail := fmt.Sprintf("%d queued of at most %d, and %d running", stats.Queued, s.MaxQueue, stats.Running)
	if stats.Queued >= s.MaxQueue {
		return service.Broken("queue", detail, "add workers or slots, or raise --max-queue")
	}
	return service.Working("queue", detail)
}

func workersPart(stats jobs.Stats) service.Component {
	if stats.Workers == 0 {
		return service.Broken("workers", "there is none, so runs wait", "start `proofmark worker` on this database, or give serve --slots")
	}
	return service.Working("workers", fmt.Sprintf("%d, with %d slots in all", stats.Workers, stats.Slots))
}

func fixed(mediaType, body string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", mediaType)
		_, _ = io.WriteString(w, body)
	})
}
