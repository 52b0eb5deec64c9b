package web

import (
	"cmp"
	"net/http"
	"slices"

	"proofmark/internal/bench"
)

const benchesOnAPage = 12

// benchCorpus is what the button runs. A test makes it shorter.
var benchCorpus = bench.Corpus

func (s *site) addBenchmarks() {
	background := &bench.Background{Desk: s.Desk}
	s.page("GET /benchmarks", "benchmarks", func(r *http.Request) (view, error) {
		v, err := loadBenchmarks(bench.Shelf{Root: s.Desk.Root}, r.URL.Query().Get("run"), r.URL.Query().Get("before"))
		v.Progress = background.Progress()
		return view{"Benchmarks", v}, err
	})
	s.part("GET /parts/bench", "benchmarks", "progress", func(*http.Request) (any, error) { return background.Progress(), nil })
	s.part("POST /parts/bench/start", "benchmarks", "progress", func(*http.Request) (any, error) {
		cases, err := benchCorpus()
		if err == nil {
			background.Start(s.Stopping, cases)
		}
		return background.Progress(), err
	})
	s.part("POST /parts/bench/cancel", "benchmarks", "progress", func(*http.Request) (any, error) {
		background.Cancel()
		return background.Progress(), nil
	})
}

type benchmarksView struct {
	Progress     bench.Progress
	Folder       string
	Shown        *benchRecord // nil if none can be read
	Records      []benchRecord
	Unread       []bench.Record
	Before, Next string // the names after which this page and the next begin
}

// loadBenchmarks reads one page of files. It shows the chosen run in full, or else the page's newest.
func loadBenchmarks(shelf bench.Shelf, chosen, before string) (v benchmarksView, err error) {
	names, err := shelf.Names()
	if err != nil {
		return v, &trouble{http.StatusInternalServerError, "The recorded benchmarks cannot be listed", "The server " + text(err) + "."}
	}
	if chosen != "" && !slices.Contains(names, chosen) {
		return v, &trouble{http.StatusNotFound, "There is no such benchmark", "Its file may have been deleted. The Benchmarks page lists the others."}
	}
	v.Folder, v.Before = shelf.Folder(), before
	if names = slices.DeleteFunc(names, func(name string) bool { return before != "" && name >= before }); len(names) > benchesOnAPage {
		names, v.Next = names[:benchesOnAPage], names[benchesOnAPage-1]
	}
	if chosen != "" && !slices.Contains(names, chosen) {
		names = append(names, chosen)
	}
	for _, name := range names {
		record := shelf.Read(name)
		if record.Problem != nil {
			v.Unread = append(v.Unread, record)
			continue
		}
		if v.Records = append(v.Records, benchRecord{record}); v.Shown == nil && name == cmp.Or(chosen, name) {
			v.Shown = &benchRecord{record}
		}
	}
	return v, nil
}
