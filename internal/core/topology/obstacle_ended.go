package topology

import (
	"maps"
	"slices"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// PodEnded is a controller's pod that has finished or is on its way out, as the pod or an Event tells.
type PodEnded struct {
	Namespace, Owner, Name, UID string
	// Created is zero where an Event tells.
	Created time.Time
	// Dismissal is why a kubelet rejected or evicted it, if one did, and At is when.
	Dismissal *model.Obstacle
	At        time.Time
	// Lingering is what the pod is to a controller that waits for it to go, from the time at which it should have gone.
	Lingering *model.Obstacle
	// Finalizers is true if it has any.
	Finalizers bool
}

// PodRemoved is a controller's pod that no longer exists.
type PodRemoved struct{ Namespace, Owner, UID string }

const (
	// dismissalsInARow is how many pods, each made after the last was dismissed, show that it is no accident.
	dismissalsInARow = 3
	// replacedWithin is how long a controller may take to show that it still wants a dismissed pod.
	replacedWithin = time.Minute
)

// ownerName has no kind, since an Event does not give it.
type ownerName struct{ namespace, name string }

// past is what an owner's ended pods have shown in the last hour. It outlasts them, as most controllers delete them.
type past struct {
	created time.Time
	// dismissed has one pod for each second, since a controller may lose dozens in one.
	dismissed map[int64]PodEnded
	lingering map[string]*model.Obstacle // by UID
}

func (PodEnded) event() {}

func (PodRemoved) event() {}

func (e PodRemoved) applyTo(o *obstacles, _ time.Time) {
	if p := o.pasts[ownerName{e.Namespace, e.Owner}]; p != nil {
		delete(p.lingering, e.UID)
	}
}

func (e PodEnded) applyTo(o *obstacles, now time.Time) {
	o.forgetPasts(now)
	owner := ownerName{e.Namespace, e.Owner}
	if o.pasts[owner] == nil {
		o.pasts[owner] = &past{dismissed: map[int64]PodEnded{}, lingering: map[string]*model.Obstacle{}}
	}
	p := o.pasts[owner]
	p.created = model.Later(p.created, e.Created)
	if _, taken := p.dismissed[e.At.Unix()]; e.Dismissal != nil && !taken {
		p.dismissed[e.At.Unix()] = e
	}
	if e.Lingering != nil {
		if p.lingering[e.UID] = e.Lingering; e.Finalizers {
			o.unfinalized[e.UID] = e.Lingering.Since
		}
	}
}

// forgetPasts runs as pods end too, since a replica that does not lead takes no Snapshot.
func (o *obstacles) forgetPasts(now time.Time) {
	if now.Sub(o.swept) >= time.Minute {
		o.swept = now
		maps.DeleteFunc(o.pasts, func(_ ownerName, p *past) bool { return p.forget(now) })
	}
}

// lingerer gives the pod that is longest overdue to go, of a workload that lacks pods.
func (g *Graph) lingerer(p *model.Patient, workload *owner, now time.Time) (longest *model.Obstacle) {
	if len(p.Pods) >= p.Desired {
		return nil
	}
	for owner := range workload.family {
		past := g.obstacles.pasts[ownerName{owner.Namespace, owner.Name}]
		if past == nil {
			continue
		}
		for _, uid := range slices.Sorted(maps.Keys(past.lingering)) {
			if o := past.lingering[uid]; now.Sub(o.Since) >= replacedWithin && (longest == nil || o.Since.Before(longest.Since)) {
				longest = o
			}
		}
	}
	return longest
}

// forget drops what is old, and says whether that was all.
func (p *past) forget(now time.Time) (empty bool) {
	maps.DeleteFunc(p.dismissed, func(_ int64, e PodEnded) bool { return now.Sub(e.At) > policy.Memory })
	return len(p.dismissed)+len(p.lingering) == 0 && now.Sub(p.created) > longestRetry
}

// run gives the dismissed pods that came one after another. Those that fell in one wave count once.
func (p *past) run() []PodEnded {
	var run []PodEnded
	counted := map[string]bool{}
	for _, second := range slices.Sorted(maps.Keys(p.dismissed)) {
		if e := p.dismissed[second]; !counted[e.UID] && (len(run) == 0 || e.follows(run[len(run)-1])) {
			run, counted[e.UID] = append(run, e), true
		}
	}
	return run
}

// rejected is true of a pod that never ran.
func (e PodEnded) rejected() bool { return e.Dismissal.Cause == v1alpha1.CauseUnschedulable }

// follows takes an eviction that only an Event tells of to be of a later pod if it is a good while later.
func (e PodEnded) follows(earlier PodEnded) bool {
	if e.Created.IsZero() {
		return e.rejected() || e.Name == earlier.Name || e.At.Sub(earlier.At) >= replacedWithin/2
	}
	return !e.Created.Before(earlier.At)
}

// dismissals gives the reason for which kubelets keep rejecting or evicting a workload's pods, until one of them lasts.
func (o *obstacles) dismissals(p *model.Patient, now time.Time) *model.Obstacle {
	owner := podOwner(p)
	past := o.pasts[ownerName{owner.Namespace, owner.Name}]
	if past == nil {
		return nil
	}
	run := past.run()
	if len(run) < dismissalsInARow {
		return nil
	}
	last, wanted := run[len(run)-1], len(p.Pods) < p.Desired
	if p.ReadyPods >= p.Desired && last.Created.IsZero() && last.Name != run[len(run)-2].Name {
		return nil // for all that their Events tell, each was evicted once
	}
	for i := range p.Pods {
		if pod := &p.Pods[i]; !pod.Created.Before(last.At) {
			if outlives(pod, last, last.At.Sub(run[len(run)-2].At), now) {
				return nil
			}
			wanted = true
		}
	}
	if !wanted && now.Sub(last.At) > replacedWithin {
		return nil
	}
	// The figures in the words differ each time, so the first of the kind speaks for all.
	first := run[slices.IndexFunc(run, func(e PodEnded) bool { return e.Dismissal.Summary == last.Dismissal.Summary })]
	obstacle := *first.Dismissal
	obstacle.Since = first.At
	return &obstacle
}

// outlives is true of a pod that has got further than the last that was dismissed, which had lived for some time.
func outlives(p *model.Pod, last PodEnded, life time.Duration, now time.Time) bool {
	if last.rejected() {
		return p.Sandboxed || p.Ready || now.Sub(p.Created) > replacedWithin
	}
	return now.Sub(p.Created) > min(2*life+replacedWithin, policy.LongestSteadyAfter)
}
