package cases_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

const tooMuchCPU = `resources: {requests: {cpu: "999"}}`

func claimOf(name, fields string) string {
	return fmt.Sprintf(`---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: %s, namespace: NAMESPACE},
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, %s}}`, name, fields)
}

func mounting(claim string) string {
	return "volumes: [{name: data, persistentVolumeClaim: {claimName: " + claim + "}}]"
}

func TestWhyNoNodeFitsIsNamed(t *testing.T) {
	s := begin(t)
	s.Policy(enforce)
	nameAll(s, v1alpha1.CauseUnschedulable,
		hindered{name: "cpu", container: tooMuchCPU, words: "Insufficient cpu", summary: "enough cpu"},
		hindered{name: "agent", kind: "DaemonSet", container: tooMuchCPU, words: "Insufficient cpu", summary: "enough cpu"},
		hindered{name: "selector", kind: "StatefulSet", pod: "nodeSelector: {disk: none}", words: "node affinity/selector", summary: "selector"},
		hindered{name: "port", spec: "replicas: 4", container: "ports: [{containerPort: 80, hostPort: 18080}]", words: "free ports", summary: "host port"},
		hindered{
			name: "apart", spec: "replicas: 2", words: "anti-affinity", summary: "run beside",
			pod: "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/os, labelSelector: {matchLabels: {app: apart}}}]}}",
		},
		hindered{
			name: "spread", words: "topology spread", summary: "spread",
			pod: "topologySpreadConstraints: [{maxSkew: 1, topologyKey: none, whenUnsatisfiable: DoNotSchedule, labelSelector: {}}]",
		},
	)
	s.Removed(0)
}

func TestAClaimIsBlamedOnlyIfItIsAtFault(t *testing.T) {
	s := begin(t)
	const class = `---
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: NAMESPACE-%s}, provisioner: %s, volumeBindingMode: WaitForFirstConsumer}`
	s.Given(fmt.Sprintf(class, "late", "example.test/none"))
	s.Given(fmt.Sprintf(class, "local", "kubernetes.io/no-provisioner"))
	for name, fields := range map[string]string{
		"classless": "", "misclassed": "storageClassName: absent", "local": "storageClassName: NAMESPACE-local",
		"innocent": "storageClassName: NAMESPACE-late", "unserved": "storageClassName: NAMESPACE-late",
	} {
		s.Given(claimOf(name, fields))
	}
	nameAll(s, v1alpha1.CauseUnschedulable,
		hindered{name: "absent", pod: mounting("absent"), culprit: "PersistentVolumeClaim/absent", words: `"absent" not found`, summary: "does not exist"},
		hindered{name: "classless", pod: mounting("classless"), culprit: "PersistentVolumeClaim/classless", words: "unbound immediate", summary: "no storage class"},
		hindered{name: "misclassed", pod: mounting("misclassed"), culprit: "PersistentVolumeClaim/misclassed", words: "ProvisioningFailed", summary: "absent, which does not exist"},
		hindered{name: "local", pod: mounting("local"), culprit: "PersistentVolumeClaim/local", words: "persistent volumes to bind"},
		hindered{name: "unserved", pod: mounting("unserved"), culprit: "PersistentVolumeClaim/unserved", summary: "waits for a volume"},
		hindered{name: "innocent", pod: mounting("innocent"), container: tooMuchCPU, words: "Insufficient cpu"},
	)
	escalated(s, "deployment-misclassed", model.ReasonNoCure)

	s.Kubectl("create", "serviceaccount", "viewer")
	s.Kubectl("create", "rolebinding", "viewer", "--clusterrole=view", "--serviceaccount="+s.Namespace+":viewer")
	viewer, err := s.ServiceAccountKubeconfig(s.Context(), s.Namespace, "viewer")
	s.Must(err)
	s.Until("the view role to be enough for Events and claims", func() bool {
		text, _ := s.Suture(s.Context(), "diagnose", "-n", s.Namespace, "--kubeconfig", viewer) // it fails until the binding is in force
		return strings.Contains(text, "ProvisioningFailed") && strings.Contains(text, "has no storage class")
	})
}

func TestAPodThatNoSchedulerJudgesIsAFindingOnlyOnceOverdue(t *testing.T) {
	s := begin(t)
	workloads := []hindered{
		{name: "gated", pod: "schedulingGates: [{name: example.test/queue}]", words: "example.test/queue"},
		{name: "orphan", pod: "schedulerName: absent", summary: "Scheduler absent"},
	}
	for _, h := range workloads {
		h.create(s)
	}
	time.Sleep(policy.ObstacleWait) // any other obstacle would have been named by now
	s.Evaluations(2)
	if d, records := diagnosis(s), s.Kubectl("get", "workloadhealths", "-o", "name"); len(d.Findings) > 0 || records != "" {
		t.Errorf("the findings are %+v, and the records %s", d.Findings, records)
	}

	s.Policy("thresholds: {startWithin: 10s}")

	for _, h := range workloads {
		h.isNamed(s, v1alpha1.CauseUnschedulable)
		escalated(s, h.record(), model.ReasonNoCure)
	}
}
