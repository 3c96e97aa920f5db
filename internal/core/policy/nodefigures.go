package policy

import (
	"time"

	"suture.dev/suture/internal/core/model"
)

// Figures for nodes and racks that no policy changes.
const (
	// SharedWait is how long pods must fail together on a node to be evidence against it.
	SharedWait = 10 * time.Second
	// Chance is how seldom luck must put so many sick pods on any one node.
	Chance = 1e-4
	// StalledWait is the same for pods that their kubelet is slow to start, as it often is for a while.
	StalledWait = 40 * time.Second
	// FrontPasses is how long a pod must fail beside a steady sibling before it is not taken for the front of an outage.
	FrontPasses = 30 * time.Second
	// FewestWitnesses is how many unrelated workloads must fail on a node for their pods to speak against it at all.
	FewestWitnesses = 2
	// Witnesses is how many workloads, sick only on one node, single it out if it has WitnessShare of the sick.
	Witnesses    = 3
	WitnessShare = 0.75
	// BurstPods is how many of a node's pods must crash within BurstWindow, being BurstShare of them, for the wait to be skipped.
	BurstPods   = 8
	BurstShare  = 0.8
	BurstWindow = 30 * time.Second

	// MissesToUnreachable is how many checks in a row a kubelet must miss.
	MissesToUnreachable = 2
	// TestimonyWait is how long a new leader gives the other replicas to say which nodes they cannot reach.
	TestimonyWait = 5 * time.Second
	// LeaseOverdue is how long a node's Lease must stand still. A kubelet renews it every LeaseInterval.
	LeaseOverdue  = 25 * time.Second
	LeaseInterval = 10 * time.Second
	// PathDoubt is how long silence alone earns no taint once the path to a kubelet has been at fault.
	PathDoubt = 10 * time.Minute

	// SettleFor is a node's grace after a restart of its kubelet or its network plugin.
	SettleFor = 2 * time.Minute
	// LongestSettling bounds that grace, however often it is renewed, and is that of a new node that is not yet Ready.
	LongestSettling = 10 * time.Minute
	// VolumeWait is how long a pod must be held up by a volume to count against its node.
	VolumeWait = 30 * time.Second

	// Probation is how long a node is watched after its taint is lifted, and RelapsesToLatch how often it may fail that.
	Probation       = time.Hour
	RelapsesToLatch = 3
	// HandsOff is how long Suture keeps off a node whose taint a person has removed.
	HandsOff = time.Hour

	// RackNodes is the fewest blamed nodes, and RackCorrelation the least Pearson r, for which a rack is blamed.
	RackNodes       = 3
	RackCorrelation = 0.5
	// EasedShare is the share of a rack's nodes on which pressure must ease, within EasedWithin, to buy a retry.
	EasedShare  = 2.0 / 3
	EasedWithin = 5 * time.Minute
	// LongestApproval is the most time that an approval may be good for.
	LongestApproval = 24 * time.Hour

	// BadScore is the score from which a restart is unlikely to help, and a node's signal is bad.
	BadScore = 0.7
	// WideBlast is the blast radius from which a restart is deferred, if BlastFloor other pods at least are sick.
	WideBlast  = 0.5
	BlastFloor = 2
	// DeferFor is how long the fault vector may defer a restart before one canary goes.
	DeferFor = 10 * time.Minute
	// TriedFloor is how many other workloads must have been tried on a node for its history to count.
	TriedFloor = 2
)

// Scale turns a dimension into its part in a score: nothing up to Floor, and all of Weight from Ceiling.
type Scale struct{ Floor, Ceiling, Weight float64 }

// Scales are such that each dimension alone can reach BadScore. Inodes do so before the kubelet begins to evict, at 95%.
var Scales = map[model.Dimension]Scale{
	model.CPUThrottling:   {Floor: 0.25, Ceiling: 0.75, Weight: 0.8},
	model.MemoryStall:     {Floor: 0.02, Ceiling: 0.2, Weight: 0.9},
	model.InodeExhaustion: {Floor: 0.8, Ceiling: 0.92, Weight: 1},
	model.TransmitDrops:   {Floor: 0.005, Ceiling: 0.05, Weight: 0.9},
	model.TCPRetransmits:  {Floor: 0.02, Ceiling: 0.1, Weight: 0.8},
	model.MissedChecks:    {Floor: 0, Ceiling: 1, Weight: 0.9},
}
