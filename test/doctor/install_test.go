//go:build e2e

package doctor_test

import (
	"regexp"
	"strings"
	"testing"
)

// No simulated node runs a replica, so this is an install whose pods never lead.
func TestAConfinedInstallFromTheChartStaysConfined(t *testing.T) {
	v := begin(t)
	v.Must(v.Replica.Terminate(v.Context()))
	// The manifests of earlier releases have no label.
	v.Kubectl("label", "clusterroles,clusterrolebindings", "-l", "suture.dev/chart", "suture.dev/chart-")
	v.Kubectl("create", "namespace", "leaving")
	v.obey("suture install --set nodeSelector.pool=none --set namespaces={leaving," + v.Namespace + "}")
	v.finds("install", ok, "by suture install", "confined to leaving, "+v.Namespace)
	v.finds("namespaces", ok)
	v.finds("permissions", ok)
	v.finds("replicas", failed, "0 of 3", "has no node", "nodeSelector")

	for flag, want := range map[string]string{"--set=podLabels.team=no spaces": "no spaces", "--timeout=-1s": "negative"} {
		if _, err := v.Suture(v.Context(), "install", "--reset-values", "--set=nodeSelector.pool=none", flag); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", flag, err)
		}
	}
	v.Says(v.Kubectl("get", "rolebindings"), "suture-workloads")
	v.finds("namespaces", ok)

	v.Kubectl("apply", "--namespace=", "-f", "../../deploy/rbac")
	v.mends(v.finds("namespaces", warning, "in every other namespace", "list pods"))
	v.Kubectl("delete", "namespace", "leaving")
	v.finds("permissions", ok) // whose step would fail
	v.mends(v.finds("namespaces", warning, "have been deleted", "leaving"))
	for check, object := range map[string]string{"replicas": "deployment/suture", "permissions": "serviceaccount/suture"} {
		v.Kubectl("delete", "-n", "suture-system", object)
		v.obey(v.finds(check, failed, "is missing").Mend[0])
		v.finds("install", ok, "confined to "+v.Namespace)
	}

	v.Given(`{apiVersion: suture.dev/v1alpha1, kind: HealingPolicy, metadata: {name: all, namespace: NAMESPACE}, spec: {selector: {}, blockedByPDB: DeleteUnready}}`)
	v.mends(v.finds("optional-permissions", warning, "delete pods in "+v.Namespace, "suture install --set rbac.deletePods=true"))

	v.obey("suture uninstall")
	v.finds("install", failed, "not installed, though its CRDs are")
	if left := regexp.MustCompile(`.*suture.*`).FindAllString(v.Kubectl("get", "clusterroles,roles,clusterrolebindings,rolebindings", "-A", "-o", "name"), -1); left != nil {
		t.Errorf("these are left: %q", left)
	}

	v.Must(v.StartLeader(v.Context(), "--kubeconfig", v.Kubeconfig()))
	v.finds("install", warning, "the permissions of a kubeconfig")
	if all := v.Doctor(); all.Summary.Failed > 0 {
		t.Error(all.Text())
	}
}
