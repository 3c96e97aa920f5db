package sleep

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/resourceversion"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// night is one dormitory, at one time.
type night struct {
	*model.Dormitory
	snapshot  *model.Snapshot
	now       time.Time
	schedules []*schedule
	beds      []*bed
	// patchInquiry and secretInquiry have no Of if there is nothing to ask.
	patchInquiry, secretInquiry model.Inquiry
	listings                    map[kubegreen.Target]model.Listing
	// awaiting is true until both are answered. Only waking goes on meanwhile.
	awaiting bool
	// strays are about objects that no SleepInfo speaks for.
	strays remarks
}

// bed is one object in a night.
type bed struct {
	*model.Sleeper
	target kubegreen.Target
	try    model.Try
	// lagging is true while what is known of it is older than a write to it.
	lagging bool
	// bereft is true of one that was asleep, is at rest by the same write, and has lost its saved state.
	bereft bool
	// schedules are those that select it.
	schedules []*schedule
	wish      *Wish
}

// Proposal is what is due in one dormitory. Nothing in it has passed a gate.
type Proposal struct {
	Dormitory *model.Dormitory
	// Wishes are in the order in which they are to be carried out.
	Wishes []*Wish
	night  *night
}

// Propose says what is due in each dormitory of a Snapshot, in their order.
func Propose(s *model.Snapshot) (proposals []*Proposal) {
	for i := range s.Sleep.Dormitories {
		n := newNight(s, &s.Sleep.Dormitories[i])
		proposals = append(proposals, &Proposal{Dormitory: n.Dormitory, Wishes: n.wishes(), night: n})
	}
	order(s, proposals)
	return proposals
}

func newNight(s *model.Snapshot, d *model.Dormitory) *night {
	n := &night{Dormitory: d, snapshot: s, now: s.Time}
	for i := range d.SleepInfos {
		info := &d.SleepInfos[i]
		if i >= policy.MaxSleepInfos {
			info = new(*info)
			info.Timetable, info.Invalid = nil, fmt.Sprintf("A namespace may have %d SleepInfos, and this is not among the first by name.", policy.MaxSleepInfos)
		}
		n.schedules = append(n.schedules, n.schedule(info))
	}
	n.inquire()
	n.makeBeds()
	for _, b := range n.beds {
		for _, w := range n.schedules {
			if w.selects(b) {
				w.selected, b.schedules = append(w.selected, b), append(b.schedules, w)
			}
		}
		n.goBySpare(b)
		n.noteRest(b)
	}
	for _, w := range n.schedules {
		n.takeOver(w)
	}
	for _, b := range n.beds {
		if b.wish == nil {
			n.tend(b)
		}
	}
	return n
}

// makeBeds joins the watched objects to the listed ones. Of an object that is both, only the listing can serve a patch.
func (n *night) makeBeds() {
	listed := map[model.Subject]*model.Sleeper{}
	for _, l := range n.listings {
		for _, s := range l.Sleepers {
			listed[s.Subject] = s
		}
	}
	add := func(s *model.Sleeper, outdated bool) {
		try := n.Tries[s.Subject]
		if try.Version != "" {
			order, _ := resourceversion.CompareResourceVersion(s.Version, try.Version)
			outdated = outdated || order < 0
		}
		n.beds = append(n.beds, &bed{Sleeper: s, target: targetOfSleeper(s), try: try, lagging: outdated, bereft: n.mislaid(s)})
	}
	for _, s := range n.Sleepers {
		if whole := listed[s.Subject]; whole != nil && !n.mislaid(s) && (s.Saved == nil || s.Saved.Patched) {
			add(whole, whole.UID != s.UID || whole.Annotation != s.Annotation)
		} else {
			add(s, false)
		}
		delete(listed, s.Subject)
	}
	for _, s := range listed {
		add(s, false)
	}
	if len(listed) > 0 {
		slices.SortFunc(n.beds, func(a, b *bed) int { return a.Compare(b.Subject) })
	}
}

// overridden is true of an object that a person wants awake for now.
func (b *bed) overridden() bool {
	return slices.ContainsFunc(b.schedules, func(w *schedule) bool { return w.due.Overridden })
}

// woken is true if Suture's latest write to an object woke it.
func (b *bed) woken() bool { return b.try.Way == model.ToWake && !b.try.Failure.Holds() }

// held is true of an object with a saved state that is to stay asleep.
func (b *bed) held() bool {
	return !b.overridden() && slices.ContainsFunc(b.schedules, func(w *schedule) bool { return w.holds(b) })
}

func (n *night) wishes() (wishes []*Wish) {
	for _, b := range n.beds {
		if b.wish != nil {
			wishes = append(wishes, b.wish)
		}
	}
	slices.SortStableFunc(wishes, func(a, b *Wish) int { return cmp.Compare(a.rank(), b.rank()) })
	return wishes
}

// readable is false of a record from a later release.
func (n *night) readable() bool {
	return n.Record.Version == "" || n.Record.Spec.Format == v1alpha1.SleepRecordFormat
}
