package topology

import (
	"iter"
	"slices"
	"strings"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/packed"
)

// pod is a model.Pod, packed, with the little that is asked of pods that are well.
type pod struct {
	traits packed.Value[traits]
	// mould is the rest of it, which it shares with the siblings that are like it.
	mould packed.Value[model.Pod]
	// whole is kept only while it is unsteady, or a patient's.
	whole *model.Pod

	owner *owner
	// node is nil until it has one.
	node             *node
	ready, beenReady bool
	// flickers is true of one that is Ready between its crashes, for want of a probe.
	flickers bool
	// nameHash spares a search by name the unpacking of its siblings.
	nameHash uint32
}

// traits are what sets a pod apart from its siblings. Its name begins with its owner's, if it is Derived.
type traits struct {
	Name, UID  string
	Derived    bool
	Created    time.Time
	Timers     model.PodTimers
	Containers []model.ContainerTimers
}

type podName struct{ namespace, name string }

func hashName(name string) uint32 { return uint32(keyOf(name)) }

func (p *pod) workload() *owner { return p.owner.workload() }

func (g *Graph) pack(p *pod, whole *model.Pod) {
	p.ready, p.beenReady, p.flickers = whole.Ready, whole.Timers.BeenReady, !whole.Probed && crashed(whole)
	p.nameHash = hashName(whole.Name)
	t := traits{UID: whole.UID, Created: whole.Created, Timers: whole.Timers, Containers: make([]model.ContainerTimers, len(whole.Containers))}
	t.Name, t.Derived = strings.CutPrefix(whole.Name, p.owner.Name)
	mould := *whole
	mould.Name, mould.UID, mould.Node, mould.Created, mould.Timers, mould.Owner.Subject = "", "", "", time.Time{}, model.PodTimers{}, model.Subject{}
	mould.Containers = slices.Clone(mould.Containers)
	for i := range mould.Containers {
		t.Containers[i], mould.Containers[i].Timers = mould.Containers[i].Timers, model.ContainerTimers{}
	}
	p.traits, p.mould = packed.Pack(&g.packer, &t), p.owner.share(packed.Pack(&g.packer, &mould))
}

// share gives the copy of a mould that one of the latest pods has, if any does.
func (o *owner) share(mould packed.Value[model.Pod]) packed.Value[model.Pod] {
	const latest = 16
	for _, sibling := range o.pods[max(0, len(o.pods)-latest):] {
		if sibling.mould == mould {
			return sibling.mould
		}
	}
	return mould
}

// unpack gives a pod that is not to be changed.
func (g *Graph) unpack(p *pod) *model.Pod {
	if p.whole != nil {
		return p.whole
	}
	whole, t := p.mould.Unpack(&g.packer), g.traitsOf(p)
	whole.Name, whole.UID, whole.Created, whole.Timers, whole.Owner.Subject = t.Name, t.UID, t.Created, t.Timers, p.owner.Subject
	if p.node != nil {
		whole.Node = p.node.name
	}
	for i, timers := range t.Containers {
		whole.Containers[i].Timers = timers
	}
	return whole
}

// traitsOf gives them with the pod's whole name.
func (g *Graph) traitsOf(p *pod) *traits {
	t := p.traits.Unpack(&g.packer)
	if t.Derived {
		t.Name = p.owner.Name + t.Name
	}
	return t
}

// moulds yields what some pods have in common with their siblings, and spares a run of equal ones.
func (g *Graph) moulds(pods []*pod) iter.Seq[*model.Pod] {
	return func(yield func(*model.Pod) bool) {
		for i, p := range pods {
			if (i == 0 || p.mould != pods[i-1].mould) && !yield(p.mould.Unpack(&g.packer)) {
				return
			}
		}
	}
}

