//go:build e2e

package sleep_test

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/lab/audit"
	"suture.dev/suture/internal/lab/stage"
	"suture.dev/suture/test/story"
)

const secretName = "sleepinfo-" + nights

// originals are merge patches by the kind and the name of their objects.
type originals map[string]map[string]string

// leaveSecret writes the Secret as kube-green does when it has put a namespace to sleep, and gives its version.
func leaveSecret(s *story.Story, key string, saved any) string {
	s.T.Helper()
	text, err := json.Marshal(saved)
	s.Must(err)
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: secretName}, StringData: map[string]string{
		"operation-type": "SLEEP", "scheduled-at": time.Now().Add(-6 * time.Hour).Format(time.RFC3339), key: string(text),
	}}
	s.Must(s.Client().Create(s.Context(), secret))
	return secret.ResourceVersion
}

func secretUntouched(s *story.Story, version string) {
	s.T.Helper()
	var secret corev1.Secret
	s.Must(s.Client().Get(s.Context(), client.ObjectKey{Namespace: s.Namespace, Name: secretName}, &secret))
	story.Same(s, "the Secret's version", secret.ResourceVersion, version)
}

func letReadSecret(s *story.Story) {
	s.T.Helper()
	s.Bind("take-over", v1alpha1.SystemNamespace, "suture", `{apiGroups: [""], resources: [secrets], resourceNames: [`+secretName+`], verbs: [get]}`)
	awaitLeave(s, stage.User, authorizationv1.ResourceAttributes{Verb: "get", Resource: "secrets", Name: secretName})
}

// letReadEverySecret applies the manifest that the manual names, until the story ends.
func letReadEverySecret(s *story.Story) {
	s.T.Helper()
	const manifest = "../../deploy/rbac/optional/take-over.yaml"
	s.Kubectl("apply", "-f", manifest)
	s.T.Cleanup(func() { s.Kubectl("delete", "-f", manifest) })
	awaitLeave(s, stage.User, authorizationv1.ResourceAttributes{Verb: "get", Resource: "secrets", Name: secretName})
}

// leftAsleep furnishes a namespace and puts it to sleep as kube-green does. It gives the portrait from before, and the Secret's version.
func leftAsleep(s *story.Story) (before, version string) {
	s.T.Helper()
	before = furnish(s)
	for _, name := range []string{"api", "web", "db"} {
		amend(s, name, "{spec: {replicas: 0}}")
	}
	amend(s, "report", "{spec: {suspend: true}}")
	amend(s, "kiln", "{spec: {heat: 0}}")
	return before, leaveSecret(s, "original-resource-info", originals{
		"Deployment.apps":   {"api": `{"spec":{"replicas":1}}`, "web": `{"spec":{"replicas":3}}`, "gone": `{"spec":{"replicas":1}}`},
		"StatefulSet.apps":  {"db": `{"spec":{"replicas":2}}`},
		"CronJob.batch":     {"report": `{"spec":{"suspend":false}}`},
		"Kiln.example.test": {"kiln": `{"spec":{"heat":900}}`},
	})
}

// kubeGreenActed writes the status as kube-green does at a turn.
func kubeGreenActed(s *story.Story, at time.Time) {
	s.T.Helper()
	s.Kubectl("patch", "sleepinfo", nights, "--subresource=status", "--type=merge", "--field-manager=kube-green",
		"-p", fmt.Sprintf(`{"status":{"operation":"SLEEP","lastScheduleTime":%q}}`, at.UTC().Format(time.RFC3339)))
}

func TestTakingOverWhileAsleepMovesEachValueToItsObjectAndWakesItLater(t *testing.T) {
	s := begin(t)
	before, version := leftAsleep(s)
	letReadSecret(s)
	schedule(s, nights, kubegreen.Asleep, "suspendCronJobs: true, "+cooling)
	becomes(s, allAsleep)
	await(s, nights, model.ReasonAsleep)
	secretUntouched(s, version)

	s.Kubectl("delete", "secret", secretName) // as the removal of kube-green's CRD does
	turn(s, nights, kubegreen.Awake)
	restored(s, before)
	awaitChanges(s, "web", 2)
}

