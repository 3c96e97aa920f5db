package diagnose

import (
	"fmt"
	"slices"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

func (h *host) finding() *model.Finding {
	f := &model.Finding{Cause: v1alpha1.CauseNode, Culprit: h.Subject, Sick: true, Step: model.StepCordonNode, Summary: h.summary(), Evidence: h.evidence()}
	if stored := &h.patient.Record.Status; len(h.storedBlame().Grounds) > 0 {
		for _, workload := range stored.Affected {
			f.Affected = append(f.Affected, model.SubjectOf(workload))
		}
		if len(f.Evidence) == 0 { // its pods have moved, and what they showed is still the case against it
			f.Evidence = stored.Evidence
		}
	}
	for _, failure := range h.failures {
		f.Affected = append(f.Affected, failure.of.Subject)
	}
	slices.SortFunc(f.Affected, model.Subject.Compare)
	f.Affected = slices.Compact(f.Affected)
	return f
}

func (h *host) summary() string {
	switch {
	case slices.Contains(h.grounds, model.GroundLease):
		return "It has stopped renewing its Lease, while most other nodes renew theirs."
	case slices.Contains(h.grounds, model.GroundUnreachable):
		return "Its kubelet has stopped answering, while most others answer."
	case slices.Contains(h.grounds, model.GroundPods) && h.onProbation():
		return "Pods have failed on it again, while it was on probation."
	case slices.Contains(h.grounds, model.GroundPods):
		return "Pods of unrelated workloads fail on it, and not on other nodes."
	case len(h.grounds) > 0:
		return fmt.Sprintf("It shows a lasting fault that most nodes do not: %s.", h.grounds[0])
	default:
		return "It has Suture's taint."
	}
}

func (h *host) evidence() (lines []string) {
	if h.Lost {
		lines = append(lines, "its Lease was last renewed at "+h.Heartbeat.UTC().Format(time.RFC3339))
	}
	if h.Poll.Majority() {
		lines = append(lines, h.Poll.String())
	}
	for _, sign := range h.signs {
		lines = append(lines, sign.Words)
	}
	for _, f := range h.failures {
		if f.symptom == none {
			lines = append(lines, fmt.Sprintf("pod %s on %s has just crashed", f.pod.Name, h.Name))
		} else if f.symptom != stranded {
			lines = append(lines, f.headline())
		}
	}
	return lines
}

func (h *host) standing() model.Verdict {
	good := model.Span(h.clearAfter())
	switch {
	case h.gone:
		return model.Verdict{Reason: model.ReasonNodeGone, Message: "The node has been deleted.", Until: h.clearsAt()}
	case h.Tainted && h.Lost:
		return model.Verdict{Reason: model.ReasonTainted, Message: "It is tainted, and its stateless pods are moved. Suture does not fence nodes: bring it back, or power it off and delete it."}
	case h.Tainted && h.blamed && h.unmeasured() && !h.goodSince.IsZero():
		return model.Verdict{Reason: model.ReasonTainted, Until: h.clearsAt(), Message: "It is tainted, and what it was blamed on cannot be measured now. Unless that is seen to be good, the taint is lifted only after a long wait."}
	case h.Tainted && h.blamed:
		return model.Verdict{Reason: model.ReasonTainted, Until: h.clearsAt(), Message: fmt.Sprintf("It is tainted, and its sick pods are moved. The taint is lifted once its signals have been good for %s.", good)}
	case h.Tainted && h.rack.holds():
		return model.Verdict{Reason: model.ReasonTainted, Message: "It is tainted with the rest of its rack. See: suture explain " + h.rack.patient.Args()}
	case h.blamed:
		return model.Verdict{Reason: model.ReasonClearing, Until: h.clearsAt(), Message: fmt.Sprintf("Its signals are good again. It stays blamed until they have been so for %s.", good)}
	case h.Ignored:
		return model.Verdict{Reason: model.ReasonHealthy, Message: "The policy's nodes.selector leaves it out, so Suture does not judge it."}
	case h.onProbation():
		return model.Verdict{Reason: model.ReasonHealthy, Message: fmt.Sprintf("It is on probation until %s, so it takes less to have it tainted again.", h.state.Cordon.Probation.UTC().Format(time.RFC3339))}
	case h.Poll.Missing > 0 && !h.Poll.Majority():
		return model.Verdict{Reason: model.ReasonHealthy, Message: fmt.Sprintf("Nothing points to a fault of its own. Only %s.", h.Poll)}
	default:
		return model.Verdict{Reason: model.ReasonHealthy, Message: "Nothing points to a fault of its own."}
	}
}
