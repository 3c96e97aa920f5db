package sleep

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

func (n *night) standing(w *schedule) model.SleepStanding {
	st := model.SleepStanding{SleepInfo: w.SleepInfo, Status: kubegreen.SleepInfoStatus{
		LastScheduleTime: w.Status.LastScheduleTime, Operation: w.Status.Operation,
		ObservedGeneration: w.Generation, State: w.due.State, NextAt: model.Second(w.due.Next.At), Selected: int32(len(w.selected)),
	}}
	s := &st.Status
	for _, b := range w.selected {
		if st.Selected = append(st.Selected, b.Sleeper); asleep(b.Sleeper) {
			s.Asleep++
		}
	}
	if (w.due.Paused || (w.memory.Done && len(w.lent) == 0)) && s.Asleep == 0 {
		s.State = kubegreen.Awake
	}
	n.noteSchedule(w)
	word, ready, stalled := n.word(w, s)
	s.Notes, s.Role = w.notes(), strings.Join(w.roles, "")
	s.Conditions = model.Conditions(w.Status.Conditions, w.Generation, word, n.now, model.Flag{Type: v1alpha1.ConditionReady, Holds: ready},
		model.Flag{Type: v1alpha1.ConditionReconciling, Holds: !ready && !stalled}, model.Flag{Type: v1alpha1.ConditionStalled, Holds: stalled})
	// Until the take-over, these two are kube-green's, and the only sign of what it left.
	if w.rival == "" && !w.takingOver() && !n.mayBeStranded(w) {
		w.turn(s, n.now)
	}
	if w.rival != "" { // a write at each turn could make kube-green's own fail
		s.State, s.NextAt = "", model.Second(time.Time{})
	}
	st.News = w.news(w.Ref, w.Status.Notes)
	if ready && (s.State != w.Status.State || !meta.IsStatusConditionTrue(w.Status.Conditions, v1alpha1.ConditionReady)) {
		settled := w.settled(s)
		st.News = append(st.News, model.SleepNews{About: w.Ref, Reason: settled.Reason, Message: settled.Message})
	}
	return st
}

func (w *schedule) turn(s *kubegreen.SleepInfoStatus, now time.Time) {
	switch {
	case s.State == kubegreen.Asleep && (s.Operation != kubegreen.Sleep || s.LastScheduleTime.Add(kubeGreenEarly).Before(w.due.Spell)):
		s.Operation, s.LastScheduleTime = kubegreen.Sleep, model.Second(now)
	case s.State == kubegreen.Awake && s.Operation == kubegreen.Sleep && (w.Timetable == nil || w.Timetable.Wakes() || w.due.Overridden):
		s.Operation, s.LastScheduleTime = kubegreen.WakeUp, model.Second(now)
	}
}

func (n *night) noteSchedule(w *schedule) {
	own := &remarks{}
	switch failure := n.Tries[n.Subject].Failure; {
	case w.Invalid != "":
		own.stall("", model.ReasonInvalidSleepInfo, w.Invalid)
	case w.rival != "":
		own.stall("", model.ReasonKubeGreen, w.rival)
	case !n.readable():
		own.stall(n.Short(), model.ReasonSavedUnreadable, fmt.Sprintf("It has format %d, from a later release of Suture, so nothing is put to sleep.", n.Record.Spec.Format))
	case failure.Holds():
		own.stall(n.Short(), failure.Reason, failure.Message)
	}
	if w.all = append(own.all, w.all...); w.Timetable == nil {
		return
	}
	for _, note := range Warnings(w.SleepInfo) {
		w.warn("", model.Reason(note.Reason), note.Message)
	}
	n.noteSelection(w)
	for _, b := range w.selected {
		if !w.sleeping() && asleep(b.Sleeper) && b.held() && !w.holds(b) {
			holder := b.schedules[slices.IndexFunc(b.schedules, func(other *schedule) bool { return other.holds(b) })]
			w.add(passing, "", model.ReasonHeldByAnother, "The SleepInfo "+holder.Name+" keeps some of its objects asleep.")
		}
	}
}

// word is the one reason that the conditions show.
func (n *night) word(w *schedule, s *kubegreen.SleepInfoStatus) (word model.Verdict, ready, stalled bool) {
	first := func(met func(remark) bool) (v model.Verdict) {
		if i := slices.IndexFunc(w.gravest(), met); i >= 0 {
			v = model.Verdict{Reason: model.Reason(w.all[i].Reason), Message: w.all[i].sentence()}
		}
		return v
	}
	if v := first(func(m remark) bool { return m.weight == stalling }); v.Holds() {
		return v, false, true
	}
	if v := n.underWay(w); v.Holds() {
		return v, false, false
	}
	if v := first(func(m remark) bool { return m.weight == warning }); v.Holds() && !w.due.Overridden && !w.due.Paused {
		return v, true, false
	}
	return w.settled(s), true, false
}

func (n *night) underWay(w *schedule) model.Verdict {
	if w.takingOver() {
		return model.Verdict{Reason: model.ReasonTakingOver, Message: "Suture is moving the values in kube-green's Secret to their objects."}
	}
	for _, b := range n.beds {
		if !slices.Contains(b.schedules, w) && n.answersFor(b) != w {
			continue
		}
		switch wish := b.wish; {
		case wish == nil && (!b.lagging || b.try.Way != model.ToSleep):
		case wish != nil && wish.Way == model.ToWake:
			return model.Verdict{Reason: model.ReasonWaking, Message: "Its objects are being woken."}
		case wish != nil && (wish.Way == model.ToForget || wish.Held.Reason == model.ReasonProtected):
		case wish != nil && (wish.Held.Reason == model.ReasonPaused || wish.Held.Reason == model.ReasonMaintenance):
			return wish.Held
		case w.sleeping():
			return model.Verdict{Reason: model.ReasonFallingAsleep, Message: "Its objects are being put to sleep."}
		}
	}
	return model.Verdict{}
}

func (w *schedule) settled(s *kubegreen.SleepInfoStatus) model.Verdict {
	count := fmt.Sprintf("%d of its %d objects are asleep.", s.Asleep, s.Selected)
	switch {
	case w.due.Overridden:
		return model.Verdict{Reason: model.ReasonKeptAwake, Message: "It is kept awake until " + w.AwakeUntil.Format(time.RFC3339) + "."}
	case w.due.Paused && w.PausedUntil.IsZero():
		return model.Verdict{Reason: model.ReasonPaused, Message: fmt.Sprintf("It is paused. %s To go on: suture sleep resume -n %s %s", count, w.Namespace, w.Name)}
	case w.due.Paused:
		return model.Verdict{Reason: model.ReasonPaused, Message: "It is paused until " + w.PausedUntil.Format(time.RFC3339) + ". " + count}
	case s.State == kubegreen.Asleep:
		return model.Verdict{Reason: model.ReasonAsleep, Message: count}
	default:
		return model.Verdict{Reason: model.ReasonAwake, Message: count}
	}
}
