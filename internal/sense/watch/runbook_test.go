package watch

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube"
)

// withholding gives a Watcher whose API server refuses Runbooks while it is told to.
func withholding(t *testing.T, refused *atomic.Bool, namespaces ...string) *Watcher {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if refused.Load() && path.Base(r.URL.Path) == kube.Runbooks.Plural {
			w.WriteHeader(http.StatusForbidden)
		} else {
			new(revoking).ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	cluster, err := kube.Connect(&rest.Config{Host: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	return &Watcher{Cluster: cluster, Namespaces: namespaces, Sink: func(topology.Event) {}, Log: slog.New(slog.DiscardHandler)}
}

func TestRunbooksAreMissingUnlessTheirWatchIsLevel(t *testing.T) {
	for name, namespaces := range map[string][]string{"all": nil, "listed": {"a", "b"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var always, later atomic.Bool
			always.Store(true)
			blind, w := withholding(t, &always, namespaces...), withholding(t, &later, namespaces...)
			if w.MissingRunbooks() == nil {
				t.Error("a cold cache has them all")
			}
			if err := blind.Follow(t.Context()); err != nil || blind.MissingRunbooks() == nil {
				t.Errorf("one that may not list them has them all, or does not start: %v", err)
			}
			if err := w.Follow(t.Context()); err != nil {
				t.Fatal(err)
			}
			for _, missing := range []bool{false, true} {
				later.Store(missing)
				for deadline := time.Now().Add(time.Minute); (w.MissingRunbooks() != nil) != missing; time.Sleep(20 * time.Millisecond) {
					if time.Now().After(deadline) {
						t.Fatalf("they are never missing=%t", missing)
					}
				}
			}
		})
	}
}
