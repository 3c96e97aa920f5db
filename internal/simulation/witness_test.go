package simulation

import (
	"fmt"
	"slices"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/pulse/window"
)

// promise is one of Suture's, and whether it was kept just now.
type promise struct {
	that string
	kept bool
}

// breach is a promise that was not.
type breach struct{ promise, about string }

func (b breach) String() string {
	return fmt.Sprintf("Suture broke the promise that %s: %s", b.promise, b.about)
}

// witness is the world's own account of what Suture has done, and of what people have. It asks Suture's records
// only whether it has learned that a taint landed.
type witness struct {
	// breach is the first, which ends a history. A fixed story fails there and then, in onBreach.
	breach   *breach
	onBreach func(breach)

	rules   v1alpha1.ClusterHealingPolicySpec
	windows []window.Window
	// grounds has how things stood when each target's latest action was decided on, and intents the end of the window
	// that its stored intent names. Both are by targetOf.
	grounds map[string]grounds
	intents map[string]time.Time
	removed map[string]bool
	// presumed are revisions.
	presumed map[string]bool

	// actsAstray counts the writes to users' objects that have met a mishap.
	actsAstray  int
	evaluations int
	// lastRealWrite leaves out those for dry runs, which Observe repeats for as long as there is something that it would do.
	lastWrite, lastRealWrite time.Time
	lastWritten              model.Subject
	// lastSlowWrite is the end of the latest that was held up.
	lastSlowWrite time.Time
	// lastHindered is the latest time at which Suture could not see, or could not write.
	lastHindered time.Time
	// unanswered counts the writes that were tried while etcd was stopped.
	unanswered int
	// returned is the last time at which a dependency was still away, or a stale watch had yet to tell of its return.
	returned     time.Time
	returnUntold bool
	evictions    map[model.Subject][]time.Time
	underWay     map[*app][]*replacement
	// latched holds the apps that Suture has given up on, until a person acts.
	latched map[model.Subject]bool

	// taints has the times at which each node was tainted, and taintedFor the node or the rack that its taint is charged to.
	taints     map[string][]time.Time
	taintedFor map[*node]model.Subject
	// handsOff has when a person removed each node's taint, and approved until when one has let Suture taint it with its rack.
	handsOff map[string]removal
	approved map[string]time.Time

	// holds are the latest window's, and holdEnds has the end of each that there has been.
	holds    []model.Hold
	holdEnds map[holdOf][]time.Time

	examiner
}

// removal is a person's, of a taint. It is heard once the watch on nodes has told of it.
type removal struct {
	at    time.Time
	heard bool
}

func newWitness() witness {
	return witness{
		onBreach: func(breach) {}, grounds: map[string]grounds{}, intents: map[string]time.Time{}, removed: map[string]bool{}, presumed: map[string]bool{},
		evictions: map[model.Subject][]time.Time{}, underWay: map[*app][]*replacement{}, latched: map[model.Subject]bool{},
		taints: map[string][]time.Time{}, taintedFor: map[*node]model.Subject{}, handsOff: map[string]removal{}, approved: map[string]time.Time{},
		holdEnds: map[holdOf][]time.Time{}, examiner: newExaminer(),
	}
}

// hold holds Suture to some promises.
func (w *world) hold(about fmt.Stringer, promises ...promise) {
	if i := slices.IndexFunc(promises, func(p promise) bool { return !p.kept }); i >= 0 && w.breach == nil {
		w.breach = &breach{promises[i].that, about.String()}
		w.note("%s", w.breach)
		w.onBreach(*w.breach)
	}
}

// admit notes a window, and what Suture could know as it asked for it.
func (r *replica) admit(granted window.Window, actions []model.Action) {
	if len(actions) == 0 {
		return
	}
	r.windows = append(slices.DeleteFunc(r.windows, func(w window.Window) bool { return w.Expires.Before(granted.Issued) }), granted)
	for _, a := range actions {
		r.grounds[targetOf(a)] = r.groundsOf(a)
	}
}

// targetOf names an action's target as its intent does.
func targetOf(a model.Action) string {
	if a.HandsOver() {
		return a.Target.Short()
	}
	return a.Target.UID
}

func (w *world) permitted(a model.Action) bool {
	return slices.ContainsFunc(w.windows, func(granted window.Window) bool { return granted.Permits(a, time.Now()) })
}

// noteIntents runs at each write to a journal.
func (w *world) noteIntents(j model.Journal) {
	for _, attempt := range journal.OpenAttempts(j) {
		for _, t := range attempt.Targets {
			key := t.UID
			if journal.IsHandOffCall(attempt) {
				key = t.Name
			}
			if g := w.grounds[key]; t.Outcome == model.Intended {
				g.cause, g.outage = attempt.Cause, attempt.Outage
				w.intents[key], w.grounds[key] = attempt.WindowEnd, g
			}
		}
	}
}

// intended is true while a successor would still wait for the action, from what is stored.
func (w *world) intended(a model.Action) bool { return time.Now().Before(w.intents[targetOf(a)]) }

// forget releases Suture from what only a subject's record held it to.
func (w *world) forget(subject model.Subject) {
	delete(w.latched, subject)
	delete(w.handsOff, subject.Name)
	delete(w.underWay, w.app(subject))
	w.forgetHolds(subject)
	for n, charged := range w.taintedFor {
		if charged == subject {
			delete(w.taintedFor, n)
		}
	}
}

// distrustClocks releases Suture from the promises that rest on a stored time, once its clock has jumped.
func (w *world) distrustClocks() {
	clear(w.holdEnds)
	clear(w.handsOff)
	clear(w.underWay)
}

// presumeRollouts notes what a process that starts now may take to have been steady: each revision whose rollout is complete,
// and each with a pod that has been Ready for long, if its node's clock and Suture's are to be believed.
func (w *world) presumeRollouts() {
	for _, p := range w.pods {
		if p.available() && time.Since(p.Status.Conditions[0].LastTransitionTime.Time) >= policy.Defaults().SteadyAfter {
			w.presumed[p.revision()] = true
		}
	}
	for _, a := range w.apps {
		if a.rolledOut {
			w.presumed[a.revision()] = true
		}
	}
}

// presumeReadiness notes what a watch on pods that is stale from now on will make seem steady: each revision with a Ready pod.
func (w *world) presumeReadiness() {
	for _, p := range w.pods {
		if w.flows[ofPods] == stale && p.available() {
			w.presumed[p.revision()] = true
		}
	}
}
