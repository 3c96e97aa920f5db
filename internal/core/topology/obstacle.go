package topology

import (
	"time"

	"suture.dev/suture/internal/core/model"
)

// ObstacleEvent is news of what stands in the way of pods.
type ObstacleEvent interface {
	Event
	applyTo(*obstacles, time.Time)
}

// obstacles are those that no pod's or workload's own status tells of.
type obstacles struct{}

func newObstacles() obstacles { return obstacles{} }

// obstruct completes the obstacles of a patient and of its pods.
func (g *Graph) obstruct(*model.Patient, time.Time) {}

// obstructed gives the workloads that need a look for an obstacle alone, though they may have all their pods.
func (g *Graph) obstructed(time.Time) []model.Subject { return nil }
