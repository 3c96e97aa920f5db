//go:build e2e

package traces_test

import (
	"testing"

	"suture.dev/suture/internal/core/report"
	"suture.dev/suture/test/story"
)

func TestARunIsOneTreeOfSpansThoughItOutlastsTheReplica(t *testing.T) {
	s := suite.Begin(t)
	b := startBackend(s)
	restart(s, b.env("grpc"))
	s.Launch(s.Deployment("web", 1), 1, 0)
	s.Kubectl("create", "serviceaccount", "suture-runbook")
	s.Kubectl("create", "role", "scale", "--verb=get,patch", "--resource=deployments,deployments/scale")
	s.Kubectl("create", "rolebinding", "scale", "--role=scale", "--serviceaccount="+s.Namespace+":suture-runbook")
	s.Given(`{apiVersion: suture.dev/v1alpha1, kind: Runbook, metadata: {name: grow, namespace: NAMESPACE},
  spec: {mode: Enforce, target: {kind: Deployment, name: web}, steps: [{name: grow, scale: {replicas: 2}}, {name: ask, approval: {}}]}}`)
	s.Kubectl("wait", "runbook/grow", "--for=condition=Ready", "--timeout="+s.Patience.String())

	name := story.JSON[report.RunReceipt](s, "runbook", "run", "grow").Run.Name
	held := b.await("gate", "skip_reason", "AwaitingApproval")
	grow, first := b.await("step", "suture.step", "grow"), s.Replica.Name
	restart(s, b.env("http/protobuf"))
	s.CLI("runbook", "approve", name)

	root, run := b.await("incident", "suture.subject", s.Namespace+"/runbook/grow"), b.await("run", "suture.run", name)
	b.has(root.Attributes, map[string]string{"suture.outcome": "Healed"})
	b.has(run.Attributes, map[string]string{"suture.outcome": "Succeeded", "suture.trigger": "Manual", "pulse_ring.leader_id": s.Replica.Name})
	b.has(grow.Attributes, map[string]string{
		"target": s.Namespace + "/deployment/web", "suture.paths": "/spec/replicas", "pulse_ring.window_id": ".", "pulse_ring.leader_id": first,
	})
	steps := b.matching("step", "suture.run", name)
	if len(steps) != 3 || run.TraceID != root.TraceID || run.ParentSpanID != root.SpanID || held.TraceID != root.TraceID {
		t.Errorf("the spans are %+v", b.spans())
	}
	for _, step := range steps {
		if step.TraceID != run.TraceID || step.ParentSpanID != run.SpanID {
			t.Errorf("this step is not beneath %s of the trace %s: %+v", run.SpanID, run.TraceID, step)
		}
	}
	s.Says(s.Replica.Log(), "trace_id="+root.TraceID+" kind=RunbookRun")
}
