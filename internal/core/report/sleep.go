package report

import (
	"slices"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/sleep"
)

// SleepStatus is where the SleepInfos stand, and what is asleep.
type SleepStatus struct {
	Header
	// NoCRD is true if the cluster does not serve SleepInfos.
	NoCRD      bool        `json:"noCRD,omitempty"`
	SleepInfos []SleepInfo `json:"sleepInfos"`
	// Sleepers are the objects that are asleep, or whose saved value cannot be read.
	Sleepers []Sleeper `json:"sleepers"`
	Saving   Saving    `json:"saving"`
}

// SleepInfo is where one stands. Its state and counts are worked out from the objects, so they need no replica.
type SleepInfo struct {
	Schedule
	Selected int `json:"selected"`
	Asleep   int `json:"asleep"`
	// Reason and Message are those of its Ready condition. They are left out where they would tell of work that nobody does.
	Reason      string `json:"reason,omitempty"`
	Message     string `json:"message,omitempty"`
	NeedsPerson bool   `json:"needsPerson"`
	// Unserved says why no replica acts on it.
	Unserved string `json:"unserved,omitempty"`
	// Role is a manifest that grants what is missing.
	Role string `json:"role,omitempty"`
}

// Sleeper is an object that is asleep. Of its saved values it has only the count of replicas, as any other may be a secret.
type Sleeper struct {
	Object
	// SleepInfo put it to sleep. Orphaned is true if that is gone.
	SleepInfo string    `json:"sleepInfo,omitempty"`
	Orphaned  bool      `json:"orphaned,omitempty"`
	Since     time.Time `json:"since,omitzero"`
	Replicas  *int64    `json:"replicas,omitempty"`
	// Fields are the paths of all that waking restores.
	Fields []string `json:"fields,omitempty"`
	// Stuck says why it will not wake.
	Stuck string `json:"stuck,omitempty"`
}

// Saving is what the sleepers would request if they were awake.
type Saving struct {
	Replicas    int64 `json:"replicas"`
	MilliCPU    int64 `json:"milliCPU"`
	MemoryBytes int64 `json:"memoryBytes"`
}

// NewSleepStatus is of one SleepInfo or, with no name, of all.
func NewSleepStatus(h Header, decisions []model.SleepDecision, keeper Keeper, name string) SleepStatus {
	status := SleepStatus{Header: h, SleepInfos: []SleepInfo{}, Sleepers: []Sleeper{}}
	statusless := 0
	for _, d := range decisions {
		selected, shown := map[model.Subject]bool{}, map[model.Subject]bool{}
		for _, standing := range d.Standings {
			if name != "" && standing.SleepInfo.Name != name {
				continue
			}
			i := sleepInfoOf(d.Dormitory, standing, keeper, h.Time)
			if status.SleepInfos = append(status.SleepInfos, i); i.Unserved == "" && len(standing.SleepInfo.Status.Conditions) == 0 {
				statusless++
			}
			for _, s := range standing.Selected {
				selected[s.Subject] = true
			}
		}
		for _, s := range sleep.Census(d.Dormitory) {
			if shown[s.Subject] = name == "" || selected[s.Subject] || (s.Saved != nil && s.Saved.SleepInfo == name); shown[s.Subject] {
				status.addSleeper(d.Dormitory, s, keeper)
			}
		}
		for _, s := range d.Dormitory.Sleepers {
			if shown[s.Subject] {
				status.Saving = Saving(model.Saving(status.Saving).Plus(sleep.Spared(s)))
			}
		}
	}
	if statusless > 0 {
		status.Unseen = append(slices.Clip(h.Unseen), "the leader's word on failed writes and a take-over, for "+model.Counted(statusless, "SleepInfo", "SleepInfos")+
			" with no status of Suture's; kube-green's own CRD drops that")
	}
	return status
}

func sleepInfoOf(d *model.Dormitory, standing model.SleepStanding, keeper Keeper, now time.Time) SleepInfo {
	info, own := standing.SleepInfo, standing.Status
	i := SleepInfo{Schedule: scheduleOf(info, now, 1), Unserved: keeper.Unserved(d, info, now)}
	if own.State != "" { // it knows which firings have counted, and is left out while kube-green acts
		i.State = stateOf(own.State)
	}
	word, counts := own, own
	// Only the leader knows of its failed writes, and of kube-green's Secret.
	if stored := info.Status; i.Unserved == "" && len(stored.Conditions) > 0 && stored.ObservedGeneration == info.Generation &&
		(stored.State == own.State || stored.State == "" || own.State == "") {
		if word = stored; !allListed(d) {
			counts = stored
		}
	}
	i.Selected, i.Asleep = int(counts.Selected), int(counts.Asleep)
	i.Notes, i.Role, i.NeedsPerson = notesOf(word.Notes), word.Role, meta.IsStatusConditionTrue(word.Conditions, v1alpha1.ConditionStalled)
	if ready := meta.FindStatusCondition(word.Conditions, v1alpha1.ConditionReady); ready != nil && (i.Unserved == "" || i.NeedsPerson) {
		i.Reason, i.Message = ready.Reason, ready.Message
	}
	i.NeedsPerson = i.NeedsPerson || i.Unserved != ""
	return i
}

func allListed(d *model.Dormitory) bool {
	if answer := d.Answers[model.TopicPatches]; answer != nil {
		for _, listing := range answer.Listings {
			if !listing.Listed {
				return false
			}
		}
	}
	return true
}

// Stalls says why a SleepInfo takes a person, if it is known to.
func Stalls(info *model.SleepInfo) string {
	if stalled := meta.FindStatusCondition(info.Status.Conditions, v1alpha1.ConditionStalled); info.Invalid == "" && stalled != nil && stalled.Status == metav1.ConditionTrue {
		return stalled.Message
	}
	return info.Invalid
}

func (s *SleepStatus) addSleeper(d *model.Dormitory, object *model.Sleeper, keeper Keeper) {
	sleeper := Sleeper{Object: ObjectOf(object.Subject)}
	if object.Saved == nil {
		sleeper.Stuck = "Its annotation " + v1alpha1.SavedAnnotation + " cannot be read, as " + object.Unreadable + "."
		s.Sleepers = append(s.Sleepers, sleeper)
		return
	}
	sleeper.SleepInfo, sleeper.Since = object.Saved.SleepInfo, object.Saved.At.UTC()
	for _, change := range object.Saved.Changes {
		sleeper.Fields = append(sleeper.Fields, change.Path)
		if n, err := strconv.ParseInt(change.From, 10, 32); err == nil && change.Path == "/spec/replicas" {
			sleeper.Replicas = &n
		}
	}
	if sleeper.Orphaned = !slices.ContainsFunc(d.SleepInfos, func(i model.SleepInfo) bool { return i.Name == sleeper.SleepInfo }); sleeper.Orphaned {
		sleeper.Stuck = keeper.Lacks(d.Namespace)
	}
	for _, note := range d.Record.Spec.Notes {
		if note.Object == object.Short() && sleeper.Stuck == "" {
			sleeper.Stuck = note.Message
		}
	}
	s.Sleepers = append(s.Sleepers, sleeper)
}
