package model

import (
	"fmt"
	"time"
)

// Node is the little that Suture keeps of a node's object.
type Node struct {
	Ref
	Version string            `json:"version,omitempty"`
	Labels  map[string]string `json:"labels,omitempty"`
	Created time.Time         `json:"created,omitzero"`
	// Address and Port are its kubelet's.
	Address string `json:"address,omitempty"`
	Port    int    `json:"port,omitempty"`
	// Boot changes when the machine restarts, or its kubelet is upgraded.
	Boot  string `json:"boot,omitempty"`
	Ready bool   `json:"ready,omitempty"`
	// Conditions are those that may be a fault.
	Conditions  []Condition `json:"conditions,omitempty"`
	Allocatable Resources   `json:"allocatable,omitzero"`

	// Tainted is true while it has Suture's taint, and Taints are the others that keep pods off it.
	Tainted bool    `json:"tainted,omitempty"`
	Taints  []Taint `json:"taints,omitempty"`
	// TaintsApplied is true if a server-side apply wrote its taints last. That replaces the whole list.
	TaintsApplied bool `json:"taintsApplied,omitempty"`
	// Cordoned is true while someone else drains it, or keeps pods off it.
	Cordoned bool `json:"cordoned,omitempty"`
}

// Condition is a node condition. Since is by Suture's own clock once it is in the graph, as transition times get rewritten.
type Condition struct {
	Type  string    `json:"type"`
	True  bool      `json:"true,omitempty"`
	Words string    `json:"words,omitempty"`
	Since time.Time `json:"since,omitzero"`
}

// Ground is something that a node may be blamed on.
type Ground string

// The grounds. Conditions and signals each have their own.
const (
	GroundPods        Ground = "Pods"
	GroundUnreachable Ground = "Unreachable"
	GroundLease       Ground = "LeaseOverdue"
	GroundVolumes     Ground = "Volumes"
	GroundCNI         Ground = "CNI"
)

// ConditionGround is the ground of a node condition.
func ConditionGround(conditionType string) Ground { return Ground("Condition/" + conditionType) }

// ShowsInPods is true of a fault that an empty node does not show.
func (g Ground) ShowsInPods() bool { return g == GroundPods || g == GroundVolumes || g == GroundCNI }

// IsSilence is true of a node's being out of reach, whoever finds it so.
func (g Ground) IsSilence() bool { return g == GroundUnreachable || g == GroundLease }

// SignalGround is the ground of a dimension.
func SignalGround(d Dimension) Ground { return Ground("Signal/" + d) }

// Sign is a fault that a node shows now.
type Sign struct {
	Ground Ground    `json:"ground"`
	Words  string    `json:"words"`
	Since  time.Time `json:"since"`
	// Until is when it was last seen, if it cannot be measured now.
	Until time.Time `json:"until,omitzero"`
}

// Host is a node that needs a look, with all that bears on it.
type Host struct {
	Node
	// Ignored is true of one that the policy does not select.
	Ignored bool   `json:"ignored,omitempty"`
	Rack    string `json:"rack,omitempty"`
	// Groups are the cluster, its pools and its zone, in words. None is left without a usable node.
	Groups []string `json:"groups,omitempty"`
	// Usable is true if new pods can go there.
	Usable bool `json:"usable,omitempty"`
	Pods   int  `json:"pods"`

	Signals Signals `json:"signals,omitzero"`
	// Missed is 0 while its kubelet answers, and 1 once it has missed enough checks to be unreachable.
	Missed Reading `json:"missed,omitzero"`
	Signs  []Sign  `json:"signs,omitempty"`
	// Unreachable is since when its kubelet has been silent to most replicas, while most others answer and its Lease stands still.
	Unreachable time.Time `json:"unreachable,omitzero"`
	// Poll is set while any replica of a ring misses its kubelet.
	Poll Poll `json:"poll,omitzero"`
	// Lost is true once its Lease is overdue too, so that its pods are taken to be down.
	Lost bool `json:"lost,omitempty"`
	// Renewed is when Suture last saw its Lease renewed, and Heartbeat is the time in that Lease.
	Renewed   time.Time `json:"renewed,omitzero"`
	Heartbeat time.Time `json:"heartbeat,omitzero"`
	// SettlesAt is the end of its grace as a new node, or after a restart of its kubelet or its network plugin.
	SettlesAt time.Time `json:"settlesAt,omitzero"`

	// Trials are the last hour's judged attempts on its pods.
	Trials []Trial `json:"trials,omitempty"`
	// Carriers are the workloads whose pods came here from nodes that had the same trouble.
	Carriers []Subject `json:"carriers,omitempty"`
	// RackEased is when pressure had eased on enough of its rack's nodes to be worth a retry.
	RackEased time.Time `json:"rackEased,omitzero"`
}

// Poll counts the replicas that cannot reach a node's kubelet, among those that have a vote.
type Poll struct {
	Missing int `json:"missing,omitempty"`
	Voters  int `json:"voters"`
}

// Majority is true if more than half of them miss it.
func (p Poll) Majority() bool { return 2*p.Missing > p.Voters }

func (p Poll) String() string {
	count := fmt.Sprintf("%d of %d replicas cannot reach its kubelet", p.Missing, p.Voters)
	if p.Majority() {
		return count
	}
	return count + ", which is no majority, so the fault is in the path from there"
}

// Trial is one pod's replacement, as it was judged.
type Trial struct {
	Workload Subject   `json:"workload"`
	At       time.Time `json:"at"`
	Failed   bool      `json:"failed,omitempty"`
}

// Fleet counts the nodes that the policy selects, and the pods on them.
type Fleet struct {
	Nodes int `json:"nodes"`
	Pods  int `json:"pods"`
	// Cordoned counts other people's cordons.
	Cordoned int `json:"cordoned,omitempty"`
	// Usable counts the usable nodes of each Host's groups.
	Usable map[string]int `json:"usable"`
}

// Site is the node of an action's target, as the proposer has judged it.
type Site struct {
	*Host
	Vector Vector
	// Neighbours counts the sick pods of other workloads there.
	Neighbours int
	// BlamedAt is when its present blame began, if it has one.
	BlamedAt time.Time
	// HandsOff is until when Suture keeps off it, as a person has removed its taint.
	HandsOff time.Time
	// Dark names an unreachable node that is about to be tainted. Until then, a replacement could land on it.
	Dark string
	// Trying is true while an attempt on one of its pods is open, and Scouting while a move has found no node.
	Trying, Scouting bool
}
