package model

import (
	"time"

	"suture.dev/suture/api/v1alpha1"
)

// Dependency is a Service, or an Address outside the cluster, as Suture finds it.
type Dependency struct {
	Subject
	State Reach `json:"state,omitempty"`
	// Since is when it last went down or came up, and Fell when its latest outage began. Either is zero if that is not known.
	Since time.Time `json:"since,omitzero"`
	Fell  time.Time `json:"fell,omitzero"`
	// FalseDawn is the longest that it has been up in the course of that outage, for want of a readiness probe.
	FalseDawn time.Duration `json:"falseDawn,omitempty"`
	// Changed is when its endpoints or its DNS answer last changed while it was up.
	Changed time.Time `json:"changed,omitzero"`
	// Words say why it is down.
	Words string `json:"words,omitempty"`
	// Backers are the workloads behind a Service.
	Backers []Subject `json:"backers,omitempty"`
	// Asleep is true of a Service that is down because they are. Woke is when the last of them woke.
	Asleep bool      `json:"asleep,omitempty"`
	Woke   time.Time `json:"woke,omitzero"`
}

// Reach is whether a dependency can be reached.
type Reach string

// The states of a dependency.
const (
	// Unseen is for one that Suture has no way to check.
	Unseen Reach = ""
	// Unprobed is for an address that may be probed, and has not been.
	Unprobed Reach = "Unprobed"
	Up       Reach = "Up"
	Down     Reach = "Down"
)

// Need is an edge from a workload to a dependency.
type Need struct {
	Dependency
	Source v1alpha1.Source `json:"source"`
	Via    string          `json:"via,omitempty"`
}

// Wiring is what is known of a workload's dependencies.
type Wiring struct {
	Needs []Need `json:"needs,omitempty"`
	// Declared are the annotation's entries, whether or not they name anything, and Dropped those with a minus.
	Declared []Subject `json:"declared,omitempty"`
	Dropped  []Subject `json:"dropped,omitempty"`
	// Warnings are about declared entries that Suture cannot use.
	Warnings []string `json:"warnings,omitempty"`
	// Unread names what may hold a host, and was not looked into.
	Unread []string `json:"unread,omitempty"`
	// Awaiting is a ConfigMap or an address that Suture is about to look at.
	Awaiting Subject `json:"awaiting,omitzero"`
}

// Questions are what a Snapshot would know if Suture went and asked.
type Questions struct {
	ConfigMaps []Subject `json:"configMaps,omitempty"`
	Addresses  []string  `json:"addresses,omitempty"`
	// Nodes are those whose signals bear on it.
	Nodes []string `json:"nodes,omitempty"`
}

// Cohort is workloads that share a canary and a pace: the clients of one dependency, or a shared outage.
type Cohort struct {
	Key Subject
	// Room is how many more of its pods may be replaced now, and DryRoom the same for dry runs.
	Room, DryRoom int
	// Released is true once the wait is thought to be over.
	Released bool
	// Wait is the word for those that find no room.
	Wait Verdict
}
