package install

import (
	"context"
	"errors"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/kube/translate"
)

var errBlind = errors.New("SleepRecords may not be listed")

// dormitories gives each namespace that has a SleepRecord or something asleep, and of its workloads only those that are.
// It looks in every namespace, as a record may have been deleted, and the values that were installed say nothing of earlier ones.
func dormitories(ctx context.Context, cluster *kube.Cluster) ([]*model.Dormitory, error) {
	all := map[string]*model.Dormitory{}
	in := func(namespace string) *model.Dormitory {
		if all[namespace] == nil {
			all[namespace] = &model.Dormitory{Subject: model.DormitoryOf(namespace)}
		}
		return all[namespace]
	}
	err := each(ctx, cluster, &v1alpha1.SleepRecordList{}, func(o client.Object) {
		in(o.GetNamespace()).Record = translate.SleepRecord(o.(*v1alpha1.SleepRecord))
	})
	if apierrors.IsForbidden(err) {
		return nil, errBlind
	} else if client.IgnoreNotFound(err) != nil {
		return nil, cluster.Explain("list", kube.SleepRecords, err)
	}
	for r, list := range map[kube.Resource]client.ObjectList{
		kube.Deployments: &appsv1.DeploymentList{}, kube.StatefulSets: &appsv1.StatefulSetList{}, kube.CronJobs: &batchv1.CronJobList{},
	} {
		err := each(ctx, cluster, list, func(o client.Object) {
			if s := translate.Sleeper(o).Sleeper; (s.Saved != nil || s.Unreadable != "" || s.Lulled) && o.GetDeletionTimestamp() == nil {
				d := in(o.GetNamespace())
				d.Sleepers = append(d.Sleepers, s)
			}
		})
		if err != nil {
			return nil, cluster.Explain("list", r, err)
		}
	}
	for _, d := range all {
		slices.SortFunc(d.Sleepers, func(a, b *model.Sleeper) int { return a.Compare(b.Subject) })
	}
	return slices.SortedFunc(maps.Values(all), func(a, b *model.Dormitory) int { return a.Compare(b.Subject) }), nil
}
