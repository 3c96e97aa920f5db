package topology

import (
	"cmp"
	"time"

	"suture.dev/suture/internal/core/model"
)

// longestRetry is more than a controller's longest back-off, with the throttling of its Events.
const longestRetry = 25 * time.Minute

// workloadObstacle gives what keeps a workload from having pods that last.
func (g *Graph) workloadObstacle(p *model.Patient, workload *owner, now time.Time) *model.Obstacle {
	if p.Presence != model.Watched || p.Desired == 0 {
		return nil
	}
	o := g.refusal(p, now)
	if o == nil {
		o = g.obstacles.dismissals(p, now)
	}
	if o = cmp.Or(o, g.lingerer(p, workload, now)); o == nil {
		return nil
	}
	o = new(*o)
	o.Passing = o.Passing || p.ReadyPods >= p.Desired
	return o
}

// podOwner is the controller that makes the pods of a workload's latest revision.
func podOwner(p *model.Patient) model.Subject {
	if p.Kind == model.KindStatefulSet || p.Kind == model.KindDaemonSet {
		return p.Subject
	}
	return model.Subject{Kind: model.KindReplicaSet, Namespace: p.Namespace, Name: p.Latest}
}

// refusal gives the reason why a workload's controller cannot create pods, for as long as it cannot.
func (g *Graph) refusal(p *model.Patient, now time.Time) *model.Obstacle {
	told := g.obstacles.toldRefusal(p, now)
	if p.Kind == model.KindDeployment {
		// Its condition says for certain whether it is refused, but keeps the first reason when another has taken over.
		if p.Obstacle == nil || told == nil || told.Summary == p.Obstacle.Summary {
			return p.Obstacle
		}
		told.Since = p.Obstacle.Since
		return told
	}
	surging := p.Rollout == model.RolloutProgressing || p.Rollout == model.RolloutGuarded
	if told == nil || (len(p.Pods) >= p.Desired && !surging) {
		return nil
	}
	if p.ShortSince.After(g.obstacles.firstLook) { // the Event may be about a pod that was wanted earlier
		told.Since = model.Later(told.Since, p.ShortSince)
	}
	return told
}

// toldRefusal gives the latest refusal that Events tell of, unless a pod has been created since.
func (o *obstacles) toldRefusal(p *model.Patient, now time.Time) *model.Obstacle {
	owner := podOwner(p)
	created := o.lastCreated(p, owner)
	var latest *WarningSeen
	var since time.Time
	for _, w := range o.warnings[owner] {
		if (owner == p.Subject && w.About.UID != p.UID) || !w.Last.After(created) || now.Sub(w.Last) > longestRetry {
			continue
		}
		if latest == nil || w.Last.After(latest.Last) || (w.Last.Equal(latest.Last) && w.UID > latest.UID) {
			latest = &w
		}
		if since.IsZero() || w.First.Before(since) {
			since = w.First
		}
	}
	if latest == nil || (p.Obstacle != nil && latest.Last.Before(p.Obstacle.Since)) {
		return nil
	}
	latest.Obstacle.Since = model.Later(since, created)
	return &latest.Obstacle
}

func (o *obstacles) lastCreated(p *model.Patient, owner model.Subject) (created time.Time) {
	if past := o.pasts[ownerName{owner.Namespace, owner.Name}]; past != nil {
		created = past.created
	}
	for i := range p.Pods {
		if p.Pods[i].Owner.Subject == owner {
			created = model.Later(created, p.Pods[i].Created)
		}
	}
	return created
}
