package simulation

import (
	"math/rand/v2"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

// fault is a kind of blow. Its name has APP or NODE for a target, and begins with "a person" if it takes a write to the API server.
type fault struct {
	name string
	// weight is how often it is drawn, beside the others.
	weight int
	// brief is true if its length means nothing.
	brief bool
	// strike gives what ends it, if anything does.
	strike func(strike) (end func())
}

// strike is a fault's targets.
type strike struct {
	*performance
	a    *app
	n    *node
	dice *rand.Rand
}

var faults = slices.Concat(workloadFaults, nodeFaults, ownFaults, meddling)

func drawFault(dice *rand.Rand) *fault {
	total := 0
	for _, f := range faults {
		total += f.weight
	}
	i, lot := 0, dice.IntN(total)
	for ; lot >= faults[i].weight; i++ {
		lot -= faults[i].weight
	}
	return &faults[i]
}

// lasting is a fault that ends, and once one that is over as soon as it has struck.
func lasting(weight int, name string, strike func(strike) func()) fault {
	return fault{name: name, weight: weight, strike: strike}
}

func once(weight int, name string, do func(strike)) fault {
	return fault{name: name, weight: weight, brief: true, strike: func(s strike) func() { do(s); return nil }}
}

// set gives a variable a value until the fault ends.
func set[T any](variable *T, value T) (end func()) {
	*variable = value
	return func() { *variable = *new(T) }
}

// pod gives one of the app's. If it has none, it gives one that nothing looks at.
func (s strike) pod() *pod {
	if len(s.a.pods) == 0 {
		return &pod{app: s.a}
	}
	return pick(s.dice, s.a.pods)
}

// afresh has a pod made anew, for a fault that only a new one meets.
func (s strike) afresh(end func()) func() {
	if len(s.a.pods) > 0 {
		s.dismiss(s.pod())
	}
	return end
}

func (a *app) wedgeAll() {
	for _, p := range a.pods {
		p.wedged = true
	}
}

var workloadFaults = []fault{
	once(8, "a pod of APP wedges", func(s strike) { s.pod().wedged = true }),
	once(3, "every pod of APP wedges", func(s strike) { s.a.wedgeAll() }),
	lasting(3, "a pod of APP turns unready", func(s strike) func() { return set(&s.pod().wedged, true) }),
	lasting(5, "a pod of APP crashes at every start", func(s strike) func() { return set(&s.pod().crashing, true) }),
	lasting(4, "the pods of APP die young", func(s strike) func() { return set(&s.a.lifetime, seconds(s.dice, 1, 50)) }),
	lasting(5, "a person releases a revision of APP that cannot start", func(s strike) func() {
		if s.a.Kind != model.KindDeployment {
			return nil
		}
		s.release(s.a, true)
		return func() { s.release(s.a, false) }
	}),
	lasting(2, "the quota of APP is used up", func(s strike) func() { return s.afresh(set(&s.a.overQuota, s.now())) }),
	lasting(2, "no node has room for APP", func(s strike) func() { return s.afresh(set(&s.a.tooBig, true)) }),
	lasting(3, "the Secret of APP is missing", func(s strike) func() { return s.afresh(set(&s.a.lacksSecret, true)) }),
	lasting(2, "a person mistypes the selector of the Service of APP", func(s strike) func() {
		if s.a.Kind != model.KindDeployment {
			return nil
		}
		s.a.exposed = true
		return set(&s.a.misrouted, true)
	}),
	lasting(6, "a person scales the database to zero", func(s strike) func() {
		s.scale(s.db(), 0)
		return func() { s.scale(s.db(), 1) }
	}),
	lasting(4, "the outside database is down", func(s strike) func() { return set(&s.outside.down, true) }),
	lasting(1, "the autoscaler of APP wants more", func(s strike) func() {
		if s.a.autoscaler == nil {
			return nil
		}
		s.a.autoscaler.wants = 6
		return func() { s.a.autoscaler.wants = 2 }
	}),
}

var nodeFaults = []fault{
	lasting(6, "the pods on NODE lose the network", func(s strike) func() { return set(&s.n.offline, true) }),
	lasting(4, "the pods on NODE crash", func(s strike) func() { return set(&s.n.crashing, true) }),
	lasting(6, "NODE is unplugged", func(s strike) func() { return set(&s.n.unplugged, true) }),
	lasting(2, "the kubelet of NODE stops", func(s strike) func() { return set(&s.n.restarting, true) }),
	lasting(2, "the leader cannot reach the kubelet of NODE", func(s strike) func() { return set(&s.n.firewalled, true) }),
	lasting(1, "NODE cannot pull images", func(s strike) func() { return set(&s.n.noPulls, true) }),
	lasting(1, "NODE cannot mount volumes", func(s strike) func() { return set(&s.n.noMounts, true) }),
	lasting(2, "NODE runs short of inodes", func(s strike) func() {
		s.n.readings[model.InodeExhaustion] = 0.93
		return func() { clear(s.n.readings) }
	}),
	lasting(2, "a detector flags NODE", func(s strike) func() {
		s.n.deadlock(true)
		return func() { s.n.deadlock(false) }
	}),
	lasting(2, "the clock of NODE is wrong", func(s strike) func() { return set(&s.n.skew, s.jolt()) }),
	lasting(2, "the rack of NODE goes dark", func(s strike) func() { return s.rackWide(func(n *node) *bool { return &n.unplugged }) }),
	lasting(2, "the pods in the rack of NODE lose the network", func(s strike) func() { return s.rackWide(func(n *node) *bool { return &n.offline }) }),
}

func (s strike) rackWide(fault func(*node) *bool) (end func()) {
	mates := s.rackOf(s.n)
	for _, n := range mates {
		*fault(n) = true
	}
	s.examineRack(mates)
	return func() {
		for _, n := range mates {
			*fault(n) = false
		}
	}
}

func (w *world) rackOf(n *node) []*node {
	return slices.DeleteFunc(slices.Clone(w.nodes), func(other *node) bool { return other.rack() != n.rack() })
}

// jolt is how far a clock is off.
func (s strike) jolt() time.Duration {
	return pick(s.dice, []time.Duration{-1, 1}) * pick(s.dice, []time.Duration{3 * time.Second, 30 * time.Second, 10 * time.Minute, 2 * time.Hour})
}

// ownFaults are those of Suture itself, and of its way to the API server.
var ownFaults = slices.Concat([]fault{
	once(3, "the leader is killed", func(s strike) { s.killSuture(s.downtime()) }),
	once(2, "the replicas' clocks jump", func(s strike) { s.jump = s.jolt() }),
	lasting(2, "etcd stops", func(s strike) func() { return set(&s.etcdStopped, true) }),
	lasting(1, "admission hangs", func(s strike) func() {
		s.hangsFor = pick(s.dice, []time.Duration{0, 10 * time.Second})
		return set(&s.admissionHangs, true)
	}),
	lasting(1, "Suture is down", func(s strike) func() {
		s.killSuture(time.Hour)
		s.startFollowers(len(s.followers))
		return func() { s.restartAt = s.now() }
	}),
	lasting(5, "any write may go wrong", func(s strike) func() {
		s.mishap = func() mishap { return pick(s.dice, append(make([]mishap, 12), mishaps...)) }
		return func() { s.mishap = s.spring }
	}),
}, trapsFor(mishaps), disturbances(stale, "is stale"), disturbances(cut, "is cut"))

var mishaps = []mishap{diesBefore, diesAfter, diesMeanwhile, losesReply, losesRequest, isSlow, outlastsWindow}

func trapsFor(mishaps []mishap) (traps []fault) {
	for _, m := range mishaps {
		traps = append(traps,
			once(2, "soon after, "+string(m), func(s strike) { s.traps = append(append(s.traps, make([]mishap, s.dice.IntN(8))...), m) }),
			once(2, "at the next repair, "+string(m), func(s strike) { s.ambushes = append(s.ambushes, m) }))
	}
	return traps
}

func disturbances(f flow, how string) (all []fault) {
	for of := range streams {
		all = append(all, lasting(1, "the watch on "+of.String()+" "+how, func(s strike) func() {
			s.setFlow(of, f)
			return func() { s.setFlow(of, level) }
		}))
	}
	return all
}

// meddling is what people do that is no fault.
var meddling = []fault{
	once(2, "a person releases APP", func(s strike) {
		if s.a.Kind == model.KindDeployment {
			s.release(s.a, false)
		}
	}),
	once(3, "a person scales APP", func(s strike) { s.scale(s.a, 1+s.dice.IntN(8)) }),
	once(2, "a person deletes a pod of APP", func(s strike) { s.afresh(nil) }),
	once(1, "a person marks the pods of APP to be left alone", func(s strike) {
		for _, p := range s.a.pods {
			p.Annotations, p.changed = map[string]string{v1alpha1.ExcludeMark: "true"}, true
		}
	}),
	once(2, "a person overrides APP", func(s strike) { s.override(s.a.Subject) }),
	once(1, "a person deletes the record of APP", func(s strike) { s.discard(s.a.Subject) }),
	lasting(2, "a person pauses Suture", func(s strike) func() {
		s.pause(true)
		return func() { s.pause(false) }
	}),
	lasting(1, "a person sets workloads to Observe", func(s strike) func() {
		s.policy(s.history.policy(v1alpha1.Observe))
		return func() { s.policy(s.history.policy(v1alpha1.Enforce)) }
	}),
	lasting(4, "a person has the namespace sleep", func(s strike) func() {
		s.schedule("shop", seconds(s.dice, 60, 300))
		return func() { s.schedule("shop", 0) }
	}),
	lasting(2, "a person cordons NODE", func(s strike) func() {
		s.n.Spec.Unschedulable, s.n.changed = true, true
		return func() { s.n.Spec.Unschedulable, s.n.changed = false, true }
	}),
	lasting(1, "a person taints NODE", func(s strike) func() {
		theirs := corev1.Taint{Key: "example.test/repair", Effect: corev1.TaintEffectNoSchedule}
		s.n.Spec.Taints, s.n.changed = append(s.n.Spec.Taints, theirs), true
		return func() {
			s.n.Spec.Taints, s.n.changed = slices.DeleteFunc(s.n.Spec.Taints, func(t corev1.Taint) bool { return t.Key == theirs.Key }), true
		}
	}),
	once(2, "a person removes Suture's taints", func(s strike) {
		for _, n := range s.nodes {
			s.removeTaint(n)
		}
	}),
	once(1, "a person overrides NODE", func(s strike) { s.override(s.n.subject()) }),
	once(1, "a person deletes the record of NODE", func(s strike) { s.discard(s.n.subject()) }),
	once(1, "a person replaces NODE", func(s strike) {
		s.deleteNode(s.n)
		s.addNode(map[string]string{rackLabel: s.n.rack()})
	}),
	once(2, "a person approves what waits for it", func(s strike) {
		for _, subject := range s.recorded() {
			if s.recordOf(subject).Status.Reason == string(model.ReasonAwaitingApproval) {
				s.approve(subject, 15*time.Minute, slices.DeleteFunc(slices.Clone(s.nodes), func(n *node) bool { return n.rack() != subject.Name })...)
			}
		}
	}),
}