func TestTakingOverAfterAMissedWakeWakesAtOnceAndOnlyOnce(t *testing.T) {
	s := begin(t)
	before, version := leftAsleep(s)
	letReadSecret(s)
	schedule(s, nights, kubegreen.Awake, "suspendCronJobs: true, "+cooling)
	restored(s, before)
	await(s, nights, model.ReasonAwake)

	// The Secret still says that web is asleep, and is no longer believed.
	amend(s, "web", "{spec: {replicas: 0}}")
	turn(s, nights, kubegreen.Asleep)
	becomes(s, "api=0z db=0z kiln=0z report=truez web=0")
	turn(s, nights, kubegreen.Awake)
	await(s, nights, model.ReasonAwake)
	stays(s, "api=1 db=2 kiln=900 report=false web=0")
	secretUntouched(s, version)
}

func TestOfASecretThatReachesForOtherFieldsOnlyThoseOfSleepAreTaken(t *testing.T) {
	s := begin(t)
	deployments(s, 2, "honest")
	deployments(s, 0, "excluded", "greedy")
	s.CronJob("report", true)
	before := portrait(s)
	amend(s, "honest", "{spec: {replicas: 0}}")
	leaveSecret(s, "original-resource-info", originals{
		"Deployment.apps": {
			"honest":   `{"spec":{"replicas":2}}`,
			"greedy":   `{"metadata":{"labels":{"tier":"prod"}},"spec":{"template":{"spec":{"serviceAccountName":"another"}}}}`,
			"excluded": `{"spec":{"paused":true}}`,
		},
		"CronJob.batch": {"report": `{"spec":{"schedule":"* * * * *"}}`},
	})
	letReadSecret(s)
	schedule(s, nights, kubegreen.Awake, "excludeRef: ["+deploymentRef("excluded")+"]")
	awaitWarning(s, model.ReasonSecretOverreach)
	restored(s, before)
	s.GoesQuiet()
	story.Same(s, "the objects", portrait(s), before)
}

func TestASecretInTheFormatOfV052IsReportedAndLeftAlone(t *testing.T) {
	s := begin(t)
	deployments(s, 0, "web")
	version := leaveSecret(s, "deployment-replicas", []map[string]any{{"name": "web", "replicas": 3}})
	letReadSecret(s)
	schedule(s, nights, kubegreen.Awake, "")
	status := await(s, nights, model.ReasonSecretUnreadable)
	story.Same(s, "Stalled", meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionStalled), true)
	s.Says(fmt.Sprint(status.Conditions, status.Notes), secretName, "0.5.2")
	stays(s, "web=0")
	secretUntouched(s, version)
}

func TestWithNoLeaveToReadTheSecretTheStatusHasTheRoleToApply(t *testing.T) {
	s := begin(t)
	before, _ := leftAsleep(s)
	schedule(s, nights, kubegreen.Awake, "suspendCronJobs: true, "+cooling)
	kubeGreenActed(s, time.Now().Add(-6*time.Hour))
	status := await(s, nights, model.ReasonMissingPermission)
	story.Same(s, "the objects", roll(s), "api=0 db=0 kiln=0 report=true web=0")

	_, err := s.Run(s.Context(), s.Cluster.Kubectl(), status.Role, "apply", "-f", "-")
	s.Must(err)
	restored(s, before)
}

// prunedVersions are those of a CRD that, like kube-green's, keeps only two fields of the status.
const prunedVersions = `
- name: v1alpha1
  served: true
  storage: true
  subresources: {status: {}}
  schema:
    openAPIV3Schema:
      type: object
      properties:
        spec: {type: object, x-kubernetes-preserve-unknown-fields: true}
        status: {type: object, properties: {lastScheduleTime: {type: string, format: date-time}, operation: {type: string}}}`

