package model

import (
	"time"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/timetable"
)

// Sleep is a Snapshot's part for scheduled sleep. It is empty unless that was asked for.
type Sleep struct {
	// Dormitories are in the order of their namespaces.
	Dormitories []Dormitory
	// KubeGreen is a Deployment of kube-green's that wants a pod, if one is in sight.
	KubeGreen Subject
	// Needs are those of the sleepers that may be due to wake, and of what they wait for.
	Needs map[Subject]SleeperNeeds
}

// Dormitory is a namespace that has a SleepInfo, a SleepRecord or something asleep. Nothing that it points to is ever changed.
type Dormitory struct {
	// Subject names its record.
	Subject
	NamespaceLabels map[string]string
	// SleepInfos are in the order of their names.
	SleepInfos []SleepInfo
	// Sleepers are its Deployments, StatefulSets and CronJobs, in the order of their subjects. Other kinds come in Answers.
	Sleepers []*Sleeper
	Record   SleepRecord
	Answers  map[Topic]*Answer
	Tries    map[Subject]Try
	Errand   Errand
}

// DormitoryOf names a namespace's.
func DormitoryOf(namespace string) Subject {
	return Subject{Kind: KindSleepRecord, Namespace: namespace, Name: v1alpha1.SleepRecordName}
}

// SleepInfo is one, checked once for all evaluations.
type SleepInfo struct {
	Ref
	Version    string
	Generation int64
	Created    time.Time
	Spec       *kubegreen.SleepInfoSpec
	Status     kubegreen.SleepInfoStatus
	// Timetable is nil if Invalid says what is wrong.
	Timetable *timetable.Timetable
	Invalid   string
	// AwakeUntil is the end of an override.
	AwakeUntil time.Time
	// Paused has no end unless PausedUntil is set.
	Paused      bool
	PausedUntil time.Time
	// OthersActed is its lastScheduleTime, if that is not of Suture's writing.
	OthersActed time.Time
}

// SleepRecord has no Version until it is first written.
type SleepRecord struct {
	Ref
	Version string
	Spec    v1alpha1.SleepRecordSpec
}

// Sleeper is an object that may be put to sleep, or has been.
type Sleeper struct {
	Ref
	// Resource is the plural of its kind.
	Resource string
	// Digest stands for its name in a record.
	Digest  string
	Version string
	Created time.Time
	Labels  map[string]string
	// Owned is true of one that has a controller.
	Owned  bool
	OptOut string
	// Listed is true of one that was read whole, for a patch. Of a watched one, only the field by which it sleeps is known.
	Listed bool
	// Document is kept only for a take-over.
	Document Document
	// Effects are what each patch for its kind would do to it, by the patch's text.
	Effects map[string]Effect
	// Annotation is the saved state as it is written. Saved is nil if there is none, or if Unreadable says why it cannot be read.
	Annotation string
	Saved      *Saved
	Unreadable string
	// Lulled is true of a watched one that is at rest by sleep's own write, as its field managers show.
	Lulled bool
	// Restore is what waking it would change now.
	Restore []v1alpha1.Change
	// Pod is what each of its pods requests. Only its CPU and memory are set.
	Pod Saving
}

// Effect is what a patch would change. With neither field, the object is at rest.
type Effect struct {
	Changes []v1alpha1.Change
	Failure string
}

// Saved is how to wake an object. Each change is from its value awake to its value asleep.
type Saved struct {
	SleepInfo string
	// Kind tells an object's own saved state from a copy, such as a Deployment leaves on its ReplicaSet.
	Kind Kind
	At   time.Time
	// Patched is true if the namespace's account put it to sleep, and so is to wake it.
	Patched bool
	Changes []v1alpha1.Change
}

// Saving is what sleep spares the cluster at one moment.
type Saving struct{ Replicas, MilliCPU, MemoryBytes int64 }

