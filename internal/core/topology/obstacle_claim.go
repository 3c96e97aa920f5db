package topology

import (
	"slices"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

type (
	// ClaimSeen is a PersistentVolumeClaim.
	ClaimSeen struct {
		Claim  model.Ref
		Volume string
		// Selected is true once a node has been chosen for the volume that it waits for.
		Selected bool
		// Unbound is the obstacle that it is to a pod that waits for it, or nil if it is bound.
		Unbound *model.Obstacle
	}
	// ClaimGone is a deleted claim.
	ClaimGone struct{ Claim model.Subject }
)

func (ClaimSeen) event() {}
func (ClaimGone) event() {}

func (c ClaimSeen) applyTo(o *obstacles, _ time.Time) { o.claims[c.Claim.Subject] = c }
func (c ClaimGone) applyTo(o *obstacles, _ time.Time) { delete(o.claims, c.Claim) }

// provisionWithin is the time in which a new claim usually gets its volume.
const provisionWithin = 30 * time.Second

// unjudged is true of a pod that waits for the scheduler, or for a claim.
func unjudged(p *model.Pod) bool {
	return p.Obstacle != nil && (p.Obstacle.Awaits == model.AwaitsClaim || p.Obstacle.Awaits == model.AwaitsScheduler)
}

// obstructPlacement adds what claims say of such a pod, and keeps the waits that every pod has from looking like trouble.
func (o *obstacles) obstructPlacement(patient *model.Patient, p *model.Pod, now time.Time) {
	own, waited := p.Obstacle, now.Sub(p.Timers.Since)
	switch blamed := o.blameClaim(p, now); {
	case blamed != nil && (!blamed.Passing || waited >= provisionWithin):
		p.Obstacle = blamed
	case blamed != nil || waited < policy.ObstacleWait:
		p.Obstacle, p.Trouble = nil, ""
	case own.Awaits == model.AwaitsScheduler:
		// As the workload's, it makes no finding until the pod is overdue.
		if p.Obstacle = nil; patient.Obstacle == nil || (patient.Obstacle.Awaits == own.Awaits && p.Timers.Since.Before(patient.Obstacle.Since)) {
			patient.Obstacle = new(*own)
			patient.Obstacle.Since = p.Timers.Since
		}
	case len(p.Claims) == 1:
		p.Obstacle = new(*own)
		p.Obstacle.Culprit = model.Subject{Kind: model.KindClaim, Namespace: p.Namespace, Name: p.Claims[0]}
	}
}

// blameClaim gives the obstacle of the unbound claim that is most plainly at fault. One that waits
// for its first consumer is none, until the scheduler has found the pod a node or has blamed its claims.
func (o *obstacles) blameClaim(p *model.Pod, now time.Time) *model.Obstacle {
	var worst *model.Obstacle
	for _, claim := range o.claimsOf(p) {
		if claim.Unbound == nil || (p.Obstacle.Awaits == model.AwaitsScheduler && !claim.Selected) {
			continue
		}
		blamed := *claim.Unbound
		if c, failing := o.complaint(claim.Claim, func(c complaint) bool { return c.fresh(now) }); failing {
			blamed = c.Obstacle
			blamed.Culprit = claim.Claim.Subject
		}
		if worst == nil || (worst.Passing && (!blamed.Passing || len(blamed.Words) > len(worst.Words))) {
			worst = &blamed
		}
	}
	if worst != nil && p.Obstacle.Awaits == model.AwaitsClaim {
		worst.Words = slices.Concat(p.Obstacle.Words, worst.Words)
	}
	return worst
}

func (o *obstacles) claimsOf(p *model.Pod) []ClaimSeen {
	var claims []ClaimSeen
	for _, name := range p.Claims {
		if claim, seen := o.claims[model.Subject{Kind: model.KindClaim, Namespace: p.Namespace, Name: name}]; seen {
			claims = append(claims, claim)
		}
	}
	return claims
}
