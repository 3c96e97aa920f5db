package runbook

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// MaxAlertLabels is the most labels that the API server lets a firing have.
const MaxAlertLabels = 256

// lasts gives how long a firing stands without word of it, and how old HeardAt may grow before a repeat is worth a write.
// Alertmanager keeps sending what was refused for as long as that fires, so silence about it is its end.
func lasts(f *v1alpha1.Firing) (stands, hearAgain time.Duration) {
	if f.Unacknowledged {
		return policy.RefusedAlertLasts, policy.RefusedAlertLasts / 3
	}
	return policy.AlertLasts, time.Hour
}

// Alert is Alertmanager's word on one alert. Its labels are never changed.
type Alert struct {
	// ID is that of its firing. It is the same from every Alertmanager, and in every release.
	ID     string
	Labels map[string]string
	Since  time.Time
	// Until is zero while it fires.
	Until time.Time
	// Post tells the post that brought it from the others that are heard with that.
	Post uint64
}

// NewAlert gives an alert its ID.
func NewAlert(labels map[string]string, since, until time.Time) Alert {
	text, _ := json.Marshal([]any{"suture/v1", since.UnixMilli(), labels}) // it sorts the labels, and cannot fail on these
	sum := sha256.Sum256(text)
	return Alert{ID: hex.EncodeToString(sum[:5]), Labels: labels, Since: since, Until: until}
}

// Resolved is true of an alert that has stopped firing.
func (a Alert) Resolved() bool { return !a.Until.IsZero() }

// Reaches is true if a Runbook's trigger selects the alert.
func (a Alert) Reaches(b *model.Runbook) bool {
	if b.Spec == nil || b.Spec.Trigger == nil || b.Spec.Trigger.Alert == nil {
		return false
	}
	if namespace := a.Labels["namespace"]; namespace != "" && namespace != b.Namespace {
		return false
	}
	return hasLabels(a.Labels, b.Spec.Trigger.Alert.MatchLabels)
}

// Oversized is true if a firing cannot hold the labels. They count as they are stored, escapes and all, or a status
// full of them could outgrow etcd's limit and then take no resolve.
func (a Alert) Oversized() bool {
	const braces, punctuation = len("{}") - len(","), len(`"":"",`)
	text, _ := json.Marshal(a.Labels) // strings cannot fail
	return len(a.Labels) > MaxAlertLabels || len(text)-braces-punctuation*len(a.Labels) > v1alpha1.MaxLabelBytes
}

// ends is true of the alert's own firing, and of any with its labels that began before it was resolved. Alertmanager
// keeps one alert for a set of labels, so it will never tell of those again.
func (a Alert) ends(f *v1alpha1.Firing) bool {
	return f.Type == v1alpha1.ByAlert && (f.ID == a.ID || f.Since.Unix() < a.Until.Unix() && maps.Equal(f.Labels, a.Labels))
}

// Hearing is what some alerts make of a Runbook's firings.
type Hearing struct {
	Firings []v1alpha1.Firing
	// Changed is false if there is nothing to write.
	Changed bool
	// NoRoom has the IDs of the alerts that fire and are not among the firings.
	NoRoom map[string]bool
}

// Hear merges the alerts that reach a Runbook into its firings. To hear the same again changes nothing.
func Hear(b *model.Runbook, alerts []Alert, now time.Time) Hearing {
	h := Hearing{Firings: slices.Clone(b.Status.Firings), NoRoom: map[string]bool{}}
	at := metav1.NewTime(now).Rfc3339Copy()
	alerts = slices.DeleteFunc(slices.Clone(alerts), func(a Alert) bool { return !a.Reaches(b) })
	// Resolves go first, as they make room.
	resolved, spared := map[string]bool{}, map[string]bool{}
	for _, a := range alerts {
		if a.Resolved() {
			resolved[a.ID] = true
			h.end(a, at)
		} else {
			spared[a.ID] = true // without its tombstone, a late copy would be revived by the next retry
		}
	}
	refused := map[uint64]bool{}
	for _, a := range alerts {
		if !resolved[a.ID] && !h.repeat(a, at) && !h.add(a, at, spared) {
			h.NoRoom[a.ID], refused[a.Post] = true, true
		}
	}
	for _, a := range alerts {
		if f := h.find(a.ID); f != nil && f.Unacknowledged && !refused[a.Post] {
			f.Unacknowledged, h.Changed = false, true
		}
	}
	// A resolve that has overtaken its alert leaves a tombstone where there is room. Those of one post do not push each other out.
	maps.Copy(spared, resolved)
	for _, a := range alerts {
		if a.Resolved() && h.find(a.ID) == nil {
			h.add(a, at, spared)
		}
	}
	return h
}

func (h *Hearing) find(id string) *v1alpha1.Firing {
	for i := range h.Firings {
		if h.Firings[i].ID == id {
			return &h.Firings[i]
		}
	}
	return nil
}

func (h *Hearing) end(a Alert, at metav1.Time) {
	for i := range h.Firings {
		if f := &h.Firings[i]; f.EndedAt.IsZero() && a.ends(f) {
			f.EndedAt, h.Changed = at, true
		}
	}
}

// repeat is false of an alert that has no firing. One whose firing has ended stays ended.
func (h *Hearing) repeat(a Alert, at metav1.Time) bool {
	f := h.find(a.ID)
	if f == nil {
		return false
	}
	if _, again := lasts(f); f.EndedAt.IsZero() && at.Sub(f.HeardAt.Time) > again {
		f.HeardAt, h.Changed = at, true
	}
	return true
}

// add makes room, if it must, by dropping the firing that ended first of those that are not spared.
func (h *Hearing) add(a Alert, at metav1.Time, spared map[string]bool) bool {
	if len(h.Firings) >= v1alpha1.MaxFirings {
		oldest := -1
		for i := range h.Firings {
			if f := &h.Firings[i]; !f.EndedAt.IsZero() && !spared[f.ID] && (oldest < 0 || f.EndedAt.Before(&h.Firings[oldest].EndedAt)) {
				oldest = i
			}
		}
		if oldest < 0 {
			return false
		}
		h.Firings = slices.Delete(h.Firings, oldest, oldest+1)
	}
	f := v1alpha1.Firing{
		Occasion: v1alpha1.Occasion{Type: v1alpha1.ByAlert, ID: a.ID, Since: metav1.NewTime(a.Since).Rfc3339Copy(), Labels: a.Labels}, HeardAt: at,
		Unacknowledged: !a.Resolved(),
	}
	if a.Resolved() {
		f.EndedAt = at
	}
	h.Firings, h.Changed = append(h.Firings, f), true
	return true
}
