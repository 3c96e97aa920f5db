package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"suture.dev/suture/internal/core/decide"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/report"
	"suture.dev/suture/internal/kube"
)

func (a *app) explain() *cobra.Command {
	return &cobra.Command{
		Use:   "explain (WORKLOAD | node/NAME | rack/NAME | runbook/NAME | runbookrun/RUN)",
		Short: "Show the cause, its evidence, the fault vector, each gate's verdict, and what happens next",
		Long: `Show the cause, its evidence, the fault vector, each gate's verdict, and what happens next.
A bare name means a workload, if there is one. This command measures nothing itself: it asks
the leader for the live vector, on this host or by a port-forward to its pod, for which you need
get on pods and create on pods/portforward in suture-system. Otherwise it shows the recorded one.

Of a Runbook or a run, it shows what a replica has stored: where it stands, the gates, and each step and undo.`,
		Example: "  suture explain -n shop web\n  suture explain -n shop statefulset/db\n  suture explain node/worker-3\n  suture explain rack/r12\n  suture explain -n shop runbook/backlog",
		Args:    oneSubject,
		RunE: a.command(func(ctx context.Context, cluster *kube.Cluster, args []string) (document, error) {
			q, missing, read := queryOf(args), "workload", a.read
			switch {
			case q.is(model.KindNode, model.KindNodeRecord, model.KindRack):
				missing = "node or rack"
			case q.is(model.KindRunbook, model.KindRun):
				missing, read = "Runbook or run", a.readRunbooks
			}
			s, err := read(ctx, cluster)
			if err != nil {
				return nil, err
			}
			subject, err := s.find(q, missing)
			if err == nil && subject.Kind.Infrastructure() {
				s, err = s.widen(ctx)
			}
			if err != nil {
				return nil, s.qualify(err)
			}
			if subject.Kind == model.KindRunbook || subject.Kind == model.KindRun {
				return s.explainRunbook(subject)
			}
			return s.explain(ctx, subject)
		}),
	}
}

// widen reads every namespace if it may, since a node is judged by all of its pods.
func (s *survey) widen(ctx context.Context) (*survey, error) {
	wide := newSurvey(s.Cluster, nil, s.stalled)
	err := wide.readAll(ctx)
	if apierrors.IsForbidden(err) {
		s.unseen = append(s.unseen, "the workloads of other namespaces, which you may not list")
		return s, nil
	}
	return wide, err
}

func (s *survey) explain(ctx context.Context, subject model.Subject) (document, error) {
	nodes := s.view.Snapshot(subject).Questions.Nodes
	if subject.Kind == model.KindNode { // first, as there may be more than an answer holds
		nodes = append([]string{subject.Name}, nodes...)
	}
	holder, _ := s.consult(ctx, nodes) // where the leader cannot be seen, this command decides
	if s.unheard != nil && !holder.Expired {
		s.unseen = append(s.unseen, fmt.Sprintf("the leader's live signals, as %v", s.unheard))
	}
	snapshot := s.snapshot(ctx, subject)
	plan := decide.Decide(snapshot)
	i := slices.IndexFunc(plan.Decisions, func(d model.Decision) bool { return d.Patient.Subject == subject })
	if i < 0 {
		return nil, beingDeleted(subject.Namespace)
	}
	leader := report.Leader{Name: holder.Leader()}
	if s.live != nil {
		leader.Answered, leader.Namespaces = true, s.live.Setup.Namespaces
	}
	explanation := report.NewExplanation(s.header(snapshot), plan.Decisions[i], leader)
	if holder.Leader() != "" && !explanation.Unwatched && holder.Roll.Admission { // or nothing enforces them
		explanation.Holds = report.HoldsOn(subject, plan)
	}
	explanation.Runs = report.RunsOn(subject, snapshot)
	return explanation, nil
}

func beingDeleted(namespace string) error {
	return fmt.Errorf("namespace %s is being deleted, so Suture leaves it alone", namespace)
}
