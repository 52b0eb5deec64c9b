// Package researchtest is a stand-in for Tavily, on loopback. It is for tests only.
package researchtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"unicode/utf8"
)

// Result is one page that a search finds.
type Result struct {
	Title   string `json:"title"`
	URL     string `json:"url"`
	Content string `json:"content"`
}

// Reply scripts one answer.
type Reply struct {
	Results    []Result
	Status     int    // 200 unless set
	RetryAfter string // "0" makes a retry immediate
	Body       string // sent as it is, in place of the results
}

// Request is one search.
type Request struct {
	Query      string
	MaxResults int `json:"max_results"`
	Header     http.Header
}

// Server answers each search with the next reply. The last one repeats.
type Server struct {
	URL string

	server   *httptest.Server
	mutex    sync.Mutex
	replies  []Reply
	requests []Request
}

// New starts a server that ends with the test.
func New(t interface{ Cleanup(func()) }, replies ...Reply) *Server {
	s := Start(replies...)
	t.Cleanup(s.Close)
	return s
}

// Start starts a server that the caller closes.
func Start(replies ...Reply) *Server {
	s := &Server{replies: replies}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /search", s.search)
	s.server = httptest.NewServer(routes)
	s.URL = s.server.URL
	return s
}

// Close ends the server.
func (s *Server) Close() { s.server.Close() }

// Script replaces the replies that are still to come.
func (s *Server) Script(replies ...Reply) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.replies = replies
}

// Requests returns the searches so far.
func (s *Server) Requests() []Request {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) search(w http.ResponseWriter, r *http.Request) {
	var request Request
	err := json.NewDecoder(r.Body).Decode(&request)
	request.Header = r.Header.Clone()
	reply := s.next(request)
	if err != nil || request.Query == "" || utf8.RuneCountInString(request.Query) >= 400 || request.MaxResults > 20 {
		reply = Reply{Status: http.StatusBadRequest}
	}
	w.Header().Set("Content-Type", "application/json")
	if reply.RetryAfter != "" {
		w.Header().Set("Retry-After", reply.RetryAfter)
	}
	if status := cmp.Or(reply.Status, http.StatusOK); status != http.StatusOK || reply.Body != "" {
		w.WriteHeader(status)
		fmt.Fprint(w, cmp.Or(reply.Body, `{"detail": {"error": "refused by the stand-in"}}`))
		return
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"query": request.Query, "results": append([]Result{}, reply.Results...)}) // the client may have left
}

func (s *Server) next(request Request) (reply Reply) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.requests = append(s.requests, request)
	if len(s.replies) > 0 {
		reply = s.replies[0]
	}
	if len(s.replies) > 1 {
		s.replies = s.replies[1:]
	}
	return reply
}
