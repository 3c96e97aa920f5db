package watch

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
	"weak"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"

	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube"
)

// podJSON is given a pod's name, UID and version, with a letter for each.
func podJSON(pod string) string {
	return fmt.Sprintf(`{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "%c", "uid": "%c", "resourceVersion": "%c"}}`, pod[0], pod[1], pod[2])
}

// expiring is an API server whose first watch expires, and hides the change from one state to the next. A list has two pages.
type expiring struct {
	streams bool
	states  [2][]string
	expired atomic.Int32
}

func (s *expiring) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	event := func(kind, object string) { _, _ = fmt.Fprintf(w, `{"type": %q, "object": %s}`, kind, object) }
	var pods []string
	for _, pod := range s.states[s.expired.Load()] {
		pods = append(pods, podJSON(pod))
	}
	switch query := r.URL.Query(); {
	case query.Has("continue"):
		_, _ = io.WriteString(w, `{"metadata": {"resourceVersion": "1"}, "items": [`+strings.Join(pods[2:], ",")+`]}`)
		return
	case !query.Has("watch"):
		_, _ = io.WriteString(w, `{"metadata": {"resourceVersion": "1", "continue": "rest"}, "items": [`+strings.Join(pods[:2], ",")+`]}`)
		return
	case query.Has("sendInitialEvents") && !s.streams:
		w.WriteHeader(http.StatusBadRequest)
		return
	case s.streams:
		for _, pod := range pods {
			event("ADDED", pod)
		}
		event("BOOKMARK", `{"apiVersion": "v1", "kind": "Pod", "metadata": {"resourceVersion": "1", "annotations": {"k8s.io/initial-events-end": "true"}}}`)
	}
	if s.expired.CompareAndSwap(0, 1) {
		event("ERROR", `{"apiVersion": "v1", "kind": "Status", "status": "Failure", "reason": "Expired", "code": 410}`)
		return
	}
	event("DELETED", podJSON("aA3"))
	w.(http.Flusher).Flush()
	<-r.Context().Done()
}

func TestWhatAGapHidIsToldOnce(t *testing.T) {
	for _, streams := range []bool{true, false} {
		t.Run(fmt.Sprint("streams=", streams), func(t *testing.T) {
			t.Parallel()
			// a stays, b changes, c is made again, d goes and e comes.
			server := httptest.NewServer(&expiring{streams: streams, states: [2][]string{{"aA1", "bB1", "cC1", "dD1"}, {"aA1", "bB2", "cX2", "eE2"}}})
			t.Cleanup(server.Close)
			cluster, err := kube.Connect(&rest.Config{Host: server.URL})
			if err != nil {
				t.Fatal(err)
			}
			told := make(chan string, 16)
			i := feed{source: sources[0], cluster: cluster}.informer(func(e topology.Event) {
				if seen, is := e.(topology.PodSeen); is {
					told <- "+" + seen.Pod.UID
				} else {
					told <- "-" + e.(topology.PodGone).UID
				}
			})
			go i.run(t.Context())
			var got []string
			for want := strings.Fields("+A +B +C +D +B -C +X +E -D -A"); !slices.Equal(got, want); {
				select {
				case e := <-told:
					got = append(got, e)
				case <-time.After(time.Minute):
					t.Fatalf("it told of %v, want %v", got, want)
				}
			}
			if gone := i.ledger.close(); !i.synced() || len(gone) != 3 {
				t.Errorf("synced is %t, and it would undo %v", i.synced(), gone)
			}
			if i.ledger.see(&corev1.Pod{}); len(told) > 0 {
				t.Errorf("once it was closed, it told of %s", <-told)
			}
		})
	}
}

func TestALedgerKeepsNeitherTheObjectNorWhatItToldOfIt(t *testing.T) {
	var kept []func() bool
	l := newLedger(sources[0].events, func(e topology.Event) {
		small := weak.Make(e.(topology.PodSeen).Pod)
		kept = append(kept, func() bool { return small.Value() != nil })
	})
	pod := &corev1.Pod{}
	whole := weak.Make(pod)
	l.see(pod)
	runtime.GC()
	if whole.Value() != nil || kept[0]() || len(l.close()) != 1 {
		t.Error("it keeps one, or has forgotten the pod")
	}
}
