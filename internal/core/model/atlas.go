package model

// Atlas is all that there is, well or not, in outline. No decision rests on it.
type Atlas struct {
	// Nodes and Workloads are in the order of their subjects.
	Nodes     []NodeOutline
	Workloads []WorkloadOutline
	// Journals are those of all records, at rest or not.
	Journals map[Subject]Journal
}

// NodeOutline is a node, with a count of the pods that are seen on it.
type NodeOutline struct {
	Subject
	Rack                     string
	Pods, ReadyPods          int
	Ready, Tainted, Cordoned bool
}

// WorkloadOutline is a workload, and where it runs.
type WorkloadOutline struct {
	Subject
	Desired, ReadyPods int
	Asleep             bool
	// Nodes has the node of each pod that has one.
	Nodes []string
}
