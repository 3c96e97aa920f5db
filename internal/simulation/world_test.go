package simulation

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"sigs.k8s.io/yaml"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube/translate"
)

// world is a cluster, Suture, and the witness of what Suture does.
type world struct {
	t *testing.T
	*clock
	// A history has lasted so long, once it is over.
	began  time.Time
	lasted time.Duration

	apps       []*app
	nodes      []*node
	pods       map[string]*pod // by UID
	built      int
	records    map[model.Subject]*filed
	directives map[string]model.Directive
	configMaps map[string]map[string]string
	outside    *outside
	version    int

	// etcdStopped leaves every write without an answer, and admissionHangs every rehearsal, once it has hung for a time.
	etcdStopped, admissionHangs bool
	hangsFor                    time.Duration
	// strained is how many dry runs Suture has yet to make, since etcd stopped.
	strained int

	sight topology.Sight
	// suture is the leader. It is nil while there is none.
	suture    *replica
	restartAt time.Time
	// interval is the leader's --interval, and due when it next evaluates. News makes that zero.
	interval time.Duration
	due      time.Time
	// mishap is asked at each write, and says what goes wrong with it. Acting is true if it is to a user's object.
	acting   bool
	mishap   func() mishap
	downtime func() time.Duration
	// backend is nil unless Suture is to trace, from its next start.
	backend *tracetest.InMemoryExporter
	// script, if it is set, has the first word in each second.
	script func()

	watch
	ring
	remediator
	dormitory
	witness
	story []string
}

func newWorld(t *testing.T) *world {
	return &world{
		t: t, clock: &clock{}, began: time.Now(), interval: policy.Interval,
		pods: map[string]*pod{}, records: map[model.Subject]*filed{}, directives: map[string]model.Directive{},
		configMaps: map[string]map[string]string{}, outside: &outside{},
		mishap: func() mishap { return goesWell }, downtime: func() time.Duration { return time.Second },
		witness: newWitness(), remediator: newRemediator(),
	}
}

// simulate runs a story in virtual time, which begins at midnight UTC on Saturday 1 January 2000.
func simulate(t *testing.T, story func(*world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		w.onBreach = func(b breach) { t.Fatal(b) }
		t.Cleanup(func() {
			if t.Failed() {
				t.Log("\n" + strings.Join(w.story, "\n"))
			}
		})
		w.policy(healWorkloads)
		story(w)
	})
}

func (w *world) note(format string, args ...any) {
	w.story = append(w.story, fmt.Sprintf("%8s ", w.since(w.began))+fmt.Sprintf(format, args...))
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) nextVersion() string {
	w.version++
	return strconv.Itoa(w.version)
}

func (w *world) policy(spec string) {
	w.t.Helper()
	p := &v1alpha1.ClusterHealingPolicy{}
	w.must(yaml.UnmarshalStrict([]byte(spec), &p.Spec))
	p.Name = v1alpha1.ClusterPolicyName
	w.rules = p.Spec
	w.direct("policy", translate.ClusterPolicy(p))
}

func (w *world) direct(key string, d model.Directive) {
	d.Version, d.Generation = w.nextVersion(), int64(w.version)
	w.storeDirective(key, d)
}

func (w *world) storeDirective(key string, d model.Directive) {
	w.directives[key] = d
	w.stream(ofRules, key, func() topology.Event { return topology.DirectiveSeen{Directive: d} })
}

// pass lets time go by, a second at a time.
func (w *world) pass(d time.Duration) {
	for end := w.now().Add(d); w.breach == nil && w.now().Before(end); time.Sleep(time.Second) {
		w.tick()
	}
}

// linger lets time go by in the middle of a call.
func (w *world) linger(d time.Duration) {
	for end := w.now().Add(d); w.breach == nil && w.now().Before(end); w.tick() {
		time.Sleep(time.Second)
	}
}

// tick is all that happens in one second.
func (w *world) tick() {
	if w.script != nil {
		w.script()
	}
	now := w.now()
	if !w.etcdStopped {
		for _, n := range w.nodes {
			w.tend(n, now)
		}
		for _, a := range w.apps {
			w.control(a, now)
		}
	}
	away := w.outside.down || slices.ContainsFunc(w.apps, func(a *app) bool { return a.exposed && (a.misrouted || a.readyPods() == 0) })
	if away || w.returnUntold {
		w.returned, w.returnUntold = now, w.flows[ofServices] == stale
	}
	if w.suture == nil || w.etcdStopped || w.paused() || w.flows != [len(w.flows)]flow{} {
		w.lastHindered = model.Later(w.lastHindered, now)
	}
	if w.suture == nil && !w.etcdStopped && !now.Before(w.restartAt) {
		w.startSuture()
	}
	if w.suture != nil {
		w.sense(now)
		w.suture.work()
	}
}

// sense gives the leader what it finds out for itself, beside the watch.
func (w *world) sense(now time.Time) {
	w.checkKubelets(now)
	w.strain()
	w.answer()
	w.answerHandOffs()
	w.answerInquiries()
	w.testify()
}

// strain tells the leader of etcd, as a call that hangs does, and of its return, as dry runs do.
func (w *world) strain() {
	if w.etcdStopped {
		w.strained = policy.DryRunsToRecover
		w.send(topology.APIStrained{Words: "its calls hang"})
	} else if w.strained > 0 {
		w.strained--
		w.send(topology.DryRunPassed{})
	}
}

// stopEtcd stills the control plane for a while, and lets Suture find that it is back.
func (w *world) stopEtcd(d time.Duration) {
	w.etcdStopped = true
	w.pass(d)
	w.etcdStopped = false
	w.pass(policy.DryRunsToRecover * time.Second)
}

// slowEtcd lets time go by in which writes land, and Suture is read-only.
func (w *world) slowEtcd(d time.Duration) {
	for end := w.now().Add(d); w.now().Before(end); w.pass(5 * time.Second) {
		w.send(topology.EtcdMeasured{P99: model.Known(2, time.Now(), "etcd")})
	}
}
