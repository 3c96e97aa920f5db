package translate

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	resourcehelper "k8s.io/component-helpers/resource"
	"k8s.io/utils/ptr"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/sleep"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube"
)

// SleepInfo reads one, and checks it once for all evaluations.
func SleepInfo(o *kubegreen.SleepInfo) model.SleepInfo {
	info := model.SleepInfo{
		Ref: ref(kube.SleepInfos.GroupVersionKind, o), Version: o.ResourceVersion, Generation: o.Generation, Created: o.CreationTimestamp.UTC(),
		Spec: new(o.Spec), Status: o.Status,
	}
	if !manages(o, kube.FieldManager, "lastScheduleTime") {
		info.OthersActed = o.Status.LastScheduleTime.UTC()
	}
	t, err := sleep.Check(o.Spec)
	if err == nil {
		err = readOverrides(&info, o.Annotations)
	}
	if err != nil {
		info.Invalid = model.Line(err.Error())
		return info
	}
	info.Timetable = t
	return info
}

// manages is true if a field of some name was last set by a manager.
func manages(o metav1.Object, manager, field string) bool {
	return slices.ContainsFunc(o.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Manager == manager && entry.FieldsV1 != nil && bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(`"f:`+field+`"`))
	})
}

func readOverrides(info *model.SleepInfo, annotations map[string]string) (err error) {
	if text := strings.TrimSpace(annotations[v1alpha1.AwakeUntilAnnotation]); text != "" {
		if info.AwakeUntil, err = time.Parse(time.RFC3339, text); err != nil {
			return fmt.Errorf("metadata.annotations: %s must be an RFC 3339 time, such as 2030-01-31T18:00:00Z", v1alpha1.AwakeUntilAnnotation)
		}
	}
	text := strings.TrimSpace(annotations[v1alpha1.SleepPausedAnnotation])
	if info.Paused = text != "" && !says(text, "false"); info.Paused && !says(text, "true") {
		if info.PausedUntil, err = time.Parse(time.RFC3339, text); err != nil {
			return fmt.Errorf("metadata.annotations: %s must be true, or an RFC 3339 time such as 2030-01-31T18:00:00Z", v1alpha1.SleepPausedAnnotation)
		}
	}
	info.AwakeUntil, info.PausedUntil = info.AwakeUntil.UTC(), info.PausedUntil.UTC()
	return nil
}

// SleepRecord reads one.
func SleepRecord(o *v1alpha1.SleepRecord) model.SleepRecord {
	return model.SleepRecord{Ref: ref(kube.SleepRecords.GroupVersionKind, o), Version: o.ResourceVersion, Spec: o.Spec}
}

func sleeper(r kube.Resource, o metav1.Object, document model.Document) *model.Sleeper {
	_, owned := controller(o)
	return &model.Sleeper{
		Ref: ref(r.GroupVersionKind, o), Resource: r.Plural, Version: o.GetResourceVersion(), Created: o.GetCreationTimestamp().UTC(),
		Labels: o.GetLabels(), Owned: owned, OptOut: optOut(o), Document: document,
	}
}

// Sleeper describes a Deployment, a StatefulSet or a CronJob.
func Sleeper(o metav1.Object) (seen topology.SleeperSeen) {
	scaled := func(r kube.Resource, replicas *int32, pod corev1.PodSpec) *model.Sleeper {
		s := sleeper(r, o, model.Document{"spec": map[string]any{"replicas": int64(ptr.Deref(replicas, 1))}})
		requests := resourcehelper.PodRequests(&corev1.Pod{Spec: pod}, resourcehelper.PodResourcesOptions{})
		s.Pod = model.Saving{MilliCPU: requests.Cpu().MilliValue(), MemoryBytes: requests.Memory().Value()}
		return s
	}
	switch o := o.(type) {
	case *appsv1.Deployment:
		seen.Sleeper = scaled(kube.Deployments, o.Spec.Replicas, o.Spec.Template.Spec)
		seen.KubeGreen = ptr.Deref(o.Spec.Replicas, 1) > 0 && sleep.IsKubeGreen(o.Name, o.Labels)
	case *appsv1.StatefulSet:
		seen.Sleeper = scaled(kube.StatefulSets, o.Spec.Replicas, o.Spec.Template.Spec)
	case *batchv1.CronJob:
		seen.Sleeper = sleeper(kube.CronJobs, o, model.Document{"spec": map[string]any{"suspend": ptr.Deref(o.Spec.Suspend, false)}})
		seen.Template = new(template(o, o.Spec.JobTemplate.Spec.Template))
	}
	seen.Sleeper.Lulled = manages(o, kube.SleepManager, "replicas") || manages(o, kube.SleepManager, "suspend")
	sleep.Observe(seen.Sleeper, o.GetAnnotations(), model.SleepInquiry{})
	return seen
}

// ListedSleeper describes an object of any kind, for the patches of an inquiry.
func ListedSleeper(r kube.Resource, o *unstructured.Unstructured, asked model.SleepInquiry) *model.Sleeper {
	o.SetManagedFields(nil)
	s := sleeper(r, o, o.Object)
	s.Listed = true
	sleep.Observe(s, o.GetAnnotations(), asked)
	return s
}
