package trace

import (
	"cmp"
	"slices"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

const (
	// perEvaluation keeps a mass failure from slowing the loop, or from overfilling the exporter's queue. The rest wait for the next.
	perEvaluation = 256
	// patience is how long spans wait for their incident to be written down, as it is not while the control plane is sick.
	patience = time.Minute
	// linger lets the notice of an incident's end catch up with the evaluation that finds it over.
	linger = time.Second
)

// Evaluated traces what is new in an evaluation, and ends the incidents that are over.
func (t *Tracer) Evaluated(e model.Evaluation) {
	if t == nil || e.Result == model.Skipped {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.room = perEvaluation
	// Every incident is named before any links to another.
	for d := range e.Plan.Records {
		t.follow(d, e.Began)
	}
	for d := range e.Plan.Records {
		// The evidence for a repair cannot wait, as it goes with the pod.
		if s := t.stories[d.Patient.Subject]; s != nil && !d.Undecided && troubled(d) && (t.room > 0 || len(d.Actions) > 0) {
			t.weigh(s, d, e.Began)
			t.hear(s, d, e)
		}
	}
	t.followRuns(e)
	t.sweep(e.Began)
}

func troubled(d *model.Decision) bool {
	return d.Status.Phase != "" && d.Status.Phase != v1alpha1.Healthy
}

// follow keeps a story with the incident that its record is in.
func (t *Tracer) follow(d *model.Decision, now time.Time) {
	stored, s := d.Change.Record.Incident(), t.stories[d.Patient.Subject]
	beingWritten := d.Undecided && s != nil && !s.noticed.IsZero() && s.incident.Record == ""
	if stored.IsZero() && !troubled(d) && !beingWritten {
		return
	}
	s = t.story(d.Patient.Subject)
	switch {
	case s.incident.IsZero(), s.incident == stored:
	case s.incident != s.unrecorded():
		t.conclude(s, cmp.Or(s.ended, now))
	case !stored.IsZero():
		s.resolution = model.Notice{Incident: s.incident, Outcome: continued, Message: "It is written down now, and goes on in the trace " + stored.Trace() + "."}
		t.conclude(s, now, stored)
	}
	s.seen, s.noticed, s.ended = now, cmp.Or(s.noticed, now), time.Time{}
	s.since = earliest(s.since, d.Status.Since.Time)
	if stored.IsZero() && now.Sub(s.noticed) >= patience {
		stored = s.unrecorded()
	}
	if s.incident.IsZero() && !stored.IsZero() {
		t.name(s, stored)
	}
}

// weigh traces the evidence, if it is new.
func (t *Tracer) weigh(s *story, d *model.Decision, now time.Time) {
	if d.Status.Cause == "" {
		return
	}
	before := s.blame
	s.blame.cause, s.blame.culprit = d.Status.Cause, model.SubjectOf(d.Status.Culprit)
	if d.Root != (model.Subject{}) && d.Root != s.subject {
		s.blame.root, s.blame.link = d.Root, model.Incident{}
		if root := t.stories[d.Root]; root != nil {
			s.blame.link = root.incident
		}
	}
	// Words alone may change without end, as a reading drifts, and must leave the gates their share.
	if s.blame == before && s.evidence[0] != 0 && s.allowance.TokensAt(now) < burst/2 {
		return
	}
	key := fingerprint(s.blame.link.Began.Unix()).with(string(s.blame.cause), s.blame.culprit.Name, s.blame.root.Name, d.Status.Summary).with(d.Status.Evidence...)
	if !slices.Contains(s.evidence[:], key) && s.affords(now, 1) {
		copy(s.evidence[1:], s.evidence[:])
		s.evidence[0] = key
		t.emit(s, s.incident, evidence(d, s.blame, now))
	}
}

// hear traces a decision that leads to no repair, if it is new. One that does is traced with its repair.
func (t *Tracer) hear(s *story, d *model.Decision, e model.Evaluation) {
	switch phase := d.Status.Phase; {
	case len(d.Actions) > 0:
		if key := decided(d).with(string(e.Result)); e.Result == model.Ungranted && !d.Proposed.Undo && key != s.tried && s.affords(e.Began, 2) {
			s.tried = key
			t.emit(s, s.incident, gate(d, e.Began), noWindow(e))
		}
	case len(d.Status.Gates) > 0, phase == v1alpha1.Deferred, phase == v1alpha1.DegradedStabilized:
		if key := decided(d); key != s.held && s.affords(e.Began, 1) {
			s.held = key
			t.emit(s, s.incident, gate(d, e.Began))
		}
	}
}

// sweep ends the incidents of subjects that are in trouble no more, and forgets those whose allowance is whole again.
func (t *Tracer) sweep(now time.Time) {
	for subject, s := range t.stories {
		switch {
		case s.seen.Equal(now):
		case s.noticed.IsZero():
			if s.allowance.TokensAt(now) >= burst {
				delete(t.stories, subject)
			}
		case s.ended.IsZero():
			s.ended = now
		case now.Sub(s.ended) >= linger && t.room > 0:
			t.conclude(s, s.ended)
		}
	}
}

// conclude exports the root, and leaves the story ready for another incident.
func (t *Tracer) conclude(s *story, end time.Time, sequel ...model.Incident) {
	t.name(s, cmp.Or(s.incident, s.unrecorded()))
	if s.told == s.incident || s.affords(end, 1) {
		t.exportRoot(s.incident, root(s, end, sequel))
	}
	s.chapter = chapter{}
}

// earliest passes over a zero time.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}
