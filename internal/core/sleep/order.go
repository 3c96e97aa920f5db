package sleep

import (
	"fmt"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// order has each object that is due to wake wait for those behind the Services that it needs.
func order(s *model.Snapshot, proposals []*Proposal) {
	waking := map[model.Subject]*Wish{}
	for _, p := range proposals {
		for _, w := range p.Wishes {
			if (w.Way == model.ToWake || (w.Way == model.ToAdopt && !p.night.keepsAsleep(w))) && !w.failure.Holds() {
				waking[w.Target.Subject] = w
			}
		}
	}
	for subject, w := range waking {
		if w.Way != model.ToWake || w.Wait.Holds() {
			continue
		}
		needs := s.Sleep.Needs[subject]
		if needs.Awaiting && s.ControlPlane.Sick == "" {
			w.Wait = notYet
		}
		for _, b := range needs.Backers {
			until := b.ShortSince.Add(policy.WakeWait)
			if (waking[b.Subject] != nil || s.Time.Before(until)) && !needsInTurn(s.Sleep.Needs, b.Subject, subject) {
				w.Wait = model.Verdict{Reason: model.ReasonAwaitingNeed, Until: until, Message: fmt.Sprintf(
					"It wakes once %s serves, or has had %s to.", b.Subject, model.Span(policy.WakeWait))}
				break
			}
		}
	}
}

// needsInTurn is true if one workload needs another, however remotely.
func needsInTurn(needs map[model.Subject]model.SleeperNeeds, from, to model.Subject) bool {
	seen := map[model.Subject]bool{from: true}
	for queue := []model.Subject{from}; len(queue) > 0 && !seen[to]; queue = queue[1:] {
		for _, b := range needs[queue[0]].Backers {
			if !seen[b.Subject] {
				seen[b.Subject], queue = true, append(queue, b.Subject)
			}
		}
	}
	return seen[to]
}

// keepsAsleep is true if an object that is being adopted will then stay asleep.
func (n *night) keepsAsleep(adoption *Wish) bool {
	for _, w := range n.schedules {
		if w.Name == adoption.Edit.Save.SleepInfo {
			return w.sleeping() || !w.Timetable.Wakes()
		}
	}
	return false
}
