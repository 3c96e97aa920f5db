package install

import (
	"context"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/internal/core/sleep"
	"suture.dev/suture/internal/kube"
)

// sleepInfoCRD may be kube-green's. Its Secrets belong to the SleepInfos, so to delete the CRD deletes its saved values.
var sleepInfoCRD = kube.SleepInfos.Plural + "." + kube.SleepInfos.Group

// anothers is true of a CRD that Suture did not make.
func anothers(crd Object) bool {
	return !labels.SelectorFromSet(labels.Set(charted)).Matches(labels.Set(crd.GetLabels()))
}

// sharedAnnotation is on a CRD that Suture has upgraded in place. The policy suture-keeps-sleepinfos lets nobody delete one that has it.
const sharedAnnotation = "suture.dev/shared"

// share marks the CRD of SleepInfo that is to be applied, if another's is there. It gets no label, so that no purge takes it for Suture's.
func share(ctx context.Context, cluster *kube.Cluster, objects []Object) (shared bool, err error) {
	found := named(kube.Definitions, "", sleepInfoCRD)
	i := slices.IndexFunc(objects, func(o Object) bool { return Describe(o) == Describe(found) })
	if i < 0 {
		return false, nil
	}
	if err := cluster.Get(ctx, client.ObjectKeyFromObject(found), found); err != nil || !anothers(found) {
		return false, explain(cluster, "get", found, client.IgnoreNotFound(err))
	}
	annotations := objects[i].GetAnnotations()
	annotations[sharedAnnotation] = "true"
	objects[i].SetAnnotations(annotations)
	objects[i].SetLabels(nil)
	return true, nil
}

// unsharedSleepInfos gives the CRD of SleepInfo if Suture made it, and kube-green has not come since. One that is scaled to zero may still have saved values.
func unsharedSleepInfos(ctx context.Context, cluster *kube.Cluster) ([]Object, error) {
	crd := named(kube.Definitions, "", sleepInfoCRD)
	if err := cluster.Get(ctx, client.ObjectKeyFromObject(crd), crd); err != nil || anothers(crd) {
		return nil, explain(cluster, "get", crd, client.IgnoreNotFound(err))
	}
	used := false
	err := each(ctx, cluster, &appsv1.DeploymentList{}, func(o client.Object) { used = used || sleep.IsKubeGreen(o.GetName(), o.GetLabels()) })
	if err != nil || used {
		return nil, cluster.Explain("list", kube.Deployments, err)
	}
	return []Object{crd}, nil
}
