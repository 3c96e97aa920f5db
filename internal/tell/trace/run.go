package trace

import (
	"cmp"
	"maps"
	"time"

	"go.opentelemetry.io/otel/attribute"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

// progress is how much of a run has been traced.
type progress struct {
	// incident is the first that the run was seen in. Its steps wait for that, or for the run's end.
	incident model.Incident
	steps    int
	seen     time.Time
}

// Ran traces each step of a run as it ends, and then the run. These are always told: the gates bound how many there are.
func (t *Tracer) Ran(turn model.RunTurn) {
	if t == nil || turn.Before.Status.Phase.Ended() {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	run := &turn.After
	p := t.runs[run.UID]
	if p == nil { // the steps that had ended were an earlier leader's to tell
		p = &progress{steps: turn.Before.StepsEnded()}
		t.runs[run.UID] = p
	}
	p.incident, p.seen = cmp.Or(p.incident, turn.Incident), time.Now()
	if turn.Ends() {
		p.incident = cmp.Or(p.incident, run.Alone())
		delete(t.runs, run.UID)
	}
	if p.incident.IsZero() {
		return
	}
	var spans []span
	for ; p.steps < run.StepsEnded(); p.steps++ {
		spans = append(spans, stepSpan(run, p.steps))
	}
	if turn.Ends() {
		spans = append(spans, runSpan(run))
	}
	if p.incident != run.Alone() {
		t.emit(t.story(run.Runbook()), p.incident, spans...)
		return
	}
	t.exportAlone(run, spans)
}

// exportAlone makes a trace of a run that no incident has. Its own span, which is the last, is the root.
func (t *Tracer) exportAlone(run *model.Run, spans []span) {
	_, root := run.Alone().IDs()
	for _, step := range spans[:len(spans)-1] {
		step.parent = root
		t.send(t.beneath(run.Alone(), step), run.Runbook(), step)
	}
	t.send(rooted(run.Alone()), run.Runbook(), spans[len(spans)-1])
}

// followRuns forgets the runs that were deleted before their end.
func (t *Tracer) followRuns(e model.Evaluation) {
	for _, d := range e.Plan.Runbooks {
		for i := range d.Runbook.Runs {
			if p := t.runs[d.Runbook.Runs[i].UID]; p != nil {
				p.seen = e.Began
			}
		}
	}
	maps.DeleteFunc(t.runs, func(_ string, p *progress) bool { return e.Began.Sub(p.seen) >= patience })
}

func runSpan(run *model.Run) span {
	status := run.Status
	s := span{name: "run", id: run.SpanID(0), start: cmp.Or(status.StartedAt.Time, run.Created), end: status.EndedAt.Time}
	s.attributes = []attribute.KeyValue{
		attribute.String("suture.run", run.Name), attribute.String("suture.trigger", string(run.Spec.Trigger.Type)),
		attribute.String("suture.outcome", string(status.Phase)), attribute.String("suture.reason", status.Reason),
		attribute.String("suture.message", status.Message),
	}
	if status.Phase == v1alpha1.RunFailed {
		s.failure = cmp.Or(status.Message, status.Reason)
	}
	return s
}

// stepSpan has the paths of a step's changes and not their values, which are for those who may read the run.
func stepSpan(run *model.Run, i int) span {
	step := run.Status.Steps[i]
	s := span{name: "step", id: run.SpanID(i + 1), parent: run.SpanID(0), start: step.StartedAt.Time, end: step.EndedAt.Time}
	var paths []string
	for _, c := range step.Changes {
		paths = append(paths, c.Path)
	}
	s.attributes = []attribute.KeyValue{
		attribute.String("suture.run", run.Name), attribute.String("suture.step", step.Name), attribute.String("suture.step_kind", string(step.Kind)),
		attribute.Bool("suture.undo", step.Undoes != nil), attribute.String("suture.outcome", string(step.State)),
		attribute.String("suture.message", step.Message), attribute.StringSlice("suture.paths", paths),
	}
	if step.Target != nil {
		target := model.SubjectOf(v1alpha1.Culprit{Reference: step.Target.Reference, Namespace: run.Namespace})
		s.attributes = append(s.attributes, attribute.String("target", target.String()))
	}
	if step.Call != nil && step.Call.Window != "" {
		s.attributes = append(s.attributes, attribute.String("pulse_ring.window_id", step.Call.Window))
	}
	if step.State == v1alpha1.StepFailed {
		s.failure = cmp.Or(step.Message, string(step.State))
	}
	return s
}
