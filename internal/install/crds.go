package install

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/install/chart"
	"suture.dev/suture/internal/kube"
)

const servedWithin = time.Minute

// CRDs installs or upgrades the CRDs, with SleepInfo's only if it is asked for, and returns once they are served.
func CRDs(ctx context.Context, cluster *kube.Cluster, sleep bool) (Outcome, error) {
	objects, err := Objects(chart.Values{"sleep": map[string]any{"enabled": sleep}})
	if err != nil {
		return Outcome{}, err
	}
	o := Outcome{Applied: ofKind(objects, kube.Definitions)}
	if o.Shared, err = share(ctx, cluster, o.Applied); err != nil {
		return Outcome{}, err
	}
	var names []string
	for _, crd := range o.Applied {
		if err := apply(ctx, cluster, crd); err != nil {
			return Outcome{}, err
		}
		names = append(names, crd.GetName())
	}
	return o, awaitDiscovery(ctx, cluster, names)
}

// awaitDiscovery waits for what kubectl will look at next, which lags behind the condition Established.
func awaitDiscovery(ctx context.Context, cluster *kube.Cluster, names []string) error {
	disco, err := discovery.NewDiscoveryClientForConfig(cluster.Config)
	if err != nil {
		return fmt.Errorf("connect for discovery: %w", err)
	}
	err = wait.PollUntilContextTimeout(ctx, 200*time.Millisecond, servedWithin, true, func(context.Context) (bool, error) {
		_, lists, _ := disco.ServerGroupsAndResources() // another group's failure is not ours
		missing := slices.Clone(names)
		for _, list := range lists {
			missing = slices.DeleteFunc(missing, func(name string) bool { return serves(list, name) })
		}
		return len(missing) == 0, nil
	})
	if err != nil {
		return fmt.Errorf("the CRDs were stored, and are not yet served (%w); see why with: kubectl describe crd %s", err, names[0])
	}
	return nil
}

func serves(list *metav1.APIResourceList, crd string) bool {
	group, version, _ := strings.Cut(list.GroupVersion, "/")
	return version == v1alpha1.GroupVersion.Version &&
		slices.ContainsFunc(list.APIResources, func(r metav1.APIResource) bool { return r.Name+"."+group == crd })
}
