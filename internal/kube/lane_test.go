package kube_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/internal/kube"
)

// serve gives a connection to a server that answers each call that it does not keep waiting with an empty object.
func serve(t *testing.T, hangs func(*http.Request) bool) *kube.Cluster {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, _ = io.Copy(io.Discard, r.Body); hangs(r) {
			<-r.Context().Done()
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, "{}")
	}))
	t.Cleanup(server.Close)
	cluster, err := kube.Connect(&rest.Config{Host: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	return cluster
}

func create(ctx context.Context, c *kube.Cluster, namespace string) error {
	return c.Create(ctx, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "p"}})
}

func TestAFloodFillsItsOwnLaneAndNoOther(t *testing.T) {
	arrived := make(chan struct{}, 1000)
	cluster := serve(t, func(r *http.Request) bool {
		flood := strings.Contains(r.URL.Path, "/flood/")
		if flood {
			arrived <- struct{}{}
		}
		return flood
	})
	records, err := cluster.In(kube.RecordLane, nil)
	repairs, other := cluster.In(kube.RepairLane, nil)
	if err := errors.Join(err, other); err != nil {
		t.Fatal(err)
	}
	var flood sync.WaitGroup
	t.Cleanup(flood.Wait)
	for range cap(arrived) {
		flood.Go(func() { _ = create(t.Context(), records, "flood") })
	}
	for range kube.RecordLane.InFlight {
		<-arrived
	}

	// A limiter fails at once a call that it would hold past its deadline, as the flood's would for over ten seconds.
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
	defer cancel()
	for range 20 {
		if err := create(ctx, repairs, "repair"); err != nil {
			t.Fatal(err)
		}
	}
	if len(arrived) > 0 {
		t.Errorf("%d calls were in flight beyond the bound", len(arrived))
	}
}

func TestALaneKeepsToItsPace(t *testing.T) {
	lane, err := serve(t, func(*http.Request) bool { return false }).In(kube.Lane{PerSecond: 0.01, Burst: 2, InFlight: 1}, nil)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
	defer cancel()
	for i, passes := range []bool{true, true, false} {
		if err := create(ctx, lane, "a"); (err == nil) != passes {
			t.Errorf("call %d: %v", i, err)
		}
	}
}

func fromStorage(r *http.Request) bool { return r.URL.Query().Get("resourceVersion") != "0" }

func TestAStalledEtcdIsNoticedAndReadAround(t *testing.T) {
	t.Parallel()
	cluster := serve(t, func(r *http.Request) bool { return fromStorage(r) || strings.HasSuffix(r.URL.Path, "/events") })
	if stalled, err := cluster.Stalled(t.Context(), "shop"); !stalled || err != nil {
		t.Errorf("stalled is %v: %v", stalled, err)
	}
	cached := cluster.Cached()
	if err := errors.Join(
		cached.List(t.Context(), &corev1.PodList{}, &client.ListOptions{Limit: 500, Raw: &metav1.ListOptions{}}),
		cached.List(t.Context(), &corev1.EventList{}),
		cached.Get(t.Context(), client.ObjectKey{Name: "shop"}, &corev1.Namespace{}),
	); err != nil {
		t.Error(err)
	}
}

func TestAServerThatIsSlowAllRoundHasNotStalled(t *testing.T) {
	t.Parallel()
	thawed := make(chan struct{})
	cluster := serve(t, func(r *http.Request) bool {
		if !fromStorage(r) {
			close(thawed)
		}
		<-thawed
		return false
	})
	if stalled, err := cluster.Stalled(t.Context(), "shop"); stalled || err != nil {
		t.Errorf("stalled is %v: %v", stalled, err)
	}
}
