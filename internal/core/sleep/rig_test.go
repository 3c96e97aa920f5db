package sleep_test

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/decide"
	"suture.dev/suture/internal/core/field"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/saved"
	"suture.dev/suture/internal/core/sleep"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/kube/translate"
)

const namespace = "dev"

var queues = kube.Resource{GroupVersionKind: schema.GroupVersionKind{Group: "example.test", Version: "v1", Kind: "Queue"}, Plural: "queues", Namespaced: true}

// rig is one namespace in virtual time, with the real graph, proposer and gates. It begins at noon on a Monday.
type rig struct {
	testing.TB
	now      time.Time
	versions int
	objects  map[string]*unstructured.Unstructured
	infos    map[string]*kubegreen.SleepInfo
	record   *v1alpha1.SleepRecord
	secrets  map[string]model.Legacy
	// standing are told to each new graph.
	standing []topology.Event
	graph    *topology.Graph
	// late are watch events that have not yet arrived, if lags is set.
	late []topology.Event
	lags bool

	// unfit is what the namespace's account lacks.
	unfit string
	// refuses says why a write to an object fails, and dies whether the leader does before its next write.
	refuses func(model.Move) string
	dies    func() bool
	writes  []string
	news    []string
	plan    model.Plan
}

func newRig(t testing.TB) *rig {
	b := &rig{
		TB: t, now: time.Date(2030, 1, 7, 12, 0, 0, 0, time.UTC), objects: map[string]*unstructured.Unstructured{}, infos: map[string]*kubegreen.SleepInfo{},
		secrets: map[string]model.Legacy{}, refuses: func(model.Move) string { return "" }, dies: func() bool { return false },
	}
	b.restart()
	return b
}

func (b *rig) must(err error) {
	if b.Helper(); err != nil {
		b.Fatal(err)
	}
}

func (b *rig) stamp(o metav1.Object) {
	b.versions++
	o.SetNamespace(namespace)
	if o.SetResourceVersion(strconv.Itoa(b.versions)); o.GetUID() == "" {
		o.SetUID(types.UID(o.GetResourceVersion()))
		o.SetCreationTimestamp(model.Second(b.now))
	}
}

func (b *rig) watch(e topology.Event) {
	if b.late = append(b.late, e); !b.lags {
		b.catchUp()
	}
}

func (b *rig) catchUp() {
	for _, e := range b.late {
		b.graph.Apply(e, b.now)
	}
	b.late = nil
}

func (b *rig) stand(events ...topology.Event) {
	b.standing = append(b.standing, events...)
	b.watch(topology.Several(events))
}

// restart is a new leader, which remembers nothing.
func (b *rig) restart() {
	b.graph, b.late = topology.New(), slices.Clone(b.standing)
	for _, o := range b.objects {
		b.late = append(b.late, b.seen(o))
	}
	for _, o := range b.infos {
		b.late = append(b.late, topology.SleepInfoSeen{SleepInfo: translate.SleepInfo(o)})
	}
	if b.record != nil {
		b.late = append(b.late, topology.SleepRecordSeen{Record: translate.SleepRecord(b.record)})
	}
	b.late = append(b.late, topology.Synced{})
	b.catchUp()
}

func (b *rig) seen(o *unstructured.Unstructured) topology.Event {
	switch o.GetKind() {
	case "Deployment":
		var d appsv1.Deployment
		b.must(runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, &d))
		return topology.Several{translate.Sleeper(&d), topology.WorkloadSeen{Workload: translate.Deployment(&d), Template: translate.Template(&d)}}
	case "CronJob":
		var c batchv1.CronJob
		b.must(runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, &c))
		return translate.Sleeper(&c)
	}
	return topology.Several{}
}

// put makes an object anew, from the YAML of its fields.
func (b *rig) put(r kube.Resource, name, fields string) {
	o := &unstructured.Unstructured{}
	text, err := yaml.YAMLToJSON(fmt.Appendf(nil, "{apiVersion: %s, kind: %s, %s}", r.GroupVersion(), r.Kind, fields))
	b.must(err)
	b.must(o.UnmarshalJSON(text))
	o.SetName(name)
	b.store(o)
}

func (b *rig) deploy(name string, replicas int) {
	b.put(kube.Deployments, name, fmt.Sprintf("spec: {replicas: %d}", replicas))
}

func (b *rig) store(o *unstructured.Unstructured) {
	if b.stamp(o); len(o.GetAnnotations()) == 0 {
		o.SetAnnotations(nil)
	}
	b.objects[o.GetName()] = o
	b.watch(b.seen(o))
}

