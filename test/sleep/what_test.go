//go:build e2e

package sleep_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/lab/app"
	"suture.dev/suture/test/story"
)

func deploymentRef(name string) string {
	return "{apiVersion: apps/v1, kind: Deployment, name: " + name + "}"
}

func TestOfTwoIncludedNamesOfOneKindEitherSleeps(t *testing.T) {
	s := begin(t)
	deployments(s, 1, "api", "gateway", "web")
	statefulSet(s, "db", 1)
	schedule(s, nights, kubegreen.Asleep, "includeRef: ["+deploymentRef("api")+", "+deploymentRef("web")+"]")
	story.Same(s, "the selected", await(s, nights, model.ReasonAsleep).Selected, 3)
	stays(s, "api=0z db=0z gateway=1 web=0z")
}

func TestAnEmptySelectionIsReported(t *testing.T) {
	s := begin(t)
	deployments(s, 1, "web")
	schedule(s, nights, kubegreen.Asleep, "includeRef: ["+deploymentRef("wbe")+"]")
	awaitNote(s, nights, "", model.ReasonNothingSelected)
	awaitWarning(s, model.ReasonNothingSelected)
	s.Says(s.Kubectl("get", "sleepinfo", nights, "-o", "jsonpath={.status.notes}"), string(model.ReasonNameUnmatched), "wbe")
	stays(s, "web=1")
}

func TestWhatHasAControllerOrIsMarkedDoesNotSleepAndANewcomerDoes(t *testing.T) {
	s := begin(t)
	deployments(s, 1, "marked", "owned", "web")
	kiln(s, "owner", "heat: 900")
	amend(s, "marked", `{metadata: {annotations: {suture.dev/exclude: "true"}}}`)
	amend(s, "owned", fmt.Sprintf(`{metadata: {ownerReferences: [{apiVersion: example.test/v1, kind: Kiln, name: owner, uid: %s, controller: true}]}}`,
		sleepers(s)["owner"].GetUID()))
	s.CronJob("report", false)
	schedule(s, nights, kubegreen.Asleep, "")
	becomes(s, "marked=1 owned=1 owner=900 report=false web=0z")

	deployments(s, 2, "newcomer")
	becomes(s, "marked=1 newcomer=0z owned=1 owner=900 report=false web=0z")
	stays(s, "marked=1 newcomer=0z owned=1 owner=900 report=false web=0z")
}

// refusing has admission refuse Suture's real writes to one object, for as long as the flag is set.
func refusing(s *story.Story, name string) *atomic.Bool {
	s.T.Helper()
	var refuses atomic.Bool
	refuses.Store(true)
	s.Webhook(story.Anything, func(_ context.Context, call *admissionv1.AdmissionRequest) *metav1.Status {
		if call.Name == name && !*call.DryRun && refuses.Load() {
			return &metav1.Status{Code: http.StatusForbidden, Message: "it is frozen"}
		}
		return nil
	})
	s.T.Cleanup(func() { s.Kubectl("delete", "mutatingwebhookconfiguration", s.Namespace) })
	return &refuses
}

func TestAFailedWritePartWayLosesNoOriginalAndStopsNoOther(t *testing.T) {
	s := begin(t)
	deployments(s, 1, "api")
	deployments(s, 3, "frozen")
	deployments(s, 2, "web")
	before := portrait(s)
	refuses := refusing(s, "frozen")

	schedule(s, nights, kubegreen.Asleep, "")
	awaitNote(s, nights, "deployment/frozen", model.ReasonRefused)
	becomes(s, "api=0z frozen=3 web=0z")
	refuses.Store(false)
	becomes(s, "api=0z frozen=0z web=0z")

	refuses.Store(true)
	turn(s, nights, kubegreen.Awake)
	awaitNote(s, nights, "deployment/frozen", model.ReasonRefused)
	becomes(s, "api=1 frozen=0z web=2")
	refuses.Store(false)
	restored(s, before)
}

