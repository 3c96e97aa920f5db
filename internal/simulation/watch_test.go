package simulation

import (
	"maps"
	"slices"
	"time"

	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/evaluate"
)

// stream is the watch on one kind of object. Each keeps its own order, and none waits for another.
type stream int

const (
	ofPods stream = iota
	ofWorkloads
	ofServices
	ofNodes
	ofLeases
	ofRecords
	ofRules
	streams
)

func (s stream) String() string {
	return [streams]string{"pods", "workloads", "Services", "nodes", "Leases", "records", "policies and PDBs"}[s]
}

// flow is how a stream fares.
type flow int

const (
	level flow = iota
	// stale holds events back, and Suture cannot tell.
	stale
	// cut loses them. Suture can tell, and afterwards learns only how each object has ended up.
	cut
)

// watch is how the API server's news reaches the replicas.
type watch struct {
	flows [streams]flow
	// levelAt is when Suture may decide again, after a cut.
	levelAt time.Time
}

// watcher is what one process of Suture knows, whether it leads or follows.
type watcher struct {
	view *evaluate.View
	late [streams][]news
	// checks counts its rounds of the kubelets.
	checks int
}

type news struct {
	about string
	event topology.Event
}

func (w *world) watchers() []*watcher {
	if w.suture == nil {
		return w.followers
	}
	return append(w.followers[:len(w.followers):len(w.followers)], w.suture.watcher)
}

// startWatcher is a cold start: it knows only what the API server holds.
func (w *world) startWatcher() *watcher {
	w.presumeRollouts()
	w.presumeReadiness()
	found := w.workloadEvents()
	for _, n := range w.nodes {
		found = append(found, n.seen(), n.lease())
	}
	for _, key := range slices.Sorted(maps.Keys(w.directives)) {
		found = append(found, topology.DirectiveSeen{Directive: w.directives[key]})
	}
	v := &watcher{view: evaluate.NewView()}
	v.view.Apply(topology.Several{found, w.recordEvents(), w.sleepEvents(), topology.Synced{Sight: w.sight}})
	return v
}

func (w *world) workloadEvents() (events topology.Several) {
	for _, a := range w.apps {
		events = append(events, a.events(), a.serviceEvents(), a.budgetEvents())
		for _, p := range a.pods {
			events = append(events, p.seen())
		}
	}
	return events
}

// stream tells each replica of an object. A graph keeps what it is given, so each is told afresh.
func (w *world) stream(s stream, about string, tell func() topology.Event) {
	for _, v := range w.watchers() {
		if w.flows[s] == level {
			v.view.Apply(tell())
			continue
		}
		if w.flows[s] == cut {
			v.late[s] = slices.DeleteFunc(v.late[s], func(n news) bool { return n.about == about })
		}
		v.late[s] = append(v.late[s], news{about, tell()})
	}
	if w.flows[s] == level && s != ofLeases {
		w.due = time.Time{}
	}
}

// setFlow disturbs a stream, or lets it catch up.
func (w *world) setFlow(s stream, f flow) {
	if w.flows[s] == cut {
		w.levelAt = w.now().Add(time.Second)
	}
	if w.flows[s] = f; s == ofPods {
		w.presumeReadiness()
	}
	if f != level {
		return
	}
	if s == ofNodes {
		w.hearOfRemovals()
	}
	for _, v := range w.watchers() {
		for _, n := range v.late[s] {
			v.view.Apply(n.event)
			w.due = time.Time{}
		}
		v.late[s] = nil
	}
}

// lagging is true while Suture knows that it may be behind, and so decides nothing.
func (w *world) lagging() bool { return slices.Contains(w.flows[:], cut) || w.now().Before(w.levelAt) }

// behind is true while there is news of those kinds that has yet to reach the watcher.
func (v *watcher) behind(of ...stream) bool {
	return slices.ContainsFunc(of, func(s stream) bool { return len(v.late[s]) > 0 })
}

// send gives the leader what does not come by the watch: replies, answers and measurements.
func (w *world) send(events ...topology.Event) {
	if w.suture != nil {
		w.suture.view.Apply(topology.Several(events))
	}
}
