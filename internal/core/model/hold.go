package model

import "time"

// Hold asks other automation to leave a workload alone for a short while. Its JSON is part of a window's format.
type Hold struct {
	Workload Subject  `json:"workload"`
	On       HoldKind `json:"on"`
	// Until is the latest that it may last. It ends sooner once a window no longer lists it.
	Until time.Time `json:"until"`
}

// HoldKind says what a Hold keeps back.
type HoldKind string

// The kinds of Hold.
const (
	// HoldPods keeps other service accounts from evicting or deleting the workload's pods.
	HoldPods HoldKind = "Pods"
	// HoldScaleUp keeps a HorizontalPodAutoscaler from adding replicas.
	HoldScaleUp HoldKind = "ScaleUp"
)
