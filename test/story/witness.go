package story

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	eventsv1 "k8s.io/api/events/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/lab/audit"
	"suture.dev/suture/internal/lab/stage"
)

// Record waits until a record meets a condition.
func (s *Story) Record(name string, met func(*v1alpha1.WorkloadHealth) bool) *v1alpha1.WorkloadHealth {
	s.T.Helper()
	record, err := s.AwaitRecord(s.Context(), s.Namespace, name, met)
	s.Must(err)
	return record
}

// Reason waits until a record's status gives a reason.
func (s *Story) Reason(name string, reason model.Reason) v1alpha1.HealthStatus {
	s.T.Helper()
	return s.Record(name, func(h *v1alpha1.WorkloadHealth) bool { return h.Status.Reason == string(reason) }).Status
}

// Journal waits until a record's journal has so many entries with an outcome, and gives those.
func (s *Story) Journal(name string, n int, outcome model.Outcome) (entries model.Journal) {
	s.T.Helper()
	s.Record(name, func(h *v1alpha1.WorkloadHealth) bool {
		j, _ := journal.Decode(h.Annotations[v1alpha1.JournalAnnotation]) // one that is unreadable has no entries
		entries = slices.DeleteFunc(j, func(e model.Entry) bool { return e.Outcome != outcome })
		return len(entries) >= n
	})
	return entries
}

// Entry waits until a record's journal has an entry with an outcome that meets a condition.
func (s *Story) Entry(name string, outcome model.Outcome, what string, met func(model.Entry) bool) {
	s.T.Helper()
	s.Until(what, func() bool { return slices.ContainsFunc(s.Journal(name, 1, outcome), met) })
}

// Calls gives the requests that Suture has made in the story's namespace, of those that keep accepts.
func (s *Story) Calls(keep func(audit.Entry) bool) audit.Log {
	s.T.Helper()
	log, err := s.Audit()
	s.Must(err)
	return log.Where(func(e audit.Entry) bool { return e.User == stage.User && e.Namespace == s.Namespace && keep(e) })
}

// Removed checks how many pods Suture has evicted or deleted, by the audit log, once it has had the chance to do more.
func (s *Story) Removed(want int) audit.Log {
	s.T.Helper()
	s.Evaluations(2)
	removals := s.Evictions()
	if len(removals) != want {
		s.T.Fatalf("Suture removed %d pods, not %d:\n%s", len(removals), want, removals)
	}
	return removals
}

// Metric gives the value of one of the leader's series, which has no labels.
func (s *Story) Metric(name string) float64 {
	s.T.Helper()
	metrics, err := s.Replica.Metrics(s.Context())
	s.Must(err)
	_, rest, _ := strings.Cut(metrics, "\n"+name+" ")
	text, _, _ := strings.Cut(rest, "\n")
	value, err := strconv.ParseFloat(text, 64)
	s.Must(err)
	return value
}

// Evaluations waits until the leader has evaluated so many more times.
func (s *Story) Evaluations(n int) {
	s.T.Helper()
	const count = "suture_evaluation_duration_seconds_count"
	goal := s.Metric(count) + float64(n)
	s.Until("more evaluations", func() bool { return s.Metric(count) >= goal })
}

// GoesQuiet waits for a spell in which Suture writes nothing in the story's namespace.
func (s *Story) GoesQuiet() {
	s.T.Helper()
	const spell = 7 * time.Second // longer than two evaluations, and than the pause between status writes
	began := time.Now()
	s.Until("Suture to stop writing", func() bool {
		if time.Since(began) < spell {
			return false
		}
		if writes := s.Calls(audit.Entry.IsWrite); len(writes) > 0 && writes[len(writes)-1].Time.After(began) {
			began = writes[len(writes)-1].Time
		}
		return time.Since(began) >= spell
	})
}

// Told checks the reasons of Suture's Events in the story's namespace, oldest first, once it has gone quiet.
func (s *Story) Told(want ...model.Reason) {
	s.T.Helper()
	s.Until(fmt.Sprint("the Events ", want), func() bool { return len(s.events()) >= len(want) })
	s.GoesQuiet()
	if got := s.events(); !slices.Equal(got, want) {
		s.T.Errorf("the Events are %v, not %v", got, want)
	}
}

// events passes over attempts that changed nothing because the API server was slow, as it may be at any time.
func (s *Story) events() []model.Reason {
	s.T.Helper()
	var list eventsv1.EventList
	s.Must(s.Client().List(s.Context(), &list, client.InNamespace(s.Namespace)))
	slices.SortFunc(list.Items, func(a, b eventsv1.Event) int { return a.EventTime.Compare(b.EventTime.Time) })
	var reasons []model.Reason
	for _, e := range list.Items {
		if reason := model.Reason(e.Reason); e.ReportingController == "suture.dev/suture" && reason != model.ReasonNotDone && reason != model.ReasonThrottled {
			reasons = append(reasons, reason)
		}
	}
	return reasons
}

// NeverEscalated checks that none of Suture's Events in the story's namespace has asked for a person.
func (s *Story) NeverEscalated() {
	s.T.Helper()
	s.GoesQuiet()
	if got := s.events(); len(got) == 0 || slices.ContainsFunc(got, model.Reason.NeedsPerson) {
		s.T.Errorf("the Events are %v", got)
	}
}
