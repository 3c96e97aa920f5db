package topology

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

type (
	// RunbookSeen is a Runbook, from the watch or from the reply to Suture's own write. Instead is as for a record.
	RunbookSeen struct {
		Runbook model.Runbook
		Instead string
	}
	// RunSeen is the same for a run.
	RunSeen struct {
		Run     model.Run
		Instead string
	}
	// RunbookGone is a deleted Runbook.
	RunbookGone struct{ Runbook model.Ref }
	// RunGone is a deleted run.
	RunGone struct {
		Runbook model.Subject
		Run     model.Ref
	}
	// InquiryAnswered answers a Plan's inquiry or, with no Answer, says that it is no longer asked.
	InquiryAnswered struct {
		For    model.Subject
		Topic  model.Topic
		Answer *model.Answer
	}
)

func (RunbookSeen) event()     {}
func (RunbookGone) event()     {}
func (RunSeen) event()         {}
func (RunGone) event()         {}
func (InquiryAnswered) event() {}

// shelf has the Runbooks, and what goes with each.
type shelf struct {
	runbooks map[model.Subject]model.Runbook
	runs     nested[model.Subject, string, model.Run]
	// ordered has a Runbook's runs as a Snapshot does, until one of them changes.
	ordered map[model.Subject][]model.Run
	answers nested[model.Subject, model.Topic, *model.Answer]
}

func newShelf() shelf {
	return shelf{map[model.Subject]model.Runbook{}, nested[model.Subject, string, model.Run]{}, map[model.Subject][]model.Run{}, nested[model.Subject, model.Topic, *model.Answer]{}}
}

// apply never goes back to an earlier version, as with records.
func (s shelf) apply(event Event, sight Sight) (urgent bool) {
	switch e := event.(type) {
	case RunbookSeen:
		old, known := s.runbooks[e.Runbook.Subject]
		if urgent = sight.covers(e.Runbook.Subject) && (!known || old.Version == e.Instead || newer(e.Runbook.Version, old.Version)); urgent {
			s.runbooks[e.Runbook.Subject] = e.Runbook
		}
	case RunSeen:
		old, known := s.runs[e.Run.Runbook()][e.Run.Name]
		if urgent = sight.covers(e.Run.Subject) && (!known || old.Version == e.Instead || newer(e.Run.Version, old.Version)); urgent {
			s.runs.put(e.Run.Runbook(), e.Run.Name, e.Run)
			delete(s.ordered, e.Run.Runbook())
		}
	case RunbookGone:
		if urgent = s.runbooks[e.Runbook.Subject].UID == e.Runbook.UID; urgent {
			delete(s.runbooks, e.Runbook.Subject)
		}
	case RunGone:
		if urgent = s.runs[e.Runbook][e.Run.Name].UID == e.Run.UID; urgent {
			s.runs.drop(e.Runbook, e.Run.Name)
			delete(s.ordered, e.Runbook)
		}
	case InquiryAnswered:
		if e.Answer == nil {
			s.answers.drop(e.For, e.Topic)
			return false
		}
		urgent = !sameAnswer(s.answers[e.For][e.Topic], *e.Answer)
		s.answers.put(e.For, e.Topic, e.Answer)
	}
	return urgent
}

func sameAnswer(old *model.Answer, a model.Answer) bool {
	if old == nil {
		return false
	}
	a.Asked = old.Asked
	return reflect.DeepEqual(*old, a)
}

// Runbooks gives those that exist, without their runs, in no order.
func (g *Graph) Runbooks() []model.Runbook { return slices.Collect(maps.Values(g.shelf.runbooks)) }

// shelved gives every Runbook that exists or has runs, and those of the subjects that only a record speaks of. It takes
// them from the subjects, and adds the workloads whose pods are being evicted.
func (g *Graph) shelved(subjects map[model.Subject]bool) (books []model.Runbook) {
	names := slices.AppendSeq(slices.Collect(maps.Keys(g.shelf.runbooks)), maps.Keys(g.shelf.runs))
	for subject := range subjects {
		if subject.Kind == model.KindRunbook {
			names = append(names, subject)
			delete(subjects, subject)
		}
	}
	slices.SortFunc(names, model.Subject.Compare)
	names = slices.Compact(names)
	books = slices.Grow(books, len(names))
	for _, subject := range names {
		namespace := g.namespaces[subject.Namespace]
		if namespace.Terminating || !g.sight.covers(subject) {
			continue
		}
		b := g.shelf.runbooks[subject]
		b.Subject, b.NamespaceLabels, b.Answers = subject, namespace.Labels, maps.Clone(g.shelf.answers[subject])
		b.Record = *g.records.of(subject)
		b.Record.Subject = subject
		b.Runs = g.shelf.runsOf(subject)
		if workload, evicts := g.evictedBy(b.Current()); evicts && workload.Kind.MayHavePods() {
			subjects[workload] = true
		}
		books = append(books, b)
	}
	return books
}

func (s shelf) runsOf(book model.Subject) []model.Run {
	if s.ordered[book] == nil && len(s.runs[book]) > 0 {
		s.ordered[book] = slices.SortedFunc(maps.Values(s.runs[book]), func(a, b model.Run) int {
			return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.Name, b.Name))
		})
	}
	return s.ordered[book]
}

func (g *Graph) evictedBy(run *model.Run) (workload model.Subject, evicts bool) {
	if run == nil {
		return workload, false
	}
	switch step := run.Step(); {
	case step == nil || step.Kind != v1alpha1.StepEvict || step.Target == nil:
		return workload, false
	case step.Eviction != nil:
		return model.SubjectOf(v1alpha1.Culprit{Reference: step.Eviction.Workload, Namespace: run.Namespace}), true
	case step.Target.Kind == string(model.KindPod):
		return g.WorkloadOf(run.Namespace, step.Target.Name)
	default:
		return model.SubjectOf(v1alpha1.Culprit{Reference: step.Target.Reference, Namespace: run.Namespace}), true
	}
}
