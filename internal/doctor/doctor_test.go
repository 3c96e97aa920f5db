package doctor

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/report"
)

func policyIn(namespace string, rules v1alpha1.Rules) []v1alpha1.HealingPolicy {
	return []v1alpha1.HealingPolicy{{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "all"}, Spec: v1alpha1.HealingPolicySpec{Rules: rules}}}
}

// runbookInShop gives one whose status has a replica's word on its readiness, if any.
func runbookInShop(ready metav1.ConditionStatus, message string) []v1alpha1.Runbook {
	b := v1alpha1.Runbook{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "drain"}}
	b.Spec.Steps = []v1alpha1.Step{{Name: "ask", Approval: &v1alpha1.Approval{}}}
	b.Status.Conditions = []metav1.Condition{{Type: v1alpha1.ConditionReady, Status: ready, Message: message}}
	if ready == metav1.ConditionFalse {
		b.Status.Conditions = append(b.Status.Conditions, metav1.Condition{Type: v1alpha1.ConditionStalled, Status: metav1.ConditionTrue})
	}
	return []v1alpha1.Runbook{b}
}

func ended(reason, message string) corev1.ContainerStatus {
	return corev1.ContainerStatus{LastTerminationState: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: 1, Reason: reason, Message: message}}}
}

func replied(state model.ReplyState, count int) model.Reply {
	return model.Reply{State: state, Count: count, Example: "node-1", Why: "it is " + string(state)}
}

// A fault must show in the checks that are named, and in no other.
type fault struct {
	happen     func(*facts)
	notOK, say string
}

