package cases_test

import (
	"fmt"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/report"
	"suture.dev/suture/internal/lab/app"
	"suture.dev/suture/internal/lab/audit"
	"suture.dev/suture/internal/lab/cluster"
	"suture.dev/suture/test/story"
)

func escalated(s *story.Story, record string, reason model.Reason) v1alpha1.HealthStatus {
	s.T.Helper()
	status := s.Reason(record, reason)
	if !meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionStalled) {
		s.T.Errorf("%s is not escalated: %+v", reason, status.Conditions)
	}
	return status
}

func TestABarePodIsNeverRemoved(t *testing.T) {
	s := begin(t)
	s.Policy(enforce)
	bare := app.Pod(s.Cluster, s.Namespace, "bare")
	pods := s.Launch(bare, 1, steady)

	s.Must(bare.CrashLoop(pods[0]))

	s.Says(escalated(s, "pod-bare", model.ReasonProtected).Message, "no controller")
	s.Told(model.ReasonProtected)
	s.Removed(0)
}

func TestAMirrorPodIsNeverRemoved(t *testing.T) {
	s := begin(t)
	s.Policy(enforce)
	mirror := app.Pod(s.Cluster, s.Namespace, "static")
	mirror.Object.Annotations = map[string]string{corev1.MirrorPodAnnotationKey: "hash"}
	mirror.Object.Spec.NodeName = cluster.NodeName(1)
	uid := s.Kubectl("get", "node", cluster.NodeName(1), "-o", "jsonpath={.metadata.uid}")
	mirror.Object.OwnerReferences = []metav1.OwnerReference{{APIVersion: "v1", Kind: "Node", Name: cluster.NodeName(1), UID: types.UID(uid), Controller: new(true)}}
	pods := s.Launch(mirror, 1, steady)

	s.Must(mirror.Wedge(pods[0]))

	s.Says(escalated(s, "pod-static", model.ReasonProtected).Message, "static pod")
	s.Told(model.ReasonProtected)
	s.Removed(0)
}

func TestAttemptsOnAPinnedPodCountAcrossItsNames(t *testing.T) {
	s := begin(t)
	s.Policy(enforce)
	web := s.Deployment("web", 1)
	web.Object.Spec.Template.Spec.NodeSelector = map[string]string{corev1.LabelHostname: cluster.NodeName(2)}
	s.Launch(web, 1, steady)

	s.Must(web.CrashAll())

	if status := escalated(s, "deployment-web", model.ReasonLatched); status.Phase != v1alpha1.DegradedStabilized {
		t.Errorf("the phase is %s", status.Phase)
	}
	if removals := s.Removed(3); removals[0].Name == removals[1].Name || removals[1].Name == removals[2].Name {
		t.Errorf("a pod was evicted twice:\n%s", removals)
	}
	var told string // another story's rack may be counted for a moment
	s.Until("status to ask for one person", func() bool { told = s.CLI("status"); return strings.Contains(told, "1 needs a person") })
	s.Says(told, "deployment/web", "Degraded-Stabilized")

	// The annotation is all that an override is, and it may go without its prefix.
	s.Kubectl("annotate", "workloadhealth/deployment-web", "manual-override=true")
	s.Journal("deployment-web", 2, model.Latched)
	s.Removed(4)
	if annotations := s.Record("deployment-web", always).Annotations; len(annotations) != 1 {
		t.Errorf("the override was not removed: %v", annotations)
	}

	s.Must(web.Mend())
	s.Says(s.CLI("override", "web"), "Overrode the latch")
	s.Reason("deployment-web", model.ReasonHealthy)
}

func always(*v1alpha1.WorkloadHealth) bool { return true }

