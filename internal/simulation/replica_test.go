package simulation

import (
	"context"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/act/record"
	"suture.dev/suture/internal/act/repair"
	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/evaluate"
	"suture.dev/suture/internal/kube/translate"
	"suture.dev/suture/internal/pulse/window"
	"suture.dev/suture/internal/tell/trace"
)

type crashPoint int

const (
	survives crashPoint = iota
	diesBefore
	diesAfter
	// losesReply is no crash: the write lands, and Suture sees an error.
	losesReply
)

var (
	errDead    = errors.New("this replica is dead")
	errNoReply = errors.New("the reply was lost")
)

// replica is one life of Suture: the real loop and the real Repairer, with the world as their API server and Authority.
type replica struct {
	*world
	view *evaluate.View
	loop *evaluate.Loop
	told []model.Reason
	// traces is nil but in stories about them.
	traces *trace.Tracer
}

// inline is a Crew of no goroutines, so that a history depends on its seed alone.
func inline(work func()) bool {
	work()
	return true
}

// startSuture is a cold start: the replica knows only what the API server holds.
func (w *world) startSuture() {
	r := &replica{world: w, view: evaluate.NewView()}
	r.loop = &evaluate.Loop{View: r.view, Authority: r, Recorder: r, Teller: r, Repairer: &repair.Repairer{Cluster: r, Records: r, Editor: handOffEditor{r}}, Repairs: inline, Writes: inline}
	w.suture, w.due = r, time.Time{}
	r.startTracing()
	w.send(w.workloadEvents()...)
	for _, n := range w.nodes {
		w.send(topology.NodeSeen{Node: translate.Node(n.DeepCopy())}, topology.LeaseSeen{Node: n.Name, Heartbeat: n.heartbeat})
	}
	for _, h := range w.records {
		w.announce(h)
	}
	for _, d := range w.directives {
		w.send(topology.DirectiveSeen{Directive: d})
	}
	w.send(topology.Synced{Sight: w.sight})
	w.note("Suture starts")
}

func (w *world) workloadEvents() (events topology.Several) {
	for _, a := range w.apps {
		events = slices.Concat(events, a.events(), a.serviceEvents())
		for _, p := range a.pods {
			events = append(events, topology.PodSeen{Pod: translate.Pod(&p.Pod)})
		}
	}
	return events
}

func (w *world) killSuture(downtime time.Duration) {
	w.suture, w.restartAt = nil, time.Now().Add(downtime)
	w.note("Suture dies")
}

func (w *world) announce(h client.Object) model.Record {
	r, _ := translate.Record(h.DeepCopyObject().(client.Object))
	w.due = time.Time{}
	w.send(topology.RecordSeen{Record: r})
	return r
}

// write is every write that Suture makes, and so every place at which it can crash.
func (r *replica) write(land func()) error {
	if r.suture != r {
		return errDead
	}
	if r.etcdStopped {
		r.unanswered++
		return errNoReply
	}
	point := r.crash()
	if point != diesBefore {
		land()
		r.lastWrite = time.Now()
	}
	switch point {
	case diesBefore, diesAfter:
		r.killSuture(r.downtime())
		return errDead
	case losesReply:
		return errNoReply
	default:
		return nil
	}
}

// Write takes two writes for a journal and a status, as the API server does.
func (r *replica) Write(_ context.Context, change model.RecordChange) (model.Record, error) {
	record, subject := change.Record, change.Record.Subject
	if h := r.records[subject]; (h == nil) != (record.Version == "") || (h != nil && h.GetResourceVersion() != record.Version) {
		r.t.Errorf("Suture decided on a record of %s that had missed a write", subject)
		return record, model.ErrStale
	}
	if change.Remove {
		return record, r.write(func() {
			delete(r.records, subject)
			r.send(topology.RecordGone{Subject: subject, UID: record.UID})
			r.checkLatch(subject)
		})
	}
	var edits []func(client.Object)
	if change.Journal != nil || record.Version == "" {
		text, err := journal.Encode(append(model.Journal{}, change.Journal...))
		if err != nil {
			return record, err
		}
		edits = append(edits, func(h client.Object) { h.SetAnnotations(map[string]string{v1alpha1.JournalAnnotation: text}) })
	}
	if change.Status != nil {
		edits = append(edits, func(h client.Object) { *statusOf(h) = *change.Status.DeepCopy() })
	}
	for _, edit := range edits {
		var stored model.Record
		if err := r.write(func() { stored = r.edit(subject, edit) }); err != nil {
			return record, err
		}
		record = stored
	}
	return record, nil
}

