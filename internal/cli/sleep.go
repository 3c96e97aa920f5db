package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/kube"
)

func (a *app) sleep() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sleep",
		Short: "Preview SleepInfos, see what is asleep, and wake or pause it for a while",
		Long: `Preview SleepInfos, see what is asleep, and wake or pause it for a while.
With no name, each command is for every SleepInfo of the namespace.`,
		Args: cobra.NoArgs, // or a mistyped command would print the help, and succeed
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(a.previewSleep(), a.sleepStatus(), a.wake(), a.pauseSleep(), a.resumeSleep())
	return cmd
}

func (a *app) atMostOneSleepInfo(cmd *cobra.Command, args []string) error {
	return a.namingAtMostOne("SleepInfo", "nights", model.KindSleepInfo)(cmd, args)
}

var errSleepOff = errors.New("the cluster has no CRD for SleepInfo, so sleep is off; turn it on with the chart's sleep.enabled, or with: suture install --sleep")

// sleepInfos gives the one that is named or, with no name, all of the namespace. There is at least one.
func sleepInfos(ctx context.Context, cluster *kube.Cluster, namespace, name string) ([]kubegreen.SleepInfo, error) {
	var list kubegreen.SleepInfoList
	switch err := cluster.List(ctx, &list, client.InNamespace(namespace)); {
	case apierrors.IsNotFound(err):
		return nil, errSleepOff
	case err != nil:
		return nil, cluster.Explain("list", kube.SleepInfos, err)
	}
	if infos := slices.DeleteFunc(list.Items, func(i kubegreen.SleepInfo) bool { return name != "" && i.Name != name }); len(infos) > 0 {
		return infos, nil
	}
	if err := checkExist(ctx, cluster, namespace); err != nil {
		return nil, err
	}
	return nil, noSleepInfo(namespace, name)
}

func noSleepInfo(namespace, name string) error {
	if name == "" {
		return fmt.Errorf("namespace %s has no SleepInfo; check --namespace, or see: suture sleep status -A", namespace)
	}
	return fmt.Errorf("namespace %[1]s has no SleepInfo %[2]q; see: suture sleep status -n %[1]s", namespace, name)
}
