//go:build e2e

package sleep_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/report"
	"suture.dev/suture/internal/lab/audit"
	"suture.dev/suture/test/story"
)

// fileOf writes a SleepInfo that is awake now, and is not applied.
func fileOf(s *story.Story, fields string) string {
	s.T.Helper()
	sleepAt, wakeUpAt := story.TimesFor(kubegreen.Awake)
	name := filepath.Join(s.T.TempDir(), "nights.yaml")
	s.Must(os.WriteFile(name, fmt.Appendf(nil, "apiVersion: kube-green.com/v1alpha1\nkind: SleepInfo\nmetadata: {name: nights}\n"+
		`spec: {weekdays: "*", sleepAt: %q, wakeUpAt: %q, %s}`, sleepAt, wakeUpAt, fields), 0o600))
	return name
}

func selectedBy(preview report.SleepPreview) (names string) {
	for _, o := range preview.SleepInfos[0].Selected {
		names += o.Name + " "
	}
	return strings.TrimSpace(names)
}

func statusOfSleep(s *story.Story, args ...string) report.SleepStatus {
	s.T.Helper()
	return story.JSON[report.SleepStatus](s, append([]string{"sleep", "status"}, args...)...)
}

// refusalOf gives what a command that must fail says.
func refusalOf(s *story.Story, args ...string) string {
	s.T.Helper()
	out, err := s.Suture(s.Context(), append([]string{"-n", s.Namespace}, args...)...)
	if err == nil {
		s.T.Fatalf("suture %v succeeded: %s", args, out)
	}
	return err.Error()
}

// doctorOn gives a zero check for one that is left out.
func doctorOn(s *story.Story, name string) (check report.Check) {
	s.T.Helper()
	checkup := s.Doctor()
	if i := slices.IndexFunc(checkup.Checks, func(c report.Check) bool { return c.Name == name }); i >= 0 {
		check = checkup.Checks[i]
	}
	return check
}

func TestAPreviewShowsWhatAFileWouldSelectAndWritesNothing(t *testing.T) {
	s := begin(t)
	deployments(s, 1, "gateway", "web")
	kiln(s, "kiln", "heat: 900")
	fields := `excludeRef: [` + deploymentRef("gateway") + `, ` + deploymentRef("gatway") + `], ` + patches("example.test", "Kiln", `{op: replace, path: /spec/glaze, value: none}`)
	preview := story.JSON[report.SleepPreview](s, "sleep", "preview", "-f", fileOf(s, fields), "--request-timeout", "1m")
	story.Same(s, "the state", preview.State, report.Awake)
	story.Same(s, "the selection", selectedBy(preview), "kiln web")
	s.Says(fmt.Sprint(preview.SleepInfos[0].Notes), "there is no Deployment gatway", string(model.ReasonPatchFailed))
	story.Same(s, "what is applied", s.Kubectl("get", "sleepinfos,sleeprecords", "-o", "name"), "")

	// The file stands in for one of its name, and that one can be previewed too.
	schedule(s, nights, kubegreen.Awake, "includeRef: ["+deploymentRef("gateway")+"]")
	story.Same(s, "the file's", selectedBy(story.JSON[report.SleepPreview](s, "sleep", "preview", "-f", fileOf(s, ""), "--request-timeout", "1m")), "gateway web")
	story.Same(s, "the cluster's", selectedBy(story.JSON[report.SleepPreview](s, "sleep", "preview", nights, "--request-timeout", "1m")), "gateway")
	s.Says(refusalOf(s, "sleep", "preview", "days"), `has no SleepInfo "days"`)
	s.Says(s.CLI("sleep", "preview", "-f", fileOf(s, ""), "--request-timeout", "1m", "--as", "nobody"), "is awake", "Not seen: what is selected", "forbidden")
}

func TestTheCommandsWakePauseAndResumeANamespace(t *testing.T) {
	s := begin(t)
	deployments(s, 2, "web")
	fallAsleep(s)
	schedule(s, "days", kubegreen.Awake, "suspendDeployments: false")
	status := statusOfSleep(s, nights)
	story.Same(s, "the status", fmt.Sprintln(status.SleepInfos[0].State, status.SleepInfos[0].Reason, status.SleepInfos[0].Unserved, *status.Sleepers[0].Replicas, status.Saving.Replicas), "asleep Asleep  2 2\n")

	written := story.JSON[report.Receipt](s, "sleep", "wake", "--for", "2h")
	story.Same(s, "the SleepInfos that are written", len(written.Objects), 2)
	becomes(s, "web=2")
	until := statusOfSleep(s, nights).SleepInfos[0].AwakeUntil
	story.Same(s, "the override is two hours long", until.Sub(written.Time).Round(10*time.Minute), 2*time.Hour)
	s.Says(s.CLI("sleep", "wake", nights, "--for", "1h"), "already kept awake for longer")
	s.Says(s.Kubectl("get", "sleepinfo", nights, "-o", `jsonpath={.metadata.managedFields[?(@.manager=="suture")].fieldsV1}`), "suture.dev/awake-until")

	s.Says(s.CLI("sleep", "resume", nights), "by which it is asleep")
	becomes(s, "web=0z")
	s.Says(s.CLI("sleep", "pause", nights), "paused until you resume")
	await(s, nights, model.ReasonPaused)
	deployments(s, 1, "newcomer")
	stays(s, "newcomer=1 web=0z")
	s.Says(s.CLI("sleep", "status"), "1 object is asleep", "Nothing more goes to sleep until", "deployment/web", "2 replicas")
	s.CLI("sleep", "resume")
	becomes(s, "newcomer=0z web=0z")
	s.Says(refusalOf(s, "sleep", "wake", "weekends", "--for", "1h"), `has no SleepInfo "weekends"`)
}