// set is a person's change of one field.
func (b *rig) set(name, path, value string) {
	o := b.objects[name].DeepCopy()
	if b.must(field.Set(o.Object, path, value)); path == "/spec/replicas" && value != b.get(name, path) {
		o.SetManagedFields(nil)
	}
	b.store(o)
}

func (b *rig) get(name, path string) string { return field.Get(b.objects[name].Object, path) }

const nights = `weekdays: "*", sleepAt: "20:00", wakeUpAt: "08:00"`

// schedule makes a SleepInfo, or replaces its spec.
func (b *rig) schedule(name, spec string) {
	o := &kubegreen.SleepInfo{ObjectMeta: metav1.ObjectMeta{Name: name}}
	if old := b.infos[name]; old != nil {
		o = old.DeepCopy()
	}
	o.Spec, o.Generation = kubegreen.SleepInfoSpec{}, o.Generation+1
	b.must(yaml.UnmarshalStrict([]byte("{"+spec+"}"), &o.Spec))
	b.storeInfo(o)
}

func (b *rig) annotate(name, key, value string) {
	o := b.infos[name].DeepCopy()
	metav1.SetMetaDataAnnotation(&o.ObjectMeta, key, value)
	b.storeInfo(o)
}

func (b *rig) storeInfo(o *kubegreen.SleepInfo) {
	b.stamp(o)
	b.infos[o.Name] = o
	b.graph.Apply(topology.SleepInfoSeen{SleepInfo: translate.SleepInfo(o)}, b.now)
}

func (b *rig) unschedule(name string) {
	b.graph.Apply(topology.SleepInfoGone{SleepInfo: translate.SleepInfo(b.infos[name]).Ref}, b.now)
	delete(b.infos, name)
}

// skipTo moves the clock on to a time of day, with no evaluation on the way.
func (b *rig) skipTo(clock string) {
	for b.now = b.now.Truncate(time.Minute).Add(time.Minute); b.now.Format("15:04") != clock; {
		b.now = b.now.Add(time.Minute)
	}
}

func (b *rig) at(clock string) { b.skipTo(clock); b.settle() }

func (b *rig) after(d time.Duration) { b.now = b.now.Add(d); b.settle() }

// settle evaluates until nothing is written.
func (b *rig) settle() {
	b.Helper()
	for round, quiet := 0, 0; quiet < 3; round++ {
		before := len(b.writes)
		b.evaluate()
		b.catchUp()
		if quiet++; len(b.writes) > before {
			quiet = 0
		}
		if round > 400 {
			b.Fatalf("it does not go quiet: %v", b.writes[len(b.writes)-6:])
		}
	}
}

func (b *rig) evaluate() {
	b.now = b.now.Add(10 * time.Millisecond)
	b.plan = decide.Decide(b.graph.Snapshot(b.now))
	for _, d := range b.plan.Sleep {
		if !b.carryOut(d) {
			b.restart()
			return
		}
	}
	for _, q := range b.plan.Inquiries {
		b.graph.Apply(topology.InquiryAnswered{For: q.For, Topic: q.Topic, Answer: b.answer(q)}, b.now)
	}
}

func (b *rig) carryOut(d model.SleepDecision) (alive bool) {
	for _, m := range d.Moves {
		if b.dies() {
			return false
		}
		b.writes = append(b.writes, string(m.Way)+" "+m.Target.Name)
		b.graph.Apply(topology.SleepTried{Target: m.Target.Subject, Try: b.amend(m)}, b.now)
	}
	if b.dies() {
		return false
	}
	if d.Record != nil || d.RemoveRecord {
		b.storeRecord(d)
	}
	for _, s := range d.Standings {
		if !s.Changed {
			continue
		}
		o := b.infos[s.SleepInfo.Name].DeepCopy()
		if !s.Status.LastScheduleTime.Equal(&o.Status.LastScheduleTime) {
			o.ManagedFields = []metav1.ManagedFieldsEntry{{Manager: kube.FieldManager, FieldsV1: metav1.NewFieldsV1(`{"f:status":{"f:lastScheduleTime":{}}}`)}}
		}
		o.Status, b.writes = s.Status, append(b.writes, "status")
		b.storeInfo(o)
		b.tell(s.News)
	}
	return true
}

func (b *rig) tell(news []model.SleepNews) {
	for _, one := range news {
		b.news = append(b.news, string(one.Reason))
	}
}

