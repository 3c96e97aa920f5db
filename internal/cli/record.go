package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/act/record"
	"suture.dev/suture/internal/core/gate"
	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/core/report"
	"suture.dev/suture/internal/kube"
)

func (a *app) journal() *cobra.Command {
	return &cobra.Command{
		Use:     "journal WORKLOAD",
		Short:   "Show what Suture has tried on a workload, and what came of it",
		Example: "  suture journal -n shop web",
		Args:    oneWorkload,
		RunE: a.command(func(ctx context.Context, cluster *kube.Cluster, args []string) (document, error) {
			r, err := a.record(ctx, cluster, args)
			return report.NewHistory(report.NewHeader(time.Now(), nil), r), err
		}),
	}
}

func (a *app) override() *cobra.Command {
	return &cobra.Command{
		Use:   "override WORKLOAD",
		Short: "End a workload's Degraded-Stabilized, and allow one canary",
		Long: `End a workload's Degraded-Stabilized, and allow one canary. If the canary fails,
the workload is latched again. Every other gate still applies.`,
		Example: "  suture override -n shop web",
		Args:    oneWorkload,
		RunE: a.command(func(ctx context.Context, cluster *kube.Cluster, args []string) (document, error) {
			r, err := a.record(ctx, cluster, args)
			if err != nil {
				return nil, err
			}
			h := record.Object(model.Record{Subject: r.Subject})
			before := h.DeepCopyObject().(client.Object)
			h.SetAnnotations(map[string]string{v1alpha1.OverrideAnnotation: "true"})
			if err := cluster.Patch(ctx, h, client.MergeFrom(before)); err != nil {
				return nil, cluster.Explain("patch", kube.Records, err)
			}
			var message string
			switch state := journal.Read(r.Journal, time.Now()); {
			case r.Subject.Kind == model.KindOutage:
				message = fmt.Sprintf("The workloads of %s may have a canary now, unless they have had their %d this hour.", r.Subject, policy.MaxCanaries)
			case state.Latched && state.Incident:
				message = fmt.Sprintf("Overrode the latch on %s. It may have one canary, and is latched again if that fails.", r.Subject)
			case state.Latched:
				message = fmt.Sprintf("Overrode the latch on %s. It is well now, and starts with a clean slate.", r.Subject)
			default:
				message = fmt.Sprintf("%s was not latched. The override clears its count of failures and its back-off.", r.Subject)
			}
			return receipt([]report.Object{report.ObjectOf(r.Subject.RecordSubject())}, message), nil
		}),
	}
}

// record gives the record of the workload that the arguments name, if its journal can be read.
func (a *app) record(ctx context.Context, cluster *kube.Cluster, args []string) (model.Record, error) {
	s, err := a.survey(cluster)
	if err != nil {
		return model.Record{}, err
	}
	if _, err := s.ReadOwn(ctx); err != nil {
		return model.Record{}, err
	}
	subject, err := s.find(args, "record of trouble with")
	if err != nil {
		return model.Record{}, err
	}
	patients := s.view.Snapshot(subject).Patients
	r := patients[slices.IndexFunc(patients, func(p model.Patient) bool { return p.Subject == subject })].Record
	if r.Unreadable != "" {
		return r, errors.New(gate.Latch(r, journal.State{}).Message)
	}
	return r, nil
}
