package diagnose

import (
	"slices"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// rescaled is true if an autoscaler has changed the workload's size since its trouble began, unless it says that it has shrunk it.
func (c *chart) rescaled() bool {
	a := c.Autoscaler
	return a != nil && a.Current <= a.Desired && !c.onset.at.IsZero() && !a.Scaled.Before(c.onset.at.Truncate(time.Second))
}

// surge is the latest step up that its autoscaler has made in this trouble, or the one that it wants to make.
func (c *chart) surge() model.Surge {
	a := c.Autoscaler
	switch {
	case a != nil && a.Refused && a.Desired > c.Desired:
		return model.Surge{From: c.Desired, To: a.Desired}
	case !c.rescaled():
		return model.Surge{}
	case a.Current < a.Desired:
		return model.Surge{From: a.Current, To: a.Desired, Made: true}
	}
	// Its status forgets the earlier size at its next look, and then only the pods' ages tell.
	from := 0
	for i := range c.Pods {
		if c.Pods[i].Created.Sub(a.Scaled).Abs() > policy.ScaledWithin {
			from++
		}
	}
	if from >= c.Desired {
		return model.Surge{}
	}
	return model.Surge{From: from, To: c.Desired, Made: true}
}

// sideEffect is true of a want of room or quota that an autoscaler has met in answer to a fault elsewhere, which is still the cause.
func (c *chart) sideEffect(cause v1alpha1.Cause) bool {
	return (cause == v1alpha1.CauseAdmission || cause == v1alpha1.CauseUnschedulable) && c.rescaled() &&
		slices.ContainsFunc(c.groups, func(g group) bool { return policy.BeyondScaling(g.cause) })
}

// obstructedBefore is true if the workload could not create pods even before the trouble that the autoscaler has answered.
func (c *chart) obstructedBefore() bool {
	return c.Obstacle != nil && !c.Obstacle.Since.IsZero() && c.Obstacle.Since.Before(c.onset.at.Truncate(time.Second))
}