// Plus is the sum of two.
func (s Saving) Plus(other Saving) Saving {
	return Saving{s.Replicas + other.Replicas, s.MilliCPU + other.MilliCPU, s.MemoryBytes + other.MemoryBytes}
}

// SleeperNeeds is what should be up before a sleeper wakes.
type SleeperNeeds struct {
	// Backers are the workloads behind those of its Services that are down.
	Backers []Backer
	// Awaiting is true while a ConfigMap that may name more is being read.
	Awaiting bool
}

// Backer is a workload behind a Service.
type Backer struct {
	Subject
	// ShortSince is when it began to wait for its pods. It is zero if it wants none.
	ShortSince time.Time
}

// Try is the latest of this leader's writes to one object.
type Try struct {
	Way Way
	// Of is what was tried for, and Count how many times in a row.
	Of    string
	Count int
	At    time.Time
	// Failure is zero if the write was made. Version is then the object's, as the write left it.
	Failure Verdict
	Version string
}

// SleepInquiry is what a dormitory needs to know beyond the graph.
type SleepInquiry struct {
	// Patches are listed as the namespace's account. A kind that is only to be woken has one with no text.
	Patches []kubegreen.Patch
	// Whole keeps each object's Document.
	Whole bool
	// Secrets name the SleepInfos for which kube-green may have left one.
	Secrets []string
}

// Listing is the objects of one kind, as the namespace's account finds them.
type Listing struct {
	// Resource is empty if the cluster has no such kind.
	Resource string
	// Listed is true if Sleepers are all that there are.
	Listed   bool
	Sleepers []*Sleeper
	// Unfit says what the account lacks, and Unknown why else it was not listed.
	Unfit, Unknown string
}

// Legacy is what kube-green left in its Secret for one SleepInfo. It is zero if there is none.
type Legacy struct {
	Operation kubegreen.Operation
	At        time.Time
	// Originals are the merge patches that undo the sleep.
	Originals map[Subject]string
	Forbidden bool
	// Unreadable says why the Secret is left alone, and Unknown why it could not be fetched for now.
	Unreadable, Unknown string
}

// SleepDecision is the part of a Plan for one dormitory. Whatever is nil or empty stays as it is.
type SleepDecision struct {
	Dormitory *Dormitory
	// Record is written first. Nothing is put to sleep under a record that is not yet stored.
	Record       *v1alpha1.SleepRecordSpec
	RemoveRecord bool
	// News goes with the record.
	News []SleepNews
	// Moves have passed every gate.
	Moves []Move
	// Standings are in the order of the SleepInfos.
	Standings []SleepStanding
	Saving    Saving
	// Overdue counts the objects that should be awake, and that Suture has failed to wake.
	Overdue int
}

// Empty is true when there is nothing to write.
func (d *SleepDecision) Empty() bool {
	for _, s := range d.Standings {
		if s.Changed {
			return false
		}
	}
	return d.Record == nil && !d.RemoveRecord && len(d.Moves) == 0
}

// Move is one write to a sleeper.
type Move struct {
	Action
	Way Way
	// Of is the Try's.
	Of string
}

// Way is what a Move does.
type Way string

// The ways.
const (
	ToSleep Way = "sleep"
	ToWake  Way = "wake"
	// ToForget drops the saved state of an object that others have woken.
	ToForget Way = "forget"
	// ToAdopt gives a sleeping object its saved state, from kube-green's Secret or from the record's spare.
	ToAdopt Way = "adopt"
)

// SleepStanding is where one SleepInfo stands.
type SleepStanding struct {
	SleepInfo *SleepInfo
	Status    kubegreen.SleepInfoStatus
	// Changed is true if the status is to be written. The news goes with that.
	Changed bool
	News    []SleepNews
	// Selected are in the order of their subjects.
	Selected []*Sleeper
}

// SleepNews is a log line and an Event.
type SleepNews struct {
	About   Ref
	Reason  Reason
	Message string
	Warning bool
}
