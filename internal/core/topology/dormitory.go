package topology

import (
	"maps"
	"slices"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/core/sleep"
)

// SleepEvent is one that is told only where sleep was asked for.
type SleepEvent interface {
	Event
	applyToSleep(*dormitories, time.Time) (urgent bool)
}

type (
	// SleepInfoSeen is a SleepInfo, from the watch or from the reply to Suture's own write.
	SleepInfoSeen struct {
		SleepInfo model.SleepInfo
		// Instead is as for a RecordSeen.
		Instead string
	}
	// SleepInfoGone is one that is deleted, or being deleted.
	SleepInfoGone struct{ SleepInfo model.Ref }

	// SleepRecordSeen is a namespace's record of sleep.
	SleepRecordSeen struct {
		Record  model.SleepRecord
		Instead string
	}
	// SleepRecordGone is a deleted one.
	SleepRecordGone struct{ Record model.Ref }

	// SleeperSeen is a Deployment, a StatefulSet or a CronJob.
	SleeperSeen struct {
		Sleeper *model.Sleeper
		// Template is a CronJob's. The others' come with their workloads.
		Template *Template
		// KubeGreen is true of a Deployment of kube-green's that wants a pod.
		KubeGreen bool
	}
	// SleeperGone is one that is deleted, or being deleted.
	SleeperGone struct{ Sleeper model.Subject }

	// SleepTried is the end of a write to a sleeper, or to a record. With no Of, it clears the last.
	SleepTried struct {
		Target model.Subject
		Try    model.Try
	}
)

func (SleepInfoSeen) event()   {}
func (SleepInfoGone) event()   {}
func (SleepRecordSeen) event() {}
func (SleepRecordGone) event() {}
func (SleeperSeen) event()     {}
func (SleeperGone) event()     {}
func (SleepTried) event()      {}

// dormitories are all that is known of sleep, by namespace.
type dormitories struct {
	infos    nested[string, string, model.SleepInfo]
	records  map[string]model.SleepRecord
	sleepers nested[string, model.Subject, SleeperSeen]
	// marked are the sleepers that have a saved state, readable or not.
	marked    nested[string, model.Subject, struct{}]
	tries     nested[string, model.Subject, model.Try]
	kubeGreen map[model.Subject]struct{}
}

func newDormitories() dormitories {
	return dormitories{
		infos: nested[string, string, model.SleepInfo]{}, records: map[string]model.SleepRecord{}, sleepers: nested[string, model.Subject, SleeperSeen]{},
		marked: nested[string, model.Subject, struct{}]{}, tries: nested[string, model.Subject, model.Try]{}, kubeGreen: map[model.Subject]struct{}{},
	}
}

func (e SleepInfoSeen) applyToSleep(d *dormitories, _ time.Time) (urgent bool) {
	old, known := d.infos[e.SleepInfo.Namespace][e.SleepInfo.Name]
	if urgent = !known || old.Version == e.Instead || newer(e.SleepInfo.Version, old.Version); urgent {
		d.infos.put(e.SleepInfo.Namespace, e.SleepInfo.Name, e.SleepInfo)
	}
	return urgent
}

func (e SleepInfoGone) applyToSleep(d *dormitories, _ time.Time) (urgent bool) {
	if urgent = d.infos[e.SleepInfo.Namespace][e.SleepInfo.Name].UID == e.SleepInfo.UID; urgent {
		d.infos.drop(e.SleepInfo.Namespace, e.SleepInfo.Name)
	}
	return urgent
}

func (e SleepRecordSeen) applyToSleep(d *dormitories, _ time.Time) (urgent bool) {
	old, known := d.records[e.Record.Namespace]
	if urgent = !known || old.Version == e.Instead || newer(e.Record.Version, old.Version); urgent {
		d.records[e.Record.Namespace] = e.Record
	}
	return urgent
}