// pruneStatuses gives the SleepInfo CRD those until the story ends.
func pruneStatuses(s *story.Story) {
	s.T.Helper()
	const crd = "crd/sleepinfos.kube-green.com"
	replace := func(versions string, keepsState bool) {
		s.Kubectl("patch", crd, "--type=merge", "-p", `{"spec":{"versions":`+versions+`}}`)
		s.Until("the schema to be in force", func() bool {
			probe := &unstructured.Unstructured{}
			s.Must(yaml.Unmarshal([]byte(`{apiVersion: kube-green.com/v1alpha1, kind: SleepInfo, metadata: {name: probe, namespace: default}, spec: {}}`), probe))
			return (s.Client().Create(s.Context(), probe, client.DryRunAll) != nil) == keepsState
		})
	}
	own := s.Kubectl("get", crd, "-o", "jsonpath={.spec.versions}")
	s.T.Cleanup(func() { replace(own, true) })
	pruned, err := yaml.YAMLToJSON([]byte(prunedVersions))
	s.Must(err)
	replace(string(pruned), false)
}

func TestUnderACRDThatPrunesTheStatusSutureTakesOverWithNoWriteLoop(t *testing.T) {
	slow(t)
	s := suite.Begin(t)
	pruneStatuses(s)
	before, _ := leftAsleep(s)
	letReadEverySecret(s)
	operation := func() string {
		return s.Kubectl("get", "sleepinfo", nights, "-o", "jsonpath={.status.operation}{.status.state}")
	}

	schedule(s, nights, kubegreen.Asleep, "suspendCronJobs: true, "+cooling)
	becomes(s, allAsleep)
	s.GoesQuiet()
	story.Same(s, "the status", operation(), "SLEEP")

	turn(s, nights, kubegreen.Awake)
	restored(s, before)
	s.GoesQuiet()
	story.Same(s, "the status", operation(), "WAKE_UP")
	if events := s.Calls(func(e audit.Entry) bool { return e.Resource == "events" && e.IsWrite() }); len(events) > 6 {
		t.Errorf("a take-over and one turn were told by:\n%s", events)
	}
}

func TestWhileKubeGreenRunsSutureHoldsBackButWakesWhatItPutToSleep(t *testing.T) {
	s := suite.Begin(t)
	deployments(s, 2, "web")
	schedule(s, nights, kubegreen.Asleep, "")
	becomes(s, "web=0z")

	home := neighbour(s, "green")
	rival := home.Deployment("kube-green-controller-manager", 1)
	s.Must(rival.Create(s.Context()))
	t.Cleanup(func() { s.Must(s.Client().Delete(s.Context(), rival.Object)) })
	s.Says(fmt.Sprint(await(s, nights, model.ReasonKubeGreen).Conditions), home.Namespace, rival.Name)
	turn(s, nights, kubegreen.Awake)
	becomes(s, "web=2")
	turn(s, nights, kubegreen.Asleep)
	await(s, nights, model.ReasonKubeGreen)
	s.Evaluations(2)
	story.Same(s, "the objects", roll(s), "web=2")

	s.Must(rival.Scale(s.Context(), 0))
	becomes(s, "web=0z")
}

func TestWhenAKubeGreenOutOfSightActsSutureHoldsBack(t *testing.T) {
	s := begin(t)
	deployments(s, 2, "web")
	schedule(s, nights, kubegreen.Asleep, "")
	await(s, nights, model.ReasonAsleep)

	time.Sleep(time.Second) // the status counts in whole seconds
	kubeGreenActed(s, time.Now())
	status := await(s, nights, model.ReasonKubeGreen)
	story.Same(s, "Stalled", meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionStalled), true)
	deployments(s, 1, "newcomer")
	stays(s, "newcomer=1 web=0z")
}

func TestWithTheCRDDeletedWhileAsleepAllIsRestored(t *testing.T) {
	slow(t)
	s := suite.Begin(t)
	before := furnish(s)
	schedule(s, nights, kubegreen.Asleep, everything)
	becomes(s, allAsleep)

	s.Kubectl("delete", "crd/sleepinfos.kube-green.com")
	t.Cleanup(func() { whileDown(s, func() { s.Must(s.Install(s.Context())) }) })
	restored(s, before)
	s.Until("the SleepRecord to go", func() bool { return !remembered(s) })
}
