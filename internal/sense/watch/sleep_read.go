package watch

import (
	"context"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube"
)

var (
	sleepingDeployments  = newSource(kube.Deployments, essential, &appsv1.Deployment{}, &appsv1.DeploymentList{}, sleeperEvents[*appsv1.Deployment])
	sleepingStatefulSets = newSource(kube.StatefulSets, helpful, &appsv1.StatefulSet{}, &appsv1.StatefulSetList{}, sleeperEvents[*appsv1.StatefulSet])
)

func (s source) needed(n need) source {
	s.need = n
	return s
}

// ReadSleepers lists the objects that sleep with no patch, and what the gates go by. It reads no pod, and needs none of the CRDs.
func (w *Watcher) ReadSleepers(ctx context.Context) (unseen []string, err error) {
	some := []source{sleepingDeployments, sleepingStatefulSets, cronJobs.needed(helpful)}
	for _, s := range sources {
		if slices.Contains([]kube.Resource{kube.Namespaces, kube.Policies, kube.ClusterPolicies, kube.Pauses}, s.Resource) {
			some = append(some, s.needed(addOn))
		}
	}
	unseen, err = w.read(ctx, w.feeds(some...), essential)
	w.Sink(topology.Synced{Sight: topology.Sight{Namespaces: w.Namespaces}})
	return unseen, err
}

// SleepSight is what a reading of sleep had to go without.
type SleepSight struct {
	Unseen []string
	// NoCRD is true if the cluster does not serve SleepInfos, and NoRecords if the SleepRecords may not be listed.
	NoCRD, NoRecords bool
}

// ReadSleep is ReadSleepers with the SleepInfos and the SleepRecords.
func (w *Watcher) ReadSleep(ctx context.Context) (sight SleepSight, err error) {
	if _, err := w.read(ctx, w.feeds(sleepInfos.needed(essential)), essential); apierrors.IsNotFound(err) {
		sight.NoCRD = true
	} else if err != nil {
		return sight, err
	}
	unseen, err := w.read(ctx, w.feeds(sleepRecords.needed(helpful)), essential)
	if err != nil {
		return sight, err
	}
	sight.Unseen, err = w.ReadSleepers(ctx)
	if sight.NoRecords = slices.Contains(unseen, forbidden(kube.SleepRecords)); sight.NoRecords {
		sight.Unseen = append(sight.Unseen, unseen...)
	}
	return sight, err
}

// LookForKubeGreen tells of its Deployment, in whichever namespace that is. It is false if it could not look in all.
func (w *Watcher) LookForKubeGreen(ctx context.Context) bool {
	everywhere := &Watcher{Cluster: w.Cluster, Sink: func(e topology.Event) {
		if seen, is := e.(topology.SleeperSeen); is && seen.KubeGreen {
			w.Sink(e)
		}
	}}
	_, err := everywhere.read(ctx, everywhere.feeds(sleepingDeployments), essential)
	return err == nil
}
