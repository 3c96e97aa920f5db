package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/report"
	"suture.dev/suture/internal/kube"
)

func (a *app) runbook() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "runbook",
		Short: "List and run Runbooks, and approve or cancel their runs",
		Long: `List and run Runbooks, and approve or cancel their runs. For the whole of one, use:
suture explain runbook/NAME, or suture explain runbookrun/RUN`,
		Args: cobra.NoArgs, // or a mistyped command would print the help, and succeed
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(a.listRunbooks(), a.runRunbook(), a.approveRun(), a.cancelRun())
	return cmd
}

func (a *app) listRunbooks() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "list [NAME]",
		Short:   "Show the Runbooks, each with its current or last run; or the runs of one",
		Example: "  suture runbook list -A\n  suture runbook list -n shop backlog",
		Args:    a.namingAtMostOne("Runbook", "backlog", model.KindRunbook),
		RunE: a.command(func(ctx context.Context, cluster *kube.Cluster, args []string) (document, error) {
			s, err := a.readRunbooks(ctx, cluster)
			if err != nil {
				return nil, err
			}
			snapshot := s.view.Snapshot()
			if len(args) == 0 {
				return report.NewRunbooks(s.header(snapshot), snapshot), nil
			}
			subject := model.Subject{Kind: model.KindRunbook, Namespace: s.Namespaces[0], Name: queryOf(args).name}
			if b := snapshot.Runbook(subject); b != nil {
				return report.NewRuns(s.header(snapshot), b), nil
			}
			return nil, s.qualify(noRunbook(subject.Namespace, subject.Name))
		}),
	}
	a.addAllNamespaces(cmd, "Show every namespace")
	return cmd
}

func noRunbook(namespace, name string) error {
	return fmt.Errorf("namespace %[1]s has no Runbook %[2]q; see: suture runbook list -n %[1]s", namespace, name)
}

func (a *app) readRunbooks(ctx context.Context, cluster *kube.Cluster) (*survey, error) {
	s, err := a.survey(ctx, cluster)
	if err != nil {
		return nil, err
	}
	if s.unseen, err = s.ReadRunbooks(ctx); err != nil {
		return nil, err
	}
	return s, checkExist(ctx, s.Cluster, s.Namespaces...)
}

// explainRunbook is for a Runbook or a run. It shows what is stored, as only a replica has the answers that it decides on.
func (s *survey) explainRunbook(subject model.Subject) (document, error) {
	if subject.Kind == model.KindRunbook {
		if snapshot := s.view.Snapshot(subject); snapshot.Runbook(subject) != nil {
			return report.NewRunbookExplanation(s.header(snapshot), snapshot.Runbook(subject)), nil
		}
	}
	snapshot := s.view.Snapshot()
	for _, b := range snapshot.Runbooks {
		if i := slices.IndexFunc(b.Runs, func(r model.Run) bool { return r.Subject == subject }); i >= 0 {
			return report.RunExplanation{Header: s.header(snapshot), Run: report.RunOf(&b.Runs[i])}, nil
		}
	}
	return nil, beingDeleted(subject.Namespace)
}

func runReceipt(run *model.Run, messages ...string) report.RunReceipt {
	return report.RunReceipt{Receipt: receipt([]report.Object{report.ObjectOf(run.Subject)}, messages...), Run: report.RunOf(run)}
}

func toFollow(run *model.Run) string { return "To follow it: suture explain " + run.Args() }
