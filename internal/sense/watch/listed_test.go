package watch

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube"
)

// revoking is an API server with one pod in each namespace. Its watches are short, and it can refuse the policies of one.
type revoking struct{ refused atomic.Bool }

func (s *revoking) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	resource, namespace := path.Base(r.URL.Path), path.Base(path.Dir(r.URL.Path))
	kind := everySource[slices.IndexFunc(everySource, func(s source) bool { return s.Plural == resource })].GroupVersionKind
	switch {
	case s.refused.Load() && namespace == "b" && resource == kube.Policies.Plural:
		w.WriteHeader(http.StatusForbidden)
	case r.URL.Query().Has("sendInitialEvents"):
		w.WriteHeader(http.StatusBadRequest)
	case r.URL.Query().Has("watch"):
		w.(http.Flusher).Flush()
		select {
		case <-r.Context().Done():
		case <-time.After(1100 * time.Millisecond): // an informer takes one that is shorter than a second for a failure
		}
	default:
		items := ""
		if resource == kube.Pods.Plural {
			items = strings.ReplaceAll(`{"metadata": {"name": "p", "namespace": "NS", "uid": "NS"}}`, "NS", namespace)
		}
		_, _ = fmt.Fprintf(w, `{"apiVersion": %q, "kind": "%sList", "metadata": {"resourceVersion": "1"}, "items": [%s]}`, kind.GroupVersion(), kind.Kind, items)
	}
}

func TestAListedNamespaceComesAndGoesWhole(t *testing.T) {
	usual := knockInterval
	knockInterval = 50 * time.Millisecond
	t.Cleanup(func() { knockInterval = usual })
	api := &revoking{}
	server := httptest.NewServer(api)
	t.Cleanup(server.Close)
	cluster, err := kube.Connect(&rest.Config{Host: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	told := make(chan topology.Event, 16)
	w := &Watcher{Cluster: cluster, Namespaces: []string{"a", "b"}, Sink: func(e topology.Event) { told <- e }, Log: slog.New(slog.DiscardHandler)}
	if err := w.Follow(t.Context()); err != nil {
		t.Fatal(err)
	}
	for len(told) > 0 {
		<-told
	}
	next := func() topology.Event {
		select {
		case e := <-told:
			return e
		case <-time.After(time.Minute):
			return nil
		}
	}

	api.refused.Store(true)
	want := topology.Left{Gone: topology.Several{topology.PodGone{UID: "b"}}, Sight: topology.Sight{Namespaces: []string{"a"}}}
	if e := next(); !reflect.DeepEqual(e, want) {
		t.Fatalf("once it was refused, it told of %+v", e)
	}
	if n := w.LeftOut(); n != 1 {
		t.Errorf("it counts %d as left out", n)
	}
	if granted := w.Granted(t.Context()); !slices.Equal(granted, want.Sight.Namespaces) {
		t.Errorf("a new replica would need its permissions in %v", granted)
	}
	if err := w.ReadRecords(t.Context()); err != nil {
		t.Error(err)
	}
	api.refused.Store(false)
	if e, _ := next().(topology.Entered); e.Namespace != "b" || len(e.Found) != 1 || !slices.Equal(e.Sight.Namespaces, w.Namespaces) || w.LeftOut() != 0 {
		t.Errorf("once it was let in again, it told of %+v", e)
	}
}
