package escalate

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
)

// stall gives the reason for which a record needs a person, if it does.
func stall(r *model.Record) model.Reason {
	if c := meta.FindStatusCondition(r.Status.Conditions, v1alpha1.ConditionStalled); c != nil && c.Status == metav1.ConditionTrue {
		return model.Reason(r.Status.Reason)
	}
	return ""
}

// idOf names the message that a stalled record calls for. The recipe is a promise: a message may outlast a release.
func idOf(r *model.Record) string {
	id := r.Incident().Trace()
	if stall(r) != model.ReasonAwaitingApproval {
		return id
	}
	// One incident may ask for several, with nothing stored in between: the words name the run and its step.
	sum := sha256.Sum256([]byte(r.Status.Culprit.Name + " " + r.Status.Message))
	return fmt.Sprintf("%s-%x", id, sum[:4])
}

// sharedBy names the trouble that a stalled record has in common with others, if there is one.
func sharedBy(r *model.Record) string {
	switch culprit, reason := model.SubjectOf(r.Status.Culprit), stall(r); {
	case r.Subject.Kind == model.KindOutage:
		return r.Subject.Short()
	case culprit.Kind == model.KindOutage:
		return culprit.Short()
	case reason == model.ReasonMassStop && r.Subject.Kind == model.KindNode: // which is not the workloads'
		return "Node" + string(reason)
	case reason == model.ReasonMassStop || reason == model.ReasonWidespread:
		return string(reason)
	default:
		return ""
	}
}

// Details gives what a record says now.
func Details(r *model.Record) *v1alpha1.MessageDetails {
	return &v1alpha1.MessageDetails{
		Cause: r.Status.Cause, Culprit: r.Status.Culprit, Summary: model.Line(r.Status.Summary), Advice: model.Line(r.Status.Message), Tried: tried(r),
	}
}

// tried gives the latest attempts of the record's incident. An outage notes its members' canaries, and makes none itself.
func tried(r *model.Record) (lines []string) {
	attempts := map[int]bool{}
	for e := range journal.Attempts(r.Journal) {
		attempts[e.ID] = true
	}
	began := r.Incident().Began
	for _, e := range r.Journal {
		if (attempts[e.ID] || e.Action == model.StepRunRunbook || e.Reason == model.ReasonPremature) && !model.Later(e.Time, e.Ended).Before(began) {
			lines = append(lines, describe(e))
		}
	}
	return lines[max(0, len(lines)-v1alpha1.MaxTried):]
}

func describe(e model.Entry) string {
	const more = "..."
	line := e.Time.UTC().Format(time.RFC3339) + " "
	if n := len(e.Targets); n > 0 {
		targets := e.Targets[0].Name
		if n > 1 {
			targets += fmt.Sprintf(" and %d more", n-1)
		}
		line += fmt.Sprintf("%s %s: %s. ", e.Action, targets, e.Outcome)
	}
	if line = model.Line(line + cmp.Or(e.Message, string(e.Reason))); len(line) > v1alpha1.MaxTriedText {
		return strings.ToValidUTF8(line[:v1alpha1.MaxTriedText-len(more)], "") + more
	}
	return line
}