func TestALonePodWithDataInAnEmptyDirIsHeld(t *testing.T) {
	s := begin(t)
	s.Policy(enforce)
	db := s.Deployment("db", 1)
	spec := &db.Object.Spec.Template.Spec
	spec.Volumes = append(spec.Volumes, corev1.Volume{Name: "data", VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}})
	spec.Containers[0].VolumeMounts = append(spec.Containers[0].VolumeMounts, corev1.VolumeMount{Name: "data", MountPath: "/data"})
	pods := s.Launch(db, 1, steady)

	s.Must(db.Wedge(pods[0]))

	s.Says(escalated(s, "deployment-db", model.ReasonLocalData).Message, "/data", "safe-to-evict=true")
	s.GoesQuiet()
	s.Removed(0)

	s.Kubectl("annotate", "pod", pods[0].Name, "cluster-autoscaler.kubernetes.io/safe-to-evict=true")
	s.Journal("deployment-db", 1, model.Succeeded)
}

func TestAStatefulSetIsHealedOnlyByOptIn(t *testing.T) {
	s := begin(t)
	s.Policy(enforce)
	db := app.StatefulSet(s.Cluster, s.Namespace, "db", 2)
	pods := s.Launch(db, 2, steady)

	s.Must(db.Wedge(pods[1]))

	s.Says(escalated(s, "statefulset-db", model.ReasonKindNotOptedIn).Message, "optInKinds")
	s.Removed(0)
	s.Policy(enforce + ", optInKinds: [StatefulSet]")
	s.Journal("statefulset-db", 1, model.Succeeded)
	s.Removed(1)
}

func TestAnArgoRolloutIsLeftAloneUntilItsAnalysisEnds(t *testing.T) {
	s := begin(t)
	s.Policy(enforce + ", optInKinds: [Rollout]")
	rollout := func(stable string) {
		s.Given(fmt.Sprintf(`{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: web, namespace: NAMESPACE},
  spec: {replicas: 2}, status: {readyReplicas: 2, currentPodHash: next, stableRS: %s}}`, stable))
	}
	// At a weight of 100 the canary is the only ReplicaSet with pods: only the Rollout tells that it is being judged.
	rollout("previous")
	web := app.New(s.Cluster, s.Namespace, "web")
	uid := s.Kubectl("get", "rollout/web", "-o", "jsonpath={.metadata.uid}")
	canary := app.Of[*appsv1.ReplicaSet]{Workload: web, Object: &appsv1.ReplicaSet{
		ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: "web-next", OwnerReferences: []metav1.OwnerReference{
			{APIVersion: "argoproj.io/v1alpha1", Kind: "Rollout", Name: "web", UID: types.UID(uid), Controller: new(true)},
		}},
		Spec: appsv1.ReplicaSetSpec{Replicas: new(int32(2)), Selector: web.Selector(), Template: web.Template()},
	}}
	pods := s.Launch(canary, 2, steady)

	s.Must(web.Wedge(pods[0]))

	s.Reason("rollout.argoproj.io-web", model.ReasonRollout)
	s.Removed(0)
	rollout("next")
	s.Journal("rollout.argoproj.io-web", 1, model.Succeeded)
	s.Removed(1)
}

func TestABadReleaseIsNamedAndNotRestarted(t *testing.T) {
	s := begin(t)
	s.Policy(enforce)
	web := s.Deployment("web", 3)
	s.Launch(web, 3, steady)

	s.Must(web.Release(s.Context(), app.MissingCommand))

	status := escalated(s, "deployment-web", model.ReasonBadRelease)
	s.Says(s.CLI("explain", "web"), "Release", "Revision 2 ("+status.Culprit.Name+")", "no-such-command", "kubectl rollout undo")
	findings := diagnosis(s).Findings
	want := report.Object{Kind: "ReplicaSet", Namespace: s.Namespace, Name: status.Culprit.Name}
	if len(findings) != 1 || findings[0].Cause != "Release" || findings[0].Culprit != want || findings[0].Action != "NONE" {
		t.Errorf("diagnose found %+v", findings)
	}

	s.Kubectl("rollout", "undo", "deployment/web")
	s.Reason("deployment-web", model.ReasonHealthy)
	s.GoesQuiet()
	s.Removed(0)
}

