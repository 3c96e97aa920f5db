package diagnose

import (
	"fmt"
	"slices"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

func onUnprovenRevision(c *chart, a ailment) (ailment, bool) {
	released := c.Kind != model.KindPod && c.Kind != model.KindJob
	return a, released && a.symptom != unscheduled && !c.proven(a.pod.Revision)
}

// proven is true of a revision that has been steady anywhere. What the record says of it counts
// for more than its having been rolled out before Suture's last start.
func (c *chart) proven(name string) bool {
	revision, recorded := c.Revision(name), &c.Record.Status
	switch {
	case revision.LongestReady >= c.settings.SteadyAfter:
		return true
	case recorded.Revision == name && recorded.RevisionSteady:
		return true
	case recorded.Revision == name && keptUp(recorded):
		return false
	default:
		return revision.Established
	}
}

// keptUp is false of a Healthy record, unless sleep has made it so: a rollout to no pods is complete, and proves nothing.
func keptUp(s *v1alpha1.HealthStatus) bool {
	return s.Phase != "" && (s.Phase != v1alpha1.Healthy || model.Reason(s.Reason).OfSleep())
}

func blameRevision(c *chart, a ailment) (model.Subject, string) {
	revision := c.Revision(a.pod.Revision)
	if revision.Name == "" {
		return c.Subject, "None of its pods has ever been steady."
	}
	culprit, name := model.Subject{Kind: model.KindControllerRevision, Namespace: c.Namespace, Name: revision.Name}, revision.Name
	if a.pod.Owner.Kind == model.KindReplicaSet {
		culprit.Kind = model.KindReplicaSet
	}
	if revision.Number > 0 {
		name = fmt.Sprintf("%d (%s)", revision.Number, revision.Name)
	}
	return culprit, fmt.Sprintf("Revision %s has never been steady anywhere.", name)
}

// judgeRelease calls for a person once no pod of the revision is still on its way to proving it, or
// none has in the time that a pod needs. It does not take that back for a pod that is added later.
func (c *chart) judgeRelease(revision string, culprit model.Subject) model.Verdict {
	called := c.Record.Status.Reason == string(model.ReasonBadRelease) && c.Record.Status.Culprit.Name == culprit.Name
	hopeful := slices.IndexFunc(c.Pods, func(p model.Pod) bool {
		return p.Revision == revision && p.Node != "" && !lapsed(&p) && examine(&p, c.settings, c.now).symptom == none
	})
	until := c.awaitingSince().Add(c.settings.StartWithin + c.settings.SteadyAfter)
	if called || hopeful < 0 || !c.now.Before(until) {
		return model.Verdict{Reason: model.ReasonBadRelease, Message: "A new pod of " + culprit.Name + " would fail in the same way, so Suture replaces none. " + c.rollBack()}
	}
	c.wakeAt(until)
	return model.Verdict{Reason: model.ReasonAwaitingSibling, Message: fmt.Sprintf(
		"Pod %s has the same revision and has not failed. If it stays Ready for %s, the release is not at fault.", c.Pods[hopeful].Name, model.Span(c.settings.SteadyAfter))}
}

func (c *chart) awaitingSince() time.Time {
	for _, e := range c.Record.Journal {
		if e.Reason == model.ReasonAwaitingSibling && e.Revision == c.Latest {
			return e.Time
		}
	}
	return c.now
}

func (c *chart) rollBack() string {
	rollsBack := slices.Contains([]model.Kind{model.KindDeployment, model.KindStatefulSet, model.KindDaemonSet}, c.Kind)
	if !rollsBack || len(c.Revisions) < 2 {
		return "Release a revision that works."
	}
	return "Release a revision that works, or go back: kubectl rollout undo " + c.Args()
}
