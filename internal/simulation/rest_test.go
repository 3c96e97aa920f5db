package simulation

import (
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

// quietFor is longer than any wait after which Suture would write again, but for those of an hour.
const quietFor = 13 * time.Minute

// atRest are the promises for when the faults have ended.
func (w *world) atRest() (about model.Subject, promised promise) {
	for _, a := range w.apps {
		status := w.record(a).Status
		well := a.readyPods() == a.replicas && (status.Phase == "" || status.Phase == v1alpha1.Healthy)
		if a.sleeps && (a.replicas != a.wanted || a.savedState != "") {
			return a.Subject, promise{that: "all that slept wakes as it was"}
		}
		if !well && !w.escalated(status) {
			return a.Subject, promise{that: "each workload heals, or is escalated"}
		}
	}
	for _, n := range w.nodes {
		if n.tainted() && !w.escalated(w.recordOf(n.subject()).Status) && !w.escalated(w.recordOf(rackNamed(n.rack())).Status) && !w.stuckOn(n) {
			return n.subject(), promise{that: "a node that is well loses its taint"}
		}
	}
	return w.lastWritten, promise{"the writes stop", w.since(w.lastRealWrite) >= quietFor}
}

// escalated is true if a person is called, for the subject itself or for what it waits for.
func (w *world) escalated(status v1alpha1.HealthStatus) bool {
	if model.Reason(status.Reason).NeedsPerson() {
		return true
	}
	culprit := model.SubjectOf(status.Culprit)
	return (culprit.Kind == model.KindOutage || culprit.Kind == model.KindNode) && model.Reason(w.recordOf(culprit).Status.Reason).NeedsPerson()
}

// stuckOn is true while a node has a sick pod, which keeps its taint in place.
func (w *world) stuckOn(n *node) bool {
	for _, p := range n.pods {
		if !p.available() {
			return true
		}
	}
	return false
}

// rest lets time go by until all is at rest, which it must be before long.
func (w *world) rest() {
	const atMost = 3 * time.Hour
	for began := w.now(); w.breach == nil; w.pass(time.Minute) {
		if about, promised := w.atRest(); promised.kept && w.since(began) >= quietFor {
			return
		} else if w.since(began) >= atMost {
			status := w.recordOf(about).Status
			w.note("%s is %s (%s): %s %s %q", about, status.Phase, status.Reason, status.Summary, status.Message, status.Evidence)
			w.hold(about, promised)
		}
	}
}
