package model

import "time"

// KindAutoscaler is Kubernetes' own autoscaler of pods.
const KindAutoscaler Kind = "HorizontalPodAutoscaler"

// Autoscaler is the little that Suture keeps of a HorizontalPodAutoscaler.
type Autoscaler struct {
	Subject
	// Current is the number of replicas that it last found, and Desired the number that it set, or would set.
	Current int `json:"current"`
	Desired int `json:"desired"`
	// Scaled is when it last changed that number, by the control plane's clock.
	Scaled time.Time `json:"scaled,omitzero"`
	// Refused is true while the API server does not let it.
	Refused bool `json:"refused,omitempty"`
}

// Surge is an autoscaler's answer to a workload's present trouble. The zero Surge is none.
type Surge struct {
	From, To int
	// Made is false while it is only wanted.
	Made bool
}
