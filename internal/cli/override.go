package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/act/record"
	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/core/report"
	"suture.dev/suture/internal/kube"
)

func (a *app) override() *cobra.Command {
	return &cobra.Command{
		Use:   "override (WORKLOAD | node/NAME | rack/NAME | runbook/NAME)",
		Short: "End a Degraded-Stabilized: allow a workload one canary, or give a node or a Runbook a clean slate",
		Long: `End a workload's Degraded-Stabilized, and allow one canary. If the canary fails,
the workload is latched again. Every other gate still applies.

On a node, it ends the latch, the blame and the probation. Suture's taint is lifted
unless the node is still bad. A rack is judged afresh, and is blamed again while the
failures follow it; each of its nodes has an override of its own.

On a Runbook, it ends the latch, the cooldown, and the call for a person that follows a failed run.`,
		Example: "  suture override -n shop web\n  suture override node/worker-3",
		Args:    oneSubject,
		RunE: a.command(func(ctx context.Context, cluster *kube.Cluster, args []string) (document, error) {
			_, r, err := a.record(ctx, cluster, args)
			if err != nil {
				return nil, err
			}
			h := record.Object(model.Record{Subject: r.Subject})
			before := h.DeepCopyObject().(client.Object)
			h.SetAnnotations(map[string]string{v1alpha1.OverrideAnnotation: "true"})
			if err := cluster.Patch(ctx, h, client.MergeFrom(before)); err != nil {
				return nil, cluster.Explain("patch", recordResource(r.Subject), err)
			}
			return receipt([]report.Object{report.ObjectOf(r.Subject.RecordSubject())}, overridden(r)), nil
		}),
	}
}

func recordResource(s model.Subject) kube.Resource {
	switch s.RecordSubject().Kind {
	case model.KindNodeRecord:
		return kube.NodeRecords
	case model.KindGroupRecord:
		return kube.GroupRecords
	default:
		return kube.Records
	}
}

func overridden(r model.Record) string {
	switch state := journal.Read(r.Journal, time.Now()); {
	case r.Subject.Kind == model.KindNode:
		return fmt.Sprintf("Overrode %s: any latch, blame or probation ends. Suture's taint is lifted unless the node is still bad.", r.Subject)
	case r.Subject.Kind == model.KindRack:
		return fmt.Sprintf("Overrode %s: it is judged afresh, and is blamed again while the failures follow it. This is no approval, and each of its nodes has an override of its own.", r.Subject)
	case r.Subject.Kind == model.KindOutage:
		return fmt.Sprintf("The workloads of %s may have a canary now, unless they have had their %d this hour.", r.Subject, policy.MaxCanaries)
	case r.Subject.Kind == model.KindRunbook:
		return fmt.Sprintf("Overrode %s: any latch or cooldown ends, and its failed runs no longer count or call for a person. A firing that waits may now have its run.", r.Subject)
	case state.Latched && state.Incident:
		return fmt.Sprintf("Overrode the latch on %s. It may have one canary, and is latched again if that fails.", r.Subject)
	case state.Latched:
		return fmt.Sprintf("Overrode the latch on %s. It is well now, and starts with a clean slate.", r.Subject)
	default:
		return fmt.Sprintf("%s was not latched. The override clears its count of failures and its back-off.", r.Subject)
	}
}
