// Package notifytest has servers that answer as PagerDuty's and Slack's docs say that they do, and a plain one.
package notifytest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"
	"unicode/utf8"
)

// Call is one that a Server took.
type Call struct {
	At     time.Time
	Path   string
	Header http.Header
	Body   string
}

// Server keeps the calls that it takes, and counts those that it does not.
type Server struct {
	judge func(r *http.Request, body []byte) (code int, reply string)

	mu     sync.Mutex
	fault  http.HandlerFunc
	taken  []Call
	turned int
}

// Fail has every call answered by a handler, or none if that is nil.
func (s *Server) Fail(with http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fault = with
}

// Taken gives the calls that it has accepted, oldest first.
func (s *Server) Taken() []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.taken)
}

// TurnedAway counts the others.
func (s *Server) TurnedAway() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.turned
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // one that is cut short is no JSON
	code, reply := s.judge(r, body)
	s.mu.Lock()
	fault := s.fault
	if fault == nil && code/100 == 2 {
		s.taken = append(s.taken, Call{At: time.Now(), Path: r.URL.Path, Header: r.Header, Body: string(body)})
	} else {
		s.turned++
	}
	s.mu.Unlock()
	if fault != nil {
		fault(w, r)
		return
	}
	w.WriteHeader(code)
	_, _ = io.WriteString(w, reply) // the caller may have gone
}

// Answer is a fault. Its reply quotes the call's path and token, as some servers' do.
func Answer(code int, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		for pair := range slices.Chunk(header, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		http.Error(w, r.URL.Path+" "+r.Header.Get("Authorization"), code)
	}
}

// Hang is a fault that lasts until the caller gives up.
func Hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func postsJSON(r *http.Request, body []byte, into any) bool {
	return r.Method == http.MethodPost && r.Header.Get("Content-Type") == "application/json" && json.Unmarshal(body, into) == nil
}

// Plain takes any JSON.
func Plain() *Server {
	return &Server{judge: func(r *http.Request, body []byte) (int, string) {
		if !postsJSON(r, body, new(any)) {
			return http.StatusBadRequest, ""
		}
		return http.StatusNoContent, ""
	}}
}

// Slack has one incoming webhook.
func Slack(path string) *Server {
	return &Server{judge: func(r *http.Request, body []byte) (int, string) {
		var post struct{ Text string }
		switch {
		case r.URL.Path != path:
			return http.StatusNotFound, "no_service"
		case !postsJSON(r, body, &post):
			return http.StatusBadRequest, "invalid_payload"
		case post.Text == "":
			return http.StatusBadRequest, "no_text"
		default:
			return http.StatusOK, "ok"
		}
	}}
}

// Event is what PagerDuty reads of one.
type Event struct {
	RoutingKey string `json:"routing_key"`
	Action     string `json:"event_action"`
	DedupKey   string `json:"dedup_key"`
	Payload    struct {
		Summary, Source, Severity string
		Timestamp                 time.Time
	}
}

// PagerDuty has one integration.
func PagerDuty(routingKey string) *Server {
	return &Server{judge: func(r *http.Request, body []byte) (int, string) {
		var e Event
		switch {
		case r.URL.Path != "/v2/enqueue":
			return http.StatusNotFound, ""
		case len(body) > 512<<10 || !postsJSON(r, body, &e) || e.RoutingKey != routingKey || !e.valid():
			return http.StatusBadRequest, `{"status": "invalid event", "message": "Event object is invalid"}`
		default:
			return http.StatusAccepted, fmt.Sprintf(`{"status": "success", "message": "Event processed", "dedup_key": %q}`, e.DedupKey)
		}
	}}
}

func (e Event) valid() bool {
	p := e.Payload
	switch {
	case len(e.DedupKey) > 255:
		return false
	case e.Action == "trigger":
		return p.Summary != "" && utf8.RuneCountInString(p.Summary) <= 1024 && p.Source != "" && slices.Contains([]string{"critical", "error", "warning", "info"}, p.Severity)
	default:
		return (e.Action == "resolve" || e.Action == "acknowledge") && e.DedupKey != ""
	}
}
