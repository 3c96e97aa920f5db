//go:build e2e

package sleep_test

import (
	"fmt"
	"strings"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/lab/audit"
	"suture.dev/suture/test/story"
)

// rule is a kind that the namespace's account may get, list and patch.
type rule struct{ group, resource string }

var (
	kilnRule       = rule{"example.test", "kilns"}
	deploymentRule = rule{"apps", "deployments"}

	cooling = patches("example.test", "Kiln", `{op: replace, path: /spec/heat, value: 0}`)
	// everything puts all that furnish makes to sleep. Its patch has each way to change a field.
	everything = "suspendCronJobs: true, " + patches("example.test", "Kiln", `{op: replace, path: /spec/heat, value: 0}, {op: remove, path: /spec/glaze},
    {op: add, path: /spec/timer/until, value: dawn}, {op: remove, path: /spec/shelves/0}, {op: add, path: /metadata/labels/cold, value: "true"}`)
)

const allAsleep = "api=0z db=0z kiln=0z report=truez web=0z"

// furnish makes one of each kind of sleeper, and gives their portrait.
func furnish(s *story.Story) string {
	s.T.Helper()
	deployments(s, 1, "api")
	deployments(s, 3, "web")
	amend(s, "web", "{metadata: {annotations: {team: shop}}}")
	statefulSet(s, "db", 2)
	s.CronJob("report", false)
	kiln(s, "kiln", "heat: 900, glaze: celadon, shelves: [top, bottom]")
	grant(s, kilnRule)
	return portrait(s)
}

// patches is that field of a spec, with one entry.
func patches(group, kind, operations string) string {
	return fmt.Sprintf(`patches: [{target: {group: %s, kind: %s}, patch: %q}]`, group, kind, "["+operations+"]")
}

// grant makes the namespace's account, and waits until the API server honours its rule.
func grant(s *story.Story, r rule) {
	s.T.Helper()
	s.Bind("owners", "NAMESPACE", v1alpha1.RunbookAccount, fmt.Sprintf(`{apiGroups: [%q], resources: [%s], verbs: [get, list, patch]}`, r.group, r.resource))
	s.Given(`{apiVersion: v1, kind: ServiceAccount, metadata: {name: suture-runbook, namespace: NAMESPACE}}`)
	awaitLeave(s, audit.ServiceAccount(s.Namespace, v1alpha1.RunbookAccount), authorizationv1.ResourceAttributes{Verb: "patch", Group: r.group, Resource: r.resource})
}

func awaitLeave(s *story.Story, user string, to authorizationv1.ResourceAttributes) {
	s.T.Helper()
	to.Namespace = s.Namespace
	s.Until(user+" to have its leave", func() bool {
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{User: user, ResourceAttributes: &to}}
		s.Must(s.Client().Create(s.Context(), review))
		return review.Status.Allowed
	})
}

// asTheAccount checks that an object went to sleep and woke, both as the namespace's account, and the first inside a window.
func asTheAccount(s *story.Story, name string) {
	s.T.Helper()
	changes, account := awaitChanges(s, name, 2), audit.ServiceAccount(s.Namespace, v1alpha1.RunbookAccount)
	if changes[0].As != account || changes[1].As != account || changes[0].Window == "" {
		s.T.Errorf("the writes were made as %q and %q:\n%s", changes[0].As, changes[1].As, changes)
	}
}

func TestACustomResourceIsPatchedAndWokenAsTheNamespacesAccount(t *testing.T) {
	s := begin(t)
	before := furnish(s)
	schedule(s, nights, kubegreen.Asleep, everything)
	becomes(s, allAsleep)
	asleep := sleepers(s)["kiln"]
	story.Same(s, "the kiln", fmt.Sprint(asleep.GetLabels(), asleep.Object["spec"]), "map[cold:true] map[door:shut heat:0 shelves:[bottom] timer:map[until:dawn]]")

	turn(s, nights, kubegreen.Awake)
	restored(s, before)
	s.GoesQuiet()
	asTheAccount(s, "kiln")
}