var faults = map[string]fault{
	"none":            {func(*facts) {}, "", "installed by Helm, and watching all namespaces"},
	"old Kubernetes":  {func(f *facts) { f.server.GitVersion = "v1.29.9+k3s1" }, "kubernetes failed", "1.30 or later"},
	"untested":        {func(f *facts) { f.server.GitVersion = "v1.30.0-gke.1" }, "kubernetes warning", "1.34"},
	"another release": {func(f *facts) { f.answer.value.Setup.Release = "1.0.0" }, "version warning", "the operator is 1.0.0 and this command is 1.2.3"},
	"an older leader": {func(f *facts) { f.answer.value.Setup = model.Setup{} }, "version warning, signals notChecked", "does not tell of its sources"},
	"a missing CRD":   {func(f *facts) { f.crds["pauses.suture.dev"] = fact[definition]{err: errNotFound} }, "crds failed", "suture install --crds-only"},
	"a stale CRD of Helm's": {func(f *facts) {
		f.crds["pauses.suture.dev"] = fact[definition]{value: definition{Metadata: f.deployment.value.ObjectMeta}}
	}, "crds failed", "helm upgrade healer CHART"},
	"a required permission": {func(f *facts) { f.deny("nodes") }, "permissions failed, optional-permissions warning", "and 1 more"},
	"an unused permission":  {func(f *facts) { f.deny("rollouts") }, "", ""},
	"a permission that a policy needs": {func(f *facts) {
		f.policies.value.Items = policyIn("shop", v1alpha1.Rules{BlockedByPDB: v1alpha1.DeleteUnready})
	}, "optional-permissions warning", "-n tools --reset-then-reuse-values --set rbac.deletePods=true"},
	"a role that Helm 4 would not put back": {func(f *facts) {
		f.deny("resourcequotas")
		f.deployment.value.ManagedFields = []metav1.ManagedFieldsEntry{{Manager: "helm", Operation: metav1.ManagedFieldsOperationApply}}
	}, "permissions failed", "--reset-then-reuse-values --force-conflicts"},
	"a release with a strange name": {func(f *facts) {
		f.deny("configmaps")
		f.deployment.value.Annotations["meta.helm.sh/release-name"] = "a; reboot"
	}, "optional-permissions warning", "helm upgrade RELEASE CHART"},
	"a policy that is not watched": {func(f *facts) {
		f.deployment.value.Spec.Template.Spec.Containers[0].Args = []string{"run", "--log-level", "debug", "--namespaces=a,b", "-n", "c"}
		f.policies.value.Items = policyIn("shop", v1alpha1.Rules{})
	}, "policies warning", "confined to a, b, c"},
	"a namespace that has gone": {func(f *facts) { f.confine("a,b,c", "b") }, "namespaces warning", "--set 'namespaces={a,c}'"},
	"the only one has gone":     {func(f *facts) { f.confine("a", "a") }, "namespaces failed", "Mend: to go on watching them"},
	"roles of a wider install": {func(f *facts) {
		f.confine("a")
		f.everywhere.value = slices.DeleteFunc(slices.Clone(f.grants.value), func(g grant) bool { return g.Grant.Value != "configMaps" })
	}, "namespaces warning", "kubectl delete clusterrolebinding --ignore-not-found suture-configmaps"},
	"a policy that cannot be understood": {func(f *facts) {
		f.policies.value.Items = policyIn("shop", v1alpha1.Rules{MaintenanceWindows: []v1alpha1.MaintenanceWindow{{TimeZone: "Nowhere"}}})
	}, "policies warning", "kubectl edit -n shop healingpolicy/all"},
	"a ready Runbook": {func(f *facts) { f.runbooks.value.Items = runbookInShop(metav1.ConditionTrue, "") }, "", "1 Runbook is ready"},
	"a new Runbook":   {func(f *facts) { f.runbooks.value.Items = runbookInShop(metav1.ConditionUnknown, "") }, "runbooks notChecked", "yet checked 1 Runbook"},
	"a Runbook that is not ready": {func(f *facts) {
		f.runbooks.value.Items = runbookInShop(metav1.ConditionFalse, "It may not patch.\x1b[2J")
	}, "runbooks warning", "shop/runbook/drain: It may not patch."},
	"a Runbook that is not watched": {func(f *facts) {
		f.confine("a")
		f.runbooks.value.Items = runbookInShop(metav1.ConditionUnknown, "")
	}, "runbooks warning", "add shop to"},
	"no role for Runbooks, and none": {func(f *facts) { f.deny("runbookruns") }, "", ""},
	"no role for a Runbook": {func(f *facts) {
		f.deny("runbookruns")
		f.runbooks.value.Items = runbookInShop(metav1.ConditionTrue, "")
	}, "optional-permissions warning", "To make their runs"},
	"a binding that only warns": {func(f *facts) {
		f.bindings["suture-creates-no-pod"].value.Spec.ValidationActions[0] = admissionv1.Warn
	}, "confinement failed", "does not deny"},
	"a deleted Deployment": {func(f *facts) {
		f.account.value.ObjectMeta, f.deployment.err = f.deployment.value.ObjectMeta, errNotFound
	}, "replicas failed", "helm upgrade healer"},
	"no image": {func(f *facts) {
		for i := range 3 {
			f.ail(i, corev1.ContainerStatus{State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "ImagePullBackOff"}}})
		}
		f.holder.value.Identity, f.endpoints.value.Items = "", nil
	}, "replicas failed, leader failed, webhooks notChecked, signals notChecked", "image.repository"},
	"a crash": {func(f *facts) {
		f.ail(1, ended("Error", "starting\nerror: get https://u:hunter2@example.test/?key=hunter2\x1b[2J failed\n"))
	}, "replicas warning", "suture-1 exited with code 1: error: get https://***@example.test"},
	"no memory":    {func(f *facts) { f.ail(1, ended("OOMKilled", "")) }, "replicas warning", "resources.limits.memory"},
	"two together": {func(f *facts) { f.pods.value.Items[1].Spec.NodeName = "node-0" }, "spread warning", "2 of 3 replicas are on node-0"},
	"a cluster of one node": {func(f *facts) {
		f.pods.value.Items[1].Spec.NodeName, f.nodes.value.Items = "node-0", f.nodes.value.Items[:1]
	}, "", "only node"},
	"a member that cannot join": {func(f *facts) { f.holder.value.Roll.Members[2].Role = model.RoleJoining }, "ring warning", "2 voters, which can lose 0"},
	"a sick control plane":      {func(f *facts) { f.answer.value.ControlPlane.Sick = "etcd is slow" }, "control-plane failed", "etcd is slow"},
	"no etcd": {
		func(f *facts) { f.stalled, f.holder.value.Expired = true, true },
		"control-plane failed, leader notChecked, webhooks notChecked, signals notChecked", "no replica can renew",
	},
	"no caBundle": {func(f *facts) { f.webhooks.value.Webhooks[0].ClientConfig.CABundle = nil }, "webhooks failed", "GitOps"},
	"older rules": {func(f *facts) { f.webhooks.value.Webhooks[0].MatchConditions = nil }, "webhooks warning", "window.suture.dev does not bind"},
	"no endpoint": {func(f *facts) { f.endpoints.value.Items = nil }, "webhooks failed", "no ready endpoint"},
	"another's url": {func(f *facts) {
		f.webhooks.value.Webhooks[0].ClientConfig.URL, f.answer.value.Setup.Admission = new("https://127.0.0.1:7/window"), "127.0.0.1:8"
	}, "webhooks warning", "the leader is at 127.0.0.1:8"},
	"a firewall": {func(f *facts) {
		f.knock = errors.New(`Internal error occurred: failed calling webhook "window.suture.dev": context deadline exceeded`)
	}, "webhook-call failed", "port 9443"},
	"another's webhook": {func(f *facts) { f.knock = errors.New(`admission webhook "other" denied the request`) }, "webhook-call notChecked", `"other"`},
	"a pause that has ended": {func(f *facts) {
		f.pauses.value.Items = []v1alpha1.Pause{{Spec: v1alpha1.PauseSpec{Until: &metav1.Time{Time: f.now}}}}
	}, "", "none is in force"},
	"hidden nodes":    {func(f *facts) { f.nodes.err = errRBAC }, "taints notChecked", "you may not get things in there"},
	"no port-forward": {func(f *facts) { f.answer.err = errors.New("you may not") }, "signals notChecked", "as you may not"},
	"no exporter":     {func(f *facts) { f.hear(model.SourceExporter, replied(model.ReplyAbsent, 3)) }, "", "can do without"},
	"a bad exporter":  {func(f *facts) { f.hear(model.SourceExporter, replied(model.ReplyFaulty, 3)) }, "node-exporter warning", "extraArgs"},
	"no scraper":      {func(f *facts) { f.hear(model.SourceSummary, replied(model.ReplyAbsent, 3)) }, "kubelet-summary warning", "--set rbac.signals=true"},
	"no kubelet":      {func(f *facts) { f.hear(model.SourceSummary, replied(model.ReplyFaulty, 3)) }, "kubelet-summary failed", "node-1 and 2 more: it is faulty"},
	"a new leader":    {func(f *facts) { f.hear(model.SourceSummary, replied(model.ReplyAwaited, 3)) }, "kubelet-summary notChecked", "try again"},
	"one bad kubelet": {func(f *facts) {
		f.hear(model.SourceCadvisor, replied(model.ReplyPartial, 2), replied(model.ReplyFaulty, 1))
	}, "kubelet-cadvisor warning", "2 of 3 nodes"},
	"taints that outlived Suture": {func(f *facts) {
		f.holder.value.Identity, f.deployment.err, f.account.err, f.webhooks.err = "", errNotFound, errNotFound, errNotFound
		f.nodes.value.Items[2].Spec.Taints = []corev1.Taint{{Key: v1alpha1.TaintKey, Effect: corev1.TaintEffectNoSchedule}}
	}, "install failed, taints failed", "kubectl taint node node-2 suture.dev/unhealthy:NoSchedule-"},
}

func TestEachFaultShowsInItsOwnCheck(t *testing.T) {
	checkFaults(t, faults)
}

func checkFaults(t *testing.T, faults map[string]fault) {
	t.Helper()
	for name, c := range faults {
		f := sound(t)
		c.happen(f)
		checkup := f.checkup()
		var notOK []string
		for _, check := range checkup.Checks {
			if check.Result != report.GradeOK {
				notOK = append(notOK, fmt.Sprint(check.Name, " ", check.Result))
			}
			if amiss := slices.Contains([]report.Grade{report.GradeWarning, report.GradeFailed}, check.Result); amiss != (len(check.Mend) > 0) {
				t.Errorf("%s: %s is %s, and its steps are %q", name, check.Name, check.Result, check.Mend)
			}
		}
		if strings.Join(notOK, ", ") != c.notOK || !strings.Contains(checkup.Text(), c.say) {
			t.Errorf("%s: want %q and %q in:\n%s", name, c.notOK, c.say, checkup.Text())
		}
		if encoded, _ := json.Marshal(checkup); strings.Contains(string(encoded), "hunter2") || strings.Contains(string(encoded), `\u001b`) {
			t.Errorf("%s: a secret or an escape is in %s", name, encoded)
		}
	}
}
