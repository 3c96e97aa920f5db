package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"suture.dev/suture/internal/core/report"
	"suture.dev/suture/internal/install"
	"suture.dev/suture/internal/kube"
)

func (a *app) uninstall() *cobra.Command {
	var purge, leftovers bool
	cmd := &cobra.Command{
		Use:   "uninstall",
		Short: "Remove Suture, wake what is asleep, and lift its taints",
		Long: `Stop the replicas, remove the webhooks, the permissions and all else that was installed, wake
all that is asleep, and lift Suture's taint from every node. What cannot be woken is named, and
keeps its saved value. The policies, SleepInfos and journals stay, with their CRDs, for a later
install; they block nobody. What Helm installed, Helm must remove: --purge works after that.
A run that is under way stops where it is, and undoes nothing: see first, with: suture runbook list -A`,
		Example: "  suture uninstall\n  suture uninstall --purge",
		Args:    cobra.NoArgs, PreRunE: a.checkOwnNamespace,
		RunE: a.command(func(ctx context.Context, cluster *kube.Cluster, _ []string) (document, error) {
			if leftovers {
				return clearLeftovers(ctx, cluster)
			}
			removal, err := install.Uninstall(ctx, cluster)
			if err != nil || !purge {
				return removalReceipt(removal, "The CRDs, policies and journals stay, as does the namespace. To remove those too: suture uninstall --purge"), err
			}
			purged, err := install.Purge(ctx, cluster)
			removal.Objects = append(removal.Objects, purged...)
			return removalReceipt(removal, "Nothing of Suture's is left but its Events, which expire by themselves."), err
		}),
	}
	cmd.Flags().BoolVar(&purge, "purge", false, "Also delete the CRDs, with every policy, Runbook, SleepInfo and journal, and the namespace suture-system, with all that is in it. A CRD that kube-green made or uses stays")
	cmd.Flags().BoolVar(&leftovers, "leftovers", false, "Only wake, lift the taints, and delete the Lease and the two Secrets, once another tool has removed the rest")
	cmd.MarkFlagsMutuallyExclusive("purge", "leftovers")
	return cmd
}

func clearLeftovers(ctx context.Context, cluster *kube.Cluster) (document, error) {
	removal, err := install.ClearLeftovers(ctx, cluster)
	if errors.Is(err, install.ErrInstalled) { // no error, or the chart's hook would fail where it is applied with the rest
		return receipt(nil, "Suture is still installed, so nothing was removed."), nil
	}
	return removalReceipt(removal), err
}

func removalReceipt(r install.Removal, more ...string) report.Receipt {
	objects, taints := listed(r.Objects), "No node had Suture's taint."
	for _, node := range r.Freed {
		objects = append(objects, report.Object{Kind: kube.Nodes.Kind, Name: node})
	}
	if len(r.Freed) > 0 {
		taints = "Lifted the taint from: " + strings.Join(r.Freed, ", ") + "."
	}
	for _, o := range r.Woken {
		objects = append(objects, report.Object{Kind: string(o.Kind), Namespace: o.Namespace, Name: o.Name})
	}
	switch {
	case r.Blind:
		more = append(more, "You may not list SleepRecords, so nothing was woken. If sleep was ever on, have an administrator run: suture uninstall")
	case len(r.Woken) > 0:
		more = append([]string{fmt.Sprintf("Objects woken: %d.", len(r.Woken))}, more...)
	}
	for _, left := range r.Remediations {
		more = append(more, fmt.Sprintf("Node %s was still handed to a remediator. To end that: kubectl delete --ignore-not-found %s", left.Name, left.Args()))
	}
	return receipt(objects, append([]string{fmt.Sprintf("Objects removed: %d.", len(r.Objects)), taints}, more...)...)
}