func TestAPatchedAnnotationThatWasAbsentBeforeIsAbsentAgainAfterWake(t *testing.T) {
	s := begin(t)
	for _, name := range []string{"bare", "empty", "noted", "set"} {
		kiln(s, name, "heat: 900")
	}
	amend(s, "empty", `{metadata: {annotations: {example.test/paused: ""}}}`)
	amend(s, "noted", `{metadata: {annotations: {team: pottery}}}`)
	amend(s, "set", `{metadata: {annotations: {example.test/paused: "2"}}}`)
	before := portrait(s)
	grant(s, kilnRule)

	schedule(s, nights, kubegreen.Asleep, patches("example.test", "Kiln", `{op: add, path: /metadata/annotations/example.test~1paused, value: "0"}`))
	becomes(s, "bare=900z empty=900z noted=900z set=900z")
	for name, object := range sleepers(s) {
		story.Same(s, "the annotation of "+name, object.GetAnnotations()["example.test/paused"], "0")
	}
	turn(s, nights, kubegreen.Awake)
	restored(s, before)
}

func TestWhereTheAccountLacksSomethingTheStatusHasTheRoleToApply(t *testing.T) {
	t.Parallel()
	for name, prepare := range map[string]func(*story.Story){
		"no account": func(*story.Story) {},
		"no leave":   func(s *story.Story) { grant(s, deploymentRule) },
		"leave only to read": func(s *story.Story) {
			grant(s, deploymentRule)
			s.Bind("readers", "NAMESPACE", v1alpha1.RunbookAccount, `{apiGroups: [example.test], resources: [kilns], verbs: [get, list]}`)
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := begin(t)
			deployments(s, 2, "web")
			kiln(s, "kiln", "heat: 900")
			prepare(s)
			schedule(s, nights, kubegreen.Asleep, cooling)
			status := await(s, nights, model.ReasonMissingPermission)
			story.Same(s, "Stalled", meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionStalled), true)
			becomes(s, "kiln=900 web=0z")

			_, err := s.Run(s.Context(), s.Cluster.Kubectl(), status.Role, "apply", "-f", "-")
			s.Must(err)
			story.Same(s, "the Role that is left to add", await(s, nights, model.ReasonAsleep).Role, "")
			becomes(s, "kiln=0z web=0z")
			turn(s, nights, kubegreen.Awake)
			becomes(s, "kiln=900 web=2")
		})
	}
}

func TestAPatchForAnAbsentKindIsIgnored(t *testing.T) {
	s := begin(t)
	deployments(s, 2, "web")
	schedule(s, nights, kubegreen.Asleep, patches("absent.example.test", "Loom", `{op: add, path: /spec/idle, value: true}`))
	story.Same(s, "the Role to add", await(s, nights, model.ReasonAsleep).Role, "")
	becomes(s, "web=0z")
	turn(s, nights, kubegreen.Awake)
	await(s, nights, model.ReasonAwake)
	stays(s, "web=2")
}

func TestTheLastPatchForAKindWinsOverTheBuiltInWayToo(t *testing.T) {
	s := begin(t)
	deployments(s, 3, "web")
	grant(s, deploymentRule)
	schedule(s, nights, kubegreen.Asleep, `patches: [
    {target: {group: apps, kind: Deployment}, patch: "[{op: replace, path: /spec/replicas, value: 2}]"},
    {target: {group: apps, kind: Deployment}, patch: "[{op: replace, path: /spec/replicas, value: 1}]"}]`)
	await(s, nights, model.ReasonAsleep)
	stays(s, "web=1z")
	turn(s, nights, kubegreen.Awake)
	becomes(s, "web=3")
	asTheAccount(s, "web")
}

// If Suture saved what it asked for, it would take what was stored for someone else's change, and never restore it.
func TestAValueThatTheAPIServerNormalisesIsStillRestored(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		rule                             rule
		kind, operations, stored, asleep string
	}{
		"a quantity": {deploymentRule, "Deployment", `{op: add, path: /spec/template/spec/containers/0/resources/requests/cpu, value: "0.010"}`, "cpu: 10m", "kiln=900 web=1z"},
		"a default":  {kilnRule, "Kiln", `{op: remove, path: /spec/door}`, "door: shut", "kiln=900z web=1"},
	} {
		t.Run(name, func(t *testing.T) {
			s := begin(t)
			deployments(s, 1, "web")
			kiln(s, "kiln", "heat: 900, door: open")
			before := portrait(s)
			grant(s, c.rule)
			schedule(s, nights, kubegreen.Asleep, "suspendDeployments: false, "+patches(c.rule.group, c.kind, c.operations))
			await(s, nights, model.ReasonAsleep)
			stays(s, c.asleep)
			s.Says(portrait(s), c.stored)
			turn(s, nights, kubegreen.Awake)
			restored(s, before)
		})
	}
}

