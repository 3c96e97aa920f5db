package topology

import (
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// gauge is a dependency's state, with Suture's own timers.
type gauge struct {
	State                model.Reach
	Since, Fell, Changed time.Time
	// Outage is true if Fell is a fall, and not the wait of a new Service for its first endpoint.
	Outage    bool
	FalseDawn time.Duration
	// First is when the state was first known. An outage before that went unseen.
	First time.Time
	// Mark stands for its endpoints, or its DNS answer.
	Mark uint64
}

// observe takes in a reading, and says whether it differs from the last.
func (g *gauge) observe(state model.Reach, mark uint64, now time.Time) (news bool) {
	old := *g
	switch lasted := now.Sub(old.Since); {
	case state == old.State:
		if state == model.Up && mark != old.Mark {
			g.Changed = now
		}
	case state == model.Down && old.Outage && lasted < policy.OptionalAfter:
		// A server with no readiness probe is up for a moment at each restart. That is one outage, less the moment.
		g.Since, g.Fell, g.FalseDawn = now, old.Fell.Add(lasted), max(old.FalseDawn, lasted)
	case state == model.Down:
		g.Since, g.Fell, g.FalseDawn, g.Outage = now, now, 0, old.State == model.Up
	case old.State == model.Down:
		g.Since = now
	default:
		g.First = now
	}
	g.State, g.Mark = state, mark
	return state != old.State || g.Changed != old.Changed
}

func (g *gauge) describe(subject model.Subject) model.Dependency {
	return model.Dependency{Subject: subject, State: g.State, Since: g.Since, Fell: g.Fell, Changed: g.Changed}
}
