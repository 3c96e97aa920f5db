//go:build e2e

package examples_test

import (
	"strings"

	"suture.dev/suture/api/v1alpha1"
)

// startWorker starts one with an index of some MiB. The policy leaves Suture's own repairs in Observe.
func startWorker(e *example, index, limit string) {
	e.Policy("thresholds: {steadyAfter: 5s}")
	e.adopt("release-and-memory", edits{"for: 2m": "for: 5s", "timeout: 8m": "timeout: 45s"})
	e.deploy("worker", edits{"INDEX_SIZE": index, "MEMORY_LIMIT": limit})
	e.measured("to set up")
}

func releaseIsRolledBack(e *example) {
	startWorker(e, "1", "64Mi")
	e.rolledOut("deployment/worker")
	e.measured("to start")
	e.Kubectl("set", "env", "deployment/worker", "INDEX_MIB=one")
	run := e.run("bad-release", 1, v1alpha1.RunAwaitingApproval)
	e.measured("from the release to the request for approval")
	equal(e, "the cause", run.Spec.Trigger.Labels["cause"], "Release")
	e.changed()

	e.CLI("runbook", "approve", run.Name)
	e.run("bad-release", 1, v1alpha1.RunSucceeded)
	e.measured("from the approval to the run's success")
	equal(e, "the setting", e.podSpec("worker").Containers[0].Env[0].Value, "1")
	e.changed("worker")
	equal(e, "runs for memory", len(e.runs("out-of-memory")), 0)
}

// limitsSet gives the memory limits that a run has set, in order.
func limitsSet(run v1alpha1.RunbookRun) string {
	var limits []string
	for _, step := range run.Status.Steps {
		for _, change := range step.Changes {
			limits = append(limits, strings.Trim(change.To, `"`))
		}
	}
	return strings.Join(limits, " ")
}

func memoryLimit(e *example) string {
	return e.podSpec("worker").Containers[0].Resources.Limits.Memory().String()
}

func memoryIsRaised(e *example) {
	startWorker(e, "80", "32Mi")
	run := e.run("out-of-memory", 1, v1alpha1.RunSucceeded)
	e.measured("from the first start to the run's success")
	equal(e, "the exit", run.Spec.Trigger.Labels["exit"], "OOMKilled")
	equal(e, "the limits", limitsSet(run), "64Mi 128Mi")
	equal(e, "the limit", memoryLimit(e), "128Mi")
	e.sees(`index_bytes{NAMESPACE} == 80 * 2^20`)
	e.changed("worker", "worker")
	equal(e, "runs for the release", len(e.runs("bad-release")), 0)
}

func memoryStopsAtTheCap(e *example) {
	pager := e.pager()
	startWorker(e, "600", "160Mi")
	run := e.run("out-of-memory", 1, v1alpha1.RunFailed)
	e.measured("from the first start to the end of the undo")
	equal(e, "the limits, undos included", limitsSet(run), "320Mi 512Mi 320Mi 160Mi")
	equal(e, "the limit", memoryLimit(e), "160Mi")
	e.Says(run.Status.Message, "below-the-cap")
	e.Until("a person to be told of the run", func() bool { return strings.Contains(strings.Join(pager.messages(), "\n"), run.Name) })
	e.changed("worker", "worker", "worker", "worker")
	equal(e, "runs for the release", len(e.runs("bad-release")), 0)
}
