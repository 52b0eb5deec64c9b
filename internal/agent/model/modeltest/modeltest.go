// Package modeltest is a stand-in for an OpenAI-compatible endpoint, on loopback. It is for tests only.
package modeltest

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"time"
)

// Usage counts tokens.
type Usage struct{ Prompt, Completion int }

// Message is one turn of a conversation.
type Message struct{ Role, Content string }

// Reply scripts one answer.
type Reply struct {
	Text           string
	Reasoning      string
	ReasoningField string // "reasoning_content" unless set
	FinishReason   string // "stop" unless set

	Usage   *Usage // one token for four bytes unless set
	NoUsage bool
	Cost    *float64

	Status     int    // 200 unless set
	RetryAfter string // "0" makes a retry immediate
	Location   string
	Body       string // sent as it is, in place of all the above text

	Plain bool          // one JSON document, though a stream was asked for
	Cut   bool          // the connection breaks after the text
	Stall bool          // nothing follows the text, until the client leaves
	Error string        // an error frame follows the text
	Delay time.Duration // before the answer begins
}

// Request is one call for a completion.
type Request struct {
	Model       string
	Messages    []Message
	Header      http.Header
	MaxTokens   int
	TokenField  string   // the name under which MaxTokens came
	Temperature *float64 // nil if left out
	Stream      bool
	WantsUsage  bool
}

// Model is an entry of GET /models. Its prices are US dollars for one token, and may be empty.
type Model struct{ ID, Prompt, Completion string }

// Server answers each request with the next reply. The last one repeats.
type Server struct {
	URL string // the base URL, which ends in /v1

	server   *httptest.Server
	mutex    sync.Mutex
	replies  []Reply
	requests []Request
	models   []Model
	listing  *Reply
	listings int
}

// New starts a server that ends with the test.
func New(t interface{ Cleanup(func()) }, replies ...Reply) *Server {
	s := Start(replies...)
	t.Cleanup(s.Close)
	return s
}

// Start starts a server that the caller closes. It lists one model, "stand-in", and answers to any id.
func Start(replies ...Reply) *Server {
	s := &Server{replies: replies, models: []Model{{ID: "stand-in"}}}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /v1/chat/completions", s.complete)
	routes.HandleFunc("GET /v1/models", s.list)
	s.server = httptest.NewServer(routes)
	s.URL = s.server.URL + "/v1"
	return s
}

// Close ends the server, and any answer that is under way.
func (s *Server) Close() {
	s.server.CloseClientConnections()
	s.server.Close()
}

// Script replaces the replies that are still to come.
func (s *Server) Script(replies ...Reply) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.replies = replies
}

// List sets what GET /models lists.
func (s *Server) List(models ...Model) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.models, s.listing = models, nil
}

// RefuseList makes GET /models answer with a reply's status and body.
func (s *Server) RefuseList(reply Reply) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.listing = &reply
}

// Requests returns the calls for a completion so far.
func (s *Server) Requests() []Request {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Clone(s.requests)
}

// Listings counts the calls of GET /models.
func (s *Server) Listings() int {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.listings
}

func (s *Server) list(w http.ResponseWriter, _ *http.Request) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.listings++; s.listing != nil {
		s.listing.sendRaw(w)
		return
	}
	entries := []object{}
	for _, model := range s.models {
		entry := object{"id": model.ID, "object": "model"}
		if model.Prompt != "" {
			entry["pricing"] = object{"prompt": model.Prompt, "completion": model.Completion}
		}
		entries = append(entries, entry)
	}
	sendJSON(w, object{"object": "list", "data": entries})
}

func (s *Server) complete(w http.ResponseWriter, r *http.Request) {
	var body struct {
		Model         string
		Messages      []Message
		Temperature   *float64
		Stream        bool
		Old           *int `json:"max_tokens"`
		New           *int `json:"max_completion_tokens"`
		StreamOptions struct {
			IncludeUsage bool `json:"include_usage"`
		} `json:"stream_options"`
	}
	text, _ := io.ReadAll(r.Body) // to its end, or the server would not notice the client leave
	if json.Unmarshal(text, &body) != nil || body.Model == "" || len(body.Messages) == 0 {
		Reply{Status: http.StatusUnprocessableEntity, Body: `{"detail": "a request needs a model and messages"}`}.sendRaw(w)
		return
	}
	request := Request{
		Model: body.Model, Messages: body.Messages, Header: r.Header.Clone(),
		Temperature: body.Temperature, Stream: body.Stream, WantsUsage: body.StreamOptions.IncludeUsage,
	}
	if body.Old != nil {
		request.MaxTokens, request.TokenField = *body.Old, "max_tokens"
	} else if body.New != nil {
		request.MaxTokens, request.TokenField = *body.New, "max_completion_tokens"
	}
	reply := s.next(request)
	select {
	case <-time.After(reply.Delay):
		reply.send(r.Context(), w, request)
	case <-r.Context().Done():
	}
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