func (b *rig) storeRecord(d model.SleepDecision) {
	b.writes = append(b.writes, "record")
	if d.RemoveRecord {
		b.record = nil
		b.graph.Apply(topology.SleepRecordGone{Record: d.Dormitory.Record.Ref}, b.now)
		return
	}
	b.record = &v1alpha1.SleepRecord{ObjectMeta: metav1.ObjectMeta{Name: v1alpha1.SleepRecordName, UID: types.UID(d.Dormitory.Record.UID)}, Spec: *d.Record}
	b.stamp(b.record)
	b.graph.Apply(topology.SleepRecordSeen{Record: translate.SleepRecord(b.record)}, b.now)
	b.tell(d.News)
}

// amend is guarded as the real write is.
func (b *rig) amend(m model.Move) model.Try {
	try, o, changes := model.Try{Way: m.Way, Of: m.Of}, b.objects[m.Target.Name], slices.Clone(m.Edit.Changes)
	if m.Edit.Save != nil {
		state := *m.Edit.Save
		if len(changes) > 0 {
			state.Changes = changes
		}
		keep, err := saved.Keep(state)
		b.must(err)
		changes = append(changes, keep)
	}
	switch why := b.refuses(m); {
	case why != "":
		try.Failure = model.Verdict{Reason: model.ReasonRefused, Message: why}
	case o == nil || string(o.GetUID()) != m.Target.UID || !field.Due(o.Object, changes...):
		try.Failure = model.Verdict{Reason: model.ReasonNotDone, Message: "it changed"}
	default:
		after, err := field.Apply(o.Object, changes)
		b.must(err)
		o = &unstructured.Unstructured{Object: after}
		if slices.ContainsFunc(changes, func(c v1alpha1.Change) bool { return c.Path == "/spec/replicas" || c.Path == "/spec/suspend" }) {
			o.SetManagedFields([]metav1.ManagedFieldsEntry{{Manager: kube.SleepManager, FieldsV1: metav1.NewFieldsV1(`{"f:spec":{"f:replicas":{}}}`)}})
		}
		b.store(o)
		try.Version = b.objects[m.Target.Name].GetResourceVersion()
	}
	return try
}

func (b *rig) answer(q model.Inquiry) *model.Answer {
	a := &model.Answer{Of: q.Of, Asked: b.now, Listings: map[kubegreen.Target]model.Listing{}, Legacies: maps.Clone(b.secrets)}
	for _, p := range q.Sleep.Patches {
		r, served := map[string]kube.Resource{"Deployment": kube.Deployments, "Queue": queues}[p.Target.Kind]
		l := model.Listing{Resource: r.Plural, Listed: b.unfit == "" || !served}
		for _, o := range b.objects {
			if l.Listed && o.GetKind() == r.Kind {
				l.Sleepers = append(l.Sleepers, translate.ListedSleeper(r, o.DeepCopy(), *q.Sleep))
			}
		}
		if !l.Listed {
			l.Unfit = b.unfit
		}
		a.Listings[p.Target] = l
	}
	return a
}

// kubeGreenSlept leaves what kube-green would, just now.
func (b *rig) kubeGreenSlept(name, originals string) {
	b.secrets[name] = sleep.ReadLegacy(namespace, map[string][]byte{
		"operation-type": []byte("SLEEP"), "scheduled-at": []byte(b.now.Format(time.RFC3339)), "original-resource-info": []byte(originals),
	})
	o := b.infos[name].DeepCopy()
	o.Status, o.ManagedFields = kubegreen.SleepInfoStatus{Operation: kubegreen.Sleep, LastScheduleTime: model.Second(b.now)}, nil
	b.storeInfo(o)
}

// expect compares the Deployments' replicas, as "api=0* web=2". A star is a saved state.
func (b *rig) expect(want string) {
	b.Helper()
	var got []string
	for _, name := range slices.Sorted(maps.Keys(b.objects)) {
		if o := b.objects[name]; o.GetKind() == "Deployment" {
			got = append(got, name+"="+b.get(name, "/spec/replicas")+map[bool]string{true: "*"}[o.GetAnnotations()[v1alpha1.SavedAnnotation] != ""])
		}
	}
	if strings.Join(got, " ") != want {
		b.Fatalf("at %s: got %s, want %s\nwrites: %v", b.now.Format("Mon 15:04:05"), strings.Join(got, " "), want, b.writes)
	}
}

// says compares the condition that is true, and its reason, as "Ready Asleep".
func (b *rig) says(name, want string) {
	b.Helper()
	status := b.infos[name].Status
	for _, c := range status.Conditions {
		if meta.IsStatusConditionTrue(status.Conditions, c.Type) && c.Type+" "+c.Reason == want {
			return
		}
	}
	b.Fatalf("at %s: want %s, got %+v", b.now.Format("Mon 15:04:05"), want, status)
}

func (b *rig) count(write string) (n int) {
	for _, w := range b.writes {
		if w == write {
			n++
		}
	}
	return n
}
