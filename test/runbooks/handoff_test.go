//go:build e2e

package runbooks_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/lab/audit"
	"suture.dev/suture/internal/lab/cluster"
	"suture.dev/suture/internal/lab/stage"
	"suture.dev/suture/test/story"
)

// rebooter is a kind of a remediator that the story plays.
const rebooter = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[2]s.rebooter.example.test}
spec:
  group: rebooter.example.test
  scope: Namespaced
  names: {kind: %[1]s, plural: %[2]s}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}`

const handOffPolicy = `
apiVersion: suture.dev/v1alpha1
kind: ClusterHealingPolicy
metadata: {name: cluster}
spec:
  nodes:
    mode: Enforce
    selector: {matchLabels: {example.test/story: NAMESPACE}}
    badFor: 1s
    clearAfter: 10s
    handOff:
      mode: %s
      after: 1s
      template: {apiVersion: rebooter.example.test/v1, kind: RebootTemplate, namespace: NAMESPACE, name: hard}`

// It has the cluster's policy to itself, so it is not parallel.
func TestANodeIsHandedToARemediatorAndTakenBack(t *testing.T) {
	s, began := suite.Begin(t), time.Now()
	mended, hopeless := installRebooter(s)
	s.Given(fmt.Sprintf(handOffPolicy, v1alpha1.Observe))
	t.Cleanup(func() { s.Kubectl("delete", "clusterhealingpolicy/cluster") })

	s.Deadlock(mended, corev1.ConditionTrue)
	s.Says(s.Stands(model.KindNode, mended.Name, model.ReasonCannotAct).Message, "may not get, create, patch, delete leases in medik8s-leases")
	account := "--serviceaccount=" + s.Namespace + ":" + v1alpha1.RunbookAccount
	s.Kubectl("create", "role", "-n", "medik8s-leases", "hand-off", "--verb=get,create,patch,delete", "--resource=leases")
	s.Kubectl("create", "rolebinding", "-n", "medik8s-leases", "hand-off", "--role=hand-off", account)
	s.Stands(model.KindNode, mended.Name, model.ReasonObserveMode)
	nothingHandedOff(s)

	s.Given(fmt.Sprintf(handOffPolicy, v1alpha1.Enforce))
	handedOff(s, mended)
	s.Says(s.Show("explain", "node/"+mended.Name), "HandedOff", "reboot/"+mended.Name)
	s.Deadlock(mended, corev1.ConditionFalse)
	concludeReboot(s, mended, "True")
	s.Stands(model.KindNode, mended.Name, model.ReasonHealthy)
	nothingHandedOff(s)
	s.Says(s.Show("journal", "node/"+mended.Name), "HAND_OFF", "TAKE_BACK", "Its fault is gone")

	s.Given(`{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: node-` + hopeless.Name + `, namespace: medik8s-leases},
  spec: {holderIdentity: maintenance, leaseDurationSeconds: 3600, leaseTransitions: 2, renewTime: "` + time.Now().UTC().Format("2006-01-02T15:04:05.000000Z") + `"}}`)
	s.Deadlock(hopeless, corev1.ConditionTrue)
	s.Says(s.Stands(model.KindNode, hopeless.Name, model.ReasonOthersRemediate).Message, "maintenance")
	s.Kubectl("patch", "-n", "medik8s-leases", "lease/node-"+hopeless.Name, "-p", `{"spec":{"leaseDurationSeconds":1}}`)
	handedOff(s, hopeless)
	concludeReboot(s, hopeless, "False")
	if status := s.Stands(model.KindNode, hopeless.Name, model.ReasonHandOffFailed); !meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionStalled) {
		t.Errorf("it is not escalated: %+v", status)
	}
	nothingHandedOff(s)

	s.CLI("override", "node/"+hopeless.Name)
	handedOff(s, hopeless)
	s.Kubectl("patch", "clusterhealingpolicy/cluster", "--type=merge", "-p", `{"spec":{"nodes":{"handOff":null}}}`)
	s.Stands(model.KindNode, hopeless.Name, model.ReasonTainted)
	nothingHandedOff(s)
	eachCallWasTheAccountsInAWindow(s, began, 3*4)
}

func eachCallWasTheAccountsInAWindow(s *story.Story, since time.Time, want int) {
	log, err := s.Audit()
	s.Must(err)
	calls := log.Writes(stage.User, since).Where(func(e audit.Entry) bool {
		return (e.Resource == "reboots" || e.Namespace == "medik8s-leases") && !e.DryRun && e.Succeeded()
	})
	bound := calls.Where(func(e audit.Entry) bool {
		return e.Window != "" && e.As == audit.ServiceAccount(s.Namespace, v1alpha1.RunbookAccount)
	})
	if len(calls) != want || len(bound) != want {
		s.T.Errorf("there should be %d calls, each by the account and in a window:\n%s", want, calls)
	}
}

// installRebooter grants all but the Leases, and gives two of three nodes that the story has to itself.
func installRebooter(s *story.Story) (a, b cluster.Node) {
	s.Given(fmt.Sprintf(rebooter, "Reboot", "reboots") + "\n---" + fmt.Sprintf(rebooter, "RebootTemplate", "reboottemplates"))
	s.Kubectl("wait", "--for=condition=Established", "crd/reboots.rebooter.example.test", "crd/reboottemplates.rebooter.example.test")
	s.Given(`{apiVersion: rebooter.example.test/v1, kind: RebootTemplate, metadata: {name: hard, namespace: NAMESPACE}, spec: {template: {spec: {power: cycle}}}}`)
	s.Must(s.EnsureNamespace(s.Context(), "medik8s-leases"))
	s.Kubectl("create", "serviceaccount", v1alpha1.RunbookAccount)
	s.Kubectl("create", "role", "hand-off", "--verb=get,list,create,delete", "--resource=reboots,reboottemplates")
	s.Kubectl("create", "rolebinding", "hand-off", "--role=hand-off", "--serviceaccount="+s.Namespace+":"+v1alpha1.RunbookAccount)
	for _, name := range []string{"mended", "hopeless", "spare"} {
		s.Must(s.AddNode(s.Context(), name, map[string]string{"example.test/story": s.Namespace}))
		s.T.Cleanup(func() { s.Must(s.RemoveNode(s.Context(), name)) })
	}
	return s.Node("mended"), s.Node("hopeless")
}

// handedOff waits for a remediation, and reads it as a remediator would.
func handedOff(s *story.Story, node cluster.Node) {
	s.T.Helper()
	s.Until("a remediation of "+node.Name, func() bool { return strings.Contains(s.Kubectl("get", "reboots"), node.Name) })
	s.Says(s.Kubectl("get", "reboot", node.Name, "-o=yaml"), "power: cycle", "remediation.medik8s.io/node-name: "+node.Name, "kind: NodeHealth")
	s.Says(s.Kubectl("get", "-n", "medik8s-leases", "lease/node-"+node.Name, "-o=yaml"), "holderIdentity: suture", "leaseDurationSeconds: 1800")
	s.Until("its record to say so", func() bool {
		return strings.Contains(s.Kubectl("get", "nodehealth", node.Name, "-o=jsonpath={.status.message}"), "A remediator has it")
	})
}

func concludeReboot(s *story.Story, node cluster.Node, succeeded string) {
	s.Kubectl("patch", "reboot", node.Name, "--type=merge", "-p", `{"status":{"conditions":[{"type":"Succeeded","status":"`+succeeded+`"}]}}`)
}

func nothingHandedOff(s *story.Story) {
	s.T.Helper()
	if left := s.Kubectl("get", "reboots", "-o=name") + s.Kubectl("get", "-n", "medik8s-leases", "leases", "-o=name"); left != "" {
		s.T.Errorf("there is still %s", left)
	}
}