func statusOf(h client.Object) *v1alpha1.HealthStatus {
	switch h := h.(type) {
	case *v1alpha1.GroupHealth:
		return &h.Status
	case *v1alpha1.NodeHealth:
		return &h.Status
	default:
		return &h.(*v1alpha1.WorkloadHealth).Status
	}
}

func (w *world) edit(subject model.Subject, edit func(client.Object)) model.Record {
	if w.records[subject] == nil {
		h := record.Object(model.Record{Subject: subject})
		h.SetUID(types.UID(w.nextVersion()))
		h.SetCreationTimestamp(metav1.Now())
		w.records[subject] = h
	}
	h, before := w.records[subject], w.recordOf(subject)
	edit(h)
	w.checkIncident(before, w.recordOf(subject))
	h.SetResourceVersion(w.nextVersion())
	w.lastWritten = subject
	w.checkLatch(subject)
	return w.announce(h)
}

func (r *replica) Acknowledge(_ context.Context, d model.Directive) error {
	return r.write(func() {
		for key, stored := range r.directives {
			if stored.Subject == d.Subject {
				r.directives[key] = d
			}
		}
		r.send(topology.DirectiveSeen{Directive: d})
	})
}

func (r *replica) Lead(ctx context.Context) (context.Context, error) { return ctx, nil }

func (r *replica) Grant(_ context.Context, actions []model.Action, holds []model.Hold) (window.Window, error) {
	r.checkHolds(holds)
	r.window = window.For(actions, holds, time.Now(), policy.WindowLength)
	return r.window, nil
}

func (r *replica) Paused(context.Context, string) (bool, error) { return r.paused(), nil }

func (r *replica) Look(_ context.Context, ref model.Ref) (*model.Pod, string, error) {
	if p := r.pod(ref.UID); p != nil {
		return translate.Pod(&p.Pod), "", nil
	}
	return nil, "", repair.ErrGone
}

func (r *replica) Rehearse(context.Context, model.Ref) error {
	if r.admissionHangs {
		return errNoReply
	}
	return nil
}

func (r *replica) Remove(_ context.Context, a model.Action, _ repair.Leave) error {
	return r.write(func() {
		if p := r.pod(a.Target.UID); r.checkRemoval(a, p) && !a.DryRun {
			r.remove(p)
		}
	})
}

func (r *replica) Heartbeat(_ context.Context, name string) (time.Time, error) {
	return r.node(name).heartbeat, nil
}

func (r *replica) Taint(_ context.Context, a model.Action) error {
	n := r.node(a.Target.Name)
	if n == nil {
		return repair.ErrGone
	}
	return r.write(func() {
		if r.checkTaint(a, n); a.DryRun {
			return
		}
		if n.untaint(); !a.Undo {
			n.Spec.Taints = append(n.Spec.Taints, corev1.Taint{Key: v1alpha1.TaintKey, Effect: corev1.TaintEffectNoSchedule})
		}
		n.ManagedFields = nil
		r.publish(n)
	})
}

func (r *replica) Tell(n model.Notice) {
	r.told = append(r.told, n.Reason)
	r.traces.Tell(n)
	r.note("%s: %s: %s", n.About.Subject, n.Reason, n.Message)
}

func (r *replica) Failed(s model.Subject, err error) {
	if !errors.Is(err, errDead) && !errors.Is(err, errNoReply) {
		r.t.Errorf("%s: %v", s, err)
	}
}

func (*replica) Leading(bool)                   {}
func (r *replica) Evaluated(e model.Evaluation) { r.traces.Evaluated(e) }
