package simulation

import (
	"fmt"
	"slices"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube/translate"
)

// world is a cluster, one replica of Suture, and the witness of what Suture does.
type world struct {
	t     *testing.T
	began time.Time
	apps  []*app
	nodes []*node
	built int
	// etcdStopped leaves every write without an answer.
	etcdStopped bool
	records     map[model.Subject]client.Object
	configMaps  map[string]map[string]string
	outside     *outside
	directives  map[string]model.Directive
	version     int
	// admissionHangs leaves every rehearsal without an answer.
	admissionHangs bool

	sight topology.Sight
	// suture is nil while it is dead.
	suture    *replica
	restartAt time.Time
	// due is when Suture next evaluates. News makes it zero.
	due time.Time
	// crash is asked at each write, and says whether Suture dies just before or just after it.
	crash    func() crashPoint
	downtime func() time.Duration

	// backend is nil unless Suture is to trace, from its next start.
	backend *tracetest.InMemoryExporter

	ring
	remediator
	witness
	story []string
}

// simulate runs a story in virtual time, which begins at midnight UTC on Saturday 1 January 2000.
func simulate(t *testing.T, story func(*world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		w := &world{
			t: t, began: time.Now(), records: map[model.Subject]client.Object{}, directives: map[string]model.Directive{},
			crash: func() crashPoint { return survives }, downtime: func() time.Duration { return time.Second },
			configMaps: map[string]map[string]string{}, outside: &outside{},
			witness: newWitness(), remediator: newRemediator(),
		}
		t.Cleanup(func() {
			for _, line := range w.story {
				if t.Failed() {
					t.Log(line)
				}
			}
		})
		w.policy("workloads: {mode: Enforce, namespaceSelector: {}}")
		story(w)
	})
}

func (w *world) note(format string, args ...any) {
	w.story = append(w.story, fmt.Sprintf("%8s ", time.Since(w.began))+fmt.Sprintf(format, args...))
}

func (w *world) nextVersion() string {
	w.version++
	return strconv.Itoa(w.version)
}

// send is the watch. A dead Suture misses what it brings.
func (w *world) send(events ...topology.Event) {
	for _, e := range events {
		if w.suture != nil {
			w.suture.view.Apply(e)
		}
	}
}

func (w *world) policy(spec string) {
	w.t.Helper()
	p := &v1alpha1.ClusterHealingPolicy{}
	if err := yaml.UnmarshalStrict([]byte(spec), &p.Spec); err != nil {
		w.t.Fatal(err)
	}
	p.Name = v1alpha1.ClusterPolicyName
	w.direct("policy", translate.ClusterPolicy(p))
}

func (w *world) direct(key string, d model.Directive) {
	d.Version, d.Generation = w.nextVersion(), int64(w.version)
	w.directives[key], w.due = d, time.Time{}
	w.send(topology.DirectiveSeen{Directive: d})
}

func (w *world) deploy(namespace, name string, replicas int) *app {
	a := &app{Subject: model.Subject{Kind: model.KindDeployment, Namespace: namespace, Name: name}, replicas: replicas, generation: 1, broken: map[string]bool{}}
	a.manifest.Namespace, a.manifest.Spec.Template.Labels = namespace, map[string]string{"app": name}
	a.manifest.Spec.Template.Spec.Containers = []corev1.Container{{Name: "app"}}
	w.apps = append(w.apps, a)
	return a
}

// pass lets time go by, a second at a time.
func (w *world) pass(d time.Duration) {
	for end := time.Now().Add(d); time.Now().Before(end); time.Sleep(time.Second) {
		for _, n := range w.nodes {
			w.tend(n)
		}
		for _, a := range w.apps {
			w.control(a)
		}
		if w.outside.down || slices.ContainsFunc(w.apps, func(a *app) bool { return a.exposed && a.readyPods() == 0 }) {
			w.returned = time.Now()
		}
		if w.suture == nil && !time.Now().Before(w.restartAt) {
			w.startSuture()
		}
		if w.suture != nil {
			w.answer()
			w.answerHandOffs()
			w.testify()
		}
		if now := time.Now(); w.suture != nil && !now.Before(w.due) {
			w.due = now.Add(policy.Interval)
			if next := w.suture.loop.Evaluate(w.t.Context()); !w.due.IsZero() {
				w.due = model.Sooner(now, w.due, next)
			}
		}
		if w.t.Failed() {
			w.t.FailNow()
		}
	}
}

// control does what an app's controllers and kubelets would do this second.
func (w *world) control(a *app) {
	if w.etcdStopped {
		return
	}
	w.autoscale(a)
	for i, p := range slices.Backward(a.pods) {
		if p.revision() != a.revision() || i >= a.replicas {
			w.remove(p)
		}
	}
	for _, p := range a.pods {
		if w.place(p); p.running() {
			p.step()
			w.warn(p)
		}
	}
	for len(a.pods) < a.replicas && !a.stuck {
		p := a.newPod()
		if a.pods = append(a.pods, p); w.built > 0 {
			p.Spec.NodeName = ""
			w.place(p)
		}
	}
	a.rolledOut = a.rolledOut || a.readyPods() == a.replicas
	if state := fmt.Sprint(a.replicas, a.readyPods(), a.generation, a.rolledOut, a.manifest.Annotations); state != a.sent {
		a.sent = state
		w.send(a.events()...)
	}
	for _, p := range a.pods {
		if p.changed {
			w.send(topology.PodSeen{Pod: translate.Pod(&p.Pod)})
			w.due = time.Time{}
		}
		p.changed = false
	}
	if a.route() {
		w.send(a.serviceEvents()...)
		w.due = time.Time{}
	}
}

func (w *world) place(p *pod) {
	if p.Spec.NodeName == "" {
		w.schedule(p)
	}
}

func (w *world) remove(p *pod) {
	p.app.pods = slices.DeleteFunc(p.app.pods, func(other *pod) bool { return other == p })
	w.send(topology.PodGone{UID: string(p.UID)})
}

func (w *world) node(name string) *node {
	if i := slices.IndexFunc(w.nodes, func(n *node) bool { return n.Name == name }); i >= 0 {
		return w.nodes[i]
	}
	return nil
}

func (w *world) pod(uid string) *pod {
	for _, a := range w.apps {
		for _, p := range a.pods {
			if string(p.UID) == uid {
				return p
			}
		}
	}
	return nil
}

// record gives an app's record as it is stored. Of an app that has none, it is empty.
func (w *world) record(a *app) model.Record { return w.recordOf(a.Subject) }

func (w *world) recordOf(subject model.Subject) model.Record {
	if h := w.records[subject]; h != nil {
		r, _ := translate.Record(h)
		return r
	}
	return model.Record{}
}