func TestAStatusGivesTheRoleToAddAndNoPatchedValue(t *testing.T) {
	s := begin(t)
	kiln(s, "kiln", "glaze: celadon")
	schedule(s, nights, kubegreen.Asleep, patches("example.test", "Kiln", `{op: replace, path: /spec/glaze, value: tenmoku}`))
	await(s, nights, model.ReasonMissingPermission)
	_, role, _ := strings.Cut(s.CLI("sleep", "status"), "kubectl apply -f -\n")
	s.Given(role)
	await(s, nights, model.ReasonAsleep)
	shown := s.CLI("sleep", "status") + s.CLI("sleep", "status", "-o", "json")
	s.Says(shown, "kiln.example.test/kiln", "1 field as before", "/spec/glaze")
	story.Same(s, "a value is shown", strings.Contains(shown, "celadon") || strings.Contains(shown, "tenmoku"), false)

	// One who may see neither the kind nor the leader is told so, and is not told that the account lacks anything.
	s.Bind("member", "NAMESPACE", "member", `{apiGroups: [apps, batch, kube-green.com], resources: ["*"], verbs: [list]}`)
	member := audit.ServiceAccount(s.Namespace, "member")
	awaitLeave(s, member, authorizationv1.ResourceAttributes{Verb: "list", Group: "apps", Resource: "deployments"})
	theirs := statusOfSleep(s, "--as", member)
	story.Same(s, "a member's status", fmt.Sprintln(theirs.SleepInfos[0].Reason, theirs.SleepInfos[0].Asleep, theirs.SleepInfos[0].NeedsPerson), "Asleep 1 false\n")
	s.Says(fmt.Sprint(theirs.Unseen), "the kind Kiln")
	s.Says(refusalOf(s, "sleep", "pause", "--as", member), "is not changed", "patch sleepinfos")
}

func TestWithNoReplicaTheCommandsSayThatNothingWillWake(t *testing.T) {
	s := suite.Begin(t)
	deployments(s, 3, "web")
	fallAsleep(s)
	for _, name := range []string{"sleep-crd", "sleep-permissions", "confinement"} {
		story.Same(s, name, doctorOn(s, name).Result, report.GradeOK)
	}
	whileDown(s, func() {
		s.Until("the Lease to be seen free", func() bool { return statusOfSleep(s).SleepInfos[0].Unserved != "" })
		s.Says(s.CLI("sleep", "wake", "--for", "1h"), "Nothing acts on that yet")
		info := statusOfSleep(s).SleepInfos[0]
		story.Same(s, "the status", fmt.Sprintln(info.State, info.Asleep, info.Reason, info.NeedsPerson), "awake 1  true\n")
		s.Kubectl("delete", "sleepinfo", nights)
		s.Says(s.CLI("sleep", "status"), "3 replicas", "nights, which is gone", "does not wake: No replica of Suture leads")
		story.Same(s, "the check of sleepers", doctorOn(s, "sleepers").Result, report.GradeFailed)
	})
	becomes(s, "web=3")
}

func TestUnderKubeGreensCRDAStatusIsWorkedOutFromTheObjects(t *testing.T) {
	s := suite.Begin(t)
	pruneStatuses(s)
	deployments(s, 2, "web")
	kiln(s, "kiln", "heat: 900")
	schedule(s, nights, kubegreen.Asleep, patches("example.test", "Kiln", `{op: replace, path: /spec/heat, value: 0}`))
	var status report.SleepStatus
	s.Until("web to sleep", func() bool { status = statusOfSleep(s); return len(status.Sleepers) == 1 })
	info := status.SleepInfos[0]
	story.Same(s, "the status", fmt.Sprintln(info.State, info.Selected, info.Asleep, info.Reason, info.Unserved), "asleep 2 1 MissingPermission \n")
	s.Says(info.Role+fmt.Sprint(status.Unseen), "kilns", "kube-green's own CRD")
	story.Same(s, "the check of the CRD", doctorOn(s, "sleep-crd").Result, report.GradeWarning)
}

// The API server calls nothing for a webhook whose Service is not there.
func TestKubeGreensDeadWebhookIsNamedWithHowToDeleteIt(t *testing.T) {
	s := suite.Begin(t)
	schedule(s, nights, kubegreen.Awake, "")
	story.Same(s, "the check of kube-green", doctorOn(s, "kube-green").Name, "")
	s.Given(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: NAMESPACE}, webhooks: [{
  name: vsleepinfo.kb.io, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {service: {namespace: NAMESPACE, name: gone}},
  namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: NAMESPACE}},
  rules: [{apiGroups: [kube-green.com], apiVersions: [v1alpha1], operations: [CREATE, UPDATE], resources: [sleepinfos]}]}]}`)
	t.Cleanup(func() {
		s.Must(s.Client().Delete(s.Context(), &registrationv1.ValidatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: s.Namespace}}))
	})
	s.Until("the webhook to be in force", func() bool {
		_, err := s.Run(s.Context(), s.Cluster.Kubectl(), "", "-n", s.Namespace, "label", "sleepinfo", nights, "probe=true", "--dry-run=server")
		return err != nil
	})
	step := "kubectl delete validatingwebhookconfiguration " + s.Namespace
	s.Says(refusalOf(s, "sleep", "wake", "--for", "1h"), step)
	check := doctorOn(s, "kube-green")
	story.Same(s, "the check of kube-green", fmt.Sprint(check.Result, check.Mend), fmt.Sprint(report.GradeFailed, []string{step}))
}