func TestOfMoreThan500ObjectsNoOriginalIsLost(t *testing.T) {
	slow(t)
	s := suite.Begin(t)
	const each = 520 // of each kind, as a list's pages are
	for i := range each {
		d := s.Deployment(fmt.Sprint("web-", i), int32(i+1)).Object
		d.Spec.Paused = true // so it makes no pods
		s.Must(s.Client().Create(s.Context(), d))
		kiln(s, fmt.Sprint("kiln-", i), fmt.Sprint("heat: ", i+1))
	}
	before := portrait(s)
	grant(s, kilnRule)

	schedule(s, nights, kubegreen.Asleep, cooling)
	story.Same(s, "those asleep, by the status", await(s, nights, model.ReasonAsleep).Asleep, 2*each)
	story.Same(s, "those asleep", strings.Count(roll(s), "=0z"), 2*each)

	turn(s, nights, kubegreen.Awake)
	await(s, nights, model.ReasonAwake)
	if portrait(s) != before {
		t.Errorf("the objects are %s", roll(s))
	}
	s.Kubectl("delete", "sleepinfo", nights)
}

func TestTwoSleepInfosOnOneWorkloadOverwriteNoOriginal(t *testing.T) {
	s := begin(t)
	deployments(s, 3, "web")
	schedule(s, nights, kubegreen.Asleep, "")
	schedule(s, "weekends", kubegreen.Asleep, "")
	await(s, nights, model.ReasonAsleep)
	await(s, "weekends", model.ReasonAsleep)

	// Whichever put it to sleep is the first to let go.
	var saved struct{ SleepInfo string }
	s.Must(json.Unmarshal([]byte(savedOn(sleepers(s)["web"])), &saved))
	other := map[string]string{nights: "weekends", "weekends": nights}[saved.SleepInfo]
	turn(s, saved.SleepInfo, kubegreen.Awake)
	s.Says(awaitNote(s, saved.SleepInfo, "", model.ReasonHeldByAnother), other)
	stays(s, "web=0z")

	turn(s, other, kubegreen.Awake)
	becomes(s, "web=3")
	awaitChanges(s, "web", 2)
}

func TestExcludedWhileAsleepItIsRestored(t *testing.T) {
	s := begin(t)
	deployments(s, 2, "api", "web")
	schedule(s, nights, kubegreen.Asleep, "")
	becomes(s, "api=0z web=0z")
	schedule(s, nights, kubegreen.Asleep, "excludeRef: ["+deploymentRef("web")+"]")
	becomes(s, "api=0z web=2")
}

func TestRelabelledWhileAsleepItIsRestored(t *testing.T) {
	s := begin(t)
	deployments(s, 2, "api", "web", "worker")
	s.Kubectl("label", "deployments", "--all", "tier=dev")
	schedule(s, nights, kubegreen.Asleep, "includeRef: [{matchLabels: {tier: dev}}], excludeRef: [{matchLabels: {demo: today}}]")
	becomes(s, "api=0z web=0z worker=0z")
	amend(s, "api", "{metadata: {labels: {tier: prod}}}")
	amend(s, "web", "{metadata: {labels: {demo: today}}}")
	becomes(s, "api=2 web=2 worker=0z")
}

func TestWithTheSleepInfoDeletedWhileAsleepAllIsRestored(t *testing.T) {
	s := begin(t)
	before := furnish(s)
	schedule(s, nights, kubegreen.Asleep, everything)
	becomes(s, allAsleep)
	s.Kubectl("delete", "sleepinfo", nights)
	restored(s, before)
}

