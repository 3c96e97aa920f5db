package simulation

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// injury is a fault as a workload or a rack suffers it, with the cause that is the right name for it.
type injury struct {
	cause v1alpha1.Cause
	kind  string
}

var (
	refused      = injury{v1alpha1.CauseAdmission, "A quota is used up"}
	unplaced     = injury{v1alpha1.CauseUnschedulable, "No node has room"}
	unconfigured = injury{v1alpha1.CauseConfig, "A Secret is missing"}
	misrouted    = injury{v1alpha1.CauseRouting, "A selector is mistyped"}
	knownNeed    = injury{v1alpha1.CauseDependency, "A dependency that is declared or named is down"}
	hiddenNeed   = injury{v1alpha1.CauseDependency, "One that is named nowhere is down, or one fails and stays Ready"}
	badRelease   = injury{v1alpha1.CauseRelease, "A new revision cannot start"}
	oneOfSeveral = injury{v1alpha1.CausePod, "One pod of several fails"}
	onlyPod      = injury{v1alpha1.CausePod, "A workload's only pod fails"}
	deadNode     = injury{v1alpha1.CauseNode, "A node is unplugged"}
	brokenNode   = injury{v1alpha1.CauseNode, "A Ready node fails pods of three workloads or more"}
	sparseNode   = injury{v1alpha1.CauseNode, "A Ready node fails pods of one or two"}
	badRack      = injury{v1alpha1.CauseRack, "Three nodes or more of a rack fail"}
	stoppedEtcd  = injury{v1alpha1.CauseControlPlane, "etcd stops"}
	ownFault     = injury{v1alpha1.CauseUnknown, "All of a workload's pods fail, with no outside cause"}

	injuries = []injury{
		refused, unplaced, unconfigured, misrouted, knownNeed, hiddenNeed, badRelease, oneOfSeveral, onlyPod,
		deadNode, brokenNode, sparseNode, badRack, stoppedEtcd, ownFault,
	}
	// mixed stands for more than one at once, or for one that the table has no row for.
	mixed = injury{kind: "mixed"}
)

// answerWithin is how long Suture has to name a cause, if it does not act on one sooner.
const answerWithin = 90 * time.Second

// answer is what Suture called an injury. It is empty if it found nothing.
type answer struct {
	injury
	named v1alpha1.Cause
}

// examiner marks Suture's diagnoses against what the world knows. A question is set when something that was steady is
// struck by one fault, whatever else is going on. It is dropped if that fault ends, or a second strikes the same subject, before the answer.
type examiner struct {
	questions map[model.Subject]*question
	// wellSince is since when each app has had nothing wrong with it.
	wellSince map[*app]time.Time
	answers   map[answer]int
	// Nodes that were tainted though they had never had a fault, or had had none for a minute.
	// Those that Suture alone could not reach are apart.
	neverFaulty, mended, hidden int
	// dropped counts the questions whose fault ended, or met another, before the answer.
	dropped int
}

type question struct {
	injury
	set time.Time
	// stands is true while the fault is still as it was.
	stands func() bool
}

func newExaminer() examiner {
	return examiner{questions: map[model.Subject]*question{}, wellSince: map[*app]time.Time{}, answers: map[answer]int{}}
}

// examine runs each second.
func (w *world) examine() {
	if w.since(w.began) < warmUp-time.Minute {
		return
	}
	now, faulty := w.now(), 0
	for _, n := range w.nodes {
		if n.broken() {
			faulty++
		}
	}
	for _, a := range w.apps {
		since, found := w.wellSince[a], a.injury()
		if found == (injury{}) {
			if since.IsZero() {
				w.wellSince[a] = now
			}
			continue
		}
		if delete(w.wellSince, a); !since.IsZero() && now.Sub(since) >= policy.Defaults().SteadyAfter && found != mixed {
			subject := a.Subject
			if found == misrouted {
				subject.Kind = model.KindService
			}
			w.questions[subject] = &question{found, now, func() bool { return a.injury().cause == found.cause }}
		}
	}
	if plane := (model.Subject{Kind: model.KindControlPlane}); w.etcdStopped && w.strained == 0 {
		w.questions[plane] = &question{stoppedEtcd, now, func() bool { return w.etcdStopped }}
	}
	if 2*faulty >= len(w.nodes) { // what half of all nodes have is the fault of none of them, nor of a rack
		maps.DeleteFunc(w.questions, func(_ model.Subject, q *question) bool {
			return q.cause == v1alpha1.CauseNode || q.cause == v1alpha1.CauseRack
		})
	}
	w.mark(now)
}

// mark takes the answers that are due. Time in which Suture is down, or cannot see, does not count against it.
func (w *world) mark(now time.Time) {
	seeing := w.suture != nil && w.flows == [streams]flow{}
	if len(w.questions) == 0 {
		return
	}
	for _, subject := range slices.SortedFunc(maps.Keys(w.questions), model.Subject.Compare) {
		switch q := w.questions[subject]; {
		case !q.stands():
			w.dropped++
			delete(w.questions, subject)
		case !seeing || (w.strained > 0 && q.injury != stoppedEtcd):
			q.set = now
		case now.Sub(q.set) >= answerWithin:
			w.takeAnswer(subject, w.suture.named(subject))
		}
	}
}

