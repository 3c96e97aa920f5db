package simulation

import (
	"slices"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

// quietFor is longer than any wait after which Suture would write again, but for those of an hour.
const quietFor = 13 * time.Minute

// atRest are the promises for when the faults have ended.
func (w *world) atRest() (about model.Subject, promised promise) {
	for _, a := range w.apps {
		if a.sleeps && (a.replicas != a.wanted || a.savedState != "") {
			return a.Subject, promise{that: "all that slept wakes as it was"}
		}
		status := w.record(a).Status
		awaitsClock := status.Reason == string(model.ReasonCannotAct) && ahead(w.record(a).Journal)
		if well := a.well(); well && !settled(status) && !awaitsClock {
			return a.Subject, promise{that: "a workload that is well is called so"}
		} else if !well && !w.escalated(status) {
			return a.Subject, promise{that: "each workload heals, or is escalated"}
		}
	}
	for _, n := range w.nodes {
		if n.tainted() && !w.escalated(w.recordOf(n.subject()).Status) && !w.escalated(w.recordOf(rackNamed(n.rack())).Status) && !n.hasSickPod() {
			return n.subject(), promise{that: "a node that is well loses its taint"}
		}
	}
	if !slices.ContainsFunc(w.apps, func(a *app) bool { return !a.well() }) {
		for _, subject := range w.recorded() {
			if status := w.recordOf(subject).Status; !settled(status) && !w.escalated(status) {
				return subject, promise{that: "each incident ends, or is escalated"}
			}
		}
	}
	return w.lastWritten, promise{"the writes stop", w.since(w.lastRealWrite) >= quietFor}
}

func (a *app) well() bool { return a.readyPods() == a.replicas && len(a.pods) == a.replicas }

// settled is true of a record that is Healthy, or that only a person can make so.
func settled(status v1alpha1.HealthStatus) bool {
	return status.Phase == "" || status.Phase == v1alpha1.Healthy || status.Phase == v1alpha1.DegradedStabilized
}

// escalated is true if a person is called, for the subject itself or for what it waits for.
func (w *world) escalated(status v1alpha1.HealthStatus) bool {
	if model.Reason(status.Reason).NeedsPerson() {
		return true
	}
	culprit := model.SubjectOf(status.Culprit)
	return (culprit.Kind == model.KindOutage || culprit.Kind == model.KindNode) && model.Reason(w.recordOf(culprit).Status.Reason).NeedsPerson()
}

func (n *node) hasSickPod() bool {
	return slices.ContainsFunc(n.pods, func(p *pod) bool { return !p.available() })
}

// rest lets time go by until all is at rest. Suture has half an hour for that, beside the quiet that shows it. It has as long
// again from the end of any longer wait that a status has announced, up to a limit.
func (w *world) rest() {
	const allowed, limit = 30*time.Minute + quietFor, 3 * time.Hour
	began := w.now()
	for from := began; w.breach == nil; w.pass(time.Minute) {
		about, promised := w.atRest()
		if promised.kept && w.since(began) >= quietFor {
			return
		}
		for _, f := range w.records {
			if next := f.record.Status.NextAt.Add(-w.skew); next.Sub(w.now()) > quietFor {
				from = model.Later(from, next)
			}
		}
		if w.since(from) >= allowed || w.since(began) >= limit {
			status := w.recordOf(about).Status
			w.note("%s is %s (%s): %s %s %q", about, status.Phase, status.Reason, status.Summary, status.Message, status.Evidence)
			w.hold(about, promised)
		}
	}
}