func TestOfAStatefulSetThatListsOneEnvNameTwiceOnlyTheChangedFieldIsPatchedAndOwned(t *testing.T) {
	s := begin(t)
	db := app.StatefulSet(s.Cluster, s.Namespace, "db", 2)
	container := &db.Object.Spec.Template.Spec.Containers[0]
	container.Env = append(container.Env, corev1.EnvVar{Name: "MODE", Value: "first"}, corev1.EnvVar{Name: "MODE", Value: "second"})
	s.Must(db.Create(s.Context()))
	before := portrait(s)
	owned := func() (fields string) {
		for _, entry := range sleepers(s)["db"].GetManagedFields() {
			if strings.HasPrefix(entry.Manager, "suture") && entry.Manager != "suture-lab" {
				fields += entry.FieldsV1.GetRawString()
			}
		}
		return strings.ReplaceAll(fields, `".":{},`, "") // the map that its annotation began
	}

	schedule(s, nights, kubegreen.Asleep, "")
	becomes(s, "db=0z")
	story.Same(s, "what Suture owns", owned(), `{"f:metadata":{"f:annotations":{"f:suture.dev/asleep":{}}},"f:spec":{"f:replicas":{}}}`)
	turn(s, nights, kubegreen.Awake)
	restored(s, before)
	story.Same(s, "what Suture owns", owned(), `{"f:spec":{"f:replicas":{}}}`)
}

func TestWhenGitOpsPutsTheReplicasBackThereIsNoWriteWarAndItIsReported(t *testing.T) {
	s := begin(t)
	sync := func(name string) {
		d := s.Deployment(name, 2).Object
		d.APIVersion, d.Kind = "apps/v1", "Deployment"
		manifest, err := json.Marshal(d)
		s.Must(err)
		s.Given(string(manifest))
	}
	sync("applied")
	sync("remade")
	deployments(s, 1, "scaled")
	schedule(s, nights, kubegreen.Asleep, "")
	await(s, nights, model.ReasonAsleep)

	sync("applied")
	s.Kubectl("delete", "deployment/remade")
	sync("remade")
	s.Kubectl("scale", "deployment/scaled", "--replicas=3")
	for _, name := range []string{"applied", "remade", "scaled"} {
		awaitNote(s, nights, "deployment/"+name, model.ReasonWokenByOthers)
	}
	stays(s, "applied=2 remade=2 scaled=3")
	awaitChanges(s, "applied", 2) // the second drops the saved value
	awaitChanges(s, "remade", 1)

	turn(s, nights, kubegreen.Awake)
	await(s, nights, model.ReasonAwake)
	turn(s, nights, kubegreen.Asleep)
	becomes(s, "applied=0z remade=0z scaled=0z")
	turn(s, nights, kubegreen.Awake)
	becomes(s, "applied=2 remade=2 scaled=3")
}

func TestASavedValueThatCannotBeReadIsReportedAndLeftInPlace(t *testing.T) {
	s := begin(t)
	deployments(s, 2, "cut", "newer", "prose", "web")
	schedule(s, nights, kubegreen.Asleep, "")
	becomes(s, "cut=0z newer=0z prose=0z web=0z")
	good := savedOn(sleepers(s)["web"])
	spoilt := map[string]string{"cut": good[:len(good)-3], "newer": strings.Replace(good, `"v":1`, `"v":99`, 1), "prose": "two replicas"}
	for name, value := range spoilt {
		amend(s, name, fmt.Sprintf(`{metadata: {annotations: {%s: %q}}}`, v1alpha1.SavedAnnotation, value))
	}

	turn(s, nights, kubegreen.Awake)
	for name := range spoilt {
		awaitNote(s, nights, "deployment/"+name, model.ReasonSavedUnreadable)
	}
	story.Same(s, "Stalled", meta.IsStatusConditionTrue(await(s, nights, model.ReasonSavedUnreadable).Conditions, v1alpha1.ConditionStalled), true)
	awaitWarning(s, model.ReasonSavedUnreadable)
	stays(s, "cut=0z newer=0z prose=0z web=2")
	for name, value := range spoilt {
		story.Same(s, "the annotation of "+name, savedOn(sleepers(s)[name]), value)
		amend(s, name, fmt.Sprintf(`{metadata: {annotations: {%s: null}}, spec: {replicas: 1}}`, v1alpha1.SavedAnnotation))
	}
	await(s, nights, model.ReasonAwake)
}
