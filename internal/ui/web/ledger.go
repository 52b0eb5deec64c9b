package web

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"proofmark/internal/core/verdict"
	"proofmark/internal/ledger"
)

const (
	runsOnAPage   = 20
	subjectsInRow = 3
)

func (s *site) addLedger() {
	s.page("GET /ledger", "ledger", s.loadLedger)
	s.part("POST /parts/ledger/audit", "ledger", "audit", func(r *http.Request) (any, error) { return s.Audit(r.Context()) })
}

// ledgerForm is the page's query, as it was written.
type ledgerForm struct{ Text, Status, Accepted, Since, Before string }

type ledgerView struct {
	ledgerForm
	Mistake  error // in the form
	Fault    *ledger.Fault
	Page     ledger.Page
	Overview *ledgerOverview     // nil if no run is recorded in the time
	Tools    map[string]string   // the names of those that runs registered, by the runs' ids
	Lean     map[string]*leanRow // by the runs' ids
}

func (s *site) loadLedger(r *http.Request) (view, error) {
	get := func(name string) string { return strings.TrimSpace(r.URL.Query().Get(name)) }
	v := &ledgerView{ledgerForm: ledgerForm{get("q"), strings.ReplaceAll(strings.ToLower(get("status")), "-", "_"), get("accepted"), get("since"), get("before")}}
	content := view{"Ledger", v}
	search, mistake := v.search(time.Now())
	if v.Mistake = mistake; mistake != nil {
		return content, nil
	}
	trend, unsummed := s.Desk.Trend(r.Context(), search.Since)
	if unsummed == nil {
		v.Overview = overviewOf(trend)
	}
	v.Tools = s.toolsByRun(r.Context())
	var unsearched error
	if v.Page, unsearched = s.Desk.Search(r.Context(), search, s.Keys); errors.Is(unsearched, ledger.ErrTooManyWords) {
		v.Mistake, unsearched = unsearched, nil
	}
	v.Lean = s.leanRows(r.Context(), v.Page.Hits)
	if err := cmp.Or(unsearched, unsummed); err != nil && !errors.As(err, &v.Fault) {
		return content, err
	}
	return content, nil
}

func (f ledgerForm) search(now time.Time) (search ledger.Search, err error) {
	search = ledger.Search{Text: f.Text, Status: verdict.Status(strings.ToUpper(f.Status)), Limit: runsOnAPage}
	if f.Status != "" && !slices.Contains(ledger.Statuses, search.Status) {
		return search, fmt.Errorf("%.40q is not a status; choose one from the list", f.Status)
	}
	if f.Accepted != "" {
		if search.Accepted = new(f.Accepted == "true"); !*search.Accepted && f.Accepted != "false" {
			return search, fmt.Errorf("%.40q is not a verdict; choose one from the list", f.Accepted)
		}
	}
	if f.Before != "" {
		if search.Before, err = strconv.ParseInt(f.Before, 10, 64); err != nil || search.Before < 1 {
			return search, fmt.Errorf("%.40q is not an entry's number; search again to start from the newest", f.Before)
		}
	}
	if f.Since != "" {
		search.Since, err = ledger.ParseSince(f.Since, now.UTC())
	}
	return search, err
}

// ledgerMenu is a select of the form.
type ledgerMenu struct {
	Name, Label, Chosen string
	Options             [][2]string // each a value and its label
}

func (f ledgerForm) Menus() []ledgerMenu {
	statuses := [][2]string{{"", "Any"}}
	for _, status := range ledger.Statuses {
		statuses = append(statuses, [2]string{strings.ToLower(string(status)), string(status)})
	}
	times := [][2]string{{"", "The start"}, {"1h", "An hour ago"}, {"24h", "A day ago"}, {"7d", "7 days ago"}, {"30d", "30 days ago"}}
	if !slices.ContainsFunc(times, func(option [2]string) bool { return option[0] == f.Since }) {
		times = append(times, [2]string{f.Since, clip(30, f.Since)})
	}
	return []ledgerMenu{
		{"status", "Status", f.Status, statuses},
		{"accepted", "Verdict", f.Accepted, [][2]string{{"", "Any"}, {"true", "Accepted"}, {"false", "Refused"}}},
		{"since", "Since", f.Since, times},
	}
}

func (f ledgerForm) IsFiltered() bool { return f != ledgerForm{Before: f.Before} }

// Address is that of the same search before an entry, or with 0 from the newest.
func (f ledgerForm) Address(before int64) string {
	query := url.Values{}
	for name, value := range map[string]string{"q": f.Text, "status": f.Status, "accepted": f.Accepted, "since": f.Since} {
		if value != "" {
			query.Set(name, value)
		}
	}
	if before > 0 {
		query.Set("before", strconv.FormatInt(before, 10))
	}
	return (&url.URL{Path: "/ledger", RawQuery: query.Encode(), Fragment: "runs"}).String()
}

func (v *ledgerView) IsEmpty() bool {
	return v.ledgerForm == ledgerForm{} && v.Fault == nil && len(v.Page.Hits) == 0
}

func (*ledgerView) MinIDSearch() int { return ledger.MinIDSearch }

func (*ledgerView) Subjects(hit ledger.Hit) string {
	names := slices.DeleteFunc(slices.Clone(hit.Subjects), func(name string) bool { return name == "" })
	shown := clip(90, strings.Join(names[:min(len(names), subjectsInRow)], ", "))
	if rest := len(names) - subjectsInRow; rest > 0 {
		shown += fmt.Sprintf(" and %d more", rest)
	}
	return shown
}

// Cost is empty for a run that spent nothing.
func (*ledgerView) Cost(hit ledger.Hit) string {
	if hit.Cost != nil && *hit.Cost == 0 {
		return ""
	}
	return dollarsOrUnknown(hit.Cost)
}
