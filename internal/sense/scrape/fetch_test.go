package scrape

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

func TestABadReplyIsAFaultThatRepeatsNothingOfIt(t *testing.T) {
	const limit = 1 << 16
	handlers := map[string]http.HandlerFunc{
		"gave a reply that was cut short": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "999")
			_, _ = io.WriteString(w, "\n")
		},
		"gave a reply that is too large": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", "gzip")
			packed := gzip.NewWriter(w)
			_, _ = io.WriteString(packed, strings.Repeat(strings.Repeat(" ", 63)+"\n", limit/32))
			_ = packed.Close()
		},
		"gave a malformed reply":                  func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<secret>\n") },
		"answered with HTTP status 500":           func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "secret", 500) },
		"answered with HTTP status 302":           func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/again", http.StatusFound) },
		"hung up, or does not speak the protocol": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	}
	for want, handler := range handlers {
		server := httptest.NewServer(handler)
		source := endpoint{via: direct(nil), timeout: time.Minute, limit: limit}
		for _, read := range []func(io.Reader) error{new(cadvisor).read, new(summary).read, new(answer).read} {
			if err := source.get(t.Context(), server.URL, read); fmt.Sprint(err) != want {
				t.Errorf("got %q, want %q", err, want)
			}
		}
		server.Close()
	}
}

func TestASlowReplyIsCalledOff(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}))
	defer server.Close()
	source := endpoint{via: direct(nil), timeout: 50 * time.Millisecond, limit: maxReply}
	if err := source.get(t.Context(), server.URL, new(cadvisor).read); !strings.Contains(fmt.Sprint(err), "did not answer in full") {
		t.Errorf("got %v", err)
	}
}

func TestTooManySeriesAreNotKept(t *testing.T) {
	var page strings.Builder
	for i := range maxSeries + 1 {
		fmt.Fprintf(&page, "%s{id=\"/%d\"} 1\n", cfsPeriods, i)
	}
	if err := new(cadvisor).read(strings.NewReader(page.String())); !errors.Is(err, errEnormous) {
		t.Errorf("got %v", err)
	}
}

func TestWhatIsKeptOrBufferedIsBounded(t *testing.T) {
	long := func(n int) string { return strings.Repeat("a", n) }
	query := func(reply io.Reader) error {
		return (&answer{hosts: map[string][]series{}, count: maxAnswer - 2}).read(reply)
	}
	for name, c := range map[string]struct {
		read func(io.Reader) error
		most int
		page func(n int) string
	}{
		"a pod":        {new(cadvisor).read, maxName, func(n int) string { return cgroupRows(1, "/a", long(n), 1, 1) }},
		"a cgroup":     {new(cadvisor).read, maxKey, func(n int) string { return cgroupRows(1, long(n), "", 1, 1) }},
		"a pod's id":   {new(cadvisor).read, maxKey, func(n int) string { return fmt.Sprintf("%s{id=%q,pod=\"a\"} 1\n", cgroupStarted, long(n)) }},
		"an interface": {new(cadvisor).read, maxKey, func(n int) string { return linkRows(1, "/", long(n), 1, 1) }},
		"a value":      {new(summary).read, maxPiece - 3, func(n int) string { return `{"node":{},"x":"` + long(n) + `","y":"` + long(n) + `"}` }},
		"series":       {query, 2, func(n int) string { return vectorPage(strings.Repeat("{},", n-1) + "{}") }},
		"a host":       {query, maxKey, func(n int) string { return vectorPage(`{"metric": {"instance": "` + long(n) + `"}}`) }},
		"a namespace":  {query, maxName, func(n int) string { return vectorPage(`{"metric": {"pod": "a", "namespace": "` + long(n) + `"}}`) }},
	} {
		if within, over := c.read(strings.NewReader(c.page(c.most))), c.read(strings.NewReader(c.page(c.most+1))); within != nil || !errors.Is(over, errEnormous) {
			t.Errorf("%s gave %v at its bound, and %v over it", name, within, over)
		}
	}
}

func TestNoProxyIsUsed(t *testing.T) {
	if direct(nil).Proxy != nil {
		t.Error("a proxy would see the scraper's token")
	}
}

func FuzzNoReplyPanics(f *testing.F) {
	f.Add(cgroupRows(1, "/a", "web", 1, 2) + linkRows(1, "/", "eth0", 1, 2))
	f.Add(summaryPage(1, 1, 1, halfFull))
	f.Add(vectorPage(`{"metric": {"node": "a"}, "value": [1, "1"]}`))
	f.Add(timingPage(1, 20, 1))
	f.Fuzz(func(_ *testing.T, page string) {
		_ = new(cadvisor).read(strings.NewReader(page))
		_ = new(summary).read(strings.NewReader(page))
		_ = new(exporterReply).read(strings.NewReader(page))
		_ = (&answer{hosts: map[string][]series{}}).read(strings.NewReader(page))
		_ = new(timings).read(strings.NewReader(page), []*timer{newTimer("etcd_request_duration_seconds", "")})
	})
}
