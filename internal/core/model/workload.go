package model

import (
	"strconv"
	"strings"
	"time"
)

// Workload is whatever owns pods, as its own object describes it.
type Workload struct {
	Ref
	// Manager is the kind of the workload's own controller, such as a database operator's resource.
	Manager Kind              `json:"manager,omitempty"`
	Labels  map[string]string `json:"labels,omitempty"`
	// OptOut is the annotation or label, as written, that asks for the workload to be left alone.
	OptOut string `json:"optOut,omitempty"`

	Desired   int `json:"desired"`
	ReadyPods int `json:"readyPods"`
	// Asleep is true of one that a SleepInfo has scaled to zero.
	Asleep bool `json:"asleep,omitempty"`
	// EditedAsleep is true of one that sleeps, and that someone else has written to since. No pod may ever have run its latest revision.
	EditedAsleep bool `json:"-"`
	// Woke is when it last woke from such a sleep. It is zero while it wants no pod.
	Woke time.Time `json:"woke,omitzero"`
	// Outdated counts the pods that should be on the latest revision, and are not.
	Outdated int `json:"outdated,omitempty"`
	// Written is when its object was last written, by the API server's clock. At a cold start, it has been as it is since then.
	Written time.Time `json:"written,omitzero"`
	// Obstacle is one that no live pod shows, such as a refusal to create any.
	Obstacle *Obstacle `json:"obstacle,omitempty"`

	// Latest names the revision that the workload is on, or moving to. It is empty while unknown.
	Latest string `json:"latest,omitempty"`
	// Number is the latest revision's number, where a ReplicaSet with that number gives its name.
	Number  int64   `json:"number,omitempty"`
	Rollout Rollout `json:"rollout,omitempty"`
	// Recreate is true of one whose strategy says that two of its pods must never run side by side.
	Recreate bool `json:"recreate,omitempty"`
	// Ordinals says on which revision each pod of a StatefulSet would return.
	Ordinals *Ordinals `json:"ordinals,omitempty"`
}

// Rollout is how far a workload has come toward its latest revision.
type Rollout string

// The states of a rollout.
const (
	// RolloutUnreported is for a workload that does not say.
	RolloutUnreported Rollout = ""
	RolloutComplete   Rollout = "Complete"
	// RolloutProgressing means that the controller is replacing the pods of earlier revisions.
	RolloutProgressing Rollout = "Progressing"
	// RolloutStalled means that it has missed its deadline.
	RolloutStalled Rollout = "Stalled"
	// RolloutGuarded means that the controller may be judging the pods itself, so none may be disturbed.
	RolloutGuarded Rollout = "Guarded"
)

// Ordinals is a StatefulSet's numbering and update strategy.
type Ordinals struct {
	// Start is the ordinal of its first pod.
	Start int `json:"start,omitempty"`
	// OnDelete leaves it to a person to move each pod to the latest revision.
	OnDelete bool `json:"onDelete,omitempty"`
	// Partition is the first ordinal that returns on the latest revision. Those below return on Current.
	Partition int    `json:"partition,omitempty"`
	Current   string `json:"current,omitempty"`
}

// ReturnsOn names the revision on which a pod would come back if it were removed.
func (w *Workload) ReturnsOn(p *Pod) string {
	if w.Ordinals == nil || w.Latest == "" {
		return p.Revision
	}
	switch ordinal, ok := w.Ordinal(p.Name); {
	case !ok:
		return p.Revision
	case ordinal < w.Ordinals.Partition:
		return w.Ordinals.Current
	default:
		return w.Latest
	}
}

// Ordinal gives the number of a StatefulSet's pod.
func (w *Workload) Ordinal(pod string) (ordinal int, ok bool) {
	if w.Ordinals == nil {
		return 0, false
	}
	ordinal, err := strconv.Atoi(strings.TrimPrefix(pod, w.Name+"-"))
	return ordinal, err == nil
}

// Revision is what is known of one revision of a workload.
type Revision struct {
	Name   string `json:"name"`
	Number int64  `json:"number,omitempty"`
	// LongestReady is the longest that any of its pods has been seen Ready.
	LongestReady time.Duration `json:"longestReady,omitempty"`
	// ServedUntil is when the last of its pods to have been Ready for long was taken away, still Ready.
	ServedUntil time.Time `json:"servedUntil,omitzero"`
	// Established is true if it was rolled out before Suture began to watch.
	Established bool `json:"established,omitempty"`
}

// Presence says how Suture knows of a workload.
type Presence string

// The ways to know of a workload.
const (
	// Watched means that Suture sees the workload's own object.
	Watched Presence = "Watched"
	// Inferred means that only its pods or its record speak of it.
	Inferred Presence = "Inferred"
	// Deleted means that Suture would see its object, and there is none.
	Deleted Presence = "Deleted"
)

// Patient is a workload that needs a look, with all that bears on it. A Service, a shared outage, a node or a rack is one with no pods.
type Patient struct {
	Workload
	Presence Presence `json:"presence"`
	// ShortSince is when the workload fell short of Ready pods, if it is.
	ShortSince      time.Time         `json:"shortSince,omitzero"`
	NamespaceLabels map[string]string `json:"namespaceLabels,omitempty"`
	// Pods are in the order of their names. Finished and terminating pods are left out. Snapshots share them, so none is ever changed.
	Pods       []Pod       `json:"pods,omitempty"`
	Revisions  []Revision  `json:"revisions,omitempty"`
	Wiring     Wiring      `json:"wiring,omitzero"`
	Autoscaler *Autoscaler `json:"autoscaler,omitempty"`
	// Record has no Version until the workload's first trouble is written down.
	Record Record `json:"record,omitzero"`
	Errand Errand `json:"errand,omitzero"`
	// HandOff is a node's. It is never saved, as a template may hold a password.
	HandOff *HandOffAnswer `json:"-"`
}

// Errand is the carrying out of an earlier decision, which the record may not show yet.
type Errand struct {
	Running bool `json:"running,omitempty"`
	// Pods counts those that it may remove, or the nodes that it may taint.
	Pods int `json:"pods,omitempty"`
	// Starts is true if it makes, starts or resumes a run, or writes to sleepers.
	Starts bool `json:"-"`
}

// Gone is true when nothing is left of the workload.
func (p *Patient) Gone() bool {
	return p.Presence != Watched && len(p.Pods) == 0
}

// Pod finds a pod by its UID, or gives nil.
func (p *Patient) Pod(uid string) *Pod {
	for i := range p.Pods {
		if p.Pods[i].UID == uid {
			return &p.Pods[i]
		}
	}
	return nil
}

// Revision finds a revision by its name. Of one that is not found, nothing is known.
func (p *Patient) Revision(name string) Revision {
	for _, r := range p.Revisions {
		if r.Name == name {
			return r
		}
	}
	return Revision{Name: name}
}
