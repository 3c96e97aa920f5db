package runbook

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/expr"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

func typeOf(t *v1alpha1.Trigger) v1alpha1.TriggerType {
	switch {
	case t == nil:
		return v1alpha1.ByHand
	case t.Alert != nil:
		return v1alpha1.ByAlert
	case t.Finding != nil:
		return v1alpha1.ByFinding
	case t.Schedule != nil:
		return v1alpha1.BySchedule
	case t.PromQL != nil:
		return v1alpha1.ByQuery
	default:
		return v1alpha1.ByHand
	}
}

// followTrigger brings the firings up to date. Alerts are added and resolved by the receiver.
func (t *turn) followTrigger() {
	for i := range t.status.Firings {
		t.followFiring(&t.status.Firings[i])
	}
	t.status.Firings = slices.DeleteFunc(t.status.Firings, t.spent)
	if t.status.ObservedGeneration != t.book.Generation {
		t.status.ObservedGeneration, t.status.NextAt = t.book.Generation, metav1.Time{}
	}
	switch trigger := t.book.Spec.Trigger; {
	case checkedTrigger(t.book) != nil:
	case typeOf(trigger) == v1alpha1.ByFinding:
		t.followFindings(trigger.Finding)
	case typeOf(trigger) == v1alpha1.BySchedule:
		t.followSchedule(trigger.Schedule)
	case typeOf(trigger) == v1alpha1.ByQuery:
		t.followQuery(trigger.PromQL)
	}
}

// checkedTrigger spares a valid Runbook a second check.
func checkedTrigger(b *model.Runbook) error {
	if b.Invalid == "" {
		return nil
	}
	return checkTrigger(b.Spec.Trigger)
}

func (t *turn) followFiring(f *v1alpha1.Firing) {
	current, trigger := t.book.Current(), t.book.Spec.Trigger
	running := current != nil && t.madeOf(current, *f)
	switch changed := t.status.ObservedGeneration != t.book.Generation; {
	case running: // to end its firing would pass for a cure
	case f.Type != typeOf(trigger), f.Type == v1alpha1.ByAlert && !hasLabels(f.Labels, trigger.Alert.MatchLabels):
		t.end(f)
	case changed && f.Type != v1alpha1.ByAlert: // it begins again, if the trigger still fires
		t.end(f)
	case changed && f.EndedAt.IsZero(): // a change buys one more run
		f.Run = ""
	}
	for i := range t.book.Runs {
		if t.madeOf(&t.book.Runs[i], *f) {
			f.Run = t.book.Runs[i].Name
		}
	}
	if stands, _ := lasts(f); f.Type == v1alpha1.ByAlert && t.now.Sub(f.HeardAt.Time) > stands {
		t.end(f)
	}
}

func hasLabels(labels, wanted map[string]string) bool {
	for key, value := range wanted {
		if labels[key] != value {
			return false
		}
	}
	return true
}

func (t *turn) madeOf(run *model.Run, f v1alpha1.Firing) bool {
	return run.Spec.Trigger.ID == f.ID && (!run.Status.Phase.Ended() || run.Name == t.runName(f.Occasion))
}

func (t *turn) end(f *v1alpha1.Firing) {
	if f.EndedAt.IsZero() {
		f.EndedAt = model.Second(t.now)
	}
}

// spent is true of a firing that nothing rests on any more. An alert's is kept, as a second Alertmanager may yet say that it fires.
func (t *turn) spent(f v1alpha1.Firing) bool {
	if f.Type == v1alpha1.BySchedule && f.Run != "" {
		return true
	}
	return !f.EndedAt.IsZero() && (t.now.Sub(f.EndedAt.Time) > policy.Memory || (f.Run == "" && f.Type != v1alpha1.ByAlert))
}

// fire adds a firing, if need be in the place of one that has ended.
func (t *turn) fire(kind v1alpha1.TriggerType, since time.Time, labels map[string]string) {
	if len(t.status.Firings) >= v1alpha1.MaxFirings {
		i := slices.IndexFunc(t.status.Firings, func(f v1alpha1.Firing) bool { return !f.EndedAt.IsZero() })
		if i < 0 {
			return
		}
		t.status.Firings = slices.Delete(t.status.Firings, i, i+1)
	}
	t.status.Firings = append(t.status.Firings, v1alpha1.Firing{Occasion: v1alpha1.Occasion{
		Type: kind, ID: digest(t.book.Version, labels["name"]), Since: model.Second(since), Labels: labels,
	}})
}

func live(kind v1alpha1.TriggerType) func(v1alpha1.Firing) bool {
	return func(f v1alpha1.Firing) bool { return f.Type == kind && f.EndedAt.IsZero() }
}

// due is true of a firing that calls for a run now. It must have been stored, or a successor would not know it.
func (t *turn) due(f v1alpha1.Firing) bool {
	if t.book.Spec == nil || !f.EndedAt.IsZero() || f.Run != "" || !slices.ContainsFunc(t.book.Status.Firings, func(s v1alpha1.Firing) bool { return s.ID == f.ID }) {
		return false
	}
	return f.Type != v1alpha1.ByQuery || (t.queryHolds && t.reached(f.Since.Add(t.book.Spec.Trigger.PromQL.For.Or(policy.QueryFor)+time.Second)))
}

// firing is true while what called for a run goes on. For a run by hand, that is any firing.
func (t *turn) firing(o v1alpha1.Occasion) bool {
	return slices.ContainsFunc(t.status.Firings, func(f v1alpha1.Firing) bool {
		return f.EndedAt.IsZero() && f.Type != v1alpha1.BySchedule && (f.ID == o.ID || o.Type == v1alpha1.ByHand)
	})
}

// followQuery takes no data for neither health nor trouble. It breaks a spell that has not yet had its run, and ends none that has.
func (t *turn) followQuery(trigger *v1alpha1.QueryTrigger) {
	every := min(max(trigger.For.Or(policy.QueryFor)/4, 2*time.Second), 15*time.Second)
	a := t.ask(model.Inquiry{Topic: model.TopicTrigger, Of: t.book.Revision(), Every: every, Query: trigger.Query})
	if a == nil {
		return
	}
	holds, err := expr.Eval[bool](trigger.When, expr.Facts{Value: a.Value})
	blind := cmp.Or(a.Unknown, a.Unfit.Message)
	if blind == "" && err != nil {
		blind = "when: " + err.Error()
	}
	t.remark(blind)
	known := blind == ""
	t.queryHolds = known && holds
	switch i := slices.IndexFunc(t.status.Firings, live(v1alpha1.ByQuery)); {
	case i < 0 && t.queryHolds:
		t.fire(v1alpha1.ByQuery, t.now, nil)
	case i >= 0 && !t.queryHolds && t.status.Firings[i].Run == "":
		t.status.Firings = slices.Delete(t.status.Firings, i, i+1)
	case i >= 0 && known && !holds:
		t.end(&t.status.Firings[i])
	}
}
