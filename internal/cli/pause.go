package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/core/report"
	"suture.dev/suture/internal/kube"
)

// A pause ignores the context's own namespace: whoever types "suture pause" in an incident means everything.
func (a *app) pause() *cobra.Command {
	var length time.Duration
	var spec v1alpha1.PauseSpec
	cmd := &cobra.Command{
		Use:   "pause",
		Short: "Stop new repairs, in the whole cluster or with -n in one namespace",
		Long: `Stop new repairs, in the whole cluster or with -n in one namespace. Suture goes on
diagnosing and recording. A pause needs no live replica, and outlasts restarts and GitOps syncs.`,
		Example: "  suture pause\n  suture pause -n shop --for 2h --reason 'schema migration'",
		Args:    cobra.NoArgs,
		PreRunE: func(cmd *cobra.Command, _ []string) error {
			if !cmd.Flags().Changed("for") {
				return nil
			}
			if length < time.Second {
				return errors.New("--for must be a second or more, such as 30m or 2h")
			}
			spec.Until = new(metav1.NewTime(time.Now().Add(length).Truncate(time.Second)))
			return nil
		},
		RunE: a.command(func(ctx context.Context, cluster *kube.Cluster, _ []string) (document, error) {
			if !a.allNamespaces {
				spec.Namespace = a.flags.namespace()
			}
			return pause(ctx, cluster, spec)
		}),
	}
	cmd.Flags().DurationVar(&length, "for", 0, "End the pause by itself after this long, such as 2h")
	cmd.Flags().StringVar(&spec.Reason, "reason", "", "Why; shown wherever the pause holds a repair")
	a.addAllNamespaces(cmd, "Pause the whole cluster, which is the default")
	return cmd
}

func pause(ctx context.Context, cluster *kube.Cluster, spec v1alpha1.PauseSpec) (document, error) {
	p := &v1alpha1.Pause{ObjectMeta: metav1.ObjectMeta{Name: v1alpha1.PauseName(spec.Namespace)}}
	if spec.Namespace != "" {
		if err := errors.Join(checkNamespaces(spec.Namespace), checkExist(ctx, cluster, spec.Namespace)); err != nil {
			return nil, err
		}
	}
	// A pause may be someone else's, so it is lengthened and never cut short.
	lead := "Repairs are"
	_, err := controllerutil.CreateOrPatch(ctx, cluster, p, func() error {
		if p.UID != "" && spec.Until != nil && (p.Spec.Until == nil || spec.Until.Before(p.Spec.Until)) {
			lead = "An earlier pause lasts longer, and stays: repairs are"
			return nil
		}
		if p.UID != "" && !policy.Expired(&p.Spec, time.Now()) {
			spec.Reason = cmp.Or(spec.Reason, p.Spec.Reason)
		}
		p.Spec = spec
		return nil
	})
	if err != nil {
		return nil, cluster.Explain("get, create and patch", kube.Pauses, err)
	}
	until := "you resume"
	if p.Spec.Until != nil {
		until = stamp(p.Spec.Until.Time)
	}
	return receipt([]report.Object{{Kind: kube.Pauses.Kind, Name: p.Name}},
		fmt.Sprintf("%s paused in %s until %s.", lead, report.PauseOf(p.Name, &p.Spec).Scope(), until)), nil
}

func (a *app) resume() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "resume",
		Short:   "End the pause of the whole cluster, or with -n of one namespace",
		Example: "  suture resume\n  suture resume -n shop\n  suture resume -A",
		Args:    cobra.NoArgs,
		RunE: a.command(func(ctx context.Context, cluster *kube.Cluster, _ []string) (document, error) {
			return resume(ctx, cluster, func(p *v1alpha1.Pause) bool { return a.allNamespaces || p.Spec.Namespace == a.flags.namespace() })
		}),
	}
	a.addAllNamespaces(cmd, "End every pause, those of single namespaces too")
	return cmd
}

func resume(ctx context.Context, cluster *kube.Cluster, meant func(*v1alpha1.Pause) bool) (document, error) {
	var pauses v1alpha1.PauseList
	if err := cluster.List(ctx, &pauses); err != nil {
		return nil, cluster.Explain("list", kube.Pauses, err)
	}
	var deleted []report.Object
	var ended, left []string
	for i := range pauses.Items {
		p := &pauses.Items[i]
		scope := report.PauseOf(p.Name, &p.Spec).Scope()
		switch {
		case meant(p):
			if err := client.IgnoreNotFound(cluster.Delete(ctx, p)); err != nil {
				return nil, cluster.Explain("delete", kube.Pauses, err)
			}
			deleted = append(deleted, report.Object{Kind: kube.Pauses.Kind, Name: p.Name})
			ended = append(ended, fmt.Sprintf("Ended the pause of %s.", scope))
		case !policy.Expired(&p.Spec, time.Now()):
			left = append(left, fmt.Sprintf("Still paused: %s. To end every pause: suture resume -A", scope))
		}
	}
	if len(ended) == 0 {
		ended = []string{"There was no such pause."}
	}
	return receipt(deleted, append(ended, left...)...), nil
}
