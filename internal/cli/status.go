package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"suture.dev/suture/internal/core/report"
	"suture.dev/suture/internal/kube"
)

func (a *app) status() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show the ring and its leader, pauses, policies, pending approvals, runs, hot keys, and what is recorded as in trouble",
		Args:  cobra.NoArgs,
		RunE: a.command(func(ctx context.Context, cluster *kube.Cluster, _ []string) (document, error) {
			s, err := a.survey(ctx, cluster)
			if err != nil {
				return nil, err
			}
			if s.unseen, err = s.ReadOwn(ctx); err != nil {
				return nil, err
			}
			var leader *string
			var ring *report.Ring
			switch holder, err := s.consult(ctx, nil); {
			case err != nil:
				s.unseen = append(s.unseen, fmt.Sprintf("the leader (%v)", err))
			case !holder.Expired || !s.stalled: // without etcd nobody can renew, and to start a replica would not help
				if leader = new(holder.Leader()); *leader != "" {
					ring = report.RingOf(holder.Roll)
				}
			}
			snapshot := s.view.Snapshot()
			status := report.NewStatus(s.header(snapshot), snapshot, s.Namespaces, leader)
			if status.Ring = ring; s.live != nil {
				status.Hot = report.HotIn(s.Namespaces, s.live.Hot)
			}
			return status, checkExist(ctx, s.Cluster, s.Namespaces...)
		}),
	}
	a.addAllNamespaces(cmd, "Show every namespace")
	return cmd
}
