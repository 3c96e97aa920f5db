package scrape

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
)

var node1 = model.Kubelet{Node: "node-1", Address: "127.0.0.1", Port: 10250}

type transportFunc func(*http.Request) (*http.Response, error)

func (f transportFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// inMemory stands in for the network, so that a test can run on synctest's clock.
func inMemory(handler http.HandlerFunc) transportFunc {
	return func(r *http.Request) (*http.Response, error) {
		recorder := httptest.NewRecorder()
		handler(recorder, r)
		return recorder.Result(), r.Context().Err()
	}
}

// pages are replies by path. Any other path is not found.
type pages map[string]string

func (p pages) serve(w http.ResponseWriter, r *http.Request) {
	page, found := p[r.URL.Path]
	if !found {
		w.WriteHeader(http.StatusNotFound)
	}
	_, _ = w.Write([]byte(page))
}

func collector(t *testing.T, o Options, handler http.HandlerFunc) *Collector {
	t.Helper()
	c, err := New(&rest.Config{Host: "https://127.0.0.1:6443/api-server"}, o, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	via := inMemory(handler)
	c.kubelet.via, c.exporter.via, c.prometheus.via = via, via, via
	for _, source := range c.etcd {
		source.via = via
	}
	return c
}

// expect takes "VALUE SOURCE" for a known reading, and "? WORDS" for an unknown one whose Why has the words.
func expect(t *testing.T, what any, got model.Reading, want string) {
	t.Helper()
	words, unknown := strings.CutPrefix(want, "? ")
	if unknown && (got.Known || !strings.Contains(got.Why, words)) || !unknown && fmt.Sprintf("%.4g %s", got.Value, got.Source) != want {
		t.Errorf("%v: got %+v, want %s", what, got, want)
	}
}

func summaryPage(second int, cpuWait, stalled float64, filesystems string) string {
	return fmt.Sprintf(`{"node": {"cpu": {"psi": {"some": {"total": %v}}},
  "memory": {"time": %q, "psi": {"some": {"total": 0}, "full": {"total": %v}}}, %s},
  "pods": [{"memory": {"psi": {"full": {"total": 7}}}}, {}]}`, cpuWait, time.Unix(int64(second), 0).UTC().Format(time.RFC3339), stalled, filesystems)
}

const halfFull = `"fs": {"inodes": 100, "inodesFree": 50}`

func cgroupRows(second int, id, pod string, throttled, periods any) string {
	labels := fmt.Sprintf(`{id=%q,namespace="shop",pod=%q}`, id, pod)
	return fmt.Sprintf("%s%s %v %d000\n%s%s %v %[4]d000\n", cfsThrottled, labels, throttled, second, cfsPeriods, labels, periods)
}

func linkRows(second int, id, device string, dropped, sent any) string {
	labels := fmt.Sprintf(`{id=%q,interface=%q}`, id, device)
	return fmt.Sprintf("%s%s %v %d000\n%s%s %v %[4]d000\n", rootDropped, labels, dropped, second, rootSent, labels, sent)
}

// A world is a View that remembers what it is told.
type world struct {
	mu       sync.Mutex
	kubelets []model.Kubelet
	state    model.ControlPlane
	signals  map[string]model.Signals
	etcd     []model.Reading
}

func (w *world) with(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
}

func (w *world) Kubelets() (kubelets []model.Kubelet) {
	w.with(func() { kubelets = append(kubelets, w.kubelets...) })
	return kubelets
}

func (w *world) ControlPlane() (state model.ControlPlane) {
	w.with(func() { state = w.state })
	return state
}

func (w *world) Apply(event topology.Event) {
	w.with(func() {
		switch e := event.(type) {
		case topology.NodeMeasured:
			w.signals[e.Node] = e.Signals
		case topology.EtcdMeasured:
			w.etcd = append(w.etcd, e.P99)
		}
	})
}

// start runs something on a world, until stop is called.
func start(t *testing.T, run func(context.Context, View), kubelets ...model.Kubelet) (w *world, stop func()) {
	w = &world{kubelets: kubelets, signals: map[string]model.Signals{}}
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { run(ctx, w) })
	return w, func() { cancel(); running.Wait() }
}
