package model

import (
	"time"

	"suture.dev/suture/api/v1alpha1"
)

// Obstacle is something that, by Kubernetes' own account, keeps a pod from being created, placed or started.
type Obstacle struct {
	Cause v1alpha1.Cause `json:"cause"`
	// Culprit is the object to mend. It is zero where that is the workload itself.
	Culprit Subject `json:"culprit,omitzero"`
	// Summary is Suture's sentence on it, Words are Kubernetes', and Advice is what a person can do.
	Summary string   `json:"summary"`
	Words   []string `json:"words,omitempty"`
	Advice  string   `json:"advice"`

	// Local is true of one that may stop a single pod or node, and so names no cause where a sibling has got past it.
	Local bool `json:"local,omitempty"`
	// Passing is true of one that often ends by itself, as when an autoscaler adds a node.
	Passing bool `json:"passing,omitempty"`
	// Since is when it was first reported, where that is known.
	Since time.Time `json:"since,omitzero"`
}