func (g *Graph) seePod(e PodSeen, now time.Time) (urgent bool) {
	seen, p := e.Pod, g.pods[keyOf(e.Pod.UID)]
	var old *model.Pod
	if p == nil {
		startTimers(seen, now, g.warm)
	} else {
		old = g.unpack(p)
		urgent = advanceTimers(old, seen, now)
		if old.Owner.Subject == seen.Owner.Subject {
			p.owner.revision(old.Revision).pods--
			g.dislodge(p, old)
		} else {
			g.dropPod(old.UID, now)
			p = nil
		}
	}
	if p == nil {
		p = g.addPod(seen)
	}
	if e.Template != nil && !p.owner.watched() {
		g.putTemplate(p.owner, e.Template)
	}
	g.pack(p, seen)
	g.lodge(p, seen)
	if old == nil || old.Node == "" {
		g.noteRoll(p, seen, now)
	}
	if old == nil || urgent {
		g.stirPod(p, now)
	}
	p.owner.revision(seen.Revision).admit(seen)
	g.keepAtHand(p, seen)
	g.outdatePods(p.owner, p.workload())
	return urgent
}

// keepAtHand leaves a pod unpacked too, if it is unsteady or a patient's.
func (g *Graph) keepAtHand(p *pod, whole *model.Pod) {
	p.whole = whole
	if !whole.Ready || crashed(whole) {
		g.unsteady[p] = true
	} else {
		delete(g.unsteady, p)
	}
	if g.files[p.workload()] == nil {
		g.putAway(p)
	}
}

func (g *Graph) addPod(seen *model.Pod) *pod {
	p := &pod{owner: g.ownerNamed(seen.Owner.Subject)}
	g.pods[keyOf(seen.UID)] = p
	p.owner.pods = append(p.owner.pods, p)
	if namesake(seen.Namespace, seen.Name) != p.owner.Subject {
		g.named[keyOf(podName{seen.Namespace, seen.Name})] = p
	}
	g.regroup(seen.Namespace)
	return p
}

// namesake is the ReplicaSet that would give a pod its name.
func namesake(namespace, pod string) model.Subject {
	return model.Subject{Kind: model.KindReplicaSet, Namespace: namespace, Name: pod[:max(0, strings.LastIndexByte(pod, '-'))]}
}

func (g *Graph) podNamed(namespace, name string) *pod {
	if p := g.named[keyOf(podName{namespace, name})]; p != nil {
		return p
	}
	if rs := g.owner(namesake(namespace, name)); rs != nil {
		hash := hashName(name)
		for _, p := range rs.pods {
			if p.nameHash == hash && g.traitsOf(p).Name == name {
				return p
			}
		}
	}
	return nil
}

// putAway is for a pod that is no patient's.
func (g *Graph) putAway(p *pod) {
	if !g.unsteady[p] {
		p.whole = nil
	}
}

func crashed(p *model.Pod) bool {
	return slices.ContainsFunc(p.Containers, func(c model.Container) bool { return !c.Init && len(c.Timers.Crashes) > 0 })
}

func (g *Graph) dropPod(uid string, now time.Time) {
	p := g.pods[keyOf(uid)]
	if p == nil {
		return
	}
	o, whole := p.owner, g.unpack(p)
	o.revision(whole.Revision).retire(whole, now)
	o.pods = without(o.pods, p)
	if name := keyOf(podName{whole.Namespace, whole.Name}); g.named[name] == p { // a StatefulSet's next pod may have its name already
		delete(g.named, name)
	}
	delete(g.pods, keyOf(uid))
	delete(g.unsteady, p)
	g.regroup(whole.Namespace)
	g.outdatePods(o, o.workload())
	g.stirPod(p, now)
	g.noteRoll(p, whole, now)
	g.noteDeparture(p, whole, now)
	g.dislodge(p, whole)
	if o.parent == nil && !o.watched() {
		g.forgetBrood(o)
	}
}

// WorkloadOf gives the workload of any pod that is neither finished nor terminating.
func (g *Graph) WorkloadOf(namespace, pod string) (model.Subject, bool) {
	if p := g.podNamed(namespace, pod); p != nil && p.workload() != nil {
		return p.workload().Subject, true
	}
	return model.Subject{}, false
}