func TestAnUnreadableJournalIsKeptAndStopsNoOtherHealing(t *testing.T) {
	s := begin(t)
	s.Policy(enforce)
	web, api := s.Deployment("web", 2), s.Deployment("api", 2)
	webPods, apiPods := s.Launch(web, 2, 0), s.Launch(api, 2, steady)
	const garbage = `[{"v":1,"time":"2026-01-01T00:00:00Z","action":"LAT`
	s.Given(`{apiVersion: suture.dev/v1alpha1, kind: WorkloadHealth, spec: {workload: {kind: Deployment, name: web}}, metadata: {name: deployment-web,
  namespace: NAMESPACE, annotations: {suture.dev/health-journal: '` + garbage + `', suture.dev/manual-override: "true"}}}`)

	s.Must(web.Wedge(webPods[0]))
	s.Must(api.Wedge(apiPods[0]))

	s.Journal("deployment-api", 1, model.Healed)
	if status := escalated(s, "deployment-web", model.ReasonJournalUnreadable); status.Phase != v1alpha1.DegradedStabilized {
		t.Errorf("the phase is %s", status.Phase)
	}
	s.GoesQuiet()
	s.Removed(1)
	if kept := s.Record("deployment-web", always).Annotations[v1alpha1.JournalAnnotation]; kept != garbage {
		t.Errorf("the journal became %s", kept)
	}
	_, err := s.Suture(s.Context(), "journal", "-n", s.Namespace, "web")
	refused(s, err, "cannot be read", "kubectl annotate")

	s.Kubectl("annotate", "workloadhealth/deployment-web", v1alpha1.JournalAnnotation+"-")
	s.Journal("deployment-web", 1, model.Succeeded)
}

func TestABadStatefulSetReleaseIsNotSpreadToAWedgedPod(t *testing.T) {
	s := begin(t)
	s.Policy(enforce + ", optInKinds: [StatefulSet]")
	db := app.StatefulSet(s.Cluster, s.Namespace, "db", 3)
	pods := s.Launch(db, 3, steady)
	s.Must(db.Release(s.Context(), app.ExitsAtOnce))
	s.Reason("statefulset-db", model.ReasonBadRelease)

	s.Must(db.Wedge(pods[0]))

	s.Record("statefulset-db", func(h *v1alpha1.WorkloadHealth) bool { return len(h.Status.Evidence) == 2 })
	s.GoesQuiet()
	s.Removed(0)
}

func TestJobsAndRolloutsThatGoWellLeaveNoRecord(t *testing.T) {
	s := begin(t)
	s.Policy(enforce)
	web := s.Deployment("web", 3)
	s.Launch(web, 3, steady)

	s.Kubectl("create", "job", "report", "--image=lab.test/busybox:1", "--", "sleep", "3")
	s.Kubectl("rollout", "restart", "deployment/web")
	s.Kubectl("wait", "job/report", "--for=condition=Complete", "--timeout=2m")
	s.Kubectl("rollout", "status", "deployment/web", "--timeout=2m")

	s.Evaluations(2)
	if writes := s.Calls(func(e audit.Entry) bool { return e.IsWrite() && e.Resource != "healingpolicies" }); len(writes) > 0 {
		t.Errorf("Suture wrote:\n%s", writes)
	}
}

func TestAPodThatIsStuckTerminatingIsNamedAndNotForcedOut(t *testing.T) {
	s := begin(t)
	s.Policy(enforce + ", optInKinds: [StatefulSet]")
	db := app.StatefulSet(s.Cluster, s.Namespace, "db", 1)
	db.Object.Spec.Template.Finalizers = []string{"example.test/hold"}
	s.Launch(db, 1, 0)

	s.Kubectl("delete", "pod/db-0", "--wait=false")
	s.Reason("statefulset-db", model.ReasonNoCure)
	s.Says(s.CLI("diagnose"), "pod/db-0", "stuck terminating", "example.test/hold")
	s.Removed(0)

	s.Kubectl("patch", "pod/db-0", "--type=merge", "-p", `{"metadata":{"finalizers":null}}`)
	s.Reason("statefulset-db", model.ReasonHealthy)
}
