package simulation

import (
	"testing"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/decide"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/evaluate"
)

var elsewhere = topology.Sight{Namespaces: []string{"elsewhere"}}

// admitShop gives Suture the view of a replica that has long been without the namespace, and is now let in.
func (w *world) admitShop() {
	view := evaluate.NewView()
	for _, d := range w.directives {
		view.Apply(topology.DirectiveSeen{Directive: d})
	}
	view.Apply(topology.Synced{Sight: elsewhere})
	found := append(w.workloadEvents(), w.recordEvents()...)
	view.Apply(topology.Entered{Namespace: "shop", Found: found, Sight: topology.Sight{Namespaces: []string{"elsewhere", "shop"}}})
	w.suture.view, w.suture.loop.View, w.due = view, view, time.Time{}
}

func TestANamespaceThatComesIntoSightBuysNoCanary(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		client := w.clients(1, w.database("db"), declaring("db"))[0]
		client.lifetime = 12 * time.Second
		w.pass(10 * time.Minute)
		w.expect(client, v1alpha1.DegradedStabilized, model.ReasonLatched, 3)
		w.admitShop()
		w.pass(5 * time.Minute)
		w.expect(client, v1alpha1.DegradedStabilized, model.ReasonLatched, 3)
	})
}

func TestAnOldRevisionThatComesIntoSightIsNoBadRelease(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		web := w.steady("web", 1)
		w.killSuture(2 * time.Minute)
		web.pods[0].wedged = true
		w.pass(time.Minute)
		w.startSuture()
		w.admitShop()
		w.pass(4 * time.Minute)
		w.expect(web, v1alpha1.Healthy, model.ReasonHealthy, 1)
	})
}

func TestARecordThatIsOutOfSightIsNotJudged(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		web := w.steady("web", 2)
		web.pods[0].wedged = true
		w.untilEviction(web)
		late := topology.RecordSeen{Record: w.record(web)}
		view := evaluate.NewView()
		for _, e := range []topology.Event{topology.Several{topology.Synced{}, late, topology.Left{Sight: elsewhere}}, late} {
			view.Apply(e)
			if decisions := decide.Decide(view.Snapshot()).Decisions; len(decisions) > 0 {
				t.Errorf("after a %T, Suture decides on %s", e, decisions[0].Patient.Subject)
			}
		}
	})
}

func TestAPodThatOnlySeemsSickIsNotLookedAtEverySecond(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		web := w.steady("web", 2)
		web.pods[0].wedged = true
		w.pass(5 * time.Second)
		w.setFlow(ofPods, stale)
		web.pods[0].wedged = false
		w.pass(2 * time.Minute)
		w.expect(web, v1alpha1.Deferred, model.ReasonBackOff, 0)
		before := w.version
		if w.pass(3 * time.Minute); w.version-before > 20 {
			t.Errorf("there were %d writes", w.version-before)
		}
	})
}
