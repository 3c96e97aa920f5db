package notify

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/tell/notify/notifytest"
)

const (
	hush       = "hunter2"
	routingKey = hush + "0123456789012345678901234"
	slackPath  = "/services/T0/B0/" + hush
)

// world is the cluster and the network around a Notifier, in memory and in virtual time.
type world struct {
	t      *testing.T
	depose func()
	log    bytes.Buffer

	mu           sync.Mutex
	destinations map[model.Subject]*model.Destination
	troubles     model.Troubles
	secrets      map[string]string
	secretsAt    int
	servers      map[string]*notifytest.Server
	writes       int
	writesFail   bool
	counts       map[model.Delivery]int
}

func inWorld(t *testing.T, test func(*world)) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{
			t: t, destinations: map[model.Subject]*model.Destination{}, secrets: map[string]string{}, servers: map[string]*notifytest.Server{},
			troubles: model.Troubles{Records: map[model.Subject]*model.Record{}, AllowedHosts: []string{"127.0.0.1"}}, counts: map[model.Delivery]int{},
		}
		w.lead()
		defer func() {
			if w.depose(); strings.Contains(w.log.String(), hush) {
				t.Errorf("the log has a secret:\n%s", &w.log)
			}
		}()
		test(w)
	})
}

func (w *world) lead() {
	term, end := context.WithCancel(w.t.Context())
	var serving sync.WaitGroup
	serving.Go(func() {
		(&Notifier{View: w, Store: w, Secrets: w, Meter: w, Transport: w, Log: slog.New(slog.NewTextHandler(&w.log, nil))}).Serve(term)
	})
	w.depose = func() { end(); serving.Wait() }
}

func (w *world) change(f func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	f()
}

func (w *world) pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (w *world) serve(server *notifytest.Server) (url string) {
	w.change(func() {
		host := "127.0.0.1:" + strconv.Itoa(len(w.servers)+1)
		w.servers[host], url = server, "http://"+host
	})
	return url
}

func (w *world) secret(key, value string) v1alpha1.SecretKey {
	w.change(func() { w.secrets[key], w.secretsAt = value, w.secretsAt+1 })
	return v1alpha1.SecretKey{Name: "keys", Key: key}
}

func (w *world) add(name string, spec v1alpha1.DestinationSpec) {
	d := &model.Destination{Ref: model.Ref{Subject: model.Subject{Namespace: "shop", Name: name}}, Generation: 1, Spec: spec}
	w.change(func() { w.destinations[d.Subject] = d })
}

func (w *world) hook(name string) *notifytest.Server {
	server := notifytest.Plain()
	w.add(name, v1alpha1.DestinationSpec{Webhook: &v1alpha1.Webhook{URLFrom: new(w.secret(name, w.serve(server)+"/"+hush+"\n"))}})
	return server
}

func (w *world) latch(names ...string) {
	for _, name := range names {
		r := &model.Record{Subject: model.Subject{Kind: model.KindDeployment, Namespace: "shop", Name: name}}
		r.Status = v1alpha1.HealthStatus{Reason: string(model.ReasonLatched), Message: "Mend it.", Conditions: []metav1.Condition{
			{Type: v1alpha1.ConditionReady, Status: metav1.ConditionFalse, LastTransitionTime: metav1.Now()},
			{Type: v1alpha1.ConditionStalled, Status: metav1.ConditionTrue},
		}}
		w.change(func() { w.troubles.Records[r.Subject] = r })
	}
}

func (w *world) heal() { w.change(func() { clear(w.troubles.Records) }) }

func (w *world) is(name string, reason model.Reason, words string) {
	w.t.Helper()
	c := w.Destination(model.Subject{Namespace: "shop", Name: name}).Status.Conditions[0]
	if c.Reason != string(reason) || !strings.Contains(c.Message, words) || strings.Contains(c.Message, hush) {
		w.t.Errorf("%s is %s (%s), not %s (%s)", name, c.Reason, c.Message, reason, words)
	}
}

func (w *world) saw(server *notifytest.Server, taken, turnedAway int) {
	w.t.Helper()
	if len(server.Taken()) != taken || server.TurnedAway() != turnedAway {
		w.t.Fatalf("it took %d calls and turned away %d, not %d and %d", len(server.Taken()), server.TurnedAway(), taken, turnedAway)
	}
}

func decoded[T any](t *testing.T, call notifytest.Call) (body T) {
	t.Helper()
	if err := json.Unmarshal([]byte(call.Body), &body); err != nil {
		t.Fatal(err)
	}
	return body
}

func (w *world) Destinations() (all []*model.Destination) {
	w.change(func() { all = slices.Collect(maps.Values(w.destinations)) })
	return all
}

func (w *world) Destination(name model.Subject) (d *model.Destination) {
	w.change(func() { d = w.destinations[name] })
	return d
}

func (w *world) Troubles() (t *model.Troubles) {
	w.change(func() {
		t = new(w.troubles)
		t.Records = maps.Clone(t.Records)
	})
	return t
}

func (w *world) WriteDestination(_ context.Context, d *model.Destination, status v1alpha1.DestinationStatus) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case w.writesFail:
		return errors.New("etcd is away")
	case w.destinations[d.Subject] != d:
		return model.ErrStale
	}
	text, err := json.Marshal(status)
	stored := *d
	stored.Status = v1alpha1.DestinationStatus{}
	w.destinations[d.Subject], w.writes = &stored, w.writes+1
	return cmp.Or(err, json.Unmarshal(text, &stored.Status))
}

func (w *world) Read(_ context.Context, _ string, key v1alpha1.SecretKey) (value, version string, _ error) {
	w.change(func() { value, version = w.secrets[key.Key], strconv.Itoa(w.secretsAt) })
	return value, version, nil
}

func (w *world) Escalated(_ model.Service, d model.Delivery) { w.change(func() { w.counts[d]++ }) }

func (w *world) Undelivered(int) {}

func (w *world) RoundTrip(r *http.Request) (*http.Response, error) {
	var server *notifytest.Server
	if w.change(func() { server = w.servers[r.URL.Host] }); server == nil {
		return nil, syscall.ECONNREFUSED
	}
	reply := httptest.NewRecorder()
	if server.ServeHTTP(reply, r); r.Context().Err() != nil {
		return nil, r.Context().Err()
	}
	return reply.Result(), nil
}
