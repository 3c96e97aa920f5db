package sleep

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/timetable"
)

// Census gives a dormitory's objects that are asleep, or whose saved state cannot be read, with those of the kinds that have been listed.
func Census(d *model.Dormitory) (sleepers []*model.Sleeper) {
	n := &night{Dormitory: d}
	if a := d.Answers[model.TopicPatches]; a != nil {
		n.listings = a.Listings
	}
	n.makeBeds()
	for _, b := range slices.DeleteFunc(n.beds, func(b *bed) bool { return !asleep(b.Sleeper) && b.Unreadable == "" }) {
		sleepers = append(sleepers, b.Sleeper)
	}
	return sleepers
}

// Rehearsal is a SleepInfo that selects as another does, and goes to sleep at each minute. What is decided of it shows, at any hour,
// what the gates and the patches would make of the other's objects.
func Rehearsal(info model.SleepInfo) model.SleepInfo {
	always, _ := timetable.Parse(kubegreen.SleepInfoSpec{Weekdays: intstr.FromString("*"), SleepAt: "*:*"}) // which is valid
	return model.SleepInfo{Ref: info.Ref, Spec: info.Spec, Timetable: always}
}
