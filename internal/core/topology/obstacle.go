package topology

import (
	"cmp"
	"maps"
	"time"

	"suture.dev/suture/internal/core/model"
)

// ObstacleEvent is news of what stands in the way of pods.
type ObstacleEvent interface {
	Event
	applyTo(*obstacles, time.Time)
}

// obstacles are those that no pod's or workload's own status tells of.
type obstacles struct {
	warnings nested[model.Subject, string, WarningSeen] // by their object, and their own UID
	claims   map[model.Subject]ClaimSeen
	pasts    map[ownerName]*past
	swept    time.Time // when old pasts were last forgotten
	// unfinalized has, by UID, when each terminating pod that has finalizers should have gone.
	unfinalized map[string]time.Time
	// pulls are the latest failed pulls that the kubelet explained, by pod UID.
	pulls map[string]model.Obstacle
	// firstLook is the time of the first Snapshot. What was short by then has been so for nobody knows how long.
	firstLook time.Time
}

func newObstacles() obstacles {
	return obstacles{
		warnings:    nested[model.Subject, string, WarningSeen]{},
		claims:      map[model.Subject]ClaimSeen{},
		pasts:       map[ownerName]*past{},
		unfinalized: map[string]time.Time{},
		pulls:       map[string]model.Obstacle{},
	}
}

// obstruct completes the obstacles of a patient and of its pods. It replaces them and never alters one, as they are shared.
func (g *Graph) obstruct(p *model.Patient, o *owner, f *file, now time.Time) {
	p.Obstacle = g.workloadObstacle(p, o, now)
	for i := range p.Pods {
		switch pod := &p.Pods[i]; {
		case pod.Node == "" && unjudged(pod):
			g.obstacles.obstructPlacement(p, f.amend(p, i), now)
		case pod.Node != "" && !pod.Ready:
			if o := g.obstacles.startObstacle(pod, now); o != pod.Obstacle {
				f.amend(p, i).Obstacle = o
			}
		}
	}
}

// obstructed gives the workloads that need a look for an obstacle alone, though they may have all their pods.
func (g *Graph) obstructed(now time.Time) []model.Subject {
	g.forgetObstacles(now)
	var subjects []model.Subject
	for o := range g.suspects() {
		if _, short := g.short[o.Subject]; short {
			continue
		}
		p := model.Patient{Presence: model.Watched}
		if g.workloadPatient(&p, o, now); p.Obstacle != nil {
			subjects = append(subjects, o.Subject)
		}
	}
	return subjects
}

// suspects are the workloads that have lately been refused a pod, or lost one to a kubelet.
func (g *Graph) suspects() map[*owner]bool {
	suspects := map[*owner]bool{}
	suspect := func(subject model.Subject) {
		if o := g.owner(subject); o != nil && cmp.Or(o.parent, o).watched() {
			suspects[cmp.Or(o.parent, o)] = true
		}
	}
	for subject := range g.refused {
		suspect(subject)
	}
	for about := range g.obstacles.warnings {
		suspect(about)
	}
	for owner, past := range g.obstacles.pasts {
		if len(past.dismissed) >= dismissalsInARow {
			for _, kind := range []model.Kind{model.KindReplicaSet, model.KindStatefulSet, model.KindDaemonSet} {
				suspect(model.Subject{Kind: kind, Namespace: owner.namespace, Name: owner.name})
			}
		}
	}
	return suspects
}

func (g *Graph) forgetObstacles(now time.Time) {
	o := &g.obstacles
	if o.firstLook.IsZero() {
		o.firstLook = now
	}
	maps.DeleteFunc(o.pulls, func(uid string, _ model.Obstacle) bool { return g.pods[keyOf(uid)] == nil || g.pods[keyOf(uid)].ready })
	o.forgetPasts(now)
}
