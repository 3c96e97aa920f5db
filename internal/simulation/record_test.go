package simulation

import (
	"context"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/act/record"
	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube/translate"
)

// filed is a record's object, and what Suture reads from it.
type filed struct {
	object client.Object
	record model.Record
}

// record gives an app's record as it is stored. Of an app that has none, it is empty.
func (w *world) record(a *app) model.Record { return w.recordOf(a.Subject) }

func (w *world) recordOf(subject model.Subject) model.Record {
	if f := w.records[subject]; f != nil {
		return f.record
	}
	return model.Record{}
}

func (w *world) recorded() []model.Subject {
	return slices.SortedFunc(maps.Keys(w.records), model.Subject.Compare)
}

func (w *world) recordEvents() (events topology.Several) {
	for _, subject := range w.recorded() {
		events = append(events, topology.RecordSeen{Record: w.recordOf(subject)})
	}
	return events
}

// edit changes a record's annotations, and makes the record if there is none.
func (w *world) edit(subject model.Subject, edit func(client.Object)) {
	if w.records[subject] == nil {
		h := record.Object(model.Record{Subject: subject})
		h.SetUID(types.UID(w.nextVersion()))
		h.SetCreationTimestamp(w.stamp())
		w.records[subject] = &filed{object: h}
		w.forgetHolds(subject)
	}
	if w.flows[ofPods] != level { // so what it writes of its attempts may be wrong
		delete(w.underWay, w.app(subject))
	}
	f := w.records[subject]
	edit(f.object)
	after, _ := translate.Record(f.object)
	after.Status = f.record.Status
	w.noteIntents(after.Journal)
	w.file(f, after)
}

func (w *world) file(f *filed, after model.Record) {
	w.checkIncident(f.record, after)
	after.Version = w.nextVersion()
	f.record, w.lastWritten = after, after.Subject
	w.checkLatch(after.Subject)
	w.stream(ofRecords, after.UID, func() topology.Event { return topology.RecordSeen{Record: after} })
}

func (w *world) deleteRecord(subject model.Subject) {
	gone := topology.RecordGone{Subject: subject, UID: w.recordOf(subject).UID}
	delete(w.records, subject)
	if subject.Kind == model.KindNode { // its remediation goes with its owner
		delete(w.remediations, subject.Name)
	}
	w.checkLatch(subject)
	w.stream(ofRecords, gone.UID, func() topology.Event { return gone })
}

// Write takes two writes for a journal and a status, each guarded by the record's version, as the real store does.
func (r *replica) Write(ctx context.Context, change model.RecordChange) (model.Record, error) {
	stored, subject := change.Record, change.Record.Subject
	var writes []func()
	switch {
	case change.Remove:
		writes = append(writes, func() { r.deleteRecord(subject) })
	case change.Journal != nil || stored.Version == "":
		text, err := journal.Encode(append(model.Journal{}, change.Journal...))
		if err != nil {
			return stored, err
		}
		writes = append(writes, func() {
			r.edit(subject, func(h client.Object) { h.SetAnnotations(map[string]string{v1alpha1.JournalAnnotation: text}) })
		})
	}
	if change.Status != nil {
		writes = append(writes, func() {
			after := r.recordOf(subject)
			after.Status = *change.Status.DeepCopy()
			r.file(r.records[subject], after)
		})
	}
	for _, write := range writes {
		if err := r.writeOver(ctx, stored, write); err != nil || change.Remove {
			return stored, err
		}
		stored = r.recordOf(subject)
	}
	return stored, nil
}

// writeOver writes unless the record has moved on. Either way, the reply tells of the record as it now is.
func (r *replica) writeOver(ctx context.Context, known model.Record, write func()) error {
	err := r.write(ctx, func() error {
		if current := r.recordOf(known.Subject).Version; current != known.Version {
			r.hold(known.Subject, promise{"no decision misses Suture's own write", current == "" || current != r.replied[known.Subject]})
			return model.ErrStale
		}
		write()
		return nil
	})
	if current := r.recordOf(known.Subject); replied(err) && current.Version == "" {
		r.hear(topology.RecordGone{Subject: known.Subject, UID: known.UID})
	} else if replied(err) {
		r.replied[known.Subject] = current.Version
		r.hear(topology.RecordSeen{Record: current, Instead: known.Version})
	}
	return err
}

func (r *replica) Acknowledge(ctx context.Context, d model.Directive) error {
	return r.write(ctx, func() error {
		for key, stored := range r.directives {
			if stored.Subject == d.Subject && stored.Version == d.Version {
				d.Version = r.nextVersion()
				r.storeDirective(key, d)
				return nil
			}
		}
		return model.ErrStale
	})
}
