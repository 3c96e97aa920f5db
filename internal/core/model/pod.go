package model

import "time"

// Pod is the little that Suture keeps of a pod. It has no env value and no log line.
type Pod struct {
	Ref
	// Owner is the pod's controller or, where it has none, the pod itself.
	Owner    Ref               `json:"owner"`
	Revision string            `json:"revision,omitempty"`
	Labels   map[string]string `json:"labels,omitempty"`
	Node     string            `json:"node,omitempty"`
	// Created is by the API server's clock, and is compared only with other pods' Created.
	Created time.Time `json:"created"`

	Ready bool `json:"ready,omitempty"`
	// Pending is the pod's phase of that name, in which no disruption budget covers it.
	Pending bool `json:"pending,omitempty"`
	// Trouble is Kubernetes' word on why the pod as a whole is not scheduled, or not Ready.
	Trouble    string      `json:"trouble,omitempty"`
	Containers []Container `json:"containers,omitempty"`
	// Obstacle is what keeps it from being placed or started, if anything does.
	Obstacle *Obstacle `json:"obstacle,omitempty"`
	// Sandboxed is true once its volumes are mounted and its network is set up.
	Sandboxed bool `json:"sandboxed,omitempty"`
	// Probed is true if a readiness probe has a say in its being Ready.
	Probed bool `json:"probed,omitempty"`
	// Claims name its PersistentVolumeClaims.
	Claims []string `json:"claims,omitempty"`
	// Sources are the ConfigMaps and Secrets from which its volumes pick keys, by volume.
	Sources map[string]Subject `json:"sources,omitempty"`

	Mirror   bool `json:"mirror,omitempty"`
	Critical bool `json:"critical,omitempty"`
	// OptOut is the annotation or label, as written, that asks for the pod to be left alone.
	OptOut      string  `json:"optOut,omitempty"`
	SafeToEvict bool    `json:"safeToEvict,omitempty"`
	LocalMounts []Mount `json:"localMounts,omitempty"`

	Fit Fit `json:"fit,omitzero"`

	Timers PodTimers `json:"timers"`

	// Stranded is true of a pod on a lost node. A Snapshot shows it unready, whatever its last status says.
	Stranded bool `json:"stranded,omitempty"`
	// Unheard is true of a pod whose node has fallen silent, so that its status may be out of date.
	Unheard bool `json:"unheard,omitempty"`
	// Room is worked out for the unready pods of a tainted node.
	Room Room `json:"room,omitempty"`
	// ImageRuns is true if other pods run the images that it cannot pull.
	ImageRuns bool `json:"imageRuns,omitempty"`
	// Budgets are those that select the pod. A Snapshot has them for unready pods only.
	Budgets []DisruptionBudget `json:"budgets,omitempty"`
}

// PodTimers are by Suture's own clock once they are in the graph. Before that they hold what the
// pod's status says, which seeds them at a cold start.
type PodTimers struct {
	Scheduled time.Time `json:"scheduled,omitzero"`
	// Since is when the pod last turned Ready or unready.
	Since time.Time `json:"since,omitzero"`
	// Reported is the time that the pod's status gave for that turn, by its node's clock.
	Reported  time.Time `json:"reported,omitzero"`
	BeenReady bool      `json:"beenReady,omitempty"`
	// LongestReady is the longest spell of readiness that has ended.
	LongestReady time.Duration `json:"longestReady,omitempty"`
}

// ReadyFor is the length of the pod's present spell of readiness.
func (p *Pod) ReadyFor(now time.Time) time.Duration {
	if !p.Ready {
		return 0
	}
	return now.Sub(p.Timers.Since)
}

// Mount is a place where a container can write to a volume that dies with its pod.
type Mount struct {
	Container string `json:"container"`
	Path      string `json:"path"`
}

// Container is an app container, an init container or a native sidecar.
type Container struct {
	Name string `json:"name"`
	// Image is a hash of its image's name.
	Image uint32 `json:"image,omitempty"`
	// Init is true of one that runs to completion before the pod starts.
	Init    bool `json:"init,omitempty"`
	Running bool `json:"running,omitempty"`
	Ready   bool `json:"ready,omitempty"`
	// Allowance is its startup probe's budget and its readiness delay.
	Allowance time.Duration `json:"allowance,omitempty"`
	// Waiting is Kubernetes' word on why it does not run, unless it is merely being set up.
	Waiting string `json:"waiting,omitempty"`
	// BackOff is the length of the wait for its restart, where the kubelet says.
	BackOff time.Duration `json:"backOff,omitempty"`
	// Ports are those that it declares, or is probed on.
	Ports []Port `json:"ports,omitempty"`
	// Run numbers its present or latest run, from 1.
	Run int32 `json:"run,omitempty"`
	// LastExit is its latest exit, if that was a failure.
	LastExit *Exit `json:"lastExit,omitempty"`

	Timers ContainerTimers `json:"timers"`
}

// Port is a port of a container, or the one that a Service aims at, which has a name or a number.
type Port struct {
	Name   string `json:"name,omitempty"`
	Number int32  `json:"number,omitempty"`
	// Probed is true of one that the container does not declare, and a probe uses.
	Probed bool `json:"probed,omitempty"`
}

// Exit is the failing end of one run of a container.
type Exit struct {
	Run    int32  `json:"run"`
	Code   int32  `json:"code"`
	Reason string `json:"reason,omitempty"`
	// NeverStarted is true if the runtime could not run its command.
	NeverStarted bool      `json:"neverStarted,omitempty"`
	Started      time.Time `json:"started,omitzero"`
	Finished     time.Time `json:"finished,omitzero"`
}

// ContainerTimers follow the same clock as PodTimers.
type ContainerTimers struct {
	Started time.Time `json:"started,omitzero"`
	// Since is when it last turned Ready or unready.
	Since time.Time `json:"since,omitzero"`
	// BeenReady is true once it has been Ready in its present run.
	BeenReady bool `json:"beenReady,omitempty"`
	// Crashes are its latest failing exits, oldest first.
	Crashes []Crash `json:"crashes,omitempty"`
	// Unwatched counts the failing exits that came before those, as a cold start found them. It may take in older trouble.
	Unwatched int `json:"unwatched,omitempty"`
	// Calm is the pod's longest ended spell of readiness since the last of them.
	Calm time.Duration `json:"calm,omitempty"`
}

// Crash is a failing exit, with the pod's longest spell of readiness since the one before.
type Crash struct {
	At   time.Time     `json:"at"`
	Calm time.Duration `json:"calm,omitempty"`
}

// DisruptionBudget is the state of a PodDisruptionBudget.
type DisruptionBudget struct {
	Name           string `json:"name"`
	AlwaysAllow    bool   `json:"alwaysAllow,omitempty"`
	Allowed        int32  `json:"allowed"`
	CurrentHealthy int32  `json:"currentHealthy"`
	DesiredHealthy int32  `json:"desiredHealthy"`
}

// BlockingBudget gives the budget for which the Eviction API would refuse this unready pod, if
// there is just one that selects it.
func (p *Pod) BlockingBudget() (DisruptionBudget, bool) {
	if p.Pending || len(p.Budgets) != 1 {
		return DisruptionBudget{}, false
	}
	b := p.Budgets[0]
	met := b.DesiredHealthy > 0 && b.CurrentHealthy >= b.DesiredHealthy
	return b, !b.AlwaysAllow && !met && b.Allowed <= 0
}
