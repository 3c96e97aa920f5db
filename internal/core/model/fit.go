package model

// Resources are what pods request, and what a node can give them.
type Resources struct {
	MilliCPU int64 `json:"milliCPU,omitempty"`
	Memory   int64 `json:"memory,omitempty"`
	Pods     int64 `json:"pods,omitempty"`
}

// Plus adds other resources so many times.
func (r Resources) Plus(other Resources, times int64) Resources {
	return Resources{r.MilliCPU + times*other.MilliCPU, r.Memory + times*other.Memory, r.Pods + times*other.Pods}
}

// Within is true if none of them is over its limit.
func (r Resources) Within(limit Resources) bool {
	return r.MilliCPU <= limit.MilliCPU && r.Memory <= limit.Memory && r.Pods <= limit.Pods
}

// Taint keeps new pods off a node, whether its effect is NoSchedule or NoExecute.
type Taint struct {
	Key    string `json:"key"`
	Value  string `json:"value,omitempty"`
	Effect string `json:"effect"`
}

// Toleration is a pod's. An empty key or effect stands for any.
type Toleration struct {
	Taint
	AnyValue bool `json:"anyValue,omitempty"`
}

// Tolerates is true of a taint that it lets the pod ignore.
func (t Toleration) Tolerates(taint Taint) bool {
	return (t.Key == "" || t.Key == taint.Key) && (t.Effect == "" || t.Effect == taint.Effect) && (t.AnyValue || t.Value == taint.Value)
}

// NodeNameLabel stands, in a Fit's selectors, for a node's name.
const NodeNameLabel = "metadata.name"

// Fit is what a pod asks of a node.
type Fit struct {
	Requests Resources `json:"requests,omitzero"`
	// Selectors are its node selector and its required node affinity, as label selectors. If it has any, one must match.
	Selectors   []string     `json:"selectors,omitempty"`
	Tolerations []Toleration `json:"tolerations,omitempty"`
}

// Room is whether a pod could go to another node.
type Room string

// The kinds of room.
const (
	HasRoom Room = ""
	// Full means that the nodes that would do have no room, which an autoscaler may mend.
	Full Room = "Full"
	// Pinned means that no other node would do.
	Pinned Room = "Pinned"
)