func TestWithItsPatchesEntryRemovedWhileAsleepAKindIsRestored(t *testing.T) {
	s := begin(t)
	deployments(s, 2, "web")
	kiln(s, "kiln", "heat: 900")
	grant(s, kilnRule)
	schedule(s, nights, kubegreen.Asleep, cooling)
	becomes(s, "kiln=0z web=0z")
	schedule(s, nights, kubegreen.Asleep, "")
	becomes(s, "kiln=900 web=0z")
	asTheAccount(s, "kiln")
}

func TestNoPatchedValueReachesAStatusAnEventOrALog(t *testing.T) {
	s := begin(t)
	const awake, asleep, refused, tested = "tenmoku-7f3a", "shino-91c2", "ajar-55e0", "raku-0b6d"
	kiln(s, "kiln", "heat: 900, glaze: "+awake)
	kiln(s, "meddled", "heat: 900, glaze: "+awake)
	grant(s, kilnRule)
	var told strings.Builder
	listen := func() {
		told.WriteString(s.Kubectl("get", "sleepinfos", "-o", "jsonpath={.items[*].status}"))
		told.WriteString(s.Kubectl("get", "sleeprecords,events", "-o", "json"))
	}

	// The API server's refusal quotes the value.
	schedule(s, nights, kubegreen.Asleep, patches("example.test", "Kiln", `{op: replace, path: /spec/door, value: `+refused+`}`))
	awaitStatus(s, nights, "tell of the refusal", func(status kubegreen.SleepInfoStatus) bool {
		return len(status.Notes) == 2 && meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionStalled)
	})
	listen()
	schedule(s, nights, kubegreen.Asleep, patches("example.test", "Kiln", `{op: test, path: /spec/glaze, value: `+tested+`}, {op: replace, path: /spec/heat, value: 0}`))
	await(s, nights, model.ReasonAsleep)
	becomes(s, "kiln=900 meddled=900")
	listen()
	schedule(s, nights, kubegreen.Asleep, patches("example.test", "Kiln", `{op: replace, path: /spec/glaze, value: `+asleep+`}`))
	becomes(s, "kiln=900z meddled=900z")
	await(s, nights, model.ReasonAsleep)
	listen()
	amend(s, "meddled", fmt.Sprintf(`{metadata: {annotations: {%s: %q}}}`, v1alpha1.SavedAnnotation, strings.Replace(savedOn(sleepers(s)["meddled"]), `"v":1`, `"v":"`+awake+`"`, 1)))
	turn(s, nights, kubegreen.Awake)
	awaitNote(s, nights, "kiln.example.test/meddled", model.ReasonSavedUnreadable)
	becomes(s, "kiln=900 meddled=900z")
	s.GoesQuiet()
	listen()

	metrics, err := s.Replica.Metrics(s.Context())
	s.Must(err)
	s.Says(s.Logs(), s.Namespace)
	for line := range strings.Lines(told.String() + s.Logs() + metrics) {
		for _, value := range []string{awake, asleep, refused, tested} {
			if strings.Contains(line, value) {
				t.Errorf("%s is in: %s", value, line)
			}
		}
	}
}

func TestTheRefusalOfAMistypedPatchQuotesNothingOfTheObject(t *testing.T) {
	s := begin(t)
	const value = "celadon-3e1f"
	s.Kubectl("create", "configmap", "settings", "--from-literal=glaze="+value)
	grant(s, rule{resource: "configmaps"})
	schedule(s, nights, kubegreen.Asleep, `includeRef: [{apiVersion: v1, kind: ConfigMap, name: settings}], `+patches(`""`, "ConfigMap", `{op: add, path: /data/asleep, value: true}`))
	message := awaitNote(s, nights, "configmap/settings", model.ReasonRefused)
	awaitWarning(s, model.ReasonRefused)
	if told := message + s.Kubectl("get", "events", "-o", "json") + s.Logs(); strings.Contains(told, value) {
		t.Errorf("its data is told: %s", message)
	}
}
