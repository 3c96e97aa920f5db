package watch

import (
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/kube/translate"
)

// Healing does without these. With no SleepInfo in sight, whatever is asleep is woken.
var (
	sleepInfos   = newSource(kube.SleepInfos, addOn, &kubegreen.SleepInfo{}, &kubegreen.SleepInfoList{}, sleepInfoEvents)
	sleepRecords = newSource(kube.SleepRecords, addOn, &v1alpha1.SleepRecord{}, &v1alpha1.SleepRecordList{}, sleepRecordEvents)
	cronJobs     = newSource(kube.CronJobs, addOn, &batchv1.CronJob{}, &batchv1.CronJobList{}, sleeperEvents[*batchv1.CronJob])
)

// withSleep adds sleep's sources to some that have the workloads, if that was asked for.
func (w *Watcher) withSleep(all []source) []source {
	if !w.Sleep {
		return all
	}
	all = slices.Clone(all)
	for i, s := range all {
		if s.Resource == kube.Deployments || s.Resource == kube.StatefulSets {
			all[i].events = func(o runtime.Object) (seen, gone topology.Event) {
				workloadSeen, workloadGone := s.events(o)
				seen, gone = sleeperEvents(o.(client.Object))
				return topology.Several{workloadSeen, seen}, topology.Several{workloadGone, gone}
			}
		}
	}
	return append(all, sleepInfos, sleepRecords, cronJobs)
}

func sleeperEvents[T client.Object](o T) (seen, gone topology.Event) {
	e := translate.Sleeper(o)
	if gone = (topology.SleeperGone{Sleeper: e.Sleeper.Subject}); o.GetDeletionTimestamp() != nil {
		return gone, gone
	}
	return e, gone
}

func sleepInfoEvents(o *kubegreen.SleepInfo) (seen, gone topology.Event) {
	info := translate.SleepInfo(o)
	if gone = (topology.SleepInfoGone{SleepInfo: info.Ref}); o.DeletionTimestamp != nil {
		return gone, gone
	}
	return topology.SleepInfoSeen{SleepInfo: info}, gone
}

func sleepRecordEvents(o *v1alpha1.SleepRecord) (seen, gone topology.Event) {
	r := translate.SleepRecord(o)
	return topology.SleepRecordSeen{Record: r}, topology.SleepRecordGone{Record: r.Ref}
}
