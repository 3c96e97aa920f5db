package cli

import (
	"context"

	"github.com/spf13/cobra"

	"suture.dev/suture/internal/core/report"
	"suture.dev/suture/internal/kube"
)

func (a *app) journal() *cobra.Command {
	return &cobra.Command{
		Use:     "journal (WORKLOAD | node/NAME | rack/NAME | runbook/NAME)",
		Short:   "Show what Suture has tried, the fault vector then, and what came of it",
		Example: "  suture journal -n shop web\n  suture journal node/worker-3",
		Args:    oneSubject,
		RunE: a.command(func(ctx context.Context, cluster *kube.Cluster, args []string) (document, error) {
			s, r, err := a.record(ctx, cluster, args)
			if err != nil {
				return nil, err
			}
			return report.NewHistory(s.header(s.view.Snapshot()), r), nil
		}),
	}
}
