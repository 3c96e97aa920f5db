package topology

import (
	"slices"
	"time"

	"suture.dev/suture/internal/core/model"
)

const (
	// recurrence is how long a warning must go on before it counts. A pod that starts normally often has one or two.
	recurrence = 7 * time.Second
	// attachWithin lets a volume leave its last node. That it has not is told only once.
	attachWithin = time.Minute
)

// startObstacle takes in what Events say of an unready pod that has a node.
func (o *obstacles) startObstacle(p *model.Pod, now time.Time) *model.Obstacle {
	own := p.Obstacle
	if own != nil && slices.Contains([]model.Awaited{model.AwaitsImage, model.AwaitsCredentials, model.AwaitsNextPull}, own.Awaits) {
		return o.failedPull(p, now)
	}
	if own != nil && own.Cause != "" && own.Killed == "" {
		return own
	}
	if c, found := o.complaint(p.Ref, func(c complaint) bool { return c.stops(p, now) || c.stopsReplacement(p) }); found {
		return o.withCulprit(c, p)
	}
	return own
}

// stops is true of what keeps a pod from getting as far as its containers.
func (c complaint) stops(p *model.Pod, now time.Time) bool {
	begun := func(c model.Container) bool { return c.Running || c.Waiting != "" }
	switch {
	case p.Sandboxed || slices.ContainsFunc(p.Containers, begun) || c.Topic == PullSecret:
		return false
	case c.Topic == Attachment && c.span() < recurrence:
		return now.Sub(c.First) >= attachWithin && !p.Timers.BeenReady
	default:
		return c.span() >= recurrence && c.fresh(now)
	}
}

// stopsReplacement is true of a volume's source that has gone since the pod mounted it. A failing
// probe uses up the pod's share of Events, so no more may come: it holds for as long as the pod stays unready.
func (c complaint) stopsReplacement(p *model.Pod) bool {
	mountedSince := func(container model.Container) bool {
		return container.Run == 1 && !container.Timers.Started.Before(c.Last)
	}
	return c.Topic == Mount && !c.Obstacle.Local && p.Timers.BeenReady &&
		!slices.ContainsFunc(p.Containers, mountedSince) && p.Timers.Since.Sub(c.Last) <= throttledSilence
}

// withCulprit blames the object behind the volume that a warning names, unless it has blamed another.
func (o *obstacles) withCulprit(c complaint, p *model.Pod) *model.Obstacle {
	if c.Obstacle.Culprit.Name != "" || c.Volume == "" {
		return &c.Obstacle
	}
	c.Obstacle.Culprit = p.Sources[c.Volume]
	for _, claim := range o.claimsOf(p) {
		if claim.Volume == c.Volume {
			c.Obstacle.Culprit = claim.Claim.Subject
		}
	}
	return &c.Obstacle
}

// failedPull reads the same while the kubelet backs off as when it has just tried. A missing pull
// secret is often harmless, so it is the culprit only if the registry asks for credentials.
func (o *obstacles) failedPull(p *model.Pod, now time.Time) *model.Obstacle {
	pull, explained := o.pulls[p.UID]
	if !explained || p.Obstacle.Awaits != model.AwaitsNextPull {
		pull = *p.Obstacle
		o.pulls[p.UID] = pull
	}
	secret, missing := o.complaint(p.Ref, func(c complaint) bool { return c.Topic == PullSecret && now.Sub(c.Last) <= throttledSilence })
	if !missing {
		return &pull
	}
	words := slices.Concat(pull.Words, secret.Obstacle.Words)
	if pull.Awaits == model.AwaitsCredentials {
		pull = secret.Obstacle
	}
	pull.Words = words
	return &pull
}
