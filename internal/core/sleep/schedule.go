package sleep

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"
	"time"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

// schedule is one SleepInfo, at one time.
type schedule struct {
	*model.SleepInfo
	due     Due
	patches map[kubegreen.Target]string
	// stored is its entry in the record, and memory what that is to become.
	stored, memory v1alpha1.ScheduleMemory
	selection
	// rested and lent are memory's, and wasLent is the stored one's.
	rested, lent, wasLent hashes
	legacy                model.Legacy
	// rival says why kube-green is taken to act on it, if it is.
	rival string

	selected []*bed
	remarks
}

// digestLength is that of each hash in a record. Two of 5,000 objects share one in one spell in twenty million.
const digestLength = 8

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return base64.RawURLEncoding.EncodeToString(sum[:digestLength*3/4])
}

func (n *night) schedule(info *model.SleepInfo) *schedule {
	w := &schedule{SleepInfo: info, rested: hashes{}, lent: hashes{}}
	if i := slices.IndexFunc(n.Record.Spec.Schedules, func(m v1alpha1.ScheduleMemory) bool { return m.Name == info.Name }); i >= 0 {
		w.stored = n.Record.Spec.Schedules[i]
	}
	if a := n.Answers[model.TopicSecrets]; a != nil {
		w.legacy = a.Legacies[info.Name]
	}
	if w.memory = w.stored; info.Timetable == nil {
		w.due = DueAt(info, n.now)
		return w
	}
	w.patches, w.selection, w.wasLent = patchesOf(info.Spec), selectionOf(info.Spec), hashesOf(w.stored.Lent)
	w.remember(n.now)
	n.findRival(w)
	if w.memory.Spell.Equal(&w.stored.Spell) {
		w.rested = hashesOf(w.stored.Rested)
	} else {
		w.memory.Done = false
	}
	return w
}

// remember finds what is due, and which firings of a timetable that never wakes are not to count.
func (w *schedule) remember(now time.Time) {
	m, after := &w.memory, model.Later(w.Created, w.stored.After.Time)
	m.Name, m.Timetable, m.Since = w.Name, digest(fmt.Sprint(w.UID, w.Timetable)), model.Second(cmp.Or(m.Since.Time, now))
	if w.stored.Timetable != "" && w.stored.Timetable != m.Timetable {
		after = now
	}
	if acted := w.kubeGreenActed(); !acted.IsZero() {
		after = model.Later(after, acted.Add(kubeGreenEarly))
	}
	w.due = dueAt(w.SleepInfo, after, now)
	if m.Spell, m.After = model.Second(w.due.Spell), model.Second(time.Time{}); !w.Timetable.Wakes() {
		if fired := w.Timetable.Spell(now); fired.After(after) { // under an override too
			m.Spell = model.Second(fired)
		}
		m.After = model.Second(after)
	}
}

func (w *schedule) remembered() v1alpha1.ScheduleMemory {
	m := w.memory
	m.Rested, m.Lent = w.rested.String(), w.lent.String()
	return m
}

// sleeping is true in a spell of sleep.
func (w *schedule) sleeping() bool { return w.due.State == kubegreen.Asleep }

// holds is true if the schedule keeps asleep an object that it selects.
func (w *schedule) holds(b *bed) bool {
	if b.Saved.SleepInfo == w.Name {
		return w.sleeping() || !w.Timetable.Wakes()
	}
	return w.sleeping() && w.Timetable.Wakes() && !w.due.Paused && w.rival == ""
}

// spellOf tells the tries of one spell, and of one spec, from those of another.
func (w *schedule) spellOf() string {
	return fmt.Sprint(w.Name, "@", w.due.Spell.Unix(), "#", w.Generation)
}
