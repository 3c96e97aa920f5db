//go:build e2e

package examples_test

import (
	"fmt"
	"time"

	"suture.dev/suture/api/v1alpha1"
)

const p95 = `histogram_quantile(0.95, sum by (le) (rate(http_request_duration_seconds_bucket{NAMESPACE}[8s])))`

// Three pods can serve 60 requests a second on the cheap pool, and 600 on the dear one.
func poolFollowsTheLoad(e *example) {
	const (
		light, heavy = 15, 75
		cooldown     = 8 * time.Second
	)
	e.deploy("disk", edits{"POOL": "cheap", "SEEK_TIME": "50ms"})
	e.deploy("disk", edits{"POOL": "dear", "SEEK_TIME": "5ms"})
	e.Kubectl("wait", "pods", "--all", "--for=jsonpath={.status.phase}=Succeeded", "--timeout="+e.Patience.String())
	e.deploy("api", nil)
	e.rolledOut("deployment/api", "deployment/api-canary")
	stop := e.load("api", light, 1)
	e.adopt("cost-and-latency", edits{
		"[2m]": "[8s]", "for: 3m": "for: 9s", "for: 5m": "for: 9s", "for: 30m": "for: 9s", "cooldown: 1h": "cooldown: " + cooldown.String(),
	})
	e.sees(p95 + ` < 0.25`)
	e.measured("to set up")

	stop()
	stop = e.load("api", heavy, 1)
	e.sees(p95 + ` > 0.25`)
	checkCanaryWentFirst(e, e.run("to-dear-pool", 1, v1alpha1.RunSucceeded))
	e.measured("from the heavy load to the end of the move")
	// Latency is now as good as under a light load, which must not pass for slack.
	staysOn(e, "dear", heavy, 3*cooldown, "api-canary", "api")

	stop()
	e.load("api", light, 1)
	checkCanaryWentFirst(e, e.run("to-cheap-pool", 1, v1alpha1.RunSucceeded))
	e.measured("from the light load to the end of the move back")
	staysOn(e, "cheap", light, 3*cooldown, "api-canary", "api", "api-canary", "api")
}

func checkCanaryWentFirst(e *example, run v1alpha1.RunbookRun) {
	e.T.Helper()
	judged, changes := run.Status.Steps[2], e.changes()
	if moved := changes[len(changes)-1]; judged.State != v1alpha1.StepDone || moved.Time.Before(judged.EndedAt.Time) {
		e.T.Errorf("the rest moved before the canary had passed: %s; %+v", moved, judged)
	}
}

// staysOn watches a steady load for a time, which is the very condition, and checks all that has been changed by then.
func staysOn(e *example, pool string, perSecond int, period time.Duration, changed ...string) {
	e.T.Helper()
	time.Sleep(period)
	e.sees(p95+` < 0.25`, fmt.Sprintf(`abs(sum(rate(http_request_duration_seconds_count{NAMESPACE}[8s])) - %d) < 5`, perSecond))
	e.changed(changed...)
	pods, err := e.serving(e.Context(), map[string]string{"app": "api"})
	e.Must(err)
	equal(e, "pods", len(pods), 3)
	for _, pod := range pods {
		equal(e, "the pool of "+pod.Name, e.Kubectl("get", "node", pod.Spec.NodeName, "-o", "jsonpath={.metadata.labels.pool}"), pool)
	}
	e.measured("at rest on the " + pool + " pool")
}
