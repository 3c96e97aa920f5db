package model

import "slices"

// Setup is how a replica runs, and how it finds each source of its signals.
type Setup struct {
	// Release is its version.
	Release string `json:"release"`
	// Namespaces are those that it watches. None means all.
	Namespaces []string `json:"namespaces,omitempty"`
	// Sleep is true if it acts on SleepInfos.
	Sleep bool `json:"sleep,omitempty"`
	// Admission is the host and port at which it serves the webhooks.
	Admission string         `json:"admission,omitempty"`
	Sources   []SignalSource `json:"sources,omitempty"`
}

// SourceKind is a kind of server, or one page of it.
type SourceKind string

// The kinds of source.
const (
	SourceSummary       SourceKind = "kubelet-summary"
	SourceCadvisor      SourceKind = "kubelet-cadvisor"
	SourceKubeletChecks SourceKind = "kubelet-checks"
	SourceExporter      SourceKind = "node-exporter"
	SourceAPIServer     SourceKind = "etcd-latency"
	SourceEtcd          SourceKind = "etcd-metrics"
	SourceQuery         SourceKind = "promql"
)

// SignalSource is one that a replica uses.
type SignalSource struct {
	Kind SourceKind `json:"kind"`
	// Dimension is that of a query.
	Dimension Dimension `json:"dimension,omitempty"`
	// Replies count each node once. A source that is not about nodes has one, with no Example.
	Replies []Reply `json:"replies,omitempty"`
}

// ReplyState is what came of the latest call to a source.
type ReplyState string

// The states.
const (
	ReplyGood ReplyState = "good"
	// ReplyPartial lacks one of the dimensions that the source can have.
	ReplyPartial ReplyState = "partial"
	ReplyAwaited ReplyState = "awaited"
	// ReplyAbsent is from a source that an install may go without, and that is not there or not granted.
	ReplyAbsent ReplyState = "absent"
	ReplyFaulty ReplyState = "faulty"
)

// Reply is what some nodes have in common.
type Reply struct {
	State ReplyState `json:"state"`
	// Why is in Suture's own words, which repeat nothing of an address, a query or a reply. So there are few.
	Why   string `json:"why,omitempty"`
	Count int    `json:"count"`
	// Example is the first of the nodes.
	Example string `json:"example,omitempty"`
}

// Add counts one node.
func (s *SignalSource) Add(node string, state ReplyState, why string) {
	if i := slices.IndexFunc(s.Replies, func(r Reply) bool { return r.State == state && r.Why == why }); i >= 0 {
		s.Replies[i].Count++
	} else {
		s.Replies = append(s.Replies, Reply{State: state, Why: why, Count: 1, Example: node})
	}
}

// Count gives how many are in any of some states.
func (s SignalSource) Count(states ...ReplyState) (n int) {
	for _, r := range s.Replies {
		if slices.Contains(states, r.State) {
			n += r.Count
		}
	}
	return n
}
