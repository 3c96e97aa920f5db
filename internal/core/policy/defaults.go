// Package policy says which policy applies to a workload, a node or a rack, and names every default.
package policy

import (
	"time"

	"suture.dev/suture/api/v1alpha1"
)

// Defaults are the settings of a workload that no policy selects.
func Defaults() Settings {
	return Settings{
		Mode:            v1alpha1.Observe,
		BlockedByPDB:    v1alpha1.Wait,
		ScaleUp:         v1alpha1.Report,
		UnreadyFor:      45 * time.Second,
		StartWithin:     5 * time.Minute,
		SteadyAfter:     60 * time.Second,
		RetryAfter:      30 * time.Second,
		FailuresToLatch: 3,
	}
}

// DefaultBudgets apply where the cluster's policy sets none.
func DefaultBudgets() Budgets {
	return Budgets{WorkloadPercent: 50, Namespace: 100, Cluster: 200, NodePercent: 10, MassStopPercent: 30, NamespaceRuns: 3, ClusterRuns: 10}
}

// DefaultNodes apply where the cluster's policy says nothing of nodes and racks.
func DefaultNodes() Nodes {
	return Nodes{
		Mode:       v1alpha1.Observe,
		RackMode:   v1alpha1.Observe,
		RackLabel:  "topology.kubernetes.io/rack",
		BadFor:     60 * time.Second,
		ClearAfter: 5 * time.Minute,
	}
}

// Figures that no policy changes.
const (
	// Interval is the time between evaluations when nothing urgent happens.
	Interval = 3 * time.Second

	// CrashLoopWait lets a wider cause show itself before a crash-looping pod is replaced.
	CrashLoopWait = 10 * time.Second
	// ObstacleWait lets a ConfigMap or an account that is applied along with its workload arrive before a person is called.
	ObstacleWait = 10 * time.Second
	// LongestSteadyAfter is the API's bound on steadyAfter: a pod Ready for this long is steady under any policy.
	LongestSteadyAfter = 10 * time.Minute
	// ReplaceWithin is how long an attempt waits for a replacement to be scheduled.
	ReplaceWithin = 5 * time.Minute

	// ReturnWait is how long a dependency must be up before its clients are released.
	ReturnWait = 3 * time.Second
	// RetryLead is how soon after a release a pod's restart must be due for the pod to be left to the kubelet.
	RetryLead = 7 * time.Second
	// RetryGrace is how late that restart may be. A kubelet can be 15 s late, which is longer than a new pod takes.
	RetryGrace = 2 * time.Second
	// ProofAfter is how long a pod must be Ready to show that what it needs is serving.
	ProofAfter = 5 * time.Second
	// ChangeBuysFor is how long a change in a dependency is good for a retry.
	ChangeBuysFor = 30 * time.Second
	// Together is the most time between two failures that are taken to have one cause.
	Together = time.Minute
	// OptionalAfter is how long a pod must stay Ready through the outage of an inferred dependency to show that it can do without.
	OptionalAfter = time.Minute
	// OutageFloor is the fewest workloads that make a shared outage.
	OutageFloor = 3
	// MaxCanaries is the most failed canaries that workloads share within Memory.
	MaxCanaries = 6

	// LongestNight is how long a sleeping Service can explain a workload that is not known to need it: a long weekend.
	LongestNight = 4 * 24 * time.Hour
	// LieIn is the same for a workload that has itself woken, from its wake.
	LieIn = time.Hour
	// WakingRenewals is how many times the Services that wake with a workload can renew its time to start.
	WakingRenewals = 2
	// Memory is how far back failures and fruitless evictions count.
	Memory = time.Hour
	// MaxFruitless is the most evictions that cure nothing, for one workload within Memory.
	MaxFruitless = 6
	// MaxNotDone is how many attempts in a row may come to nothing before a person is called.
	MaxNotDone = 3
	// MaxBackOff caps the doubling of retryAfter.
	MaxBackOff = 10 * time.Minute
	// JitterPercent is the most that is added to a back-off, so that workloads do not retry in step.
	JitterPercent = 20
	// MaxPace caps the doubling of an attempt's size, so that one entry cannot fill a journal.
	MaxPace = 64
	// MassStopFloor is the fewest workloads that make a mass stop.
	MassStopFloor = 5

	// ReadingLasts is how long a measurement counts. It spans a few scrapes of a healthy node.
	ReadingLasts = 3 * time.Minute
	// SlowEtcd is the 99th percentile beyond which the control plane is sick.
	SlowEtcd = time.Second
	// DryRunsToRecover is how many dry runs must pass in a row for it to be well again.
	DryRunsToRecover = 3

	// WindowLength is how long the leave to make a repair lasts.
	WindowLength = 8 * time.Second
	// WindowSlack is allowed after a window's end, for clocks that differ and caches that lag.
	WindowSlack = 5 * time.Second

	// WakeWait is the longest that a sleeper waits for one dependency to start.
	WakeWait = 2 * time.Minute
	// SleepBatch is the most objects that one namespace puts to sleep or wakes at a turn.
	SleepBatch = 10
	// SleepTurns is the most turns under way at once.
	SleepTurns = 8
	// MaxSleepInfos is the most that are carried out in one namespace.
	MaxSleepInfos = 100
	// KubeGreenLate is how long after a turn kube-green is taken to have missed it. It acts only within a minute.
	KubeGreenLate = 2 * time.Minute

	// StatusInterval is the least time between status writes that bring no news, so that a flapping pod costs little.
	StatusInterval = 5 * time.Second
	// VectorInterval is the same for a status in which only the fault vector has changed.
	VectorInterval = 30 * time.Second
	// Retention is how long a record outlives its last entry.
	Retention = 7 * 24 * time.Hour
)
