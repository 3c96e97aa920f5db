package install

import (
	"context"
	"fmt"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/kube"
)

// sleepPolicy is there for as long as sleep is on, whichever way it was installed.
const sleepPolicy = "suture-only-sleeps-and-wakes"

// checkNoneStranded refuses an upgrade that takes away what Suture needs to wake something. The chart's stranded.yaml does so for Helm.
func checkNoneStranded(ctx context.Context, cluster *kube.Cluster, objects []Object) error {
	policy := named(kube.Confinements, "", sleepPolicy)
	if err := cluster.Get(ctx, client.ObjectKeyFromObject(policy), policy); err != nil {
		return explain(cluster, "get", policy, client.IgnoreNotFound(err))
	}
	var records v1alpha1.SleepRecordList
	if err := cluster.List(ctx, &records); err != nil {
		return cluster.Explain("list", kube.SleepRecords, client.IgnoreNotFound(err))
	}
	where := stranded(records.Items, objects)
	if len(where) == 0 {
		return nil
	}
	return fmt.Errorf("with these values Suture could not wake what is asleep in %s; first run: suture sleep wake -n %s --for 1h, "+
		"and so for each, and upgrade once none is asleep in: kubectl get sleeprecords -A", strings.Join(model.Few(where, 5), ", "), where[0])
}

// stranded gives the namespaces in which an install's roles would not let it wake all that is asleep.
func stranded(records []v1alpha1.SleepRecord, objects []Object) (namespaces []string) {
	wakes, impersonates := granted(objects, "patch", kube.Deployments), granted(objects, "impersonate", kube.Accounts)
	for _, r := range records {
		if r.Spec.Asleep && (!wakes(r.Namespace) || len(r.Spec.Kinds) > 0 && !impersonates(r.Namespace)) {
			namespaces = append(namespaces, r.Namespace)
		}
	}
	return namespaces
}

// granted tells in which namespaces some role has a permission.
func granted(objects []Object, verb string, r kube.Resource) func(namespace string) bool {
	where := map[string]bool{}
	for _, o := range slices.Concat(ofKind(objects, kube.ClusterRoles), ofKind(objects, kube.Roles)) {
		var role rbacv1.Role
		_ = runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, &role) // one that cannot be read grants nothing
		for _, rule := range role.Rules {
			if slices.Contains(rule.Verbs, verb) && slices.Contains(rule.Resources, r.Plural) {
				where[role.Namespace] = true
			}
		}
	}
	return func(namespace string) bool { return where[""] || where[namespace] }
}
