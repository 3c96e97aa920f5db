package topology

import (
	"hash/maphash"
	"slices"
	"unique"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/packed"
)

// key stands for a name or a UID in the graph's largest maps, which so keep no string. Among a million, the odds
// that two share one are 1 in 30 million, and nobody can choose two that do.
type key uint64

var keySeed = maphash.MakeSeed()

func keyOf[T comparable](name T) key { return key(maphash.Comparable(keySeed, name)) }

// owner is all that is known under the name of something that has pods, or ReplicaSets that do. Its pods, and the
// ReplicaSets that link to it, may be seen before it is.
type owner struct {
	model.Subject
	// pods are its own. revisions have what those have shown, and outlast them.
	pods      []*pod
	revisions []revision
	// parent and link are set for a ReplicaSet that has been seen. It may be its own parent.
	parent *owner
	link   packed.Value[link]
	// head is nil for a ReplicaSet that is only part of a workload.
	head *head
}

// link is the rest of a ReplicaSetSeen.
type link struct {
	APIVersion, UID string
	Number          int64
}

// head is what only a workload has.
type head struct {
	replicaSets []*owner
	// object, which is without its subject, is set if it is watched.
	object   packed.Value[model.Workload]
	template packed.Value[Template]
	// idle is true of one that wants no pod, and slept of one that sleeps or has woken.
	idle, slept bool
}

func (g *Graph) owner(subject model.Subject) *owner { return g.owners[keyOf(subject)] }

func (g *Graph) ownerNamed(subject model.Subject) *owner {
	o := g.owner(subject)
	if o == nil {
		o = &owner{Subject: shared(subject)}
		g.owners[keyOf(subject)] = o
	}
	return o
}

// shared gives a subject that has its kind and its namespace in common with others.
func shared(s model.Subject) model.Subject {
	return model.Subject{Kind: unique.Make(s.Kind).Value(), Namespace: unique.Make(s.Namespace).Value(), Name: s.Name}
}

func (o *owner) headed() *head {
	if o.head == nil {
		o.head = &head{}
	}
	return o.head
}

func (o *owner) watched() bool   { return o != nil && o.head != nil && o.head.object != "" }
func (o *owner) wantsPods() bool { return !o.watched() || !o.head.idle }

// workload is the one that the owner's pods are part of. It is nil while their ReplicaSet is unseen.
func (o *owner) workload() *owner {
	if o.Kind == model.KindReplicaSet {
		return o.parent
	}
	return o
}

// family gives the direct owners of a workload's pods: itself, and its ReplicaSets.
func (o *owner) family(yield func(*owner) bool) {
	if o == nil || !yield(o) || o.head == nil {
		return
	}
	for _, rs := range o.head.replicaSets {
		if rs != o && !yield(rs) {
			return
		}
	}
}

// changed follows every change of an owner, and forgets one of which nothing is left.
func (g *Graph) changed(o *owner) {
	g.outdate(o)
	g.outdate(o.parent)
	if h := o.head; h != nil && len(h.replicaSets) == 0 && h.object == "" && h.template == "" {
		o.head = nil
	}
	if o.head == nil && o.parent == nil && o.revisions == nil && len(o.pods) == 0 {
		delete(g.owners, keyOf(o.Subject))
	}
}

func (g *Graph) linkReplicaSet(e ReplicaSetSeen) {
	if rs := g.owner(e.ReplicaSet); rs != nil && rs.parent != nil && rs.parent.Subject != e.Owner.Subject {
		g.unlinkReplicaSet(rs)
	}
	rs := g.ownerNamed(e.ReplicaSet)
	if rs.parent == nil {
		rs.parent = g.ownerNamed(e.Owner.Subject)
		rs.parent.headed().replicaSets = append(rs.parent.headed().replicaSets, rs)
		g.regroup(rs.Namespace)
	}
	rs.link = packed.Pack(&g.packer, &link{e.Owner.APIVersion, e.Owner.UID, e.Number})
	g.changed(rs)
}

func (g *Graph) unlinkReplicaSet(rs *owner) {
	if parent := rs.parent; parent != nil {
		parent.head.replicaSets, rs.parent, rs.link = without(parent.head.replicaSets, rs), nil, ""
		g.regroup(rs.Namespace)
		g.changed(parent)
		g.changed(rs)
	}
}

func (g *Graph) dropReplicaSet(subject model.Subject) {
	if rs := g.owner(subject); rs != nil {
		g.unlinkReplicaSet(rs)
		g.forgetBrood(rs)
	}
}

func without[T comparable](list []T, item T) []T {
	return slices.DeleteFunc(list, func(other T) bool { return other == item })
}
