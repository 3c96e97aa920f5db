package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/internal/core/decide"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/report"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/pulse/lease"
)

func (a *app) diagnose() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diagnose",
		Short: "Say what is failing, and whose fault it is",
		Long: `Read the cluster once, and decide as the operator would. Root causes come first, each
with the workloads that it brought down. Nothing is changed, and nothing need be
installed. The exit code is 0 whatever is found.`,
		Example: "  suture diagnose -A\n  suture diagnose -n shop -o json",
		Args:    cobra.NoArgs,
		RunE: a.command(func(ctx context.Context, cluster *kube.Cluster, _ []string) (document, error) {
			s, err := a.read(ctx, cluster)
			if err != nil {
				return nil, err
			}
			snapshot := s.snapshot(ctx)
			return report.NewDiagnosis(s.header(snapshot), snapshot.Workloads, decide.Decide(snapshot)), nil
		}),
	}
	a.addAllNamespaces(cmd, "Look in every namespace")
	return cmd
}

func (a *app) explain() *cobra.Command {
	return &cobra.Command{
		Use:     "explain WORKLOAD",
		Short:   "Show a workload's cause, its evidence, each gate's verdict, and what happens next",
		Example: "  suture explain -n shop web\n  suture explain -n shop statefulset/db",
		Args:    oneWorkload,
		RunE: a.command(func(ctx context.Context, cluster *kube.Cluster, args []string) (document, error) {
			s, err := a.read(ctx, cluster)
			if err != nil {
				return nil, err
			}
			subject, err := s.find(args, "workload")
			if err != nil {
				return nil, err
			}
			snapshot := s.snapshot(ctx, subject)
			decisions := decide.Decide(snapshot).Decisions
			i := slices.IndexFunc(decisions, func(d model.Decision) bool { return d.Patient.Subject == subject })
			if i < 0 {
				return nil, fmt.Errorf("namespace %s is being deleted, so Suture leaves it alone", subject.Namespace)
			}
			leader, _ := lease.Leader(ctx, cluster) // where the leader cannot be seen, this command decides
			return report.NewExplanation(s.header(snapshot), decisions[i], leader), nil
		}),
	}
}

// read surveys the whole of the namespaces. A mistyped one is an error, and not a clean bill of health.
func (a *app) read(ctx context.Context, cluster *kube.Cluster) (*survey, error) {
	s, err := a.survey(cluster)
	if err != nil {
		return nil, err
	}
	if s.unseen, err = s.Read(ctx); err != nil {
		return nil, err
	}
	s.view.Snapshot() // which finds the Services in trouble, so that they can be asked for by name
	return s, checkExist(ctx, cluster, s.Namespaces...)
}

// checkExist passes a namespace that it may not read.
func checkExist(ctx context.Context, cluster *kube.Cluster, namespaces ...string) error {
	for _, name := range namespaces {
		if apierrors.IsNotFound(cluster.Get(ctx, client.ObjectKey{Name: name}, &corev1.Namespace{})) {
			return fmt.Errorf("there is no namespace %q; check --namespace", name)
		}
	}
	return nil
}

func (a *app) status() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show the leader, pauses, policies, and the workloads recorded as in trouble",
		Args:  cobra.NoArgs,
		RunE: a.command(func(ctx context.Context, cluster *kube.Cluster, _ []string) (document, error) {
			s, err := a.survey(cluster)
			if err != nil {
				return nil, err
			}
			unseen, err := s.ReadOwn(ctx)
			if err != nil {
				return nil, err
			}
			var leader *string
			if name, err := lease.Leader(ctx, cluster); err == nil {
				leader = &name
			} else {
				unseen = append(unseen, fmt.Sprintf("the leader (%v)", err))
			}
			snapshot := s.view.Snapshot()
			return report.NewStatus(report.NewHeader(snapshot.Time, unseen), snapshot, s.Namespaces, leader), checkExist(ctx, cluster, s.Namespaces...)
		}),
	}
	a.addAllNamespaces(cmd, "Show every namespace")
	return cmd
}

func oneWorkload(cmd *cobra.Command, args []string) error {
	if len(args) != 1 && len(args) != 2 {
		return fmt.Errorf("name one workload, as in: %s -n shop deployment/web", cmd.CommandPath())
	}
	return nil
}