// named is the cause that `suture explain` would give.
func (r *replica) named(subject model.Subject) v1alpha1.Cause {
	if subject.Kind == model.KindControlPlane && r.plan.ControlPlane.Sick != "" {
		return v1alpha1.CauseControlPlane
	}
	of := func(subject model.Subject) v1alpha1.Cause {
		if i := slices.IndexFunc(r.plan.Decisions, func(d model.Decision) bool { return d.Patient.Subject == subject }); i >= 0 {
			return r.plan.Decisions[i].Status.Cause
		}
		return ""
	}
	named := of(subject)
	for _, n := range r.nodes {
		if subject == rackNamed(n.rack()) {
			named = cmp.Or(named, of(n.subject()))
		}
	}
	return named
}

func (w *world) takeAnswer(subject model.Subject, named v1alpha1.Cause) {
	if q := w.questions[subject]; q != nil {
		w.answers[answer{q.injury, named}]++
		delete(w.questions, subject)
		w.dwell(subject, named != q.cause, fmt.Sprintf("%s, and it is called %s", q.kind, cmp.Or(named, "nothing")))
	}
}

// dwell takes a mistake for a breach, if that was asked for, so that its history is shrunk and told.
func (w *world) dwell(about model.Subject, made bool, mistake string) {
	if made && *mistakes != "" && regexp.MustCompile(*mistakes).MatchString(mistake) {
		w.hold(about, promise{that: "this never happens: " + mistake})
	}
}

func (w *world) examineRack(nodes []*node) {
	if len(nodes) < policy.RackNodes || slices.ContainsFunc(nodes, func(n *node) bool { return !n.ailed.IsZero() }) {
		return
	}
	w.questions[rackNamed(nodes[0].rack())] = &question{badRack, w.now(), func() bool {
		return !slices.ContainsFunc(nodes, func(n *node) bool { return !n.broken() })
	}}
}

// examineTaint counts the taints of healthy nodes. Those that go with the rest of a rack are meant to be.
func (w *world) examineTaint(a model.Action, n *node) {
	switch {
	case a.For.Kind == model.KindRack:
	case w.grounds[targetOf(a)].hidden:
		w.hidden++
	case n.ailed.IsZero():
		w.neverFaulty++
		w.dwell(n.subject(), true, "a healthy node is tainted")
	case w.since(n.ailed) > time.Minute:
		w.mended++
		w.dwell(n.subject(), true, "a mended node is tainted")
	}
}

// injury gives what is wrong with an app. It is zero if nothing is.
func (a *app) injury() (found injury) {
	note := func(i injury) {
		if found == (injury{}) || found.cause == i.cause {
			found = cmp.Or(found, i)
		} else if i != (injury{}) {
			found = mixed
		}
	}
	if a.misrouted {
		note(misrouted)
	}
	if !a.overQuota.IsZero() && len(a.pods) < a.replicas {
		note(refused)
	}
	if len(a.broken) > 0 && a.broken[a.latest().name] && a.replicas > 0 {
		note(badRelease)
	}
	if a.replicas == 0 || (len(a.needs) > 0 && a.slumbering()) {
		return mixed
	}
	for _, p := range a.pods {
		p.injuries(note)
	}
	if a.lacking() {
		note(a.want())
	}
	if found == oneOfSeveral && a.count(func(p *pod) bool { return p.wedged || p.crashing }) == len(a.pods) {
		return map[bool]injury{true: onlyPod, false: ownFault}[len(a.pods) == 1]
	}
	return found
}

func (p *pod) injuries(note func(injury)) {
	n, a := p.host(), p.app
	switch {
	case n.unplugged:
		note(deadNode)
	case n.crashing || (n.offline && !a.unprobed):
		note(n.injury())
	case n.restarting || (!p.available() && n.broken()):
		note(mixed)
	case p.node == nil:
		note(unplaced)
	case p.container().State.Waiting != nil:
		note(unconfigured)
	}
	switch {
	case a.lifetime > 0:
		note(ownFault)
	case p.crashing || (p.wedged && !a.unprobed && !a.lacking()):
		note(oneOfSeveral)
	case !p.available() && p.faltered && !a.lacking() && !n.broken() && !a.broken[p.revision()]: // what is left of an earlier fault
		note(mixed)
	}
}

func (n *node) injury() injury {
	var failing []*app
	for _, p := range n.pods {
		if !slices.Contains(failing, p.app) && (n.crashing || !p.app.unprobed) {
			failing = append(failing, p.app)
		}
	}
	if len(failing) >= policy.Witnesses {
		return brokenNode
	}
	return sparseNode
}

// want is the injury of an app that lacks what it needs. One that stays Ready through it shows none.
func (a *app) want() injury {
	switch db, inside := a.needs[0].(*app); {
	case a.unprobed && a.goesStale:
		return mixed
	case inside && db.readyPods() > 0 && !db.misrouted:
		return hiddenNeed
	case len(a.manifest.Annotations) > 0 || len(a.manifest.Spec.Template.Spec.Containers[0].Env) > 0:
		return knownNeed
	default:
		return hiddenNeed
	}
}

// slumbering is true if what it needs is asleep, which is no fault.
func (a *app) slumbering() bool {
	db, inside := a.needs[0].(*app)
	return inside && db.saved > 0
}
