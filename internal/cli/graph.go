package cli

import (
	"context"

	"github.com/spf13/cobra"

	"suture.dev/suture/internal/core/decide"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/report"
	"suture.dev/suture/internal/kube"
)

const graphCommand = "graph"

func (a *app) graph() *cobra.Command {
	cmd := &cobra.Command{
		Use:   graphCommand,
		Short: "Show what each workload depends on, and how Suture knows",
		Long: `Show each dependency and its source: declared, inferred from env and args, or suggested by
timing. It also lists the workloads whose dependencies Suture cannot see. Nothing is changed,
and nothing need be installed. Beside text and json, -o takes dot, for Graphviz.`,
		Example: "  suture graph -A\n  suture graph -n shop -o dot | dot -Tsvg > shop.svg",
		Args:    cobra.NoArgs,
		RunE: a.command(func(ctx context.Context, cluster *kube.Cluster, _ []string) (document, error) {
			s, err := a.read(ctx, cluster)
			if err != nil {
				return nil, err
			}
			snapshot := s.snapshot(ctx, s.view.Find(func(subject model.Subject) bool { return subject.Kind != model.KindService })...)
			return report.NewGraph(s.header(snapshot), snapshot, decide.Decide(snapshot)), nil
		}),
	}
	a.addAllNamespaces(cmd, "Show every namespace")
	return cmd
}