func (e SleepRecordGone) applyToSleep(d *dormitories, _ time.Time) (urgent bool) {
	if urgent = d.records[e.Record.Namespace].UID == e.Record.UID; urgent {
		delete(d.records, e.Record.Namespace)
	}
	return urgent
}

func (e SleeperSeen) applyToSleep(d *dormitories, _ time.Time) (urgent bool) {
	s := e.Sleeper
	_, was := d.marked[s.Namespace][s.Subject]
	d.forget(s.Subject)
	d.sleepers.put(s.Namespace, s.Subject, e)
	if e.KubeGreen {
		d.kubeGreen[s.Subject] = struct{}{}
	}
	is := s.Saved != nil || s.Unreadable != ""
	if is {
		d.marked.put(s.Namespace, s.Subject, struct{}{})
	}
	return is != was
}

func (e SleeperGone) applyToSleep(d *dormitories, _ time.Time) (urgent bool) {
	d.forget(e.Sleeper)
	return false
}

func (d *dormitories) forget(sleeper model.Subject) {
	d.sleepers.drop(sleeper.Namespace, sleeper)
	d.marked.drop(sleeper.Namespace, sleeper)
	delete(d.kubeGreen, sleeper)
}

func (e SleepTried) applyToSleep(d *dormitories, now time.Time) (urgent bool) {
	d.remember(e, now)
	return false
}

func (d *dormitories) remember(e SleepTried, now time.Time) {
	if e.Try.At, e.Try.Count = now, 1; e.Try.Of == "" {
		d.tries.drop(e.Target.Namespace, e.Target)
		return
	}
	if last := d.tries[e.Target.Namespace][e.Target]; last.Of == e.Try.Of {
		e.Try.Count += last.Count
	}
	d.tries.put(e.Target.Namespace, e.Target, e.Try)
}

func (v *survey) sleep() (s model.Sleep) {
	d := &v.dormitories
	for namespace, tries := range d.tries {
		for subject, try := range tries {
			if v.now.Sub(try.At) > policy.Memory {
				d.tries.drop(namespace, subject)
			}
		}
	}
	if len(d.kubeGreen) > 0 {
		s.KubeGreen = slices.MinFunc(slices.Collect(maps.Keys(d.kubeGreen)), model.Subject.Compare)
	}
	namespaces := slices.AppendSeq(slices.AppendSeq(slices.Collect(maps.Keys(d.infos)), maps.Keys(d.records)), maps.Keys(d.marked))
	slices.Sort(namespaces)
	var rising []model.Subject
	for _, namespace := range slices.Compact(namespaces) {
		if v.namespaces[namespace].Terminating || !v.sight.workloadsIn(namespace) {
			continue
		}
		dormitory := v.dormitory(namespace)
		if s.Dormitories = append(s.Dormitories, dormitory); sleep.MayWake(&dormitory, v.now) {
			rising = append(rising, slices.SortedFunc(maps.Keys(d.marked[namespace]), model.Subject.Compare)...)
		}
	}
	s.Needs = v.needsOf(rising)
	return s
}

func (v *survey) dormitory(namespace string) model.Dormitory {
	all, subject := &v.dormitories, model.DormitoryOf(namespace)
	d := model.Dormitory{
		Subject: subject, NamespaceLabels: v.namespaces[namespace].Labels, Record: all.records[namespace],
		Answers: maps.Clone(v.shelf.answers[subject]), Tries: maps.Clone(all.tries[namespace]),
		SleepInfos: slices.SortedFunc(maps.Values(all.infos[namespace]), func(a, b model.SleepInfo) int { return a.Compare(b.Subject) }),
	}
	d.Record.Subject = subject
	for _, seen := range all.sleepers[namespace] {
		d.Sleepers = append(d.Sleepers, seen.Sleeper)
	}
	slices.SortFunc(d.Sleepers, func(a, b *model.Sleeper) int { return a.Compare(b.Subject) })
	return d
}
