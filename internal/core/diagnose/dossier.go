package diagnose

import (
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
)

// dossier is the record of a node or a rack, as one evaluation brings it up to date.
type dossier struct {
	ward    *ward
	patient *model.Patient
	// admitted is true of one that the Snapshot has as a patient. Any other gets a proposal only if there is something to say.
	admitted bool
	journal  model.Journal
	// state is always that of journal.
	state *journal.State
	next  time.Time
}

// plain is true of a node that has no record, and nothing to be said of it. Most that have a sick pod are.
func (d *dossier) plain() bool { return d.patient == &d.ward.nobody }

// dossierOf opens a record, and takes in what has been done to it from outside: a person's override, or a new node of the same name.
func (w *ward) dossierOf(ref model.Ref, revision string) dossier {
	d := dossier{ward: w, patient: w.infrastructure[ref.Subject]}
	if d.admitted = d.patient != nil; !d.admitted {
		d.patient = &model.Patient{Workload: model.Workload{Ref: ref, Latest: revision}, Presence: model.Watched, Record: model.Record{Subject: ref.Subject}}
	}
	d.keep(d.patient.Record.Journal)
	if revision != "" && d.state.Revision != "" && revision != d.state.Revision {
		d.note(model.Entry{Action: model.StepNewRevision, Outcome: model.Reset, Reason: model.ReasonNewRevision, Message: "A new node has this name, and starts with a clean slate."})
	}
	if d.patient.Record.Override {
		d.note(model.Entry{Action: model.StepOverride, Outcome: model.Reset, Reason: model.ReasonOverridden, Message: "A person's override ends its blame, its latch and its probation. It is judged afresh."})
	}
	return d
}

func (d *dossier) note(e model.Entry) {
	if d.patient.Record.Unreadable == "" {
		e.Revision = d.patient.Latest
		d.keep(journal.Append(d.journal, e, d.ward.now))
	}
}

func (d *dossier) keep(j model.Journal) { d.journal, d.state = j, new(journal.Read(j, d.ward.now)) }

func (d *dossier) submit(p model.Proposal) Proposal {
	return Proposal{&p, new(d.ward.book.For(d.patient)), d.state}
}

func (d *dossier) wakeAt(t time.Time) { d.next = model.Sooner(d.ward.now, d.next, t) }

// resolve ends the incident, if the journal has one.
func (d *dossier) resolve(cause v1alpha1.Cause, why model.Verdict, grounds ...model.Ground) {
	if !d.state.Incident || d.state.Open > 0 {
		return
	}
	outcome := model.Superseded
	if why.Reason == model.ReasonCleared {
		outcome = model.RecoveredByItself
	}
	d.note(model.Entry{Action: model.StepResolve, Outcome: outcome, Cause: cause, Reason: why.Reason, Message: why.Message, Grounds: grounds})
}
