//go:build e2e

package doctor_test

import (
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/internal/core/report"
	"suture.dev/suture/internal/lab/cluster"
)

const (
	ok, warning, failed = report.GradeOK, report.GradeWarning, report.GradeFailed
	webhooks            = "validatingwebhookconfiguration/suture"
)

func TestWithNothingInstalledItSaysSoOnce(t *testing.T) {
	begin(t).Says(beforeInstall.stdout, "1 check failed (install), 1 ok.", "Suture is not installed", "Mend: suture install")
	if beforeInstall.err == nil {
		t.Error("it exited 0")
	}
}

func TestEverySourceIsJudgedAsTheLeaderFindsIt(t *testing.T) {
	v := begin(t)
	for _, source := range []string{"kubelet-checks", "kubelet-summary", "kubelet-cadvisor"} {
		v.finds(source, ok, "3 of 3 nodes")
	}
	v.finds("etcd-latency", ok, "answers")
	if all := v.Doctor(); all.Summary.OK != len(all.Checks) {
		t.Error(all.Text())
	}
	if own := v.Doctor("--kubeconfig", v.OwnKubeconfig); own.Summary.Failed > 0 || !strings.Contains(own.Text(), "reaches the webhook") {
		t.Errorf("as Suture's own account:\n%s", own.Text())
	}
}

func TestAMissingPermission(t *testing.T) {
	v := begin(t)
	var role rbacv1.ClusterRole
	v.Must(v.Client().Get(v.Context(), client.ObjectKey{Name: "suture"}, &role))
	role.Rules = slices.DeleteFunc(role.Rules, func(r rbacv1.PolicyRule) bool { return slices.Contains(r.Resources, "resourcequotas") })
	v.Must(v.Client().Update(v.Context(), &role))
	v.mends(v.finds("permissions", failed, "whether a quota has room", "list resourcequotas"))
}

func TestAnOptionalPermissionIsMissedOnlyByAPolicyThatNeedsIt(t *testing.T) {
	v := begin(t)
	v.Kubectl("delete", "clusterrolebinding", "suture-opt-ins")
	v.finds("optional-permissions", ok)
	v.Policy("blockedByPDB: DeleteUnready")
	v.mends(v.finds("optional-permissions", warning, "DeleteUnready", "delete pods"))
}

func TestAnUnboundPolicy(t *testing.T) {
	v := begin(t)
	v.Kubectl("delete", "validatingadmissionpolicybinding", "suture-creates-no-pod")
	v.mends(v.finds("confinement", failed, "suture-creates-no-pod has no binding"))
}

func TestAStaleCRD(t *testing.T) {
	v := begin(t)
	v.patch("crd/pauses.suture.dev", `{"op": "remove", "path": "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/until"}`)
	v.mends(v.finds("crds", failed, "pauses.suture.dev lacks v1alpha1.spec.until"))
}

func TestAWebhookThatIsNotReachedOrNotAsked(t *testing.T) {
	v := begin(t)
	v.patch(webhooks, `{"op": "replace", "path": "/webhooks/0/clientConfig/url", "value": "https://`+v.Replica.AdmissionAddress+`/nowhere"}`)
	v.obey(v.finds("webhook-call", failed, "cannot call the webhook", "--admission-address").Mend[1])
	v.mends(v.finds("webhooks", warning, "none is registered"))
	v.finds("webhook-call", ok)

	v.patch(webhooks, `{"op": "replace", "path": "/webhooks/0/matchConditions/0/expression", "value": "false"}`)
	v.mends(v.finds("webhook-call", failed, "no webhook refused"))
}

func TestAPause(t *testing.T) {
	v := begin(t)
	v.CLI("pause", "--reason", "a migration")
	v.mends(v.finds("pauses", warning, v.Namespace, "a migration"))
}

func TestNoLeaderAndThenOneWithOtherFlags(t *testing.T) {
	v := begin(t)
	v.Policy("mode: Observe")
	v.Must(v.Replica.Terminate(v.Context()))
	v.finds("leader", failed, "suture run")
	v.Kubectl("taint", "node", cluster.NodeName(1), "suture.dev/unhealthy:NoSchedule")
	v.obey(v.finds("taints", failed, cluster.NodeName(1)).Mend[1])
	if failures := v.Doctor().Failures(); !slices.Equal(failures, []string{"leader"}) {
		t.Errorf("for want of a leader, these fail: %v", failures)
	}

	gone := httptest.NewServer(nil)
	gone.Close()
	closed := "http://user:hunter2@" + gone.Listener.Addr().String()
	v.Must(v.StartLeader(v.Context(), "--namespaces=default", "--promql=tcpRetransmits=up", "--prometheus-url="+closed, "--etcd-metrics-url="+closed))
	v.finds("install", ok, "confined to default")
	v.finds("policies", warning, v.Namespace+", which Suture does not watch")
	v.finds("promql/tcpRetransmits", failed, "0 of 3 nodes", "Prometheus refuses connections")
	v.finds("etcd-metrics", failed, "etcd refuses connections")
	v.finds("webhook-call", ok)
	if text := v.Doctor().Text(); strings.Contains(text, "hunter2") {
		t.Errorf("a password is in:\n%s", text)
	}
}
