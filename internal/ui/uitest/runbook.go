package uitest

import (
	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube/translate"
)

// Runbook adds one.
func (c Cluster) Runbook(namespace, name string, spec v1alpha1.RunbookSpec, status v1alpha1.RunbookStatus) {
	c.Apply(topology.RunbookSeen{Runbook: translate.Runbook(&v1alpha1.Runbook{ObjectMeta: meta("runbook", namespace, name), Spec: spec, Status: status})})
}

// Run adds one that was made as it started, or changes it.
func (c Cluster) Run(namespace, name string, spec v1alpha1.RunbookRunSpec, status v1alpha1.RunStatus) {
	run := &v1alpha1.RunbookRun{ObjectMeta: meta("run", namespace, name), Spec: spec, Status: status}
	run.CreationTimestamp = status.StartedAt
	c.Apply(topology.RunSeen{Run: translate.Run(run)})
}
