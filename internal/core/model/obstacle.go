package model

import (
	"time"

	"suture.dev/suture/api/v1alpha1"
)

// Obstacle is something that, by Kubernetes' own account, keeps a pod from being created, placed or started.
type Obstacle struct {
	// Cause is empty for one that a new pod may well escape. It then only lends its words to another cause.
	Cause v1alpha1.Cause `json:"cause,omitempty"`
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

	// Awaits says what the pod waits for, where another object may tell more about it.
	Awaits Awaited `json:"awaits,omitempty"`
	// Node is that of a pod that is stuck terminating.
	Node string `json:"node,omitempty"`
	// Killed names a container that was killed at its memory limit, which is a cause only if it keeps happening to every replica.
	Killed string `json:"killed,omitempty"`
}

// Awaited is something that a pod waits for.
type Awaited string

// What a pod may wait for.
const (
	// AwaitsScheduler means that no scheduler has judged it, as is true of every pod for a moment.
	AwaitsScheduler Awaited = "Scheduler"
	AwaitsClaim     Awaited = "Claim"
	AwaitsImage     Awaited = "Image"
	// AwaitsCredentials means that a registry has turned the pull away.
	AwaitsCredentials Awaited = "Credentials"
	// AwaitsNextPull means that a pull has failed, and the kubelet no longer says why.
	AwaitsNextPull Awaited = "NextPull"
)

// The kinds that obstacles blame.
const (
	KindSecret           Kind = "Secret"
	KindServiceAccount   Kind = "ServiceAccount"
	KindClaim            Kind = "PersistentVolumeClaim"
	KindQuota            Kind = "ResourceQuota"
	KindNamespace        Kind = "Namespace"
	KindPriorityClass    Kind = "PriorityClass"
	KindRuntimeClass     Kind = "RuntimeClass"
	KindCSIDriver        Kind = "CSIDriver"
	KindValidatingPolicy Kind = "ValidatingAdmissionPolicy"
	// KindWebhook is one webhook of a configuration, which is all that a refusal names.
	KindWebhook Kind = "AdmissionWebhook"
)
