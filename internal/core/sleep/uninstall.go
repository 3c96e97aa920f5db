package sleep

import (
	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/internal/core/model"
)

// lastNight is a dormitory as it would be with no SleepInfo.
func lastNight(d *model.Dormitory) *night {
	bare := *d
	bare.SleepInfos, bare.Tries = nil, nil
	return newNight(&model.Snapshot{}, &bare)
}

// InquiryToWake gives what must be answered before Wakes can know of every object, if anything must.
func InquiryToWake(d *model.Dormitory) (model.Inquiry, bool) {
	q := lastNight(d).patchInquiry
	return q, q.Of != ""
}

// Wakes gives the writes that wake all that is asleep, whatever the schedules say, and tells of what none can wake.
func Wakes(d *model.Dormitory) (moves []model.Move, stuck []kubegreen.Note) {
	n := lastNight(d)
	n.noteListings()
	for _, w := range n.wishes() {
		if inSight(w.Sleeper) {
			moves = append(moves, w.Move)
		} else {
			n.strays.stall(w.Target.Short(), model.ReasonNotLookedYet, "A patch put it to sleep, and it has not been listed.")
		}
	}
	for _, m := range n.strays.all {
		stuck = append(stuck, m.Note)
	}
	return moves, stuck
}
