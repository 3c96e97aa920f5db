//go:build e2e

package runbooks_test

import (
	"strings"
	"testing"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/lab/audit"
)

func TestOutsideAWindowTheRunbookAccountChangesNothingThatItIsGranted(t *testing.T) {
	t.Parallel()
	s := suite.Begin(t)
	pod := s.Launch(s.Deployment("web", 1), 1, 0)[0]
	s.Given(`
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: NAMESPACE}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: NAMESPACE}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects:
  - {kind: ServiceAccount, namespace: NAMESPACE, name: suture-runbook}
  - {kind: ServiceAccount, namespace: NAMESPACE, name: script}`)
	t.Cleanup(func() { s.Kubectl("delete", "clusterrolebinding", s.Namespace) })
	as := func(account, command string) error {
		args := append([]string{"-n", s.Namespace, "--as", audit.ServiceAccount(s.Namespace, account)}, strings.Fields(command)...)
		_, err := s.Run(s.Context(), s.Cluster.Kubectl(), "", args...)
		return err
	}
	s.Until("the account to learn that it may do anything", func() bool { return as(v1alpha1.RunbookAccount, "auth can-i * *") == nil })

	for _, command := range []string{
		"scale deployment/web --replicas=2",
		"set env deployment/web A=b",
		`patch deployment/web --subresource=status --type=merge -p {"status":{"collisionCount":1}}`,
		"label configmap/settings a=b",
		"delete configmap/settings",
		"delete pod/" + pod.Name,
		"create configmap another",
		"create job backup --image=example.test/backup",
		"create token default",
		"create namespace " + s.Namespace + "-2",
		"label node/" + pod.Spec.NodeName + " a=b",
		"exec " + pod.Name + " -- true",
	} {
		if err := as(v1alpha1.RunbookAccount, command); err == nil || !strings.Contains(err.Error(), `"window.suture.dev" denied`) {
			t.Errorf("%s: %v", command, err)
		}
	}

	s.Must(as(v1alpha1.RunbookAccount, "auth whoami"))
	s.Must(as(v1alpha1.RunbookAccount, "delete configmap/settings --dry-run=server"))
	s.Must(as(v1alpha1.RunbookAccount, "create configmap another --dry-run=server"))
	s.Must(as("script", "delete configmap/settings"))
}
