package admission_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/internal/pulse/admission"
)

var configurations = registrationv1.Resource("validatingwebhookconfigurations")

// registry is an API server that has the webhooks' configuration, or lacks it.
type registry struct {
	client.WithWatch
	mu      sync.Mutex
	stored  *registrationv1.ValidatingWebhookConfiguration
	watcher *watch.RaceFreeFakeWatcher
	bundle  string
	writes  int
	// failures are the answers to the next writes.
	failures []error
}

func (g *registry) Get(_ context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.stored == nil {
		return apierrors.NewNotFound(configurations, key.Name)
	}
	g.stored.DeepCopyInto(into.(*registrationv1.ValidatingWebhookConfiguration))
	return nil
}

func (g *registry) Update(_ context.Context, object client.Object, _ ...client.UpdateOption) (err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.failures) > 0 {
		err, g.failures = g.failures[0], g.failures[1:]
		return err
	}
	g.writes++
	g.store(object.(*registrationv1.ValidatingWebhookConfiguration))
	return nil
}

func (g *registry) Watch(context.Context, client.ObjectList, ...client.ListOption) (watch.Interface, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.watcher = watch.NewRaceFreeFake()
	return g.watcher, nil
}

func (g *registry) store(c *registrationv1.ValidatingWebhookConfiguration) {
	if g.stored = c; g.watcher != nil {
		g.watcher.Modify(c)
	}
}

func (g *registry) apply() {
	g.store(&registrationv1.ValidatingWebhookConfiguration{Webhooks: []registrationv1.ValidatingWebhook{
		{ClientConfig: registrationv1.WebhookClientConfig{URL: new("https://127.0.0.1:1/window")}},
		{ClientConfig: registrationv1.WebhookClientConfig{Service: &registrationv1.ServiceReference{Name: "suture"}}},
	}})
}

func (g *registry) String() string {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.stored == nil {
		return "none"
	}
	byURL, byService := g.stored.Webhooks[0].ClientConfig, g.stored.Webhooks[1].ClientConfig
	return fmt.Sprintf("%s %s, %v %s, write %d", *byURL.URL, byURL.CABundle, byService.URL, byService.CABundle, g.writes)
}

func (g *registry) registrar() *admission.Registrar {
	return &admission.Registrar{Client: g, Address: "[::1]:9443", Log: slog.New(slog.DiscardHandler), Bundle: func() []byte {
		g.mu.Lock()
		defer g.mu.Unlock()
		return []byte(g.bundle)
	}}
}

func TestTheLeaderKeepsTheWebhooksPointedAtItself(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := &registry{bundle: "one"}
		registrar := g.registrar()
		go registrar.Keep(t.Context())
		conflict := apierrors.NewConflict(configurations, admission.ConfigurationName, errors.New("changed"))
		const here = "https://[::1]:9443/window "
		for _, step := range []struct {
			what   string
			happen func()
			within time.Duration
			want   string
		}{
			{"nothing is applied", func() {}, 0, "none"},
			{"it is applied", g.apply, 0, here + "one, <nil> one, write 1"},
			{"all is quiet", func() {}, time.Hour, here + "one, <nil> one, write 1"},
			{"the authority changes", func() { g.bundle = "two" }, time.Second, here + "two, <nil> two, write 2"},
			{"a write conflicts", func() { g.failures = []error{conflict}; g.apply() }, 50 * time.Millisecond, here + "two, <nil> two, write 3"},
			{"a write fails", func() { g.failures = []error{errors.New("timeout")}; g.apply() }, time.Second, here + "two, <nil> two, write 4"},
			{"the watch ends", func() { g.watcher.Stop(); g.apply() }, time.Second, here + "two, <nil> two, write 5"},
			{"the watch falls silent", func() { g.watcher = nil; g.apply() }, 2 * time.Minute, here + "two, <nil> two, write 6"},
			{"it is deleted", func() { g.store(nil) }, time.Second, "none"},
		} {
			g.mu.Lock()
			step.happen()
			g.mu.Unlock()
			time.Sleep(step.within)
			synctest.Wait()
			if got := g.String(); got != step.want || registrar.Registered() != (got != "none") {
				t.Fatalf("once %s: %s, and Registered is %t", step.what, got, registrar.Registered())
			}
		}
	})
}

func TestPointNeedsNoConfigurationButAnAuthority(t *testing.T) {
	g := &registry{}
	if err := g.registrar().Point(t.Context()); err != nil {
		t.Errorf("with no configuration: %v", err)
	}
	g.apply()
	if err := g.registrar().Point(t.Context()); err == nil || g.writes > 0 {
		t.Errorf("with no authority: %v, and %s", err, g)
	}
}

// barred refuses every call, and counts the reads.
type barred struct {
	client.WithWatch
	reads atomic.Int32
}

var errBarred = apierrors.NewForbidden(configurations, admission.ConfigurationName, errors.New("no role"))

func (b *barred) Get(context.Context, client.ObjectKey, client.Object, ...client.GetOption) error {
	b.reads.Add(1)
	return errBarred
}

func (*barred) Watch(context.Context, client.ObjectList, ...client.ListOption) (watch.Interface, error) {
	return nil, errBarred
}

func TestAnInstallWithoutTheWebhooksRoleIsToldOnceAndSeldomAsks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		server := &barred{}
		registrar := &admission.Registrar{Client: server, Bundle: func() []byte { return nil }, Log: slog.New(slog.NewTextHandler(&log, nil))}
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Minute)
		defer cancel()
		registrar.Keep(ctx)
		if reads := server.reads.Load(); reads > 20 || registrar.Registered() || strings.Count(log.String(), "suture-webhooks") != 1 {
			t.Errorf("after %d reads, it has logged:\n%s", reads, &log)
		}
	})
}
