package model

import (
	"slices"
	"time"
)

// Dimension is one thing that the fault vector measures, or one score that is drawn from it.
type Dimension string

// The dimensions. EtcdP99 is in seconds, and the rest are shares from 0 to 1.
const (
	// CPUThrottling is the share of CFS periods in which a pod was throttled.
	CPUThrottling Dimension = "cpuThrottling"
	// MemoryStall is the share of time in which all of a node's tasks waited for memory.
	MemoryStall Dimension = "memoryStall"
	// InodeExhaustion is the share of inodes in use on the fullest of the kubelet's filesystems.
	InodeExhaustion Dimension = "inodeExhaustion"
	// TransmitDrops is the share of a node's outgoing packets that were dropped.
	TransmitDrops Dimension = "transmitDrops"
	// TCPRetransmits is the share of a node's TCP segments that were sent again.
	TCPRetransmits Dimension = "tcpRetransmits"
	// EtcdP99 is the 99th percentile of the time that etcd takes over a single object.
	EtcdP99 Dimension = "etcdP99"
	// BlastRadius is the share of a node's other pods that are sick with no earlier cause to explain them.
	BlastRadius Dimension = "blastRadius"

	// MissedChecks is no dimension of the vector, and has a part in PartitionLikelihood.
	MissedChecks Dimension = "missedChecks"
)

// The scores. Each says, from 0 to 1, whether a restart now is likely to be wasted.
const (
	ResourcePressure    Dimension = "resourcePressure"
	PartitionLikelihood Dimension = "partitionLikelihood"
	HistoricalFailure   Dimension = "historicalFailure"
)

// The dimensions and scores, in the order in which they are shown.
var (
	// NodeDimensions are those that are measured on each node.
	NodeDimensions = []Dimension{CPUThrottling, MemoryStall, InodeExhaustion, TransmitDrops, TCPRetransmits}
	Dimensions     = []Dimension{CPUThrottling, MemoryStall, InodeExhaustion, TransmitDrops, TCPRetransmits, EtcdP99, BlastRadius}
	Scores         = []Dimension{ResourcePressure, PartitionLikelihood, HistoricalFailure}
)

// Reading is a value with its age, or the reason why there is none. The zero Reading is unknown.
type Reading struct {
	Known bool    `json:"known,omitempty"`
	Value float64 `json:"value,omitempty"`
	// At is when Suture learned the value, by its own clock.
	At     time.Time `json:"at,omitzero"`
	Source string    `json:"source,omitempty"`
	// Why it is unknown. It stays the same for as long as its cause does, since a change is written to a status.
	Why string `json:"why,omitempty"`
}

// Known gives a Reading that has a value.
func Known(value float64, at time.Time, source string) Reading {
	return Reading{Known: true, Value: value, At: at, Source: source}
}

// Unknown gives a Reading that has none.
func Unknown(why string) Reading { return Reading{Why: why} }

// Signals are all that has been measured on one node.
type Signals struct {
	// Readings has the NodeDimensions. Its CPUThrottling is that of the most throttled pod.
	Readings map[Dimension]Reading `json:"readings,omitempty"`
	// Throttling is by "namespace/pod", for the pods that have a CPU limit.
	Throttling map[string]Reading `json:"throttling,omitempty"`
	// Poll is set by a leader, for the CLI, while any replica of a ring misses the kubelet.
	Poll Poll `json:"poll,omitzero"`
}

// Of gives a dimension.
func (s Signals) Of(d Dimension) Reading { return s.Readings[d] }

// Vector is the fault vector of a node, or of one pod on it, with its scores.
type Vector struct {
	Node, Pod string
	readings  []Reading
}

// measures are all that a Vector has. Each evaluation makes one for each sick pod, so it is no map.
var measures = slices.Concat(Dimensions, Scores, []Dimension{MissedChecks})

// Of gives a dimension or a score.
func (v Vector) Of(d Dimension) Reading {
	if v.readings == nil {
		return Reading{}
	}
	return v.readings[slices.Index(measures, d)]
}

// Set changes the copies of the Vector too.
func (v *Vector) Set(d Dimension, r Reading) {
	if v.readings == nil {
		v.readings = make([]Reading, len(measures))
	}
	v.readings[slices.Index(measures, d)] = r
}

// Sample is a Reading as a journal keeps it. An unknown one is null.
type Sample struct {
	Value float64 `json:"value"`
	// Age is in seconds, at the time of its entry.
	Age int `json:"age"`
}

// ControlPlane is the health of etcd and the API server.
type ControlPlane struct {
	EtcdP99 Reading `json:"etcdP99,omitzero"`
	// Sick says why Suture is read-only. It is empty while the control plane is well.
	Sick string `json:"sick,omitempty"`
	// Since is when it last turned sick or well.
	Since time.Time `json:"since,omitzero"`
}

// Kubelet is where a node is measured.
type Kubelet struct {
	Node    string `json:"node"`
	Address string `json:"address"`
	Port    int    `json:"port"`
	// Suspect is true of a node that has trouble of its own, or an unready pod. It is measured often.
	Suspect bool `json:"suspect,omitempty"`
}
