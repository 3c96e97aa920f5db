package sleep

import (
	"time"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/timetable"
)

// Due is what a SleepInfo calls for at one instant.
type Due struct {
	// State is Awake under an override. A pause does not change it: what is asleep stays so until its time.
	State kubegreen.State
	// Spell is when the present one began. It is zero while the state is Awake.
	Spell time.Time
	// Next is zero if no turn is in sight.
	Next               timetable.Turn
	Overridden, Paused bool
}

// DueAt is Awake for ever where the SleepInfo is invalid.
func DueAt(info *model.SleepInfo, now time.Time) Due { return dueAt(info, info.Created, now) }

// dueAt counts the firings of a timetable that never wakes only after a time.
func dueAt(info *model.SleepInfo, after, now time.Time) Due {
	d, t := Due{State: kubegreen.Awake}, info.Timetable
	if t == nil {
		return d
	}
	d.Overridden, d.Paused = now.Before(info.AwakeUntil), info.Paused && (info.PausedUntil.IsZero() || now.Before(info.PausedUntil))
	spell := func(at time.Time) (began time.Time) {
		if began = t.Spell(at); t.Wakes() || began.After(after) {
			return began
		}
		return time.Time{}
	}
	if began := spell(now); !began.IsZero() && !d.Overridden {
		d.State, d.Spell = kubegreen.Asleep, began
	}
	free := model.Later(now, model.Later(info.AwakeUntil, info.PausedUntil))
	switch {
	case d.State == kubegreen.Asleep && t.Wakes():
		d.Next = t.Next(now)
	case d.Paused && info.PausedUntil.IsZero(), free.Year() >= 9999: // no later year can be written
	case free.After(now) && !spell(free).IsZero() && (t.Wakes() || !d.Paused):
		d.Next = timetable.Turn{At: free, To: kubegreen.Asleep}
	default:
		d.Next = t.Next(free)
	}
	return d
}

// MayWake is false in the dead of night, when it is not worth finding out what a dormitory's sleepers need.
func MayWake(d *model.Dormitory, now time.Time) bool {
	for i := range d.SleepInfos {
		if DueAt(&d.SleepInfos[i], now).State == kubegreen.Awake {
			return true
		}
	}
	return len(d.SleepInfos) == 0
}
