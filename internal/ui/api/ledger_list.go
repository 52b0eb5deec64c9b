package api

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"proofmark/internal/core/verdict"
	"proofmark/internal/ledger"
)

type entryFilter struct {
	Status   string `query:"status" doc:"Only runs with this status, in any case." example:"failed"`
	Accepted string `query:"accepted" enum:"true,false" doc:"Only accepted runs, or only refused ones."`
	Subject  string `query:"subject" maxLength:"1000" doc:"Only runs that judged this function."`
	File     string `query:"file" maxLength:"1000" doc:"Only runs with this among their sources, by its path in the project."`
	Since    string `query:"since" doc:"Only runs begun since then: an age such as 90m or 2d, a date in UTC, or a time as in RFC 3339." example:"2d"`
	Before   string `query:"before" pattern:"^[0-9a-fA-F]{0,32}$" patternDescription:"a run's id" doc:"Only runs recorded before this one: the last page's next."`
	Limit    int    `query:"limit" minimum:"1" maximum:"500" default:"20"`
}

type entryPage struct {
	Runs []ledger.Summary `json:"runs" nullable:"false"`
	Next string           `json:"next,omitempty" doc:"If there are older runs, pass this as before."`
}

func (s *server) addLedgerList() {
	operation := add(s, route{
		id: "listEntries", method: http.MethodGet, path: "/v1/ledger", summary: "List the recorded runs, newest first",
		description: "No signature is checked.",
		problems:    map[int]string{http.StatusNotFound: "The run that `before` names is not recorded.", http.StatusConflict: "More than one id starts with `before`, or the ledger is damaged."},
	}, s.listEntries)
	parameterOf(operation, "status").Schema = &huma.Schema{Type: huma.TypeString, Pattern: inAnyCase("proven|verified|supported|failed|unresolved|not[_-]run")}
	parameterOf(operation, "since").Schema = &huma.Schema{Type: huma.TypeString, AnyOf: []*huma.Schema{
		{Pattern: `^(0?|[0-9]{1,4}d|([0-9]{1,4}(\.[0-9]+)?(ms|[hms])){1,3})$`}, {Format: "date"}, {Format: "date-time"},
	}}
}

func (s *server) listEntries(ctx context.Context, in *entryFilter) (*struct{ Body entryPage }, error) {
	filter, err := in.parse(time.Now())
	if err != nil {
		return nil, err
	}
	ctx, cancel := promptly(ctx)
	defer cancel()
	// The service's List would look for the file on this machine. Here it is only a name.
	runs, more, err := s.book.List(ctx, filter)
	page := entryPage{Runs: runs}
	if more {
		page.Next = runs[len(runs)-1].ID
	}
	return &struct{ Body entryPage }{page}, ledgerProblem(ctx, "before", err)
}

func (f *entryFilter) parse(now time.Time) (ledger.Filter, error) {
	filter := ledger.Filter{Subject: f.Subject, File: f.File, Before: f.Before, Limit: f.Limit}
	filter.Status = verdict.Status(strings.ToUpper(strings.ReplaceAll(f.Status, "-", "_")))
	if f.Status != "" && !slices.Contains(ledger.Statuses, filter.Status) {
		return filter, invalid("status", "%.40q is not a status; use one of %v", f.Status, ledger.Statuses)
	}
	if f.Accepted != "" {
		filter.Accepted = new(f.Accepted == "true")
	}
	if f.Since != "" {
		var err error
		// A client does not know the server's zone.
		if filter.Since, err = ledger.ParseSince(f.Since, now.UTC()); err != nil {
			return filter, invalid("since", "%v", err)
		}
	}
	return filter, nil
}

func statuses() (names []any) {
	for _, status := range ledger.Statuses {
		names = append(names, string(status))
	}
	return names
}
