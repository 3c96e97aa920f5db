package simulation

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/depend"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube/translate"
)

// server is what an app may need. Suture sees nothing of a need but what the app's manifest says.
type server interface{ serves() bool }

// outside is a database outside the cluster.
type outside struct {
	down bool
	ip   string
	// hangs leaves every probe without an answer.
	hangs bool
}

const outsideAddress = "pg.example.test:5432"

func (o *outside) serves() bool { return !o.down }

func (a *app) serves() bool { return !a.misrouted && slices.ContainsFunc(a.pods, (*pod).serves) }

func (a *app) lacking() bool {
	return slices.ContainsFunc(a.needs, func(s server) bool { return !s.serves() })
}

// database deploys an app of one replica behind a Service.
func (w *world) database(name string) *app {
	db := w.deploy("shop", name, 1)
	db.exposed = true
	return db
}

// clients deploys apps of one replica that need a server, and lets them run until they are steady.
func (w *world) clients(n int, of server, adjust ...func(*app)) []*app {
	w.pass(5 * time.Second)
	var clients []*app
	for range n {
		a := w.deploy("shop", fmt.Sprint("client", len(w.apps)), 1)
		a.needs = []server{of}
		for _, change := range adjust {
			change(a)
		}
		clients = append(clients, a)
	}
	w.pass(70 * time.Second)
	return clients
}

func declaring(entries string) func(*app) {
	return func(a *app) { a.manifest.Annotations = map[string]string{v1alpha1.DependsOnAnnotation: entries} }
}

func withEnv(name, value string) func(*app) {
	return func(a *app) {
		a.manifest.Spec.Template.Spec.Containers[0].Env = []corev1.EnvVar{{Name: name, Value: value}}
	}
}

func withEnvFrom(configMap string) func(*app) {
	source := corev1.EnvFromSource{ConfigMapRef: &corev1.ConfigMapEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: configMap}}}
	return func(a *app) { a.manifest.Spec.Template.Spec.Containers[0].EnvFrom = []corev1.EnvFromSource{source} }
}

// route does what the EndpointSlice controller would, and says whether the slice has changed.
func (a *app) route() (changed bool) {
	behind := a.pods
	if a.misrouted {
		behind = nil
	}
	same := func(p *pod, e discoveryv1.Endpoint) bool {
		return p.UID == e.TargetRef.UID && p.available() == *e.Conditions.Ready
	}
	if !a.exposed || (a.slice.Generation > 0 && a.misrouted == a.sentAstray && slices.EqualFunc(behind, a.slice.Endpoints, same)) {
		return false
	}
	a.sentAstray, a.slice = a.misrouted, discoveryv1.EndpointSlice{ObjectMeta: metav1.ObjectMeta{
		Namespace: a.Namespace, Name: a.Name, Labels: map[string]string{discoveryv1.LabelServiceName: a.Name},
		Generation: a.slice.Generation + 1, ManagedFields: []metav1.ManagedFieldsEntry{{Time: new(a.stamp())}},
	}}
	for _, p := range behind {
		a.slice.Endpoints = append(a.slice.Endpoints, discoveryv1.Endpoint{
			Addresses: []string{p.Name}, Conditions: discoveryv1.EndpointConditions{Ready: new(p.available())}, TargetRef: &corev1.ObjectReference{UID: p.UID},
		})
	}
	return true
}

func (a *app) serviceEvents() topology.Several {
	if a.slice.Generation == 0 {
		return nil
	}
	service := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: a.Namespace, Name: a.Name}, Spec: corev1.ServiceSpec{Selector: a.manifest.Spec.Template.Labels}}
	if a.misrouted {
		service.Spec.Selector = map[string]string{"ap": a.Name}
	}
	return topology.Several{translate.Service(service), translate.Slice(&a.slice)}
}

// answer reads and probes what the last evaluation asked about.
func (w *world) answer() {
	for _, subject := range w.suture.view.TakeConfigMaps() {
		read := topology.ConfigMapRead{ConfigMap: subject, Result: topology.Missing}
		if data, exists := w.configMaps[subject.Name]; exists {
			read.Result, read.Hosts = topology.Found, depend.ScanConfigMap(subject.Namespace, data)
		}
		w.send(read)
		w.due = time.Time{}
	}
	for _, address := range w.suture.view.Addresses() {
		if w.outside.hangs {
			continue
		}
		probed := topology.AddressProbed{Address: address, Up: w.outside.serves(), Words: "connection refused", Resolved: w.outside.ip}
		if w.send(probed); w.suture.probed != probed || w.since(w.suture.probedAt) > time.Second {
			w.due = time.Time{}
		}
		w.suture.probed, w.suture.probedAt = probed, w.now()
	}
}

// outages gives the records of shared outages.
func (w *world) outages() (records []model.Record) {
	for _, subject := range w.recorded() {
		if subject.Kind == model.KindOutage {
			records = append(records, w.recordOf(subject))
		}
	}
	return records
}

// evicted counts the evictions of some apps.
func (w *world) evicted(apps ...*app) (n int) {
	for _, a := range apps {
		n += len(w.evictions[a.Subject])
	}
	return n
}

// untilServing lets time go by until every pod of some apps serves.
func (w *world) untilServing(apps ...*app) time.Duration {
	w.t.Helper()
	return w.passUntil("every pod to serve", func() bool {
		return !slices.ContainsFunc(apps, func(a *app) bool {
			return len(a.pods) < a.replicas || slices.ContainsFunc(a.pods, func(p *pod) bool { return !p.serves() })
		})
	})
}

func (w *world) expectCause(a *app, cause v1alpha1.Cause, culprit string) {
	w.t.Helper()
	if status := w.record(a).Status; status.Cause != cause || (culprit != "" && status.Culprit.Name != culprit) {
		w.t.Fatalf("the cause of %s is %s (%s), and should be %s (%s)", a, status.Cause, status.Culprit.Name, cause, culprit)
	}
}

func (w *world) expectEvicted(apps []*app, least, most int) {
	w.t.Helper()
	if n := w.evicted(apps...); n < least || n > most {
		w.t.Fatalf("there were %d evictions, and should be from %d to %d", n, least, most)
	}
}

// expectHealed lets the apps turn steady, and checks that none of their attempts counted toward a latch.
func (w *world) expectHealed(apps ...*app) {
	w.t.Helper()
	w.pass(90 * time.Second)
	for _, a := range apps {
		w.expect(a, v1alpha1.Healthy, model.ReasonHealthy, w.evicted(a))
		w.expectOutcomes(a, model.Failed, 0)
	}
	for _, r := range w.outages() {
		if r.Status.Phase != v1alpha1.Healthy {
			w.t.Errorf("%s is still %s", r.Subject, r.Status.Phase)
		}
	}
}

// cohortWaves gives the sizes of the waves in which some apps' pods were evicted.
func (w *world) cohortWaves(apps []*app) []int {
	var times []time.Time
	for _, a := range apps {
		times = append(times, w.evictions[a.Subject]...)
	}
	slices.SortFunc(times, time.Time.Compare)
	return wavesOf(times)
}
