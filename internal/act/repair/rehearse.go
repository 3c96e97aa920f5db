package repair

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/kube/obstacle"
	"suture.dev/suture/internal/kube/translate"
)

// Rehearse creates the pod's replacement as a dry run. With an injector down or a policy tightened,
// an eviction would leave the workload with no pod at all.
func (api API) Rehearse(ctx context.Context, ref model.Ref) error {
	pod, err := api.livePod(ctx, ref)
	if err != nil {
		return err
	}
	template, err := api.templateOf(ctx, pod)
	if err != nil {
		return fmt.Errorf("read the pod's template: %w", err)
	}
	replacement := &corev1.Pod{Spec: template.Spec, ObjectMeta: metav1.ObjectMeta{
		Namespace: pod.Namespace, GenerateName: pod.Name + "-", Labels: template.Labels, Annotations: template.Annotations,
	}}
	for _, owner := range pod.OwnerReferences { // policies often ask who owns a pod
		owner.BlockOwnerDeletion = nil
		replacement.OwnerReferences = append(replacement.OwnerReferences, owner)
	}
	err = api.Cluster.Create(ctx, replacement, client.DryRunAll)
	if apierrors.IsForbidden(err) && strings.Contains(err.Error(), "exceeded quota") {
		var quotas corev1.ResourceQuotaList
		if err := api.Cluster.List(ctx, &quotas, kube.FromCache(), client.InNamespace(pod.Namespace)); err != nil {
			return fmt.Errorf("list quotas: %w", err)
		}
		if fitsOnceFreed(quotas.Items, err) {
			return nil
		}
	}
	var answer apierrors.APIStatus
	switch {
	case err == nil:
		return nil
	case errors.As(err, &answer) && !kube.Busy(err):
		return &Refusal{model.ReasonReplacementRefused, "a dry run of its replacement did not pass: " + obstacle.Quote("", obstacle.Objection(err).Error())}
	default:
		return fmt.Errorf("rehearse its replacement: %w", err)
	}
}

// templateOf gives what the pod's controller would create. Where that is not known, the pod itself stands in.
func (api API) templateOf(ctx context.Context, pod *corev1.Pod) (corev1.PodTemplateSpec, error) {
	owner := translate.Pod(pod).Owner
	key := client.ObjectKey{Namespace: owner.Namespace, Name: owner.Name}
	switch owner.Kind {
	case model.KindReplicaSet:
		var rs appsv1.ReplicaSet
		err := api.Cluster.Get(ctx, key, &rs)
		return rs.Spec.Template, err
	case model.KindStatefulSet:
		var set appsv1.StatefulSet
		err := api.Cluster.Get(ctx, key, &set)
		return withClaims(set), err
	default:
		template := corev1.PodTemplateSpec{ObjectMeta: pod.ObjectMeta, Spec: pod.Spec}
		template.Spec.NodeName, template.Spec.EphemeralContainers = "", nil
		return template, nil
	}
}

// withClaims adds the volumes that the StatefulSet controller would.
func withClaims(set appsv1.StatefulSet) corev1.PodTemplateSpec {
	template := set.Spec.Template
	for _, claim := range set.Spec.VolumeClaimTemplates {
		others := slices.DeleteFunc(template.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == claim.Name })
		template.Spec.Volumes = slices.Concat(others, []corev1.Volume{{Name: claim.Name, VolumeSource: corev1.VolumeSource{
			PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name},
		}}})
	}
	return template
}

// fitsOnceFreed is true if only a quota that is exactly full refused the rehearsal: the pod that
// leaves makes the room. Quota is the last admission check, so all the others have passed.
func fitsOnceFreed(quotas []corev1.ResourceQuota, refusal error) bool {
	for _, q := range quotas {
		for resource, limit := range q.Status.Hard {
			if used := q.Status.Used[resource]; used.Cmp(limit) > 0 && strings.Contains(refusal.Error(), string(resource)+"=") {
				return false
			}
		}
	}
	return true
}
